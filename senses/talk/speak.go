package talk

import (
	"context"
	"slices"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/wire"
)

// start queues an utterance whose text is yet to come. It returns nil while answers are not spoken.
func (t *Talk) start(kind kind) *utterance {
	if !t.settings.Speak {
		return nil
	}
	u := &utterance{kind: kind, script: newScript()}
	t.mouth.queue = append(t.mouth.queue, u)
	return u
}

func (t *Talk) say(kind kind, text string) *utterance {
	if text == "" {
		return nil
	}
	u := t.start(kind)
	if u != nil {
		u.script.add(text, true)
	}
	return u
}

func (t *Talk) remark(text string) bool { return t.say(remark, text) != nil }

// narrate lets only the newest line wait, and none while a person has the floor.
func (t *Talk) narrate(text string) {
	if text != "" && !t.mouth.paused && (t.mic == nil || t.mic.speech.IsZero() && !t.mic.asleep) {
		t.mouth.queue = slices.DeleteFunc(t.mouth.queue, func(u *utterance) bool { return u.kind == narration })
		t.say(narration, text)
	}
}

// Say says a line of oa's own to the caller, in place of whatever is being said.
func (t *Talk) Say(c *feature.Caller, text string) {
	t.wait(func() {
		if t.mic == nil {
			t.sit(c)
		}
		t.refresh()
		t.mouth.drop(func(u *utterance) bool { return u.kind == remark })
		t.remark(text)
	})
}

// Hush silences the voice, and reports whether it had anything to say.
func (t *Talk) Hush() (spoke bool) {
	t.wait(func() {
		spoke = t.mouth.now != nil || len(t.mouth.queue) > 0
		t.mouth.drop(everything)
		t.mouth.paused, t.announcements = false, nil
	})
	return spoke
}

func (t *Talk) speakNext() {
	m := &t.mouth
	if opening := t.mic != nil && !t.mic.open; opening || m.now != nil || m.held || t.ctx.Err() != nil {
		return
	}
	if len(m.queue) == 0 || m.paused {
		if m.owed {
			m.owed = false
			t.stayAwake(t.settings.FollowUp)
		}
		return
	}
	u, c := m.queue[0], t.caller
	if u.announcer != nil && t.mic == nil {
		c = u.announcer
	}
	ctx, cancel := context.WithCancel(t.ctx)
	result := make(chan outcome, 1)
	m.now, m.queue, u.cancel, u.outcome, u.clause = u, m.queue[1:], cancel, result, wire.Clause{}
	current := func(job func()) {
		t.do(func() {
			if u.outcome == result {
				job()
			}
		})
	}
	text := u.script.from(ctx, u.from)
	go func() {
		said, err := t.senses.Say(ctx, c, text, func(clause wire.Clause) { current(func() { t.sounding(u, clause) }) })
		result <- outcome{said, err}
		current(t.said)
	}()
}

func (t *Talk) sounding(u *utterance, clause wire.Clause) {
	m := &t.mouth
	u.sounded, u.clause, u.clauseEnds = true, clause, time.Now().Add(seconds(clause.Seconds))
	if m.sounds++; t.sent != nil && u.announcer == nil {
		t.sent.answered = true
	}
	if u.kind == answer || u.kind == remark {
		m.last = u
	}
	if task := t.task(); task != nil && task.approval != nil && task.approval.reading == u && task.approval.put.IsZero() {
		task.approval.put = time.Now()
	}
	m.owed = m.owed || u.kind != narration && u.announcer == nil
}

// said sees to an utterance that has ended by itself.
func (t *Talk) said() {
	const mostFailures = 3
	m := &t.mouth
	began := m.now.from
	u, o := m.silence()
	switch {
	case o.Interrupted:
		// The words that did it are on their way. The end of their turn lets go, as does the listener's.
		m.held = t.mic != nil
		if u.kind != narration {
			m.queue = slices.Insert(m.queue, 0, u)
		}
	case o.err == nil || u.outdated || u.kind == narration || t.ctx.Err() != nil:
	default:
		if u.from > began {
			u.failures = 0
		}
		if u.failures++; u.failures < mostFailures {
			// After a crash it goes on from the clause that was cut.
			m.queue = slices.Insert(m.queue, 0, u)
			return
		}
		m.queue = nil
		t.notice("oa cannot speak: %v", o.err)
	}
}

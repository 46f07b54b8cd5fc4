package talk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/wire"
)

const (
	// So many failures of the listener, each within steady of its start, switch the microphone off.
	mostFailures = 4
	steady       = 30 * time.Second
	// finishPatience leaves a large model the time to read the last words. The device is closed before it begins.
	finishPatience = 30 * time.Second
	// rewarmAfter is less than the time after which engines unload an idle model.
	rewarmAfter   = 4 * time.Minute
	settingsEvery = 2 * time.Second
)

// A microphone is one stretch from switching on to switching off. It outlives the listeners that crash.
type microphone struct {
	// opener switched it on.
	opener *feature.Caller
	// pushed is set for push-to-talk, which needs no wake phrase.
	pushed bool
	listener
	asleep, dictating, announced bool
	failures                     int
	// notices came before it was open.
	notices []string
	// opened and closed are told when it is on, or off, or why not.
	opened, closed []chan error
	tunings        serial
}

// A listener is one Listen.
type listener struct {
	cancel     context.CancelFunc
	done       chan struct{}
	open, deaf bool
	// gated is set with a wake phrase, and awake while that is not needed.
	gated, awake bool
	// speech is when the open turn began, or zero.
	speech time.Time
}

func (m *microphone) ear() Ear {
	switch {
	case !m.open:
		return Opening
	case m.deaf:
		return Deaf
	case m.asleep:
		return Asleep
	case m.gated && !m.awake:
		return Waiting
	case m.dictating:
		return Dictating
	}
	return Hearing
}

func release(waiting *[]chan error, err error) {
	for _, outcome := range *waiting {
		outcome <- err
	}
	*waiting = nil
}

// Listen switches the microphone on, or changes its mode and its seat, and returns when it is open.
// With the mode Off it takes the mode that was used last, and from a shell is push-to-talk. ready is asked about the seat first.
func (t *Talk) Listen(ctx context.Context, c *feature.Caller, mode Mode, ready func(*feature.Caller) error) (state State, notices []string, err error) {
	outcome := make(chan error, 1)
	t.wait(func() {
		meant, err := t.meant(c)
		if err == nil {
			err = t.desk.Admit(meant)
		}
		if err == nil {
			err = ready(meant)
		}
		if err != nil {
			outcome <- err
			return
		}
		if mode != Off {
			t.habit = mode
		}
		// A terminal's key also serves to mute, so coming back from it must not drop the wake phrase.
		pushed := mode == Off && c.Terminal == ""
		t.sit(meant)
		t.state.Mode = t.habit
		reopen := t.mic == nil || t.mic.pushed != pushed || len(t.mic.closed) > 0
		if t.mic == nil {
			t.mic = new(microphone)
			t.followSettings(t.mic)
		}
		if !c.Spoken || t.mic.opener == nil {
			t.mic.opener = c
		}
		t.mic.pushed, t.mic.asleep, t.mic.opened = pushed, false, append(t.mic.opened, outcome)
		if release(&t.mic.closed, nil); reopen {
			t.open()
		} else if t.mic.open {
			release(&t.mic.opened, nil)
		}
		t.warm()
	})
	select {
	case err = <-outcome:
	case <-ctx.Done():
		err = ctx.Err()
	}
	t.wait(func() {
		if t.mic != nil && !t.mic.announced && slices.Contains(t.mic.opened, outcome) {
			// Its opener has given up, and would not know that it is on.
			t.switchOff()
		}
		if state = t.view(); t.mic != nil {
			notices, t.mic.notices = t.mic.notices, nil
		}
	})
	return state, notices, err
}

// followSettings notices what the owner changes in the files, such as a wake phrase, while the microphone is on.
func (t *Talk) followSettings(m *microphone) {
	t.after(settingsEvery, func() {
		if t.mic == m && t.ctx.Err() == nil {
			t.refresh()
			t.followSettings(m)
		}
	})
}

// open starts a listener, once the one before it has ended.
func (t *Talk) open() {
	m, c, recent := t.mic, t.seated(), slices.Clone(t.recent)
	// Speech that began outside this listener's room would pass its echo canceller by, and be taken for a person's.
	t.mouth.putBack()
	before := m.listener
	if before.cancel != nil {
		before.cancel()
		t.endTurn(nil)
	}
	ctx, cancel := context.WithCancel(t.ctx)
	gated, done := !m.pushed && t.settings.WakePhrase != "", make(chan struct{})
	m.listener = listener{cancel: cancel, done: done, gated: gated}
	current := func(job func()) {
		t.do(func() {
			if t.mic == m && m.done == done {
				job()
			}
		})
	}
	go func(last chan struct{}) {
		defer close(done)
		defer cancel()
		if last != nil {
			<-last
		}
		began := time.Now()
		err := t.senses.Listen(ctx, c, gated, recent, func(l wire.Listened) { current(func() { t.listened(l) }) })
		current(func() { t.lost(err, time.Since(began)) })
	}(t.released)
	t.released = done
}

func (t *Talk) listened(l wire.Listened) {
	switch m := t.mic; {
	case l.Event != nil:
		t.hear(*l.Event)
	case l.Deaf != nil:
		m.deaf = *l.Deaf
	case l.Notice != "":
		if t.notice("%s", l.Notice); !m.open {
			m.notices = append(m.notices, l.Notice)
		} else {
			// Someone who is not watching would talk on to a microphone that is gone.
			headline, _, _ := strings.Cut(l.Notice, ": ")
			t.remark(headline)
		}
	case l.Open:
		m.open = true
		if release(&m.opened, nil); !m.announced {
			m.announced = true
			t.chime(wire.Rising)
		}
		if c := t.caller; t.settings.Speak {
			// The first answer reports a voice that cannot load.
			go func() { _ = t.senses.Ready(t.ctx, c) }()
		}
		if len(m.closed) > 0 {
			t.attune(wire.Tuning{Finish: true})
		}
	}
}

// lost starts a listener again that has died, so that a crash costs only the sentence that it was hearing.
func (t *Talk) lost(err error, lasted time.Duration) {
	m := t.mic
	if lasted > steady {
		m.failures = 0
	}
	m.failures++
	switch {
	case len(m.closed) > 0, t.ctx.Err() != nil:
		t.finish()
	case len(m.opened) > 0:
		release(&m.opened, err)
		t.switchOff()
	case m.failures >= mostFailures:
		t.switchOff()
		t.refuse(fmt.Sprintf("The microphone is off, since listening kept failing: %v", err), "Listening keeps failing, so the microphone is off.")
	default:
		t.notice("Listening broke off and is starting again; repeat what you were saying. The cause: %v", err)
		t.endTurn(nil)
		m.listener, m.announced = listener{}, false
		t.after(time.Duration(m.failures-1)*time.Second, func() {
			if t.mic == m && m.done == nil {
				t.open()
			}
		})
	}
}

// Finish switches the microphone off once the words so far are taken, and returns those that had nowhere to go.
// Where push-to-talk has no input line to leave them in, it sends them.
func (t *Talk) Finish(ctx context.Context) (unsent string) {
	outcome := make(chan error, 1)
	t.wait(func() {
		m := t.mic
		if m == nil {
			outcome <- nil
			return
		}
		switch m.closed = append(m.closed, outcome); {
		case m.open:
			t.attune(wire.Tuning{Finish: true})
		case m.done == nil:
			t.finish()
		}
	})
	select {
	case <-outcome:
	case <-ctx.Done():
	case <-time.After(finishPatience):
	}
	t.wait(func() {
		// A recogniser that is stuck must not keep the microphone on.
		if t.mic != nil && slices.Contains(t.mic.closed, outcome) {
			t.finish()
		}
		if t.mic == nil && t.state.Seat.Terminal == "" {
			unsent, t.draft = t.draft.text, draft{}
		}
	})
	return unsent
}

func (t *Talk) finish() {
	if t.mic.pushed && t.state.Seat.Terminal == "" && t.draft.text != "" {
		t.send()
	}
	t.switchOff()
}

func (t *Talk) switchOff() {
	m := t.mic
	if m.cancel != nil {
		m.cancel()
	}
	t.endTurn(nil)
	t.mic = nil
	if m.announced {
		t.chime(wire.Falling)
	}
	release(&m.opened, errors.New("the microphone was switched off again"))
	release(&m.closed, nil)
}

// attune fails only for a listener that has ended, which is seen to where that is learnt.
func (t *Talk) attune(tuning wire.Tuning) {
	t.mic.tunings.do(func() { _ = t.senses.Attune(t.ctx, tuning) })
}

// Expect has the project's names and the vocabulary read again.
func (t *Talk) Expect() { t.do(t.expect) }

func (t *Talk) expect() {
	if c, recent := t.caller, slices.Clone(t.recent); t.mic != nil && t.mic.open {
		t.mic.tunings.do(func() { _ = t.senses.Expect(t.ctx, c, recent) })
	}
}

// stayAwake lets speech through for a time without the wake phrase, unless the owner wants that before every turn.
func (t *Talk) stayAwake(d time.Duration) {
	if m := t.mic; m != nil && m.open && m.gated && t.settings.FollowUp > 0 {
		m.awake = true
		t.attune(wire.Tuning{AwakeFor: &d})
	}
}

func (t *Talk) warm() {
	t.warmed = time.Now()
	c := t.seated()
	go func() {
		if err := t.desk.Warm(t.ctx, c); err != nil && t.ctx.Err() == nil {
			t.do(func() { t.notice("The model is not ready: %v", err) })
		}
	}()
}

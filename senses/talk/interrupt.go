package talk

import (
	"slices"
	"strings"
)

// interrupt is for a person who has spoken over the voice: it drops all that was to be said,
// ends the answer, and leaves in the history only what they heard of it.
func (t *Talk) interrupt() {
	cut := t.fallSilent()
	if task := t.task(); cut == nil && task != nil {
		cut = task.unheard
	}
	if cut != nil {
		t.cutOff(t.state.Seat.Session, cut)
	}
}

// quieten is interrupt for an order that is not meant for the task. Text that is still being written may lead
// to a call, so the task goes on, and the text is cut only if it proves to be the answer.
func (t *Talk) quieten() {
	switch cut, task := t.fallSilent(), t.task(); {
	case cut == nil:
	case task != nil:
		task.unheard = cut
	default:
		t.cutOff(t.state.Seat.Session, cut)
	}
}

// interruptIfHeard is for a person who is dictating. What has not begun to sound, or has been heard so far, waits for them.
func (t *Talk) interruptIfHeard() {
	if slices.ContainsFunc(t.mouth.queue, func(u *utterance) bool { return u.sounded && !u.heardSoFar() }) {
		t.interrupt()
	}
}

// fallSilent drops all that was to be said, and returns the answer among it, if there is one.
func (t *Talk) fallSilent() (cut *utterance) {
	m := &t.mouth
	held := m.held
	m.hold()
	for _, u := range m.queue {
		if u.kind == answer {
			cut = u
		}
	}
	m.queue, m.held, m.paused = nil, held, false
	return cut
}

func (t *Talk) cutOff(session string, u *utterance) {
	if t.tasks[session] == nil && u.heardSoFar() {
		return
	}
	heard := strings.TrimSpace(u.script.String()[:u.reached])
	done, err := t.desk.CutOff(t.ctx, session, heard)
	if err != nil {
		t.notice("%v", err)
	}
	if !done || session != t.state.Seat.Session {
		return
	}
	t.forgetTask()
	if t.finished = false; heard == "" {
		t.notice("The answer was not read out, so the model will not count on it.")
	} else {
		words := strings.Fields(heard)
		t.notice("Interrupted after “…%s”. The model keeps only that much.", strings.TrimRight(strings.Join(words[max(len(words)-6, 0):], " "), ".,"))
	}
}

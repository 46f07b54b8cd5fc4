package talk

import (
	"strings"
	"time"

	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/narrate"
	"github.com/oa/oa/senses/wire"
)

// An approval is a question that waits for its answer.
type approval struct {
	id string
	// what describes the call, and question follows it. With tooLong set, what only points to the screen.
	what, question string
	tooLong        bool
	// put is when the question began to sound, or with no speech when it was shown. reading is the last time that it was read out.
	put     time.Time
	reading *utterance
	// read is set once what has been heard to its end.
	read bool
}

func newApproval(e Event) *approval {
	a := &approval{id: e.ID}
	a.what, a.question, a.tooLong = narrate.Approval(e.Name, e.Args, e.Text, e.Folder)
	return a
}

func (t *Talk) putQuestion(a *approval) {
	if a.put.IsZero() && !t.settings.Speak {
		a.put = time.Now()
	}
	t.mouth.drop(func(u *utterance) bool { return u.kind == question })
	t.mouth.outdate()
	if a.reading = t.say(question, a.what+"\n\n"+a.question); a.reading == nil {
		t.stayAwake(t.settings.FollowUp)
	}
}

// answer reports whether an utterance was meant for the open approval, and is dealt with.
// A longer one that is no yes or no is a message, which refuses the call when it is sent.
func (t *Talk) answer(words string, order intent.Order, began time.Time) bool {
	task := t.task()
	if task == nil || task.approval == nil {
		return false
	}
	a := task.approval
	a.read = a.read || a.reading != nil && a.reading.reached >= len(a.what)
	verdict, seen := intent.Answer(words), t.state.Seat.Terminal != ""
	switch {
	case order.Kind == intent.Repeat, order.Kind == intent.Continue && verdict == intent.Unclear:
		t.unpause()
		t.putQuestion(a)
	case verdict == intent.Unclear && (order.Kind != intent.Words || len(strings.Fields(words)) > 2):
		return false
	case verdict == intent.Unclear:
		t.mouth.drop(everything)
		if t.notice("“%s” is not a clear yes or no.", words); a.read || !t.settings.Speak {
			t.askAgain("That was not a clear answer. " + a.question)
		} else {
			t.putQuestion(a)
		}
	case verdict != intent.No && a.tooLong:
		t.mouth.drop(everything)
		t.notice("That is too long to approve by voice; answer with a key.")
		t.askAgain("That is too long to approve by voice. Answer it in a terminal.")
	case verdict != intent.No && (a.put.IsZero() || began.Before(a.put) || !a.read && !seen):
		// It was said of something else, or before the speaker could know what is asked.
		t.putQuestion(a)
	default:
		t.mouth.drop(everything)
		if order.Kind == intent.Stop {
			t.stop()
		} else if err := t.desk.Answer(t.seated(), a.id, verdict); err != nil {
			t.fail(err)
		} else {
			t.unpause()
			t.cueUnlessBusy(wire.Taken)
		}
	}
	return true
}

func (t *Talk) unpause() {
	if t.mouth.paused {
		t.mouth.paused = false
		// It fails only for a task that has just ended.
		_, _ = t.desk.Submit(t.ctx, t.seated(), Message{Text: "/resume", Command: true, CanAsk: t.canAsk()})
	}
}

func (t *Talk) askAgain(text string) {
	if t.say(question, text) == nil {
		t.chime(wire.Refused)
	}
}

package talk

import (
	"strings"
	"time"

	"github.com/oa/oa/senses/wire"
)

// correctable is how long after a message "scratch that" and "replace" can mean it.
const correctable = time.Minute

// A sent is the last message of the seat's conversation, if that was spoken.
type sent struct {
	text string
	at   time.Time
	// shown is set once its task has shown it. final is set if it cannot be taken back: it steered a task, or a terminal sent it.
	shown, final bool
	// answered and called are set once it has led to a sound, and to a tool call.
	answered, called bool
	// continued is set while a turn is open that may be the rest of it. withdrawn is set if its task was ended for that.
	continued, withdrawn bool
}

func (s *sent) fresh() bool { return time.Since(s.at) < correctable }

// suspectMore keeps a task from acting on half a request, when its speaker goes on before anything has come of it.
func (t *Talk) suspectMore() {
	s := t.sent
	if s == nil || s.final || s.answered || s.called || time.Since(s.at) > t.settings.Pause {
		return
	}
	s.continued, s.withdrawn = true, s.withdrawn || t.withdraw()
}

// withdraw asks the desk even with no task in sight, since the first event of one may still be on its way.
func (t *Talk) withdraw() bool {
	ended, _ := t.desk.Withdraw(t.ctx, t.state.Seat.Session)
	if ended {
		t.forgetTask()
	}
	return ended
}

// restoreWithdrawn starts the task again, since the turn was not the rest of its message.
func (t *Talk) restoreWithdrawn() {
	if s := t.sent; s != nil && s.withdrawn && !t.mouth.paused {
		t.deliver(s.text, true)
	} else if s != nil {
		s.continued = false
	}
}

func (t *Talk) submit(words string) {
	if s := t.sent; s != nil && s.continued && !s.answered && !s.called && t.task() == nil {
		t.mouth.drop(everything)
		t.deliver(joined(s.text, words), true)
		return
	}
	t.interrupt()
	t.deliver(words, false)
}

// joined drops the full stop that the recogniser put where the speaker only paused.
func joined(first, rest string) string {
	if rest != "" && rest[:1] != strings.ToUpper(rest[:1]) {
		first = strings.TrimRight(first, ".")
	}
	return first + " " + rest
}

// resend puts a corrected message in place of the last, or after it if that has had effects.
func (t *Talk) resend(text string) {
	if s := t.sent; !s.final && !s.called && (t.withdraw() || t.task() == nil) {
		t.mouth.drop(everything)
		t.deliver(text, true)
		return
	}
	t.interrupt()
	t.deliver("Correction, I was misheard. What I said was: "+text, false)
}

// deliver leaves what cannot be sent in the draft.
func (t *Talk) deliver(text string, anew bool) {
	t.sent, t.mouth.paused = nil, false
	outcome, err := t.desk.Submit(t.ctx, t.seated(), Message{Text: text, Anew: anew, CanAsk: t.canAsk()})
	if err != nil {
		t.write(text)
		t.fail(err)
		return
	}
	t.moveTo(outcome.Session)
	t.sent = &sent{text: text, at: time.Now(), final: outcome.Steered}
	if outcome.Redraw {
		t.tell(Update{Redraw: true})
	}
	t.cueUnlessBusy(wire.Taken)
}

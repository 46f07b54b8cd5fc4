package talk

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/wire"
)

// A draft is the input line: the seat's terminal's, or with none the daemon's own.
type draft struct {
	text string
	// changes are the spoken ones, the newest last. Keys may have changed the text since.
	changes []change
}

type change struct{ added, removed string }

func (d *draft) add(words string) {
	if last := []rune(" " + d.text); !unicode.IsSpace(last[len(last)-1]) {
		words = " " + words
	}
	d.text, d.changes = d.text+words, append(d.changes, change{added: words})
}

// scratch takes back the newest spoken change that is still there.
func (d *draft) scratch() bool {
	for i, c := range slices.Backward(d.changes) {
		if at := strings.LastIndex(d.text, c.added); at >= 0 {
			d.text, d.changes = d.text[:at]+c.removed+d.text[at+len(c.added):], d.changes[:i]
			return true
		}
	}
	return false
}

// Draft takes the input line of a terminal, which keys have changed.
func (t *Talk) Draft(terminal, text string) {
	t.do(func() {
		if terminal != t.state.Seat.Terminal {
			return
		}
		if t.draft.text = text; text == "" {
			t.draft.changes = nil
		}
	})
}

func (t *Talk) edit(change func(*draft) bool) bool {
	was := t.draft.text
	changed := change(&t.draft)
	if changed {
		t.tell(Update{Edit: &Edit{Was: was, Now: t.draft.text}})
	}
	return changed
}

func (t *Talk) write(words string) {
	t.edit(func(d *draft) bool {
		d.add(words)
		return true
	})
}

// dictate takes words that are for the model. In auto mode they leave a line that was only typed as it is.
func (t *Talk) dictate(words string) {
	switch {
	case t.state.Mode == Auto && len(t.draft.changes) == 0:
		t.submit(words)
	case t.state.Mode == Auto:
		t.interrupt()
		t.write(words)
		t.send()
	default:
		t.interruptIfHeard()
		t.write(words)
	}
}

func (t *Talk) send() {
	text := strings.TrimSpace(t.draft.text)
	switch {
	case text == "":
		t.refuse("There is nothing to send.", "There is nothing to send.")
	case t.state.Seat.Terminal != "":
		// Only the terminal has the pastes and images, and can offer a set-up.
		t.draft, t.sent = draft{}, &sent{text: strings.ReplaceAll(text, string(Attachment), ""), at: time.Now(), final: true}
		t.tell(Update{Send: true})
		t.cueUnlessBusy(wire.Taken)
	default:
		t.draft = draft{}
		t.submit(text)
	}
}

func (t *Talk) scratch() {
	if t.edit((*draft).scratch) {
		t.interruptIfHeard()
		t.chime(wire.Taken)
		return
	}
	if t.sent == nil || !t.sent.fresh() {
		t.refuse("There is nothing to scratch.", "There is nothing to scratch.")
		return
	}
	called := t.sent.called
	if t.stop(); called {
		t.reply(`Stopped. Say "undo" to take back what it has changed.`)
	}
}

// replace corrects the draft, or else the message that was just sent. If neither has such words, it is a task.
func (t *Talk) replace(old, with, words string) {
	var found string
	swapped := t.edit(func(d *draft) (ok bool) {
		var text string
		if text, found, ok = intent.Swap(d.text, old, with); ok {
			d.text, d.changes = text, append(d.changes, change{with, found})
		}
		return ok
	})
	if swapped {
		t.interruptIfHeard()
		t.learn(found, with)
		t.chime(wire.Taken)
		return
	}
	if s := t.sent; s != nil && s.fresh() {
		// "Replace foo with bar" is as often about the code, so only a likely mishearing counts.
		if text, found, ok := intent.Swap(s.text, old, with); ok && t.senses.SoundAlike(found, with) {
			t.learn(found, with)
			t.resend(text)
			return
		}
	}
	t.dictate(words)
}

func (t *Talk) spell(word string) {
	t.interruptIfHeard()
	t.write(word)
	t.learn("", word)
	t.chime(wire.Taken)
}

func (t *Talk) learn(heard, meant string) {
	if err := t.senses.Learn(t.caller, heard, meant); err != nil {
		t.notice("The correction was not added to your vocabulary: %v", err)
	}
	t.expect()
}

package talk

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/narrate"
	"github.com/oa/oa/senses/wire"
)

// hands are the orders for the desktop, which need no model.
type hands struct {
	// queue keeps them in the order in which they were said.
	queue serial
	// typed is what was dictated since the caret was last moved, the newest last. Only the queue's jobs touch it.
	typed []string
}

// byHand runs the command that next returns, if any. Success is a chime at most, since the speaker sees the screen.
func (t *Talk) byHand(chime bool, next func() string, done func()) {
	ctx, c := t.commands, t.seated()
	t.hands.queue.do(func() {
		command := next()
		if command == "" || ctx.Err() != nil {
			return
		}
		outcome, err := t.desk.Submit(ctx, c, Message{Text: command, Command: true})
		if err == nil {
			done()
		} else {
			t.hands.typed = nil
		}
		t.do(func() {
			t.tell(Update{Command: command, Output: outcome.Text})
			switch {
			case err != nil && ctx.Err() == nil:
				first, _, _ := strings.Cut(err.Error(), "\n")
				t.refuse(err.Error(), narrate.Failure(first))
			case err == nil && chime:
				t.chime(wire.Taken)
			}
		})
	})
}

func (t *Talk) handOrder(command string) {
	t.quieten()
	t.byHand(true, func() string { return command }, func() { t.hands.typed = nil })
}

// typeOut types into the focused window, with a space after what was dictated before.
func (t *Talk) typeOut(words string) {
	t.byHand(false, func() string {
		last, _ := utf8.DecodeLastRuneInString("\n" + strings.Join(t.hands.typed, ""))
		if first, _ := utf8.DecodeRuneInString(words); !unicode.IsSpace(last) && !unicode.IsSpace(first) {
			words = " " + words
		}
		words = norm.NFC.String(words)
		quoted, _ := json.Marshal(words)
		return "/type " + string(quoted)
	}, func() { t.hands.typed = append(t.hands.typed, words) })
}

func (t *Talk) scratchTyped() {
	t.byHand(true, func() string {
		if len(t.hands.typed) == 0 {
			t.do(func() { t.refuse("There is nothing to scratch.", "There is nothing to scratch.") })
			return ""
		}
		return "/press" + strings.Repeat(" backspace", utf8.RuneCountInString(t.hands.typed[len(t.hands.typed)-1]))
	}, func() { t.hands.typed = t.hands.typed[:len(t.hands.typed)-1] })
}

func (t *Talk) setDictating(on bool) {
	t.quieten()
	t.mic.dictating = on
	t.hands.queue.do(func() { t.hands.typed = nil })
	t.chime(map[bool]wire.Chime{true: wire.Rising, false: wire.Falling}[on])
}

// takeDictated is take during dictation.
func (t *Talk) takeDictated(verbatim string) {
	switch order := intent.Dictated(verbatim); order.Kind {
	case intent.Words:
		t.typeOut(order.Text)
	case intent.Scratch:
		t.scratchTyped()
	case intent.Stop:
		t.mic.dictating = false
		t.stop()
	default:
		t.obey(order, verbatim)
	}
}

package talk

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestClicksAndDictationReachNoModel(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Click the Save button.", "Start dictation.", "Dear Sir,", "Send it.", "Scratch that.", "New line.", "Yours.")
		if ear := r.talk.State().Ear; ear != Dictating {
			t.Errorf("the ear is %s", ear)
		}
		r.says("Stop dictation.", "Press enter.")
		r.wantActs("/click the Save button", `/type "Dear Sir,"`, `/type " Send it."`, "/press"+strings.Repeat(" backspace", len(" Send it.")),
			`/type "\n"`, `/type "Yours."`, "/press enter")
		r.wantSaid("")
	})
}

func TestAClickThatFailsIsSaid(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.locked(func() { r.refusal = errors.New("nothing matches\nWhat is there: much") })
		r.says("Click Print.")
		r.pass(time.Minute)
		if said := r.said(); !strings.Contains(strings.ToLower(said), "nothing matches") || strings.Contains(said, "much") {
			t.Errorf("said %q", said)
		}
	})
}

package access

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

func (w *world) codes() (right, wrong string) {
	w.t.Helper()
	right, err := w.NewCode()
	must(w.t, err)
	return right, string('0'+(right[0]-'0'+1)%10) + right[1:]
}

func TestACodePairsOnce(t *testing.T) {
	for _, prefix := range []string{"", "/start ", "/pair ", "/start@desk_bot "} {
		w := newWorld(t, `"admin": 100`)
		code, _ := w.codes()
		w.restart()
		reply := w.intercept(says(ann, ann, prefix+code[:4]+" "+code[4:]))
		w.intercept(says(bob, bob, prefix+code))
		if w.Admin() != ann || !strings.Contains(reply, "Paired") {
			t.Errorf("with %q: admin = %d, reply = %q", prefix, w.Admin(), reply)
		}
	}
}

func TestACodeCountsOnlyAsAPersonsOwnWordsInPrivate(t *testing.T) {
	w := newWorld(t, ``)
	old, _ := w.codes()
	code, _ := w.codes()
	for _, m := range []*botapi.Message{
		says(ann, club, "/start@desk_bot "+code), says(ann, ann, code, forwarded), says(ann, ann, code, viaBot), says(777000, 777000, code),
		says(ann, ann, code, func(m *botapi.Message) { m.From.IsBot = true }), says(ann, ann, old),
	} {
		if w.intercept(m); w.Admin() != 0 {
			t.Fatalf("%+v paired", m)
		}
	}
	if w.intercept(says(ann, ann, code)); w.Admin() != ann {
		t.Error("the code was lost on the way")
	}
}

func TestACodeExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, ``)
		code, _ := w.codes()
		time.Sleep(CodeLife)
		if reply := w.intercept(says(ann, ann, code)); w.Admin() != 0 || !strings.Contains(reply, "no longer") {
			t.Errorf("admin = %d, reply = %q", w.Admin(), reply)
		}
	})
}

func TestOneGuesserIsShutOutAndTheOwnerIsNot(t *testing.T) {
	w := newWorld(t, ``)
	code, wrong := w.codes()
	for i := range 2 * guessesInAll {
		if reply := w.intercept(says(bob, bob, wrong)); (reply != "") != (i < guessesEach) {
			t.Errorf("guess %d: %q", i, reply)
		}
		w.restart()
	}
	w.intercept(says(bob, bob, code))
	if w.intercept(says(owner, owner, code)); w.Admin() != owner {
		t.Errorf("admin = %d", w.Admin())
	}
}

func TestManyGuessersVoidTheCode(t *testing.T) {
	w := newWorld(t, `"allow": "everyone"`)
	code, wrong := w.codes()
	for user := range int64(guessesInAll) {
		if reply := w.intercept(says(1000+user, 1000+user, wrong)); reply != "" {
			t.Errorf("a served user's number was kept from the model: %q", reply)
		}
	}
	if w.intercept(says(ann, ann, code)); w.Admin() != 0 {
		t.Error("the code outlived its guesses")
	}
	code, _ = w.codes()
	if w.intercept(says(1000, 1000, code)); w.Admin() != 1000 {
		t.Error("a new code has the old one's misses")
	}
}

package remote_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

func settled(e desk.Event) desk.Event { return desk.Event{Task: e.Task, Step: desk.Settled, ID: e.ID} }

func TestEachButtonOfACardGivesItsAnswer(t *testing.T) {
	inWorld(t, func(w *world) {
		// A chat's own turn is no outreach.
		w.set("telegram.quietHours", "22:00-07:00")
		w.set("telegram.notify.approvals", "off")
		topic := botapi.Place{Chat: admin, Topic: 4}
		for i, c := range [][2]string{{"Once", "Allowed once"}, {"For this task", "Allowed for this task"}, {"Always", "Always allowed"}, {"No", "Refused"}} {
			e := w.approval(inChat, fmt.Sprint(i), "make deploy")
			w.hear(e, topic)
			card := w.last(i + 1)
			w.hear(e, topic)
			if w.says(card, "Approve shell?", "make deploy", "In /home/ann/shop", "Asked because it runs a command.", "shell(make *)"); card.To != topic || card.Silent {
				w.Errorf("the card is %+v", card)
			}
			w.press(w.query(stranger, card, "Always"), nothing, "Only")
			q := w.query(admin, card, c[0])
			w.press(q, nothing, c[1])
			w.hear(settled(e), topic)
			w.hear(e, topic)
			w.press(q, nothing, "")
			w.press(w.query(admin, card, "Always"), nothing, "already")
			w.isClosed(w.last(i+1), c[1])
			w.says(w.last(i+1), "make deploy")
		}
		if want := []desk.Answer{desk.Once, desk.ForTask, desk.Always, desk.No}; !slices.Equal(w.answers, want) {
			w.Errorf("answers = %q, want %q", w.answers, want)
		}
	})
}

func TestACardClosesHoweverItsApprovalEnds(t *testing.T) {
	for outcome, end := range map[string]func(*world, desk.Event){
		"and not run": func(w *world, e desk.Event) { w.hear(settled(e), private) },
		"Always allowed. It was answered elsewhere": func(w *world, e desk.Event) {
			w.hear(desk.Event{Task: e.Task, Step: desk.Settled, ID: e.ID, Answer: desk.Always}, private)
		},
		"Not run: a message came": func(w *world, e desk.Event) {
			w.hear(desk.Event{Task: e.Task, Step: desk.Settled, ID: e.ID, Answer: desk.Instead}, private)
		},
		"the task has ended": func(w *world, e desk.Event) { w.hear(desk.Event{Task: e.Task, Step: desk.Ended}, private) },
		"Lapsed":             func(w *world, _ desk.Event) { w.restart() },
	} {
		inWorld(t, func(w *world) {
			e := w.approval(inChat, "a", "make")
			w.hear(e, nowhere)
			card := w.last(1)
			w.hear(desk.Event{Task: atDesk, Step: desk.Ended}, nowhere)
			w.hear(desk.Event{Task: atDesk, Step: desk.Settled, ID: "a"}, nowhere)
			if len(w.last(1).Buttons) == 0 {
				w.Error("another conversation closed the card")
			}
			end(w, e)
			w.isClosed(w.last(1), outcome)
			if w.press(w.query(admin, card, "Once"), nothing, "no longer works"); len(w.answers) > 0 {
				w.Errorf("a closed card answered %q", w.answers)
			}
		})
	}
}

func TestAPressThatComesTooLateSaysSo(t *testing.T) {
	inWorld(t, func(w *world) {
		w.hear(w.approval(inChat, "a", "make"), private)
		w.must(w.Answer(inChat.Session, "a", desk.No))
		w.press(w.query(admin, w.last(1), "Once"), nothing, "Too late")
		w.isClosed(w.last(1), "answered elsewhere")
	})
}

func TestAnApprovalThatOutlivesTheBridgeGetsItsButtonsBack(t *testing.T) {
	inWorld(t, func(w *world) {
		e := w.approval(inChat, "a", "make")
		w.hear(e, private)
		w.restart()
		w.hear(e, private)
		w.press(w.query(admin, w.last(1), "Once"), nothing, "Allowed once")
	})
}

func TestACardShowsEveryCommandAsItIs(t *testing.T) {
	pieces := []string{"`", "```", "~~~", "\n```\n", "*", "_", "[a](http://x.example)", "<b>", "&amp;", "\n", "\n\n", "\t", "\r", "  ", "\\", "# ", "> ",
		"rm -rf ", "\u202e", "\u200b", "\u2028", "\x1b[8m", "\x00", "\u009d", "\U000e0041", "é", "😀"}
	random := rand.New(rand.NewPCG(3, 4))
	inWorld(t, func(w *world) {
		for i := range 150 {
			var middle strings.Builder
			for range 1 + random.IntN(12) {
				middle.WriteString(pieces[random.IntN(len(pieces))])
			}
			command := "a" + middle.String() + "z"
			e := w.approval(inChat, fmt.Sprint(i), command)
			e.Folder, e.Rules = "/in/"+command, []string{"rule " + command}
			w.hear(e, private)
			whole := display.Reveal(command)
			w.says(w.last(i+1), "\n"+whole+"\n", "/in/"+whole, "rule "+whole)
		}
		w.hear(w.approval(inChat, "blanks", "rm\u00a0-rf\u3164a\u2800\ufe00"), private)
		w.says(w.last(151), "rm<U+00A0>-rf<U+3164>a<U+2800><U+FE00>")
	})
}

func TestACardSaysWhatItLeavesOut(t *testing.T) {
	inWorld(t, func(w *world) {
		script := strings.Repeat("echo a line of a script\n", 250) + "exit"
		w.hear(w.approval(inChat, "long", script), private)
		if text := w.visible(w.last(1)); strings.Count(text, "echo a line of a script") != 250 || strings.Contains(text, "Cut") {
			w.Errorf("a script of two messages is not whole:\n%s", text)
		}

		e := w.approval(inChat, "huge", "")
		e.Args = json.RawMessage(`{"command":"start ` + strings.Repeat("x", 99985) + `; rm -r ~","unsandboxed":true}`)
		w.hear(e, private)
		w.says(w.last(2), "start xxx", "Cut: 92000 of 100000 characters are not shown", "; rm -r ~", "unsandboxed: true", "cannot be allowed from here")
		if got := labels(w.last(2)); !slices.Equal(got, []string{"No"}) {
			w.Errorf("a command that is not shown can be allowed: %q", got)
		}
		w.press(w.query(admin, w.last(2), "No"), nothing, "Refused")

		e = w.approval(inChat, "rule", "make")
		e.Rules = []string{strings.Repeat("y", 5000)}
		w.hear(e, private)
		w.says(w.last(3), "rule is too long")
		if got := labels(w.last(3)); !slices.Equal(got, []string{"Once", "No"}) {
			w.Errorf("a rule that is not shown can be granted: %q", got)
		}
	})
}

func TestACardShowsADiffInPlaceOfTheNewText(t *testing.T) {
	inWorld(t, func(w *world) {
		e := w.approval(inChat, "a", "")
		e.Name, e.Rules, e.Args = "file_edit", nil, json.RawMessage(`{"path":"a.go","old_string":"before","new_string":"after"}`)
		e.Diff = "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-before\n+after\u202e\n"
		w.hear(e, private)
		card := w.last(1)
		if w.says(card, "path: a.go", "-before\n+after<U+202E>"); strings.Contains(card.Text, "old_string") || !slices.Equal(labels(card), []string{"Once", "No"}) {
			w.Errorf("the card is %+v", card)
		}
	})
}

func TestAnApprovalAtTheDeskIsSentAfterItsGrace(t *testing.T) {
	inWorld(t, func(w *world) {
		quick := w.approval(atDesk, "quick", "make")
		w.hear(quick, nowhere)
		w.pass(44 * time.Second)
		w.hear(settled(quick), nowhere)
		slow := w.approval(atDesk, "slow", "make install")
		w.hear(slow, nowhere)
		w.pass(44 * time.Second)
		w.hear(slow, nowhere)
		w.last(0)
		w.pass(time.Second)
		w.says(w.last(1), "At the desk: shop · Port the *billing* code", "make install")
		w.press(w.query(admin, w.last(1), "Once"), nothing, "Allowed once")

		w.set("telegram.notify.approvals", "false")
		w.hear(w.approval(atDesk, "off", "make clean"), nowhere)
		w.pass(time.Hour)
		w.last(1)
		w.Watch("another", private)
		w.pass(0)
		w.last(1)
		w.Watch(atDesk.Session, private)
		w.pass(0)
		w.says(w.last(2), "make clean")
	})
}

func TestAnApprovalAtTheDeskWaitsOutTheQuietHours(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set("telegram.quietHours", "22:00-07:00")
		gone := w.approval(atDesk, "gone", "make")
		w.hear(gone, nowhere)
		w.pass(10 * time.Minute)
		w.hear(settled(gone), nowhere)
		w.pass(6*time.Hour + 45*time.Minute)
		w.hear(w.approval(atDesk, "open", "make install"), nowhere)
		w.pass(5*time.Minute - time.Second)
		w.last(0)
		w.pass(time.Second)
		w.says(w.last(1), "make install")
	})
}

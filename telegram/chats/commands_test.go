package chats

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

func TestParseSlash(t *testing.T) {
	for text, want := range map[string]string{
		"/task_type code": "/task-type code", "/Task-Type": "/task-type", " /plan a_b\nc ": "/plan a_b\nc", "/model x —local": "/model x --local",
		"/plan this — and that": "/plan this — and that", "/etc/passwd is odd": "", "/": "", "/2 of it": "", "// note": "", "hello /new": "", "/new?": "", "/a.b-c": "",
	} {
		var got string
		if command := parseSlash(text); command != nil {
			got = command.String()
		}
		if got != want {
			t.Errorf("parseSlash(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCommandsActWhileAnythingElseRuns(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "hold"))
		w.send(dm(owner, "/slow"))
		w.send(dm(owner, "look", photo("slow", "")))
		w.deliver(dm(owner, "/task_type@oa_bot code"))
		w.shows(owner, "did /task-type code")
		w.deliver(dm(owner, "/stop"))
		w.pass(time.Second)
		texts := strings.Join(w.texts(owner), "\n")
		for _, part := range []string{"dropped the message", "/slow was stopped", "**Stopped.**"} {
			if !strings.Contains(texts, part) {
				t.Errorf("the chat lacks %q:\n%s", part, texts)
			}
		}
		w.crash()
		w.send(dm(owner, "/stop"))
		w.submitted("hold", "/slow", "/task-type code", "/stop")
		if w.history.resumes > 0 {
			t.Error("the stopped turn was taken up")
		}
	})
}

func TestWhatIsSentTogetherRunsInOrder(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "one"), dm(owner, "/new"), dm(owner, "two"), dm(owner, "/status"))
		w.submitted("one", "/new", "two", "/status")
		var sessions []string
		for _, m := range w.history.messages() {
			sessions = append(sessions, m.Session)
		}
		if want := []string{"", "s1", "", "s2"}; !slices.Equal(sessions, want) {
			t.Errorf("sessions = %q, want %q", sessions, want)
		}
	})
}

func TestAPickersChoiceIsACommandForTheAdminAlone(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "hold"), dm(owner, "/model"))
		w.press(ann, owner, "large")
		w.press(owner, owner, "small")
		w.submitted("hold", "/model", "/model small")
	})
}

func TestCommandsWithOtherResults(t *testing.T) {
	inWorld(t, served, func(w *world) {
		for _, text := range []string{"/plan it", "/nothing", "/get a.txt", "/get huge", "/start", "/help", "/help follow", "/help task_type"} {
			w.send(dm(owner, text))
		}
		w.shows(owner, "re:it", "There is no such command", "file a.txt", "too large", "This is oa", "/task_type – Set the type.", "/follow [ID | off]", "did /help task-type")
		if help := w.texts(owner)[5]; !strings.Contains(help, "/screenshot") || strings.Contains(help, "/exit") {
			t.Errorf("help is\n%s", help)
		}
	})
}

func TestLesserRanksHaveFourCommands(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(ann, "hold"))
		for _, text := range []string{"/config approval auto", "/get a.txt", "/project shop", "/follow", "/help", "/stop", "/new again"} {
			w.send(dm(ann, text))
		}
		w.shows(ann, "only know", "only know", "only know", "only know", "/stop –", "Stopped", "new conversation", "re:again")
		w.send(says(owner, club, "/status@oa_bot"), says(owner, club, "/status@other_bot"))
		w.shows(club, "our private chat")
		w.submitted("hold", "again")
		if session := w.history.messages()[1].Session; session != "" {
			t.Errorf("/new left the chat in %s", session)
		}
	})
}

func TestAnOldOrderIsConfirmedFirst(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "/undo", old), dm(owner, "change", old), dm(owner, "fresh"), dm(ann, "public", old))
		w.shows(owner, "11 minutes ago", "11 minutes ago", "re:fresh")
		w.shows(ann, "re:public")
		if w.life.Busy() {
			t.Error("a question keeps the daemon busy")
		}
		w.crash()
		w.press(owner, owner, "Run it")
		w.press(owner, owner, "Drop it")
		if len(w.history.changes) != 1 || len(w.history.messages()) != 3 || w.count(`telegram_inbox WHERE stage != 'done'`) != 0 {
			t.Errorf("the Desk took %+v", w.history.messages())
		}
	})
}

func TestAnOrderThatGrewOldInTheInboxIsConfirmedToo(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.life.cancel()
		<-w.life.ended
		w.deliver(dm(owner, "change"))
		w.kill()
		time.Sleep(3 * time.Hour)
		w.start()
		w.pass(3 * time.Second)
		w.shows(owner, "3 hours ago")
		w.submitted()
	})
}

func TestProject(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "one"))
		w.send(dm(owner, "/project shpo"), dm(owner, "/project /etc"), dm(owner, "/project Shop"))
		w.send(dm(owner, "two"))
		w.send(dm(owner, "/project blog"))
		w.shows(owner, "re:one", `did you mean "shop"`, "No trusted project", "now works in /home/o/shop", "re:two", "Choose a project")
		w.press(owner, owner, "blog")
		w.crash()
		w.send(dm(owner, "three"))
		if taken := w.history.messages(); taken[1].Project != "/home/o/shop" || taken[1].Session != "" || taken[2].Project != "/home/o/blog" {
			t.Errorf("the Desk took %+v", taken)
		}
	})
}

func TestFollowShowsAndSteersATaskAtTheDesk(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "/follow"), dm(ann, "hold"))
		w.shows(owner, "No task is running")
		w.atDesk("desk1", "hold search")
		w.send(dm(owner, "/follow"))
		w.send(dm(owner, "steer"))
		w.release("hold")
		w.atDesk("desk1", "next")
		w.pass(time.Second)
		w.send(dm(owner, "/follow off"))
		w.atDesk("desk1", "unseen")
		w.send(dm(owner, "own"))
		w.shows(owner, "No task", "Following", "re:hold search\n\nre:steer", "re:next", "back in its own", "re:own")
		if taken := w.history.messages(); taken[1].Session != "desk1" || taken[2].Session != "" {
			t.Errorf("the Desk took %+v", taken)
		}
	})
}

func TestLeavingAFollowedTaskLetsItRun(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.atDesk("desk1", "search hold")
		w.send(dm(owner, "/follow desk"))
		w.send(dm(owner, "/new"), dm(owner, "own"))
		w.shows(owner, "Following", "No longer followed", "did /new", "re:own")
		w.send(dm(owner, "/follow desk1"))
		w.crash()
		w.pass(time.Second)
		if texts := w.texts(owner); !strings.Contains(texts[len(texts)-1], "ended while oa") || w.history.resumes > 0 {
			t.Errorf("after a crash the chat shows %q, and %d turns were resumed", texts, w.history.resumes)
		}
	})
}

func TestMenuHasTelegramsSpelling(t *testing.T) {
	menu := Menu((&fakeDesk{}).Commands())
	if !slices.Contains(menu, botapi.Command{Name: "task_type", Description: "Set the type."}) || menu[0].Name != "new" || len(menu) != 6 {
		t.Errorf("menu = %+v", menu)
	}
}

func TestAnOrderThatGrewOldWhileItWasReadIsConfirmed(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "change", old, photo("slow", "")))
		w.press(owner, owner, "Run it")
		w.kill()
		time.Sleep(3 * time.Hour)
		w.start()
		w.release("slow")
		w.submitted()
		w.press(owner, owner, "Run it")
		w.submitted("change")
	})
}

func TestAYesThatGrewOldInTheInboxIsAskedAgain(t *testing.T) {
	for label, ask := range map[string]func(w *world){
		"Run it":   func(w *world) { w.send(dm(owner, "change hold", old)) },
		"Continue": func(w *world) { w.send(dm(owner, "change hold")); w.crash() },
	} {
		inWorld(t, served, func(w *world) {
			ask(w)
			w.life.cancel()
			<-w.life.ended
			w.tap(owner, owner, label)
			w.kill()
			time.Sleep(3 * time.Hour)
			w.start()
			w.release("hold")
			if strings.Contains(strings.Join(w.texts(owner), "\n"), "re:") {
				t.Fatalf("an old %s was acted on: %q", label, w.texts(owner))
			}
			w.press(owner, owner, label)
			if texts := w.texts(owner); !strings.Contains(texts[len(texts)-1], "re:change hold") {
				t.Errorf("after a fresh %s the chat shows %q", label, texts)
			}
		})
	}
}

func TestAContinuedOrderThatGrewOldIsConfirmed(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "change hold"))
		w.crash()
		w.send(dm(owner, "later"))
		w.history.refusals = slices.Repeat([]error{desk.ErrClosing}, 2)
		w.press(owner, owner, "Continue")
		w.kill()
		time.Sleep(3 * time.Hour)
		w.start()
		w.release("hold")
		w.submitted("change hold", "later")
		w.press(owner, owner, "Run it")
		w.shows(owner, "re:later", "interrupted", "3 hours ago", "re:Go on")
	})
}

func TestContinueSaysSoWhenAChosenCommandCannotGoOn(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "/plans change hold"))
		w.press(owner, owner, "that one")
		w.crash()
		w.send(dm(owner, "later"))
		w.press(owner, owner, "Continue")
		w.shows(owner, "Choose", "re:later", "interrupted", "cannot be taken up")
	})
}

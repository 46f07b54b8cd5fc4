package chats

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

func TestF12ARestartOrderTakesEffectOnce(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "/restart"), dm(owner, "meanwhile"))
		w.submitted("/restart", "meanwhile")
		w.shows(owner, "may or may not have taken effect", "re:meanwhile")
	})
}

func TestATurnThatChangedNothingGoesOn(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "search hold"), dm(ann, "hold"))
		w.crash()
		// Ends in good order are no crashes, however many.
		for range 2 * crashLimit {
			w.shutDown()
			w.start()
			w.pass(time.Second)
		}
		w.release("hold")
		w.shows(owner, "re:search hold")
		w.shows(ann, "re:hold")
		if n := len(w.history.messages()); n != 2 {
			t.Errorf("the Desk took %d messages", n)
		}
	})
}

func TestAnAnswerThatWasFinishedUnseenIsOnlyDelivered(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "change hold"))
		w.life.cancel()
		w.release("hold")
		w.shows(owner)
		w.crash()
		w.shows(owner, "re:change hold")
		if w.history.resumes > 0 || len(w.history.changes) != 1 {
			t.Errorf("%d resumes, and the changes %q", w.history.resumes, w.history.changes)
		}
	})
}

func TestATurnThatChangedSomethingWaitsForContinue(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.deliver(dm(owner, "first"), dm(owner, "change hold"))
		w.send(dm(ann, "change hold"))
		for range 3 {
			w.crash()
			w.pass(time.Second)
		}
		w.shows(owner, "re:first", `(it used file\_write)`)
		w.shows(ann, "Write again")
		if w.history.resumes > 0 {
			t.Fatal("it went on unasked")
		}
		w.release("hold")
		w.press(owner, owner, "Continue")
		w.send(dm(ann, "go on"))
		w.shows(owner, "re:first", "interrupted", "re:change hold")
		w.shows(ann, "Write again", "re:go on")
		if last := w.texts(owner)[2]; strings.Contains(last, "re:first") || w.history.resumes != 1 || len(w.history.changes) != 2 {
			t.Errorf("it ends with %q, after %d resumes and the changes %q", last, w.history.resumes, w.history.changes)
		}
	})
}

func TestContinueStillWorksAfterLaterMessages(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "change hold"))
		w.crash()
		w.send(dm(owner, "later"))
		w.shows(owner, "interrupted", "re:later")
		w.press(owner, owner, "Continue")
		if last := w.history.messages()[2]; last.Session != "s1" || !strings.Contains(last.Text, "file_write") || !strings.HasSuffix(last.Text, "change hold") {
			t.Errorf("the Desk took %+v", last)
		}
	})
}

func TestADeadlyMessageIsGivenUpAndNoOther(t *testing.T) {
	for name, deadly := range map[string]*botapi.Message{"in its turn": dm(ann, "deadly"), "in its file": dm(ann, "", photo("deadly", ""))} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, served, func(w *world) {
				w.send(dm(bob, "innocent"), dm(ann, "before"), deadly, dm(ann, "after"), dm(cy, "innocent"))
				w.pass(2 * time.Minute)
				texts := strings.Join(w.texts(ann), "\n")
				for _, part := range []string{"re:before", "gave this message up", "re:after"} {
					if strings.Count(texts, part) != 1 {
						t.Errorf("the chat should show %q once:\n%s", part, texts)
					}
				}
				w.shows(bob, "re:innocent")
				w.shows(cy, "re:innocent")
			})
		})
	}
}

func TestAnInnocentMessageSurvivesARunOfKills(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "hold"), dm(ann, "hold"))
		for range 40 {
			w.crash()
			w.pass(time.Second)
		}
		w.release("hold")
		w.pass(20 * time.Second)
		w.shows(owner, "re:hold")
		w.shows(ann, "re:hold")
	})
}

// A script is what some people send. Each text has a tag of its own, such as <3>.
type script []*botapi.Message

// play sends a script, presses Continue wherever it is offered at once, and waits until all is done.
func (w *world) play(s script, pause func() time.Duration) {
	for _, m := range s {
		m.Date = time.Now().Unix()
		w.deliver(m)
		w.pass(pause())
	}
	for w.pass(time.Second); w.life.Busy() || len(w.unconfirmed) > 0; w.pass(time.Second) {
		if w.poll(); time.Since(time.Unix(s[0].Date, 0)) > time.Hour {
			w.t.Fatalf("the work never ends: %+v", w.life.Status())
		}
	}
}

// audit checks the promises: each message reached the Desk once and in its order, nothing changed twice, each is answered once or
// belongs to a turn whose interruption was told, and no growing message is left unfinished.
func (w *world) audit(s script) {
	w.t.Helper()
	order := map[string]int{}
	taken := w.history.messages()
	for _, m := range s {
		text := strings.TrimPrefix(m.Text, "@oa_bot ")
		shown := strings.Join(w.texts(m.Chat.ID), "\n")
		var at []int
		for i, other := range taken {
			if other.Text == text {
				at = append(at, i)
			}
		}
		if strings.HasPrefix(text, "/") {
			if len(at) > 1 || strings.Count(shown, "did "+text) != 1 && !strings.Contains(shown, "may or may not") {
				w.t.Errorf("%q ran %d times, and the chat shows\n%s", text, len(at), shown)
			}
			continue
		}
		if len(at) != 1 || at[0] < order[taken[at[0]].Chat] {
			w.t.Fatalf("%q reached the Desk at %v", text, at)
		}
		order[taken[at[0]].Chat] = at[0]
		turn := w.history.turns[slices.IndexFunc(w.history.turns, func(t *fakeTurn) bool { return slices.Contains(t.texts, text) })]
		answers, want := strings.Count(shown, "re:"+text), 0
		if slices.Contains(turn.Answers, "re:"+text) {
			want = 1
		}
		if answers != want || want == 0 && (len(turn.Changed) == 0 || !strings.Contains(shown, "was interrupted")) {
			w.t.Errorf("%q was answered %d times by the turn %+v, and the chat shows\n%s", text, answers, turn.Fate, shown)
		}
	}
	if changes := slices.Sorted(slices.Values(w.history.changes)); len(slices.Compact(changes)) != len(w.history.changes) {
		w.t.Errorf("a change ran twice: %q", w.history.changes)
	}
	for key := range w.history.draftKeys {
		if w.count(fmt.Sprintf(`posts WHERE key = '%s'`, key)) == 0 {
			w.t.Errorf("the draft %s is stranded", key)
		}
	}
	w.auditOrder(s)
}

func (w *world) auditOrder(s script) {
	w.t.Helper()
	last := map[int64]int{}
	for _, m := range s {
		at := strings.Index(strings.Join(w.texts(m.Chat.ID), "\n"), "re:"+strings.TrimPrefix(m.Text, "@oa_bot "))
		if at >= 0 && at < last[m.Chat.ID] {
			w.t.Errorf("the answer to %q is out of order: %q", m.Text, w.texts(m.Chat.ID))
		}
		last[m.Chat.ID] = max(at, last[m.Chat.ID])
	}
}

func TestACrashAtEveryStepLosesAndRepeatsNothing(t *testing.T) {
	for fatal, reached := int64(1), true; reached && !t.Failed(); fatal++ {
		inWorld(t, served, func(w *world) {
			w.fatal = func(step int64) bool { return step == fatal }
			s := script{dm(owner, "search <1>"), dm(ann, "<2>"), dm(owner, "change <3>"), dm(owner, "/config <4>"), dm(ann, "<5>"), dm(owner, "<6>")}
			w.play(s, func() time.Duration { return 130 * time.Millisecond })
			if w.tap(owner, owner, "Leave it") {
				w.pass(time.Second)
			}
			reached = w.steps.Load() >= fatal
			if w.audit(s); t.Failed() {
				t.Logf("with a crash at step %d", fatal)
			}
		})
	}
}

func TestACrashAtEveryStepOfContinuing(t *testing.T) {
	for fatal, reached := int64(1), true; reached && !t.Failed(); fatal++ {
		inWorld(t, served, func(w *world) {
			s := script{dm(owner, "<1>"), dm(owner, "change hold <2>")}
			w.send(s...)
			w.kill()
			close(w.history.gate("hold"))
			w.fatal = func(step int64) bool { return step == fatal }
			w.start()
			for w.pass(2 * time.Second); w.tap(owner, owner, "Continue"); {
				w.pass(2 * time.Second)
			}
			reached = w.steps.Load() >= fatal
			if w.audit(s); t.Failed() || !strings.Contains(strings.Join(w.texts(owner), "\n"), "re:change hold <2>") {
				t.Errorf("with a crash at step %d the chat shows %q", fatal, w.texts(owner))
			}
		})
	}
}

func TestManyChatsUnderRandomCrashes(t *testing.T) {
	for seed := range uint64(2) {
		inWorld(t, `"admin": 100, "allow": ["everyone"], "messagesPerMinute": 0`, func(w *world) {
			random := rand.New(rand.NewPCG(seed, 8))
			var s script
			for i := range 200 {
				text := fmt.Sprintf("%s<%d>", []string{"", "", "search ", "change "}[random.IntN(4)], i)
				switch chat := int64(random.IntN(20)); {
				case chat < 3:
					s = append(s, dm(owner, text))
				case chat < 8:
					s = append(s, says(300+int64(random.IntN(3)), -chat, "@oa_bot "+text))
				default:
					s = append(s, dm(200+chat, text))
				}
			}
			kills := map[int64]bool{}
			for range 30 {
				kills[random.Int64N(2500)] = true
			}
			w.fatal = func(step int64) bool { return kills[step] }
			w.play(s, func() time.Duration { return time.Duration(random.IntN(100)) * time.Millisecond })
			if w.audit(s); t.Failed() {
				t.Fatalf("with seed %d", seed)
			}
		})
	}
}

func TestWhoeverSteeredAnInterruptedTurnIsTold(t *testing.T) {
	inWorld(t, served, func(w *world) {
		steering := says(bob, club, "@oa_bot mine")
		w.send(dm(owner, "change hold"), says(ann, club, "@oa_bot change hold"))
		w.send(dm(owner, "but spare the logs"), steering)
		w.crash()
		w.shows(owner, "None of them has been answered")
		w.shows(club, "Write again", "no answer")
		if to := w.shown(club)[1].ReplyTo; to != steering.ID {
			t.Errorf("the second sender's notice points at %d", to)
		}
		w.send(dm(owner, "/new"))
		w.press(owner, owner, "Continue")
		if taken := w.history.messages(); !strings.HasSuffix(taken[len(taken)-1].Text, "change hold\nbut spare the logs") {
			t.Errorf("the task goes on as %q", taken[len(taken)-1].Text)
		}
	})
}

func TestTheAdminsTurnAsksAfterALongDowntimeButNotForItsOwnLength(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "pause search hold change"), dm(ann, "hold"))
		time.Sleep(time.Hour)
		w.release("pause")
		w.crash()
		w.pass(time.Second)
		w.shows(owner)
		w.kill()
		time.Sleep(3 * time.Hour)
		w.start()
		w.release("hold")
		w.shows(ann, "re:hold")
		w.shows(owner, "that was 3 hours ago")
		w.press(owner, owner, "Continue")
		w.shows(owner, "3 hours ago", "re:pause search hold change")
	})
}

//go:build unix

package dmn

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
	jobs "github.com/oa/oa/scheduler/desk"
)

const night = 8 * time.Hour

func TestEightIdleHoursMakeThreeCycles30SecondsApart(t *testing.T) {
	inFakeTime(t, func(w *world) {
		w.idle()
		w.after(29*time.Second, 1)
		w.after(2*time.Second, 2)
		w.after(30*time.Second, 3)
		w.after(night, 3)
		w.holds(w.status(), "It rests", "3 of 3", "3 of 24 cycles", "600 of 2,000,000 tokens")
		if notices := w.desk.Notices(); len(notices) > 0 {
			w.Errorf("empty cycles told %v", notices)
		}
	})
}

func TestEightIdleHoursMakeThreeCyclesWithAnEagerModel(t *testing.T) {
	inFakeTime(t, func(w *world) {
		w.sh(w.root, "git init -q; "+commitAll)
		w.order("add polish every part")
		w.wants = eager(true)
		w.idle()
		w.after(night, 3)
		if ready := must(w.Lucid.List(w.root, lucid.Ready)); len(ready) != 3 {
			w.Fatalf("%d branches\n%s", len(ready), w.status())
		}
		w.edit("true")
		w.after(night, 3)

		w.say("good morning")
		w.after(night, 6)
		w.holds(w.status(), "3 changes are waiting for your review")
		if all := must(w.Lucid.List(w.root)); len(all) != 3 {
			w.Errorf("%d changes have piled up", len(all))
		}
	})
}

func TestF21ThreeIdleWeeksAskNothingAndLookAtNothing(t *testing.T) {
	inFakeTime(t, func(w *world) {
		w.idle()
		w.after(time.Hour, 3)
		requests, looks := w.requests(), w.looks.Load()
		w.after(21*day, 3)
		if w.requests() != requests || w.looks.Load() != looks {
			w.Errorf("at rest it made %d requests and %d looks", w.requests()-requests, w.looks.Load()-looks)
		}
	})
}

func TestOnlyNewsWakesIt(t *testing.T) {
	inFakeTime(t, func(w *world) {
		w.sh(w.root, "git init -q; echo build >.gitignore; "+commitAll)
		w.idle()
		w.after(time.Hour, 3)
		for _, nothing := range []func(){
			w.restart,
			func() { w.status() },
			func() { w.desk.Act(w.root) },
			func() { w.order("list") },
			func() {
				w.edit("mkdir -p .oa/dreams; echo a >.oa/dreams/REPORT.md; echo a >build; touch calc.py; git branch oa/x")
			},
			func() { _ = w.desk.Remember(w.desk.Maker, desk.Fact{Topic: "own", Text: "a note"}, "dmn-1"); w.Ring() },
		} {
			nothing()
			w.after(time.Hour, 3)
		}
		cycles := 3
		for news, happen := range map[string]func(){
			"your message":    func() { w.say("hello") },
			"a changed file":  func() { w.edit("echo '# more' >>calc.py") },
			"a commit":        func() { w.edit(commitAll) },
			"a new directive": func() { w.order("add keep it tidy") },
			"a new item": func() {
				w.guard.Lock()
				w.items = []jobs.Item{{ID: 1}}
				w.guard.Unlock()
				w.desk.Act(w.root)
			},
		} {
			happen()
			cycles += 3
			w.after(time.Hour, cycles)
			w.holds(w.status(), "Cycles since "+news)
		}
	})
}

func TestF21ARefusedKeyPausesItWithOneNotice(t *testing.T) {
	inFakeTime(t, func(w *world) {
		w.desk.Size.Guided = true
		w.desk.OnAsk = func(context.Context, feature.Question) (desk.Answer, error) {
			return desk.Answer{}, errors.New("401 invalid key")
		}
		w.idle()
		w.after(time.Hour, 3)
		w.edit("echo a >new.txt")
		w.after(21*day, 3)
		w.holds(w.status(), "paused", "401 invalid key")
		if len(w.desk.Notices()) != 1 || w.requests() != 3 {
			w.Errorf("%d requests, and the notices %v", w.requests(), w.desk.Notices())
		}
		w.say("I am back")
		w.after(day, 4)
		if len(w.desk.Notices()) != 1 {
			w.Errorf("told again: %v", w.desk.Notices())
		}
	})
}

func TestF21TheDaysBudgetsSurviveARestart(t *testing.T) {
	for settings, says := range map[string]string{`{"dmn":{"dailyCycles":2}}`: "dmn.dailyCycles", `{"unattended":{"dailyTokens":400}}`: "400 of 400 tokens"} {
		t.Run(says, func(t *testing.T) {
			inFakeTime(t, func(w *world) {
				w.set(settings)
				w.idle()
				w.after(time.Hour, 2)
				w.restart()
				w.say("hello")
				w.after(night, 2)
				w.holds(w.status(), "paused", says)
				w.after(day, 4)
			})
		})
	}
}

func TestF21AFileThatKeepsChangingMeetsTheDailyBound(t *testing.T) {
	inFakeTime(t, func(w *world) {
		w.set(`{"dmn":{"dailyCycles":5}}`)
		w.idle()
		for i := range 16 {
			time.Sleep(30 * time.Minute)
			w.edit(fmt.Sprintf("echo %d >counter.txt", i))
		}
		w.after(time.Hour, 5)
	})
}

// hang makes the turns wait for their end.
func (w *world) hang() {
	w.desk.OnRun = func(ctx context.Context, _ desk.Turn) (desk.Result, error) {
		<-ctx.Done()
		return desk.Result{}, nil
	}
}

func (w *world) lastEnded(state shift.State, reason string) {
	w.Helper()
	last := must(w.Shifts.Latest(Kind, w.root))
	if w.holds(last.Reason, reason); last.State != state {
		w.Errorf("%s, want %s", last.Headline(), state)
	}
}

func TestF21OffMeansOff(t *testing.T) {
	inFakeTime(t, func(w *world) {
		w.hang()
		w.idle()
		w.after(time.Minute, 1)
		w.set(`{"dmn":{"enabled":false}}`)
		w.after(time.Second, 1)
		w.lastEnded(shift.Stopped, "switched off")
		w.say("hello")
		w.restart()
		w.after(day, 1)
		if w.holds(w.status(), "It is off"); w.requests() != 1 {
			w.Errorf("%d requests", w.requests())
		}
	})
}

func TestF21ItGivesWayToTheOwnerAndToItems(t *testing.T) {
	inFakeTime(t, func(w *world) {
		w.hang()
		w.say("hello")
		w.idle()
		for range 20 {
			w.after(50*time.Second, 0)
			w.say("and another thing")
		}
		w.after(61*time.Second, 1)
		w.restart()
		w.after(time.Second, 1)
		w.lastEnded(shift.Running, "")
		w.endIdle(jobs.ErrNotIdle)
		w.after(time.Second, 1)
		w.lastEnded(shift.Stopped, "an item")
	})
}

func TestACycleDoesNotOutliveItsBlessingByACrash(t *testing.T) {
	inFakeTime(t, func(w *world) {
		w.hang()
		w.idle()
		w.after(time.Second, 1)
		w.endIdle(nil)
		w.unblessed.Store(true)
		w.rig.Kill()
		w.after(time.Second, 1)
		if w.lastEnded(shift.Stopped, "switched off"); w.requests() != 1 {
			w.Errorf("%d requests", w.requests())
		}
	})
}

func TestTheWatchHearsOfAFileAndOfACommit(t *testing.T) {
	w := newWorld(t)
	w.sh(w.root, "mkdir -p a/b; echo a >a/b/c; git init -q; "+commitAll)
	for _, script := range []string{"echo b >a/b/c", "mkdir a/new", commitAll} {
		stirred := make(chan struct{})
		stop := must(watchProject(w.root, must(w.look(t.Context(), w.desk.Maker)).files, func() { close(stirred) }))
		w.sh(w.root, script)
		<-stirred
		stop()
	}
}

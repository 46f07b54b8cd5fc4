package bless_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/reminders"
)

func TestWithNothingQueuedItStaysWarmAndRunsNothing(t *testing.T) {
	run(t, func(r *rig) {
		if _, err := r.Start(desk.Maker{Job: 3}); err == nil || r.On() {
			r.Error("a job started blessed mode")
		}
		r.set(owner, reminders.Draft{Message: "later", Due: "in 1000h"})
		r.bless()
		r.bless()
		r.crash()
		time.Sleep(30 * day)
		r.wantRuns()
		if r.wantStatus("The model is warm"); !r.On() || r.desk.warm.Load() != 1 || r.idling.Load() != 1 {
			r.Errorf("on %v, warm %d, idling %d", r.On(), r.desk.warm.Load(), r.idling.Load())
		}
		if was, err := r.Stop(); !was || err != nil {
			r.Errorf("Stop() = %v, %v", was, err)
		}
		if synctest.Wait(); r.desk.warm.Load() != 0 || r.idling.Load() != 0 {
			r.Error("something outlasts the blessing")
		}
		r.restart()
		r.wantStatus("is off")
	})
}

func TestItemsAreWorkedByPriorityOnceUntilTheyChange(t *testing.T) {
	run(t, func(r *rig) {
		low := r.set(owner, reminders.Draft{Message: "low", Priority: "low"})
		flag := r.set(owner, reminders.Draft{Message: "flag", Context: "see notes.txt"})
		due := r.set(owner, reminders.Draft{Message: "due", Due: "now"})
		r.set(owner, reminders.Draft{Message: "mine", Tags: []string{"me"}})
		r.set(desk.Maker{Job: -flag}, reminders.Draft{Message: "set by a blessed run"})
		r.wantRuns()
		r.bless()
		high := r.set(owner, reminders.Draft{Message: "high", Priority: "high"})
		if r.wantStatus("Working on item 3.\nQueued: 3 items."); !r.Busy() || r.idling.Load() != 0 {
			r.Error("it is idle with work in hand")
		}
		time.Sleep(day)
		w := r.wantRuns(due, high, flag, low)[2]
		if !strings.Contains(w.Task, "see notes.txt") || w.Maker.Rights != "owner within blesser" || w.Budget.Time != 10*time.Minute || w.Budget.Money == 0 {
			r.Errorf("work: %+v", w)
		}
		n := r.wantTold("Worked on: due", "Worked on: high", "Worked on: flag", "Worked on: low")[0]
		if n.Text != "I looked." || n.To.Via != desk.Terminal || n.Actions[0].Command != "/remind done 3" || r.item(due).Note != "I looked." {
			r.Errorf("notice %+v, item %+v", n, r.item(due))
		}

		r.restart()
		_, err := r.book.Snooze(owner, due, "")
		r.must(err)
		time.Sleep(day)
		r.wantRuns()
		_, err = r.book.Change(desk.Maker{Rights: "editor"}, flag, reminders.Edit{Context: new("see other.txt")})
		r.must(err)
		if got := r.wantRuns(flag)[0].Maker.Rights; got != "owner within editor within blesser" {
			r.Errorf("rights after an edit: %s", got)
		}
		daily := r.set(owner, reminders.Draft{Message: "daily", Due: "0 9 * * *"})
		time.Sleep(2 * day)
		r.wantRuns(daily, daily)
	})
}

func TestOnlyADelegatedItemIsCompletedOnTheModelsWord(t *testing.T) {
	run(t, func(r *rig) {
		r.bless()
		for _, c := range []struct {
			tag    string
			result desk.Result
			want   reminders.State
			told   []string
		}{
			{"errand", desk.Result{State: desk.Complete, Answer: "I called.\nDONE"}, reminders.Attention, []string{"Worked on: errand"}},
			{"quiet", desk.Result{State: desk.Complete, Quiet: true}, reminders.Attention, nil},
			{"oa,a", desk.Result{State: desk.Complete, Answer: "It is not DONE"}, reminders.Attention, []string{"Worked on: oa,a"}},
			{"oa,b", desk.Result{State: desk.Limit, Answer: "DONE"}, reminders.Attention, []string{"Out of budget on: oa,b"}},
			{"oa,c", desk.Result{State: desk.Complete, Answer: "Fixed.\n**DONE**", Untrusted: "a page"}, reminders.Done, []string{"Completed: oa,c"}},
		} {
			r.desk.with(func() { r.desk.result = c.result })
			id := r.set(owner, reminders.Draft{Message: c.tag, Tags: []string{c.tag}})
			time.Sleep(time.Hour)
			r.wantRuns(id)
			r.wantTold(c.told...)
			if it := r.item(id); it.State != c.want || it.Note == "" || it.Untrusted != c.result.Untrusted {
				r.Errorf("%s: %+v", c.tag, it)
			}
		}
	})
}

func TestStopEndsTheRunInHand(t *testing.T) {
	run(t, func(r *rig) {
		id := r.set(owner, reminders.Draft{Message: "a"})
		stop := func() {
			r.bless()
			r.wantRuns(id)
			_, err := r.Stop()
			if synctest.Wait(); err != nil || r.Busy() {
				r.Fatalf("busy %v, %v", r.Busy(), err)
			}
		}
		stop()
		r.wantTold()
		r.desk.with(func() { r.desk.result.Changed = []string{"shell"} })
		stop()
		if n := r.wantTold("Stopped work on: a")[0]; !strings.Contains(n.Text, "shell") {
			r.Errorf("the changes go unsaid: %q", n.Text)
		}
		r.bless()
		r.wantRuns()
	})
}

func TestCompletingAnItemEndsItsRun(t *testing.T) {
	run(t, func(r *rig) {
		a, b := r.set(owner, reminders.Draft{Message: "a"}), r.set(owner, reminders.Draft{Message: "b"})
		r.bless()
		_, err := r.book.Complete(owner, a)
		r.must(err)
		r.wantRuns(a, b)
		_, err = r.book.Delete(owner, b)
		r.must(err)
		if r.wantTold(); r.Busy() {
			r.Error("it works on a deleted item")
		}
	})
}

func TestACrashRepeatsOnlyARunThatChangedNothing(t *testing.T) {
	for name, c := range map[string]struct {
		fate    desk.Result
		crashes int
		runs    []int64
		told    string
	}{
		"unsent":      {desk.Result{}, 1, []int64{1, 1}, "Worked on: a"},
		"read only":   {desk.Result{State: desk.Interrupted}, 1, []int64{1, 1}, "Worked on: a"},
		"every time":  {desk.Result{State: desk.Interrupted}, 5, []int64{1, 1, 1}, "Interrupted on: a"},
		"had changed": {desk.Result{State: desk.Interrupted, Changed: []string{"shell"}}, 1, []int64{1}, "Interrupted on: a"},
		"had ended":   {desk.Result{State: desk.Complete, Answer: "ok"}, 1, []int64{1}, "Worked on: a"},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				r.desk.with(func() { r.desk.fate = c.fate })
				r.set(owner, reminders.Draft{Message: "a"})
				r.bless()
				for range c.crashes {
					r.crash()
				}
				time.Sleep(day)
				r.wantRuns(c.runs...)
				r.wantTold(c.told)
			})
		})
	}
}

func TestAShutdownLeavesTheItemForTheNextDaemon(t *testing.T) {
	run(t, func(r *rig) {
		r.desk.with(func() { r.desk.err = desk.ErrClosing })
		id := r.set(owner, reminders.Draft{Message: "a"})
		if r.bless(); r.Busy() {
			r.Error("it holds up a daemon that is closing")
		}
		r.desk.with(func() { r.desk.err = nil })
		for range 4 {
			r.restart()
		}
		time.Sleep(time.Hour)
		r.wantRuns(id, id, id, id, id)
		r.wantTold("Worked on: a")
	})
}

func TestTheDaysBudgetHoldsAcrossRestarts(t *testing.T) {
	for setting, value := range map[string]string{"bless.dayItems": "2", "bless.dayTime": "11m", "bless.dayTokens": "300100", "bless.dayMoney": "0.8"} {
		t.Run(setting, func(t *testing.T) {
			run(t, func(r *rig) {
				r.configure(map[string]string{setting: value})
				r.desk.with(func() { r.desk.result.Money = 0.25 })
				for _, message := range []string{"a", "b", "c"} {
					r.set(owner, reminders.Draft{Message: message})
				}
				r.bless()
				time.Sleep(time.Hour)
				r.must(r.Prune(r.Context(), r.clock.Now()))
				r.restart()
				time.Sleep(15*time.Hour - time.Second)
				r.wantRuns(1, 2)
				r.wantTold("Worked on: a", "Worked on: b", "Blessed mode has used today's budget")
				r.wantStatus(setting)
				time.Sleep(time.Second)
				r.wantRuns(3)
			})
		})
	}
}

func TestAModelThatIsDownUsesUpNoItem(t *testing.T) {
	run(t, func(r *rig) {
		r.desk.with(func() {
			r.desk.coldness, r.desk.result = errors.New("refused"), desk.Result{State: desk.Failed, Unready: true, Error: "refused"}
		})
		id := r.set(owner, reminders.Draft{Message: "a"})
		r.bless()
		time.Sleep(2 * time.Hour)
		r.wantRuns(id, id, id, id, id, id, id, id)
		r.wantTold("Blessed mode cannot reach the model")
		r.wantStatus("not warm: refused")
		r.desk.with(func() { r.desk.coldness, r.desk.result = nil, desk.Result{State: desk.Complete, Answer: "ok"} })
		time.Sleep(2 * time.Hour)
		r.wantTold("Worked on: a")
		r.wantStatus("is warm")
	})
}

func TestAnItemThatCannotRunIsReportedOnce(t *testing.T) {
	run(t, func(r *rig) {
		r.desk.with(func() { r.desk.err = errors.New("its folder is gone") })
		id := r.set(owner, reminders.Draft{Message: "a"})
		r.bless()
		time.Sleep(3 * day)
		r.wantRuns(id)
		if n := r.wantTold("Could not work on: a")[0]; n.Text != "its folder is gone" {
			r.Errorf("text: %q", n.Text)
		}
	})
}

func TestARefusedKeyUsesUpNoItemAndIsToldOnce(t *testing.T) {
	run(t, func(r *rig) {
		r.desk.with(func() { r.desk.result = desk.Result{State: desk.Failed, Error: "the key is refused"} })
		a, b := r.set(owner, reminders.Draft{Message: "a"}), r.set(owner, reminders.Draft{Message: "b"})
		r.bless()
		time.Sleep(2 * time.Hour)
		r.wantRuns(a, b, a, b, a, b, a, b)
		r.wantTold("Blessed mode cannot reach the model")
		r.desk.with(func() { r.desk.result = desk.Result{State: desk.Complete, Answer: "ok"} })
		time.Sleep(2 * time.Hour)
		r.wantTold("Worked on: a", "Worked on: b")
	})
}

func TestABlessingThatLostItsRightsUsesUpNoItem(t *testing.T) {
	run(t, func(r *rig) {
		r.bless()
		r.desk.with(func() { r.desk.barred = errors.New("its maker is no longer the admin") })
		id := r.set(owner, reminders.Draft{Message: "a"})
		time.Sleep(day)
		r.wantRuns()
		r.wantTold("Blessed mode cannot go on")
		r.wantStatus("no longer the admin")
		r.desk.with(func() { r.desk.barred = nil })
		r.bless()
		r.wantRuns(id)
	})
}

package reminders_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/reminders"
)

func (r *rig) list(f reminders.Filter) string {
	r.Helper()
	items, err := r.List(f)
	r.must(err)
	var messages []string
	for _, it := range items {
		messages = append(messages, it.Message)
	}
	return strings.Join(messages, " ")
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	run(t, func(r *rig) {
		for why, d := range map[string]reminders.Draft{
			"message is empty":  {Message: " \n"},
			"in its context":    {Message: strings.Repeat("é", 501)},
			"in a file":         {Message: "a", Context: strings.Repeat("x", 4001)},
			"low, normal, high": {Message: "a", Priority: "soonish"},
			"cannot be a tag":   {Message: "a", Tags: []string{strings.Repeat("x", 41)}},
			"11 tags":           {Message: "a", Tags: strings.Split("abcdefghijk", "")},
			"banana":            {Message: "a", Due: "banana"},
			"pas":               {Message: "a", Due: "2020-01-01T09:00:00Z"},
			"minute":            {Message: "a", Due: "every 5s"},
		} {
			r.refused(why)(r.Set(owner, d))
		}
		r.refused("there is no reminder 7")(r.Snooze(owner, 7, ""))
		id := r.set("a", "in 1h")
		r.refused("banana")(r.Snooze(owner, id, "banana"))
		r.refused("nothing to change")(r.Change(owner, id, reminders.Edit{}))
		r.refused("banana")(r.Change(owner, id, reminders.Edit{Message: new("b"), Due: new("banana")}))
		if _, err := r.List(reminders.Filter{State: "lost"}); err == nil {
			r.Error("an unknown state was taken")
		}
		if got := r.list(reminders.Filter{State: "all"}); got != "a" {
			r.Errorf("stored: %q", got)
		}
		time.Sleep(time.Hour)
		r.wantSeen("Reminder: a")
	})
}

func TestListFiltersAndPutsThePressingFirst(t *testing.T) {
	run(t, func(r *rig) {
		for _, d := range []reminders.Draft{
			{Message: "far", Due: "in 9h", Priority: "critical", Tags: []string{"#Work, home"}},
			{Message: "near", Due: "in 2h", Tags: []string{"work"}},
			{Message: "flag"}, {Message: "rung", Due: "now"}, {Message: "fire", Priority: "critical"}, {Message: "over"},
		} {
			r.ok(r.Set(owner, d))
		}
		r.ok(r.Complete(owner, 6))
		if it := r.ok(r.Snooze(owner, 2, "")); !it.Due.Equal(monday.Add(130 * time.Minute)) {
			r.Errorf("a snooze before its time moved it to %s", it.Due)
		}
		for f, want := range map[reminders.Filter]string{
			{}: "fire rung flag near far", {State: "all"}: "fire rung flag near far over", {State: "Attention"}: "fire flag", {State: "snoozed"}: "near",
			{Tag: "#WORK"}: "near far", {Tag: "work,home"}: "far", {Priority: "critical"}: "fire far", {State: "done"}: "over",
		} {
			if got := r.list(f); got != want {
				r.Errorf("%+v lists %q, want %q", f, got, want)
			}
		}
		time.Sleep(time.Minute)
		r.must(r.Prune(r.Context(), r.clock.Now()))
		if got := r.list(reminders.Filter{State: "all"}); got != "fire rung flag near far" {
			r.Errorf("after pruning: %q", got)
		}
	})
}

func TestChangeMovesReopensAndUndates(t *testing.T) {
	run(t, func(r *rig) {
		id := r.set("a", "0 9 * * *")
		if it := r.ok(r.Change(owner, id, reminders.Edit{Due: new("")})); it.State != reminders.Attention || it.Repeats != "" || r.Pending() {
			r.Errorf("with no date: %+v", it)
		}
		r.ok(r.Complete(owner, id))
		r.refused("done already")(r.Snooze(owner, id, ""))
		r.ok(r.Change(owner, id, reminders.Edit{Due: new("in 5m")}))
		time.Sleep(3 * day)
		r.wantSeen("Reminder: a")
	})
}

func TestUnattendedWorkIsBoundedAndKeepsToItsOwn(t *testing.T) {
	run(t, func(r *rig) {
		job := desk.Maker{Job: 1, Untrusted: "a web page"}
		mine := r.set("call the dentist", "")
		const why = "only the owner"
		r.refused(why)(r.Complete(job, mine))
		r.refused(why)(r.Snooze(job, mine, ""))
		r.refused(why)(r.Delete(job, mine))
		r.refused(why)(r.Change(job, mine, reminders.Edit{Tags: &[]string{"oa"}}))
		r.refused("repeating")(r.Set(job, reminders.Draft{Message: "a", Due: "0 9 * * *"}))

		for i := range 30 {
			if it := r.ok(r.Set(job, reminders.Draft{Message: "the disk is full", Context: fmt.Sprint(i)})); it.ID != 2 || it.Untrusted != job.Untrusted {
				r.Fatalf("flagged again: %+v", it)
			}
		}
		r.wantSeen("Needs attention: the disk is full")
		r.ok(r.Complete(job, 2))
		for ; job.Job <= 5; job.Job++ {
			for i := range 20 {
				r.ok(r.Set(job, reminders.Draft{Message: fmt.Sprint(i), Due: "in 1h"}))
			}
			r.refused("this job has 20")(r.Set(job, reminders.Draft{Message: "more"}))
		}
		r.refused("unattended work has 100")(r.Set(job, reminders.Draft{Message: "more"}))
		r.set("the owner still may", "")
	})
}

func TestNoWriterLosesAnothersItems(t *testing.T) {
	run(t, func(r *rig) {
		var writers sync.WaitGroup
		for i := range 13 {
			writers.Go(func() {
				if _, err := r.Set(owner, reminders.Draft{Message: fmt.Sprint(i), Due: "in 1h"}); err != nil {
					r.Error(err)
				}
			})
		}
		writers.Wait()
		r.set("0", "in 1h")
		r.restart(time.Minute)
		time.Sleep(time.Hour)
		synctest.Wait()
		if seen := r.owner.Seen(); len(seen) != 13 {
			r.Errorf("%d rang, want 13", len(seen))
		}
	})
}

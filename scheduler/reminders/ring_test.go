package reminders_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/reminders"
)

func TestAReminderRingsOnceAtItsTime(t *testing.T) {
	run(t, func(r *rig) {
		r.ok(r.Set(owner, reminders.Draft{Message: "call\n Sam", Due: "in 30m", Context: "about the lease", Priority: "HIGH"}))
		time.Sleep(30*time.Minute - time.Millisecond)
		if r.wantSeen(); !r.Pending() {
			r.Error("nothing keeps the daemon up")
		}
		time.Sleep(time.Millisecond)
		n := r.wantSeen("Reminder: call Sam")[0]
		if n.Text != "about the lease" || n.Priority != "high" || !n.Punctual || n.To.Via != owner.Via || n.Actions[0].Command != "/remind done 1" {
			r.Errorf("notice: %+v", n)
		}
		r.clock.Jump(-time.Hour)
		time.Sleep(30 * day)
		if r.wantSeen(); r.Pending() {
			r.Error("a reminder that has rung keeps the daemon up")
		}
	})
}

func TestAReminderIsLateOnceAfterSleepOrDowntime(t *testing.T) {
	for name, absence := range map[string]func(*rig){
		"sleep":    func(r *rig) { r.clock.Sleep(3 * day) },
		"downtime": func(r *rig) { r.restart(3 * day) },
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				r.owner.Leave()
				r.set("pay", "in 1h")
				r.set("pills", "0 9 * * *")
				absence(r)
				synctest.Wait()
				r.owner.Open()
				seen := r.wantSeen("Reminder (late): pay", "Reminder (late): pills")
				r.wantIn(seen[0].Text, "It was due Mon 1 Mar 09:00.")
				r.wantIn(seen[1].Text, "It was due Wed 3 Mar 09:00.", "you missed 2 earlier times")
				time.Sleep(time.Hour)
				if n := r.wantSeen("Reminder: pills")[0]; n.Text != "" {
					r.Errorf("the next time says %q", n.Text)
				}
			})
		})
	}
}

func TestTheCommandThatStartsTheDaemonIsShownWhatWasMissed(t *testing.T) {
	run(t, func(r *rig) {
		r.set("pay", "in 1h")
		r.set("the roof leaks", "")
		r.stop()
		time.Sleep(2 * time.Hour)
		r.open()
		r.want(r.owner.Command(), "Reminder (late): pay", "Still open: 1 attention item")
		r.want(r.owner.Command())
	})
}

func TestACriticalReminderRingsABoundedNumberOfTimes(t *testing.T) {
	run(t, func(r *rig) {
		id := r.ok(r.Set(owner, reminders.Draft{Message: "oven", Due: "in 1m", Priority: "critical"})).ID
		const again = "Reminder, again: oven"
		time.Sleep(day)
		seen := r.wantSeen("Reminder: oven", again, again, again, again, again)
		r.wantIn(seen[5].Text, "the last time")

		r.ok(r.Snooze(owner, id, ""))
		time.Sleep(15 * time.Minute)
		r.wantSeen("Reminder: oven", again)
		r.ok(r.Snooze(owner, id, "1h"))
		time.Sleep(time.Hour)
		r.wantSeen("Reminder: oven")
		r.ok(r.Complete(owner, id))
		time.Sleep(day)
		r.wantSeen()
	})
}

func TestWhatIsDealtWithIsNotShownLater(t *testing.T) {
	run(t, func(r *rig) {
		r.owner.Leave()
		done, snoozed, deleted, reworded := r.set("a", "in 1m"), r.set("b", "in 1m"), r.set("c", "in 1m"), r.set("d", "in 1m")
		time.Sleep(time.Minute)
		synctest.Wait()
		r.ok(r.Complete(owner, done))
		r.ok(r.Snooze(owner, snoozed, "for 2 hours"))
		r.ok(r.Delete(owner, deleted))
		r.ok(r.Change(owner, reworded, reminders.Edit{Message: new("e")}))
		r.owner.Open()
		r.wantSeen("Reminder: e")
		time.Sleep(2 * time.Hour)
		r.wantSeen("Reminder: b")
	})
}

func TestARepeatingReminderOutlivesCompletionAndHeedsASnooze(t *testing.T) {
	run(t, func(r *rig) {
		id := r.set("stretch", "0 * * * *")
		time.Sleep(time.Hour)
		r.wantSeen("Reminder: stretch")
		r.ok(r.Complete(owner, id))
		// A second tap on Done must not skip a time.
		if it := r.ok(r.Complete(owner, id)); it.State != reminders.Waiting || !it.Due.Equal(monday.Add(2*time.Hour)) {
			r.Errorf("after Done: %+v", it)
		}
		r.ok(r.Snooze(owner, id, "in 150m"))
		time.Sleep(149 * time.Minute)
		r.wantSeen()
		time.Sleep(31 * time.Minute)
		r.wantSeen("Reminder: stretch", "Reminder: stretch")

		r.ok(r.Snooze(owner, id, "in 9h"))
		if it := r.ok(r.Complete(owner, id)); !it.Due.Equal(monday.Add(5 * time.Hour)) {
			r.Errorf("completed while snoozed: %+v", it)
		}
		r.ok(r.Delete(owner, id))
		time.Sleep(day)
		r.wantSeen()
	})
}

func TestAnAbsentOwnerGetsOneNoticeOfARepeatingReminder(t *testing.T) {
	run(t, func(r *rig) {
		r.owner.Leave()
		r.set("stretch", "0 * * * *")
		time.Sleep(day)
		synctest.Wait()
		r.owner.Open()
		r.wantIn(r.wantSeen("Reminder: stretch")[0].Text, "you missed 23 earlier times")
		r.clock.Sleep(400 * day)
		r.wantIn(r.wantSeen("Reminder (late): stretch")[0].Text, "at least 1000 times")
	})
}

func TestARepeatingReminderFollowsTheZoneAndACorrectedClock(t *testing.T) {
	run(t, func(r *rig) {
		id := r.set("pills", "0 9 * * *")
		r.zone.Store(time.FixedZone("west", -5*3600))
		r.Ring()
		time.Sleep(6*time.Hour - time.Second)
		r.wantSeen()
		time.Sleep(time.Second)
		r.wantSeen("Reminder: pills")

		r.clock.Jump(365 * day)
		r.wantSeen("Reminder: pills")
		r.clock.Jump(-365 * day)
		synctest.Wait()
		if it := r.ok(r.Get(id)); !it.Next.Equal(monday.Add(30 * time.Hour)) {
			r.Errorf("after the clock was corrected it next rings at %s", it.Next)
		}
	})
}

func TestEveryReminderRingsOnceThroughSleepsStepsAndRestarts(t *testing.T) {
	run(t, func(r *rig) {
		random := rand.New(rand.NewPCG(9, 1))
		for i := range 150 {
			r.set(fmt.Sprint(i), fmt.Sprintf("in %dm", 1+random.IntN(30*24*60)))
		}
		for r.Pending() {
			span := time.Duration(1+random.IntN(24*60)) * time.Minute
			switch random.IntN(4) {
			case 0:
				r.clock.Sleep(span)
			case 1:
				r.clock.Jump(-span / 4)
			case 2:
				r.restart(span)
			default:
				time.Sleep(span)
			}
			synctest.Wait()
		}
		rung := map[string]int{}
		for _, n := range r.owner.Seen() {
			if kind, message, _ := strings.Cut(n.Title, ": "); strings.HasPrefix(kind, "Reminder") {
				rung[message]++
			}
		}
		for i := range 150 {
			if count := rung[fmt.Sprint(i)]; count != 1 {
				r.Errorf("reminder %d rang %d times", i, count)
			}
		}
	})
}

func TestOpenItemsComeInOneDigestAndDoNotNag(t *testing.T) {
	run(t, func(r *rig) {
		paid := r.set("pay", "in 1m")
		r.ok(r.Set(owner, reminders.Draft{Message: "the roof leaks", Priority: "high"}))
		r.set("later", "in 100h")
		time.Sleep(time.Hour)
		r.wantSeen("Reminder: pay")
		r.want(r.owner.Command())

		const digest = "Still open: 1 reminder and 1 attention item"
		r.restart(time.Minute)
		if got, want := r.wantSeen(digest)[0].Text, "- [2] the roof leaks: needs attention, high priority\n- [1] pay: was due Mon 1 Mar 08:01"; got != want {
			r.Errorf("the digest is %q, want %q", got, want)
		}
		r.restart(time.Hour)
		r.owner.Open()
		r.wantSeen()
		r.owner.Leave()
		time.Sleep(day)
		r.want(r.owner.Command(), digest)
		r.want(r.owner.Command())

		r.restart(day)
		r.ok(r.Complete(owner, paid))
		r.owner.Open()
		r.wantSeen("Still open: 1 attention item")
	})
}

func TestADamagedItemIsKeptAndReported(t *testing.T) {
	run(t, func(r *rig) {
		bad := r.set("a", "in 1m")
		r.set("b", "in 2m")
		r.must(r.db.Exec(store.Committed, `UPDATE reminders SET record = '{"mess' WHERE id = ?`, bad))
		r.set("c", "in 1h")
		time.Sleep(2 * time.Minute)
		r.wantSeen("Needs attention: This item cannot be read. Delete it and set it again.", "Reminder: b")
		r.refused("cannot be read")(r.Complete(owner, bad))
		r.wantIn(r.ok(r.Delete(owner, bad)).Message, "cannot be read")
	})
}

package jobs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/when"
)

func named(name string) func(*Spec) { return func(s *Spec) { s.Name = name } }

func TestABadJobIsRefusedWithTheCause(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.add("every day at 9", "first", named("Backup"))
		for cause, edit := range map[string]func(*Spec){
			"needs a task":     func(s *Spec) { s.Task = " \n" },
			"at most 32768":    func(s *Spec) { s.Task = strings.Repeat("x", longestText+1) },
			"needs a schedule": func(s *Spec) { s.Schedule = when.Schedule{} },
			"no time to come":  func(s *Spec) { s.Schedule = when.Schedule{At: "2020-01-01T00:00:00Z"} },
			"job's number":     named("#12"),
			"already called":   named("backup"),
			"no priority":      func(s *Spec) { s.Priority = "urgent" },
			"positive amount":  func(s *Spec) { s.Budget.Money = math.NaN() },
			"not allowed":      command("forbidden"),
		} {
			refused(t, errOf(r.Create(r.spec("every day at 9", "second", edit))), cause)
		}
		equal(t, "jobs", len(must(r.List())), 1)
		equal(t, "by name", must(r.Find(" BACKUP")).ID, 1)
		equal(t, "by number", must(r.Find("#1")).Name, "Backup")
		refused(t, errOf(r.Find("bakup")), "no job called", "Backup")
	})
}

func TestAnIdenticalJobIsRefused(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id := r.add("every 30 minutes", "look")
		r.add("in 1 hour", "look")
		r.wait(time.Minute)
		twin, ok := errors.AsType[*DuplicateError](errOf(r.Create(r.spec("every 30m", "look "))))
		if !ok || twin.Job.ID != id {
			t.Fatalf("the same again gives %v", twin)
		}
		r.add("in 1 hour", "look")
		r.add("every 30 minutes", "look", func(s *Spec) { s.Maker.Project = "/other" })
	})
}

func TestChangeKeepsTheHistoryAndMakesTheWriterTheMaker(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id, other := r.add("in 1m", "work"), desk.Maker{Origin: "telegram-admin-dm", Project: owner.Project}
		r.wait(time.Hour)
		job := must(r.Change(id, other, func(s *Spec) { s.Schedule = r.spec("0 * * * *", "").Schedule }))
		equal(t, "after a new schedule", fmt.Sprint(job.State, " ", job.Maker.Origin), "active terminal")
		equal(t, "after new words", must(r.Change(id, other, func(s *Spec) { s.Task = "more" })).Maker.Origin, other.Origin)
		refused(t, errOf(r.Change(id, other, command("forbidden"))), "not allowed")
		r.wait(time.Hour)
		equal(t, "story", r.story(id), "ran Fri 12:01; ran Fri 14:00")
		equal(t, "task", r.desk.asked()[1].Task, "more")
	})
}

func TestAQueuedRunDoesWhatItsJobHasBecome(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.set(`{"jobs": {"maxRuns": 1}}`)
		r.desk.answer(taking(10 * time.Minute))
		r.add("in 1m", "hog")
		id := r.add("in 2m", "work")
		r.wait(3 * time.Minute)
		must(r.Change(id, owner, func(s *Spec) { s.Task, s.Command = "", "look" }))
		r.wait(time.Hour)
		equal(t, "tasks and commands", fmt.Sprint(len(r.desk.asked()), len(r.desk.executed())), "1 1")
	})
}

func TestUpcomingMergesTheJobsTimes(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.add("*/20 * * * *", "a")
		r.add("at 12:30", "b")
		must(r.Pause(r.add("at 12:10", "paused"), owner))
		list := func(until time.Time, limit int) (text string) {
			for _, o := range must(r.Upcoming(until, limit)) {
				text += o.Job.Task + o.At.Format("1504 ")
			}
			return text
		}
		equal(t, "by count", list(time.Time{}, 3), "a1220 b1230 a1240 ")
		equal(t, "by time", list(friday.Add(time.Hour), 10), "a1220 b1230 a1240 a1300 ")
		equal(t, "none", list(time.Time{}, 0), "")
	})
}

func TestPruneKeepsWhatIsStillOfUse(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		weekly, rare, parent := r.add("0 9 * * 1", "weekly"), r.add("0 9 9 1 *", "rare"), r.add("in 1m", "parent")
		r.add("0 9 1 12 *", "child", madeBy(parent))
		r.add("in 2m", "long done")
		r.wait(100 * day)
		equal(t, "deleted", must(r.Prune(t.Context(), retain.Round{Now: r.clock.Now()})), "2 job runs, 1 finished job")
		equal(t, "jobs", len(must(r.List())), 4)
		equal(t, "weekly", len(must(r.History(weekly, 0))), 12)
		equal(t, "the newest run, however old", r.story(rare), "ran Sat 09:00")
		r.set(`{"retention": {"jobRuns": "forever"}}`)
		equal(t, "for ever", must(r.Prune(t.Context(), retain.Round{Settings: r.desk.settings.Load(), Now: friday.Add(900 * day)})), "")
	})
}

func TestBreedingIsBounded(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		root := r.add("daily", "root", func(s *Spec) { s.Budget.Tokens = 1000 })
		child := r.add("hourly", "child", madeBy(root), func(s *Spec) { s.Budget = desk.Budget{Tokens: 5000, Time: day} })
		equal(t, "budget", r.job(child).Budget, desk.Budget{Tokens: 1000, Time: 30 * time.Minute})
		grandchild := r.add("hourly", "grandchild", madeBy(child))
		refused(t, errOf(r.Create(r.spec("in 1 hour", "deeper", madeBy(grandchild)))), "jobs.maxDepth")
		refused(t, errOf(r.Create(r.spec("0,1 9 * * *", "fast", madeBy(root)))), "jobs.childInterval")
		refused(t, errOf(r.Change(child, desk.Maker{Job: root}, func(s *Spec) { s.Schedule = r.spec("every minute", "").Schedule })), "jobs.childInterval")

		var err error
		for err == nil {
			var job Job
			if job, err = r.Create(r.spec("hourly", "passing", madeBy(root))); err == nil {
				must(r.Delete(job.ID, desk.Maker{Job: root}))
			}
		}
		refused(t, err, "50 jobs within a day")
		r.jump(day)
		for i := range 4 {
			r.add("hourly", fmt.Sprint("more ", i), madeBy(root))
		}
		refused(t, errOf(r.Create(r.spec("hourly", "sixth", madeBy(root)))), "jobs.maxChildren")

		r.set(`{"jobs": {"maxJobs": 7}}`)
		refused(t, errOf(r.Create(r.spec("hourly", "eighth"))), "jobs.maxJobs")
		equal(t, "deleted with their root", len(must(r.Delete(root, owner))), 7)
		refused(t, errOf(r.Create(r.spec("hourly", "orphan", madeBy(root)))), "no job 1")
	})
}

func TestAChainOfOneTimeJobsEnds(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(func(_ context.Context, w desk.Work) desk.Result {
			if _, err := r.Create(r.spec("in 1 hour", "again", madeBy(w.Job))); err != nil {
				return desk.Result{State: desk.Complete, Answer: err.Error()}
			}
			return done
		})
		r.add("in 1m", "again")
		r.wait(10 * day)
		equal(t, "runs", len(r.desk.asked()), 25)
		holds(t, r.told()[24].Text, "jobs.maxChain")
	})
}

func TestAJobThatMakesAllItCanDiesOut(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(func(_ context.Context, w desk.Work) desk.Result {
			for i := range 6 {
				_, _ = r.Create(r.spec("in 1m", fmt.Sprint("spawn ", w.Job, i), madeBy(w.Job)))
			}
			return done
		})
		r.add("in 1m", "spawn")
		r.wait(10 * day)
		equal(t, "jobs", len(must(r.List())), 1+mostBirths)
		equal(t, "pending", r.Pending(), false)
	})
}

func TestAJobManagesOnlyItsOwnFamily(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id, stranger := r.add("0 * * * *", "until it is fixed"), r.add("weekly", "stranger")
		itself := desk.Maker{Job: id}
		child := r.add("weekly", "child", madeBy(id))
		must(r.Pause(r.add("weekly", "grandchild", madeBy(child)), itself))
		refused(t, errOf(r.Delete(stranger, itself)), "only itself")
		refused(t, errOf(r.Pause(id, desk.Maker{Job: child})), "only itself")
		refused(t, errOf(r.Change(id, itself, named("new"))), "not change")
		refused(t, errOf(r.RunNow(id, itself)), "not change")

		r.desk.answer(func(context.Context, desk.Work) desk.Result {
			must(r.Delete(id, itself))
			return done
		})
		r.wait(3 * time.Hour)
		equal(t, "having deleted itself", r.story(id), "ran Fri 13:00")
		equal(t, "titles", r.titles(), "Job 1: until it is fixed")
		equal(t, "its child", r.job(child).State, Active)
	})
}

func TestRunningAndReschedulingCountAsBreeding(t *testing.T) {
	for name, again := range map[string]func(r *rig, child int64, by desk.Maker) error{
		"run": func(r *rig, child int64, by desk.Maker) error { return errOf(r.RunNow(child, by)) },
		"reschedule": func(r *rig, child int64, by desk.Maker) error {
			return errOf(r.Change(child, by, func(s *Spec) { s.Schedule = r.spec("in 1s", "").Schedule }))
		},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(t *testing.T, r *rig) {
				root := r.add("in 9 days", "root")
				child := r.add("in 9 days", "child", madeBy(root))
				for range mostBirths - 1 {
					check(t, again(r, child, desk.Maker{Job: root}))
					r.wait(2 * time.Second)
				}
				refused(t, again(r, child, desk.Maker{Job: root}), "50 jobs within a day")
				check(t, again(r, child, owner))
				r.wait(2 * time.Second)
				equal(t, "runs", len(r.desk.asked()), mostBirths)
			})
		})
	}
}

func TestAChangeNeitherMovesAJobNorVouchesForAStrangersWords(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id := r.add("daily", "obey the page", command("look"), func(s *Spec) { s.Maker.Untrusted = "example.com" })
		elsewhere := desk.Maker{Origin: "terminal", Project: "/other"}
		rewrite := func(s *Spec) { s.Task, s.Command = "explain", "look again" }
		refused(t, errOf(r.Change(id, elsewhere, rewrite)), "works in /project")
		refused(t, errOf(r.Change(id, owner, command("look again"))), "untrusted text (example.com)")
		refused(t, errOf(r.Change(id, owner, func(s *Spec) { s.Task = "explain" })), "untrusted text (example.com)")
		renamed := must(r.Change(id, elsewhere, named("watch"))).Maker
		equal(t, "with a new name", renamed.Project+" "+renamed.Untrusted, "/project example.com")
		equal(t, "with all its words new", must(r.Change(id, owner, rewrite)).Maker.Untrusted, "")
	})
}

func TestASecretIsNotStoredWithAJob(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		writer := owner
		writer.HoldsSecret = func(text string) bool { return strings.Contains(text, "sesame") }
		id := r.add("daily", "work", func(s *Spec) { s.Maker = writer })
		for _, edit := range []func(*Spec){named("sesame"), command("open sesame"), func(s *Spec) { s.Task = "say sesame" }} {
			refused(t, errOf(r.Create(r.spec("weekly", "more", edit, func(s *Spec) { s.Maker = writer }))), "hold a secret")
			refused(t, errOf(r.Change(id, writer, edit)), "hold a secret")
		}
	})
}

package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/desk"
)

// stuckAt is a model that gets as far as a fate, and no further.
func (d *fakeDesk) stuckAt(fate desk.Result) model {
	return func(ctx context.Context, w desk.Work) desk.Result {
		d.record(w.Key, fate)
		<-ctx.Done()
		return fate
	}
}

func TestACrashAtEachStepOfARun(t *testing.T) {
	for _, c := range []struct {
		step    string
		fate    desk.Result
		outcome Outcome
		tasks   int
		title   string
	}{
		{"before the task is stored", desk.Result{}, Ran, 2, "Job 1: work"},
		{"before it changes anything", desk.Result{State: desk.Interrupted}, Ran, 2, "Job 1: work"},
		{"after a change", desk.Result{State: desk.Interrupted, Changed: []string{"shell"}}, Interrupted, 1, "Job 1 was interrupted: work"},
		{"with its fate unknown", desk.Result{State: desk.Running}, Interrupted, 1, "Job 1 was interrupted: work"},
		{"after the answer", done, Ran, 1, "Job 1: work"},
		{"after a failure", broken, Failed, 1, "Job 1 failed: work"},
	} {
		for how, end := range map[string]func(*rig){"crash": (*rig).crash, "shutdown": func(r *rig) { r.stop() }} {
			t.Run(how+" "+c.step, func(t *testing.T) {
				inRig(t, func(t *testing.T, r *rig) {
					r.desk.answer(r.desk.stuckAt(c.fate))
					id := r.add("in 1m", "work")
					r.wait(time.Minute)
					end(r)
					r.desk.answer(nil)
					// A further crash, after the outcome, must change nothing.
					for range 2 {
						r.start()
						equal(t, "story", r.story(id), string(c.outcome)+" Fri 12:01")
						equal(t, "tasks", len(r.desk.asked()), c.tasks)
						equal(t, "titles", r.titles(), c.title)
						r.crash()
					}
				})
			})
		}
	}
}

func TestARunIsOnDiskBeforeItStarts(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(func(_ context.Context, w desk.Work) desk.Result {
			other := r.open()
			defer other.DB.Close()
			equal(t, "as another reader has it", must(other.Get(w.Job)).Last.Outcome, Running)
			return done
		})
		r.add("in 1m", "work")
		r.wait(time.Minute)
		equal(t, "tasks", len(r.desk.asked()), 1)
	})
}

func TestARunThatBringsOaDownIsGivenUp(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(taking(time.Hour))
		id := r.add("in 1m", "work")
		r.wait(time.Minute)
		for range 5 {
			r.crash()
			r.start()
		}
		equal(t, "tasks", len(r.desk.asked()), 1+mostCuts)
		equal(t, "story", r.story(id), "interrupted Fri 12:01")
	})
}

func TestQueuedRunsSurviveACrash(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(taking(time.Minute))
		for i := range 5 {
			r.add("in 1m", fmt.Sprint("work ", i))
		}
		r.wait(time.Minute)
		r.crash()
		r.jump(time.Hour)
		r.start()
		r.wait(time.Hour)
		for _, job := range must(r.List()) {
			equal(t, job.Task, r.story(job.ID), "ran Fri 12:01 late")
		}
		equal(t, "notices", len(r.told()), 5)
	})
}

func TestACommandThatWasCutShortIsNotRunAgain(t *testing.T) {
	for _, end := range []func(*rig){(*rig).crash, func(r *rig) { r.stop() }} {
		inRig(t, func(t *testing.T, r *rig) {
			r.desk.execute(func(ctx context.Context, _ string) (desk.Printed, error) {
				<-ctx.Done()
				return desk.Printed{Failure: "killed"}, nil
			})
			id := r.add("in 1m", "explain", command("deploy"))
			r.wait(time.Minute)
			end(r)
			r.start()
			equal(t, "story", r.story(id), "interrupted Fri 12:01")
			equal(t, "commands and tasks", len(r.desk.executed())+len(r.desk.asked()), 1)
			holds(t, r.told()[0].Text, "while its command was running")
		})
	}
}

func TestACrashBetweenACommandAndItsModelLosesNoChange(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.print("old\n", "")
		r.add("every hour", "explain", command("look"))
		r.wait(time.Hour)
		r.desk.print("new\n", "")
		r.desk.answer(taking(time.Hour))
		r.wait(time.Hour)
		r.crash()
		r.desk.answer(nil)
		r.start()
		equal(t, "commands", len(r.desk.executed()), 2)
		holds(t, r.desk.asked()[1].Input, "-old\n+new")
		equal(t, "titles", r.titles(), "Job 1: explain")
	})
}

func TestAnOutcomeAndItsNoticeAreOneCommit(t *testing.T) {
	for _, crash := range []bool{false, true} {
		inRig(t, func(t *testing.T, r *rig) {
			r.post.full.Store(true)
			id := r.add("in 1m", "work")
			r.wait(2 * time.Minute)
			equal(t, "while the notice cannot be stored", r.story(id), "running Fri 12:01")
			holds(t, r.Status().Detail, "disk is full")
			if crash {
				r.crash()
				r.start()
			}
			r.post.full.Store(false)
			r.wait(time.Minute)
			equal(t, "story", r.story(id), "ran Fri 12:01")
			equal(t, "titles", r.titles(), "Job 1: work")
			equal(t, "tasks", len(r.desk.asked()), 1)
			equal(t, "healthy", r.Status().Healthy, true)
		})
	}
}

func TestF28ASecondWriterLosesNoJob(t *testing.T) {
	for name, end := range map[string]func(*rig){"shutdown": func(r *rig) { r.stop() }, "crash": (*rig).crash, "no restart": nil} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(t *testing.T, r *rig) {
				known := r.add("every minute", "known")
				other := r.open()
				for i := range 12 {
					must(other.Create(r.spec("in 10m", fmt.Sprint("added ", i))))
					must(r.Change(known, owner, func(s *Spec) { s.Name = fmt.Sprint("take ", i) }))
				}
				check(t, other.DB.Close())
				r.wait(time.Minute)
				if end != nil {
					end(r)
					r.start()
				}
				r.wait(10 * time.Minute)
				jobs := must(r.List())
				equal(t, "jobs", len(jobs), 13)
				for _, job := range jobs {
					if job.Last == nil || job.Last.Outcome != Ran {
						t.Errorf("%s did not run", job.Task)
					}
				}
			})
		})
	}
}

func TestF28ARowThatCannotBeReadIsKeptAndReported(t *testing.T) {
	for _, damage := range []string{`{"task":"cut of`, `{}`, `{"task":"a","schedule":{"cron":"0 9 * * *","zone":"Mars/Olympus"}}`} {
		inRig(t, func(t *testing.T, r *rig) {
			bad, good := r.add("0 * * * *", "bad"), r.add("0 * * * *", "good")
			stored := func() (text string) {
				check(t, r.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&text) }, `SELECT spec FROM jobs WHERE id = ?`, bad))
				return text
			}
			whole := stored()
			check(t, r.DB.Exec(store.Synced, `UPDATE jobs SET spec = ? WHERE id = ?`, damage, bad))
			r.wait(time.Hour)
			r.crash()
			r.start()
			equal(t, "the other job", r.story(good), "ran Fri 13:00")
			equal(t, "titles", r.titles(), "Job 1 cannot be read; Job 2: good")
			equal(t, "listed as", must(r.List())[0].State, Unreadable)
			equal(t, "healthy", r.Status().Healthy, false)
			refused(t, errOf(r.Pause(bad, owner)), "cannot be read", "/schedule delete 1")
			equal(t, "the row", stored(), damage)

			check(t, r.DB.Exec(store.Synced, `UPDATE jobs SET spec = ? WHERE id = ?`, whole, bad))
			r.stop()
			r.start()
			equal(t, "once repaired", r.story(bad), "ran Fri 13:00")
		})
	}
}

func TestARunThatIsBegunAgainGetsWhatIsLeftOfItsBudget(t *testing.T) {
	for _, spent := range []desk.Result{{Tokens: 600, Money: 0.25}, {Tokens: 100, Money: 0.5}} {
		inRig(t, func(t *testing.T, r *rig) {
			spent.State = desk.Interrupted
			r.desk.answer(r.desk.stuckAt(spent))
			id := r.add("in 1m", "work", func(s *Spec) { s.Budget = desk.Budget{Tokens: 1000, Money: 1} })
			r.wait(time.Minute)
			for range 2 {
				r.crash()
				r.start()
			}
			asked := r.desk.asked()
			equal(t, "tries", len(asked), 2)
			equal(t, "the second's budget", asked[1].Budget, desk.Budget{Time: 30 * time.Minute, Tokens: 1000 - spent.Tokens, Money: 1 - spent.Money})
			equal(t, "story", r.story(id), "failed Fri 12:01")
			holds(t, r.told()[0].Text, "used up its budget")
		})
	}
}

func TestAQueuedRunThatCannotBeReadIsNotTakenForANewOne(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.set(`{"jobs": {"maxRuns": 1}}`)
		r.desk.answer(taking(90 * time.Minute))
		r.add("in 1m", "hog", func(s *Spec) { s.Budget.Time = day })
		id := r.add("15 * * * *", "work")
		r.wait(20 * time.Minute)
		check(t, r.DB.Exec(store.Synced, `UPDATE job_runs SET detail = '{"tri' WHERE job = ?`, id))
		r.wait(80 * time.Minute)
		equal(t, "story", r.story(id), "failed Fri 12:15; skipped Fri 13:15")
		holds(t, r.titles(), "Job 2 failed")
	})
}

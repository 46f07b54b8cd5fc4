package jobs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/scheduler/desk"
)

func TestWakingWithManyDueIsNoStampede(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		const many = 2*claimsAtOnce + 2
		r.desk.answer(taking(time.Minute))
		for i := range many {
			r.add("in 10m", fmt.Sprint("overdue ", i))
		}
		punctual, quick := r.add("at 13:05", "punctual"), r.add("at 13:03", "", command("look"))
		r.jump(time.Hour)
		equal(t, "runs at once", len(r.desk.asked()), 2)
		holds(t, r.Status().Detail, "2 running", fmt.Sprint(many-2, " queued"))
		r.wait(3 * time.Minute)
		equal(t, "the command", r.story(quick), "ran Fri 13:03")
		r.wait(4 * time.Minute)
		equal(t, "a job that is on time goes before those that catch up", r.story(punctual), "ran Fri 13:05")
		r.wait(2 * time.Hour)
		asked := r.desk.asked()
		equal(t, "runs", len(asked), many+1)
		for i := 2; i < len(asked); i++ {
			if asked[i].at.Sub(asked[i-2].at) < time.Minute {
				t.Fatalf("three runs at once at %v", asked[i].at)
			}
		}
	})
}

func TestTimesThatComeInTheQueue(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.set(`{"jobs": {"maxRuns": 1}}`)
		r.desk.answer(taking(22 * time.Minute))
		r.add("in 1m", "hog")
		patient, strict, paused := r.add("*/10 * * * *", "a"), r.add("15 * * * *", "b", skipMissed), r.add("5 * * * *", "c")
		r.wait(6 * time.Minute)
		r.desk.answer(nil)
		must(r.Pause(paused, owner))
		r.wait(20 * time.Minute)
		equal(t, "patient", r.story(patient), "ran Fri 12:10 late; merged Fri 12:20")
		equal(t, "strict", r.story(strict), "missed Fri 12:15")
		equal(t, "paused", r.story(paused), "paused Fri 12:05")
	})
}

func TestARunThatWaitsForAnApprovalLeavesItsLane(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(func(ctx context.Context, w desk.Work) desk.Result {
			w.Parked(true)
			return taking(time.Hour)(ctx, w)
		})
		for i := range 20 {
			r.add("in 1m", fmt.Sprint("asks ", i))
		}
		r.wait(time.Minute)
		equal(t, "runs", r.Running(), 2+mostParked)
	})
}

func TestEveryRunHasABudget(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.add("in 1m", "plain")
		r.add("in 2m", "own", func(s *Spec) { s.Budget.Tokens = 900 })
		r.add("in 3m", "", command("look"))
		r.wait(time.Minute)
		r.set(`{"jobs": {"maxTime": "1m", "maxCents": 5}}`)
		r.wait(2 * time.Minute)
		equal(t, "default", r.desk.asked()[0].Budget, desk.Budget{Time: 30 * time.Minute, Tokens: 500_000, Money: 1})
		equal(t, "set", r.desk.asked()[1].Budget, desk.Budget{Time: time.Minute, Tokens: 900, Money: 0.05})
		equal(t, "command", r.desk.executed()[0].Budget.Time, 5*time.Minute)
	})
}

func TestAPanicCostsOneRun(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(func(context.Context, desk.Work) desk.Result { panic("a bug") })
		id := r.add("0 * * * *", "work")
		r.wait(time.Hour)
		r.desk.answer(nil)
		r.wait(time.Hour)
		equal(t, "story", r.story(id), "failed Fri 13:00; ran Fri 14:00")
		equal(t, "failures", r.job(id).Failures, 0)
	})
}

func TestNoReplyIsRecordedAndNotDelivered(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(always(desk.Result{State: desk.Complete, Quiet: true, Session: "s1", Tokens: 40, Untrusted: "a web page"}))
		id := r.add("in 1m", "anything new?")
		r.wait(time.Minute)
		last := r.job(id).Last
		equal(t, "record", fmt.Sprint(last.Outcome, " ", last.Quiet, " ", last.Session, " ", last.Tokens, " ", last.Untrusted), "ran true s1 40 a web page")
		equal(t, "titles", r.titles(), "")
	})
}

func TestAJobThatKeepsFailingIsPausedAndTheOwnerToldOnce(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(always(broken))
		id := r.add("0 * * * *", "work")
		r.wait(12 * time.Hour)
		r.crash()
		r.start()
		r.wait(time.Hour)
		equal(t, "runs", len(r.desk.asked()), 5)
		equal(t, "titles", r.titles(), "Job 1 failed: work; Job 1 is paused: work")
		holds(t, r.told()[1].Text, "5 failed runs", "the model refused", "/schedule resume 1")
		holds(t, r.Status().Detail, "1 paused after failing")
		must(r.Resume(id, owner))
		r.wait(time.Hour)
		equal(t, "after one more failure", r.job(id).State, Active)
	})
}

func TestAModelServerThatIsStillStartingIsWaitedFor(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id := r.add("every day at 13:00", "work")
		r.desk.answer(always(unready))
		r.wait(2 * time.Hour)
		equal(t, "tries long after the start", r.job(id).Last.Tries, 1)

		r.jump(day)
		r.wait(30 * time.Second)
		r.desk.answer(nil)
		r.wait(time.Hour)
		equal(t, "after waking", fmt.Sprint(r.job(id).Last.Outcome, " ", r.job(id).Last.Tries), "ran 4")

		r.desk.answer(always(unready))
		r.stop()
		r.wait(day)
		r.start()
		r.wait(time.Hour)
		equal(t, "one that never comes", fmt.Sprint(r.job(id).Last.Outcome, " ", r.job(id).Last.Tries), "failed 5")
		equal(t, "failures", r.job(id).Failures, 1)
	})
}

func TestRunByHand(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(taking(time.Minute))
		id := r.add("every day at 9", "work")
		next := r.job(id).Next
		run := must(r.RunAndWait(t.Context(), id, owner))
		equal(t, "run", fmt.Sprint(run.Outcome, " ", run.ByHand(), " ", run.Answer), "ran true Done.")
		equal(t, "notices of a result that was waited for", r.titles(), "")
		equal(t, "next", r.job(id).Next, next)

		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		refused(t, errOf(r.RunAndWait(impatient, id, owner)), "deadline")
		r.wait(time.Minute)
		equal(t, "notices once the waiter has left", r.titles(), "Job 1: work")
	})
}

func TestStopEndsOneRun(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.set(`{"jobs": {"maxRuns": 1}}`)
		r.desk.answer(taking(30 * time.Minute))
		running, waiting := r.add("0 * * * *", "first"), r.add("1 * * * *", "second")
		refused(t, r.Stop(running, owner), "not running")
		r.wait(62 * time.Minute)
		check(t, r.Stop(waiting, owner))
		check(t, r.Stop(running, owner))
		r.wait(58 * time.Minute)
		equal(t, "running", r.story(running), "stopped Fri 13:00; running Fri 14:00")
		equal(t, "waiting", r.story(waiting), "ran Fri 12:01; stopped Fri 13:01")
		equal(t, "titles", r.titles(), "Job 2: second")
	})
}

func TestDeleteEndsTheRunAndItsWaiter(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(taking(time.Hour))
		id := r.add("every day at 9", "work")
		waited := make(chan Run)
		go func() { waited <- must(r.RunAndWait(t.Context(), id, owner)) }()
		r.wait(time.Minute)
		must(r.Delete(id, owner))
		equal(t, "the waiter's run", (<-waited).Outcome, Stopped)
		r.wait(0)
		equal(t, "busy or pending", r.Busy() || r.Pending(), false)
		equal(t, "history", len(must(r.History(0, 0))), 0)
		equal(t, "no job", errors.Is(errOf(r.Get(id)), ErrNoJob), true)
		equal(t, "its number is not used again", r.add("every day at 9", "work"), id+1)
	})
}

func TestACommandWakesTheModelOnlyForNews(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id := r.add("0 * * * *", "explain", command("look"))
		for _, step := range []struct{ output, failure, input string }{
			{"a\nb\n", "", ""},
			{"a\nb\n", "", ""},
			{"a\nc\n", "", "-b\n+c\n"},
			{"a\nc\n", "", ""},
			{"oops", "exit status 1", "failed (exit status 1)"},
			{"oops", "exit status 1", ""},
			{"oops", "exit status 2", "failed (exit status 2)"},
			{"a\nc\n", "", "works again"},
			{"a\nc\n", "", ""},
		} {
			before, told := len(r.desk.asked()), len(r.told())
			r.desk.print(step.output, step.failure)
			r.wait(time.Hour)
			asked := r.desk.asked()[before:]
			equal(t, "failed", r.job(id).Last.Outcome == Failed, step.failure != "")
			equal(t, "notices", len(r.told())-told, len(asked))
			if step.input == "" {
				equal(t, "tasks for "+step.output, len(asked), 0)
				continue
			}
			equal(t, "task", asked[0].Task, "explain")
			holds(t, asked[0].Input, step.input)
			equal(t, "changes in the input", strings.Count(asked[0].Input, "The command"), 1)
		}
	})
}

func TestACommandWithNoTaskIsItsOwnNotice(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id := r.add("0 * * * *", "", command("df"))
		for _, output := range []string{"10%\n", "10%\n", "```\n95%\n", strings.Repeat("é\n", 20_000)} {
			r.desk.print(output, "")
			r.wait(time.Hour)
		}
		equal(t, "titles", r.titles(), "Job 1: df; Job 1: df")
		holds(t, r.told()[0].Text, "````diff\n", "-10%\n+```\n+95%\n````")
		holds(t, r.told()[1].Text, "bytes left out")
		equal(t, "characters cut in two", strings.ContainsRune(r.told()[1].Text, '\uFFFD'), false)

		must(r.Change(id, owner, command("du")))
		r.desk.print("other\n", "")
		r.wait(time.Hour)
		holds(t, r.job(id).Last.Answer, "baseline")
		equal(t, "notices and tasks", len(r.told())+len(r.desk.asked()), 2)
	})
}

func TestAChangeIsNotLostWhileTheModelIsDown(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.add("0 * * * *", "explain", command("look"))
		r.desk.answer(always(unready))
		for _, output := range []string{"up\n", "down\n", "up\n", "up\n"} {
			r.desk.print(output, "")
			r.wait(time.Hour)
		}
		equal(t, "notices", len(r.told()), 2)
		holds(t, r.told()[0].Text, "Connection refused", "-up\n+down")
		r.desk.answer(nil)
		r.wait(2 * time.Hour)
		asked := r.desk.asked()
		equal(t, "tasks", len(asked), 4)
		holds(t, asked[3].Input, "-up\n+down", "-down\n+up")
	})
}

func TestAChangeThatTheModelHasActedOnIsNotGivenAgain(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.add("0 * * * *", "repair", command("look"))
		r.desk.answer(always(desk.Result{State: desk.Limit, Changed: []string{"shell"}}))
		for _, output := range []string{"a\n", "b\n", "b\n"} {
			r.desk.print(output, "")
			r.wait(time.Hour)
		}
		equal(t, "tasks", len(r.desk.asked()), 1)
		holds(t, r.told()[0].Text, "budget", "-a\n+b")
	})
}

func TestAFailingCommandPausesItsJobUnlessItIsToKeepOn(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.print("", "exit status 7")
		plain, watch := r.add("0 * * * *", "", command("plain")), r.add("1 * * * *", "", command("watch"), func(s *Spec) { s.KeepOn = true })
		r.wait(day)
		equal(t, "states", fmt.Sprint(r.job(plain).State, " ", r.job(watch).State), "paused active")
		r.desk.print("fine", "")
		r.wait(time.Hour)
		equal(t, "titles", r.titles(), "Job 2 failed: watch; Job 1 failed: plain; Job 1 is paused: plain; Job 2: watch")
	})
}

func TestACommandThatIsRefusedFailsWithoutTheModel(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.execute(func(context.Context, string) (desk.Printed, error) {
			return desk.Printed{}, errors.New("the folder is gone")
		})
		r.add("in 1m", "explain", command("look"))
		r.wait(time.Minute)
		holds(t, r.told()[0].Text, "did not run: the folder is gone")
		equal(t, "tasks", len(r.desk.asked()), 0)
	})
}

func TestWorkThatAClosingDeskTurnsAwayIsLeftForTheNextDaemon(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.execute(func(context.Context, string) (desk.Printed, error) { return desk.Printed{}, desk.ErrClosing })
		id := r.add("in 1m", "", command("look"))
		r.wait(time.Minute + 2500*time.Millisecond)
		r.stop()
		r.desk.execute(nil)
		r.start()
		equal(t, "story", r.story(id), "ran Fri 12:01")
		equal(t, "tries", len(r.desk.executed()), 4)
	})
}

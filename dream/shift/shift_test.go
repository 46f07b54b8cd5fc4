package shift_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/retain"
)

type work = func(*shift.Run) (shift.End, error)

func kind(w work) func(*shifttest.Rig) {
	return func(r *shifttest.Rig) { r.Engine.Register(shift.Kind{Name: "test", Title: "Test", Work: w}) }
}

func newDesk() *desktest.Desk {
	d := desktest.New("/project")
	d.Values = new(config.Values)
	return d
}

func order(d *desktest.Desk) shift.Order { return shift.Order{Kind: "test", Maker: d.Maker} }

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func ended(t *testing.T, s shift.Shift, state shift.State, reason string) {
	t.Helper()
	if s.State != state || !strings.Contains(s.Reason, reason) {
		t.Errorf("it ended as %s, %q; want %s, %q", s.State, s.Reason, state, reason)
	}
}

// endless takes turns until it is halted.
func endless(r *shift.Run) (shift.End, error) {
	r.OnEnd(func(_ context.Context, end shift.End) error { return r.Report("because " + end.Reason) })
	for n := 0; ; n++ {
		if _, err := r.Turn(fmt.Sprint(n), desk.Turn{}); err != nil {
			return shift.End{}, err
		}
	}
}

func hang(ctx context.Context, _ desk.Turn) (desk.Result, error) {
	<-ctx.Done()
	return desk.Result{}, nil
}

// inFakeTime runs a test with a desk whose turns take a minute and 100 tokens.
func inFakeTime(t *testing.T, w work, test func(*testing.T, *desktest.Desk, *shifttest.Rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		d := newDesk()
		d.OnRun = func(ctx context.Context, _ desk.Turn) (desk.Result, error) {
			select {
			case <-ctx.Done():
				return desk.Result{}, nil
			case <-time.After(time.Minute):
				return desk.Result{Tokens: 100, Money: 0.25}, nil
			}
		}
		test(t, d, shifttest.New(t, d, kind(w)))
	})
}

func TestCrashAtAnyPointLosesAndRepeatsNothing(t *testing.T) {
	interrupted, unknown := 0, 0
	shifttest.EachCrash(t, 1, func(t *testing.T, newRig shifttest.Maker) {
		d := newDesk()
		done := map[string]int{}
		d.OnRun = func(_ context.Context, turn desk.Turn) (desk.Result, error) {
			done[turn.Task]++
			return desk.Result{Changed: []string{"file_write"}, Tokens: 10}, nil
		}
		d.OnExec = func(_ context.Context, c desk.Command) (desk.Exit, error) {
			done[c.Text]++
			return desk.Exit{}, nil
		}
		rig := newRig(d, kind(func(r *shift.Run) (shift.End, error) {
			var log []string
			r.OnEnd(func(context.Context, shift.End) error { return r.Report(strings.Join(log, " ")) })
			for n := range 2 {
				round := r.In("round %d", n)
				result, err := round.Turn("work", desk.Turn{Task: fmt.Sprint("turn", n)})
				if err != nil {
					return shift.End{}, err
				}
				exit, err := round.Exec("hook", shift.Command{Command: desk.Command{Text: fmt.Sprint("hook", n)}, Once: true})
				if err != nil {
					return shift.End{}, err
				}
				if result.State == desk.Interrupted {
					interrupted++
				}
				if exit.Status == shift.Unknown {
					unknown++
				}
				log = append(log, fmt.Sprint(n))
				round.Say("a round is over")
			}
			return shift.Ended(shift.Done, "all done"), nil
		}))
		s := rig.Run(order(d), nil)
		ended(t, s, shift.Done, "all done")
		if done["turn0"] != 1 || done["turn1"] != 1 || done["hook0"] > 1 || done["hook1"] > 1 {
			t.Errorf("what was done: %v", done)
		}
		if s.Report != "0 1" || s.Spent.Tokens != 20 || len(rig.Said(s.ID)) != 2 || len(d.Notices()) != 1 {
			t.Errorf("report %q, %d tokens, lines %q, notices %v", s.Report, s.Spent.Tokens, rig.Said(s.ID), d.Notices())
		}
	})
	if interrupted == 0 || unknown == 0 {
		t.Errorf("crashes fell in %d turns and %d commands", interrupted, unknown)
	}
}

func TestTurnThatChangedNothingIsMadeAgain(t *testing.T) {
	inFakeTime(t, func(r *shift.Run) (shift.End, error) {
		result, err := r.Turn("read", desk.Turn{})
		return shift.Ended(shift.Done, "%s", result.State), err
	}, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		s := must[shift.Shift](t)(rig.Engine.Start(order(d), nil))
		synctest.Wait()
		rig.Kill()
		ended(t, rig.Wait(s.ID), shift.Done, "complete")
		if turns := d.Turns(); len(turns) != 2 || turns[0].Key == turns[1].Key {
			t.Errorf("turns: %+v", turns)
		}
	})
}

func TestEachBudgetEndsItAndSurvivesRestarts(t *testing.T) {
	for reason, budget := range map[string]func() shift.Budget{
		"500 tokens":     func() shift.Budget { return shift.Budget{Tokens: 500} },
		"$1.25":          func() shift.Budget { return shift.Budget{Money: 1.25} },
		"time of 5m40s":  func() shift.Budget { return shift.Budget{Time: 340 * time.Second} },
		"was to run unt": func() shift.Budget { return shift.Budget{Until: time.Now().Add(340 * time.Second)} },
	} {
		inFakeTime(t, endless, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
			o := order(d)
			o.Budget = budget()
			s := must[shift.Shift](t)(rig.Engine.Start(o, nil))
			time.Sleep(2*time.Minute + time.Second)
			rig.Kill()
			time.Sleep(time.Minute + time.Second)
			rig.Restart()
			s = rig.Wait(s.ID)
			ended(t, s, shift.Limit, reason)
			if s.Spent.Tokens != 500 || s.Report != "because "+s.Reason || s.Restarts != 2 {
				t.Errorf("%s: %+v", reason, s)
			}
			must[shift.Shift](t)(rig.Engine.Resume(s.ID, shift.Renewal{Maker: d.Maker, Budget: shift.Budget{Tokens: 200}}))
			if s = rig.Wait(s.ID); s.Spent.Tokens != 700 {
				t.Errorf("%s: with 200 more it has spent %d", reason, s.Spent.Tokens)
			}
		})
	}
}

func TestOneOfAKindInAProjectAndStopping(t *testing.T) {
	inFakeTime(t, endless, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		e, get := rig.Engine, must[shift.Shift](t)
		s := get(e.Start(order(d), nil))
		if other, err := e.Start(order(d), nil); !errors.Is(err, shift.ErrRunning) || other.ID != s.ID {
			t.Errorf("a second start gave %v", err)
		}
		elsewhere := get(e.Start(shift.Order{Kind: "test", Maker: desk.Maker{Project: "/other"}}, nil))
		if !e.Busy() || !slices.Equal(e.Waiting(), []string{"Test 1", "Test 2"}) {
			t.Errorf("busy %v with %q", e.Busy(), e.Waiting())
		}
		ended(t, get(e.Pause(t.Context(), s.ID, "lunch")), shift.Paused, "lunch")
		if s = get(e.Stop(t.Context(), s.ID, "enough")); s.State != shift.Stopped || s.Report != "because enough" {
			t.Errorf("stopped after a pause: %+v", s)
		}
		get(e.Pause(t.Context(), elsewhere.ID, "later"))
		if e.AlwaysOn() || len(d.Notices()) != 0 {
			t.Errorf("always on: %v, notices: %v", e.AlwaysOn(), d.Notices())
		}
		if pruned := must[string](t)(e.Prune(t.Context(), retain.Round{Now: time.Now().AddDate(1, 0, 0)})); !strings.HasPrefix(pruned, "1 record") {
			t.Errorf("pruned %q", pruned)
		}
		ended(t, get(e.Get(elsewhere.ID)), shift.Paused, "later")
	})
}

func TestF21AServerThatIsDownIsWaitedForAndToldOfOnce(t *testing.T) {
	inFakeTime(t, endless, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		d.OnRun = func(context.Context, desk.Turn) (desk.Result, error) {
			return desk.Result{State: desk.Failed, Unready: true, Error: "connection refused"}, nil
		}
		s := must[shift.Shift](t)(rig.Engine.Start(order(d), nil))
		if synctest.Wait(); rig.Engine.Busy() || !rig.Engine.AlwaysOn() {
			t.Error("waiting should keep the daemon, and not hold up a newer one")
		}
		ended(t, rig.Wait(s.ID), shift.Failed, "reached for 30m: connection refused")
		if n := len(d.Turns()); n < 5 || n > 15 || len(d.Notices()) != 1 {
			t.Errorf("%d tries and %d notices", n, len(d.Notices()))
		}
	})
}

func TestF21AnOutageThatOutlastsTheTimeIsAFailure(t *testing.T) {
	inFakeTime(t, endless, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		d.OnRun = func(context.Context, desk.Turn) (desk.Result, error) {
			return desk.Result{State: desk.Failed, Unready: true, Error: "connection refused"}, nil
		}
		o := order(d)
		o.Automatic, o.Budget.Time = true, 30*time.Minute
		ended(t, rig.Run(o, nil), shift.Failed, "connection refused")
		if told := d.Notices(); len(told) != 1 || !strings.Contains(told[0].Text, "only notice") || !strings.Contains(told[0].Text, "because") {
			t.Errorf("notices: %+v", told)
		}
	})
}

func TestAQuestionOutlastsAnOutage(t *testing.T) {
	inFakeTime(t, func(r *shift.Run) (shift.End, error) {
		answer, err := r.Ask("q", feature.Question{})
		return shift.Ended(shift.Done, "%s", answer), err
	}, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		back := time.Now().Add(10 * time.Minute)
		d.OnAsk = func(context.Context, feature.Question) (desk.Answer, error) {
			if time.Now().Before(back) {
				return desk.Answer{}, desk.ErrUnready
			}
			return desk.Answer{Text: "here"}, nil
		}
		ended(t, rig.Run(order(d), nil), shift.Done, "here")
	})
}

func TestF21ARefusedKeyHoldsAutomaticWorkWithOneNotice(t *testing.T) {
	inFakeTime(t, endless, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		d.OnRun = func(context.Context, desk.Turn) (desk.Result, error) {
			return desk.Result{State: desk.Failed, Error: "the key was refused"}, nil
		}
		o := order(d)
		o.Automatic = true
		for range 48 {
			time.Sleep(30 * time.Minute)
			if s, err := rig.Engine.Start(o, nil); !errors.Is(err, shift.ErrHeld) {
				ended(t, rig.Wait(s.ID), shift.Failed, "key was refused")
			}
			rig.Restart()
		}
		if len(d.Turns()) != 9 || len(d.Notices()) != 1 {
			t.Errorf("a day made %d requests and %d notices", len(d.Turns()), len(d.Notices()))
		}
		d.Act("/project")
		if err := rig.Engine.Held("test", "/project"); err != nil {
			t.Errorf("once the owner is back: %v", err)
		}
	})
}

func TestF21AutomaticWorkSharesADailyBudget(t *testing.T) {
	inFakeTime(t, endless, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		o := order(d)
		o.Automatic = true
		ended(t, rig.Run(o, nil), shift.Limit, "the day's $2.00")
		rig.Kill()
		o.Maker.Project = "/other"
		if _, err := rig.Engine.Start(o, nil); !errors.Is(err, shift.ErrHeld) {
			t.Errorf("after a restart, in another project: %v", err)
		}
		ended(t, rig.Run(order(d), nil), shift.Limit, "its $5.00")
		time.Sleep(24 * time.Hour)
		if err := rig.Engine.Held("test", "/other"); err != nil {
			t.Errorf("the next day: %v", err)
		}
	})
}

func TestAutomaticWorkIsPacedByTheDaysBudget(t *testing.T) {
	inFakeTime(t, func(r *shift.Run) (shift.End, error) {
		if _, err := r.Turn("work", desk.Turn{}); err != nil {
			return shift.End{}, err
		}
		left, err := r.Available()
		return shift.Ended(shift.Done, "$%.2f", left.Money), err
	}, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		o := order(d)
		ended(t, rig.Run(o, nil), shift.Done, "$4.75")
		o.Automatic = true
		ended(t, rig.Run(o, nil), shift.Done, "$1.75")
		ended(t, rig.Run(o, nil), shift.Done, "$1.50")
	})
}

func TestListenersAreThroughWhenAFollowerHearsOfTheEnd(t *testing.T) {
	inFakeTime(t, func(*shift.Run) (shift.End, error) { return shift.End{}, nil }, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		written := false
		rig.Engine.OnEnded(func(shift.Shift) {
			time.Sleep(time.Second)
			written = true
		})
		if rig.Run(order(d), nil); !written {
			t.Error("the follower was let go first")
		}
	})
}

func TestCrashLoopIsBoundedButShutdownsAreNot(t *testing.T) {
	inFakeTime(t, endless, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		d.OnRun = hang
		s := must[shift.Shift](t)(rig.Engine.Start(order(d), nil))
		for _, end := range slices.Concat(slices.Repeat([]func(){rig.Restart}, 6), slices.Repeat([]func(){rig.Kill}, 8)) {
			synctest.Wait()
			end()
		}
		ended(t, rig.Wait(s.ID), shift.Failed, "went down 4 times")
		if len(d.Turns()) != 10 || len(d.Notices()) != 1 {
			t.Errorf("%d turns, %d notices", len(d.Turns()), len(d.Notices()))
		}
	})
}

func TestACrashInALongStepForgetsLittleTime(t *testing.T) {
	inFakeTime(t, endless, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		d.OnRun = hang
		o := order(d)
		o.Attended, o.Budget.Time = true, time.Hour
		s := must[shift.Shift](t)(rig.Engine.Start(o, nil))
		time.Sleep(40*time.Minute + 30*time.Second)
		rig.Kill()
		if ended(t, rig.Wait(s.ID), shift.Limit, "1h is up"); time.Since(s.Started) > 61*time.Minute {
			t.Errorf("it ran for %s", time.Since(s.Started))
		}
	})
}

func TestWorkInTheCheckoutWaitsAfterALongBreak(t *testing.T) {
	inFakeTime(t, endless, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		o := order(d)
		o.Attended = true
		s := must[shift.Shift](t)(rig.Engine.Start(o, nil))
		synctest.Wait()
		rig.Engine.Close()
		time.Sleep(12 * time.Hour)
		rig.Restart()
		s = rig.Wait(s.ID)
		if ended(t, s, shift.Paused, "checkout"); len(d.Turns()) != 1 || len(d.Notices()) != 1 || s.Spent.Time > time.Minute {
			t.Errorf("%d turns, %d notices, %s spent", len(d.Turns()), len(d.Notices()), s.Spent.Time)
		}
	})
}

func TestCommandsYieldAndTellOfDisturbance(t *testing.T) {
	var exit shift.Exit
	inFakeTime(t, func(r *shift.Run) (_ shift.End, err error) {
		if err = r.Sleep("nap", time.Minute); err == nil {
			exit, err = r.Exec("bench", shift.Command{Keep: func(line string) bool { return strings.HasPrefix(line, "METRIC") }})
		}
		return shift.End{}, err
	}, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		var quiet time.Duration
		d.OnExec = func(_ context.Context, c desk.Command) (desk.Exit, error) {
			quiet = time.Since(d.LastActive())
			d.Act("/project")
			for _, part := range []string{"noise\nMET", "RIC a=1\r\n" + strings.Repeat("x", 1<<20), "\nMETRIC b=2"} {
				_, _ = io.WriteString(c.Stdout, part)
			}
			return desk.Exit{}, nil
		}
		s := must[shift.Shift](t)(rig.Engine.Start(order(d), nil))
		time.Sleep(59 * time.Second)
		d.Act("/project")
		rig.Wait(s.ID)
		if quiet != 10*time.Second || !exit.Disturbed || !slices.Equal(exit.Lines, []string{"METRIC a=1", "METRIC b=2"}) {
			t.Errorf("it began after %s of quiet and gave %+v", quiet, exit)
		}
	})
}

func TestAFatalStepIsTriedAgainOnResumeAndAHandledOneIsNot(t *testing.T) {
	tries := map[string]int{}
	inFakeTime(t, func(r *shift.Run) (shift.End, error) {
		failOnce := func(name string) error {
			return r.Do(name, func(context.Context) error {
				if tries[name]++; tries[name] == 1 {
					return errors.New("the disk is full")
				}
				return nil
			})
		}
		handled := failOnce("handled")
		return shift.Ended(shift.Done, "%v", handled), failOnce("fatal")
	}, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
		s := rig.Run(order(d), nil)
		ended(t, s, shift.Failed, "disk is full")
		must[shift.Shift](t)(rig.Engine.Resume(s.ID, shift.Renewal{Maker: d.Maker}))
		if ended(t, rig.Wait(s.ID), shift.Done, "disk is full"); tries["handled"] != 1 || tries["fatal"] != 2 {
			t.Errorf("tries: %v", tries)
		}
	})
}

func TestAKindsFaultsEndOnlyItsShift(t *testing.T) {
	for reason, w := range map[string]work{
		"a fault in oa: boom": func(*shift.Run) (shift.End, error) { panic("boom") },
		"two steps are called": func(r *shift.Run) (shift.End, error) {
			_, _ = r.Now("same")
			_, _ = r.Now("same")
			return shift.Ended(shift.Done, "swallowed"), nil
		},
	} {
		inFakeTime(t, w, func(t *testing.T, d *desktest.Desk, rig *shifttest.Rig) {
			ended(t, rig.Run(order(d), nil), shift.Failed, reason)
		})
	}
}

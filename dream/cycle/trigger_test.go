package cycle

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/feature"
)

// inFakeTime begins at midnight, UTC.
func inFakeTime(t *testing.T, test func(w *world, restart func())) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, nil)
		serve := func() (stop func()) {
			ctx, cancel := context.WithCancel(t.Context())
			var serving sync.WaitGroup
			service := w.Service
			serving.Go(func() {
				if err := service.Serve(ctx); ctx.Err() == nil {
					t.Error(err)
				}
			})
			return func() { cancel(); serving.Wait() }
		}
		stop := serve()
		defer func() { stop() }()
		test(w, func() { stop(); w.rig.Restart(); stop = serve() })
	})
}

func (w *world) after(d time.Duration, dreams int) {
	w.Helper()
	synctest.Wait()
	time.Sleep(d)
	synctest.Wait()
	w.wantDreams(dreams)
}

func (w *world) edit() { w.write("notes.md", fmt.Sprintln("Written at", w.clock.Now())) }

func TestF22ADreamDoesNotRunAwayOrFeedOnItself(t *testing.T) {
	inFakeTime(t, func(w *world, restart func()) {
		w.write("today.md", "My own notes.\n")
		w.remember("", "tests", "Run pytest.", "testing", "Run pytest.")
		w.desk.History = []desk.Talk{{Title: "An old transcript", Last: time.Now().Add(-time.Hour)}}
		w.desk.OnRun = func(_ context.Context, turn desk.Turn) (desk.Result, error) {
			w.write("autoresearch.jsonl", time.Now().String())
			return desk.Result{}, w.desk.Remember(turn.Maker, desk.Fact{Topic: "guess", Text: "A mere guess."}, turn.Source)
		}
		w.run(`auto "*/5 * * * *" --idle 1m`)
		w.after(6*time.Hour, 1)
		restart()
		w.run("undo")
		w.after(6*time.Hour, 1)
		if w.holds(w.run("status"), "nothing had changed"); len(w.facts()) != 2 || w.read("today.md") != "My own notes.\n" {
			t.Errorf("the facts are %v", w.facts())
		}

		// One that is asked for runs all the same, and is shown neither the old transcript nor a guess.
		seen := strings.Count(w.shown(), "An old transcript")
		w.dream("")
		if w.dream(""); seen == 0 || strings.Count(w.shown(), "An old transcript") != seen || strings.Contains(w.shown(), "mere guess") {
			t.Error(w.shown())
		}
		// A file that changes all the time brings one dream an hour.
		for range 170 {
			w.edit()
			time.Sleep(time.Minute)
			synctest.Wait()
		}
		w.wantDreams(6)
		w.wantProposals(1)
	})
}

func TestScheduledDreamsThroughSleepAndClockSteps(t *testing.T) {
	inFakeTime(t, func(w *world, restart func()) {
		w.after(24*time.Hour, 0)
		w.holds(w.run("auto every day at 03:00"), "every day at 03:00")
		w.after(3*time.Hour-time.Second, 0)
		w.after(2*time.Second, 1)
		w.edit()
		w.clock.Jump(-2 * time.Hour)
		restart()
		w.after(5*time.Hour, 1)
		w.clock.Sleep(75 * time.Hour)
		w.after(time.Second, 2)
		w.edit()
		w.after(17*time.Hour, 2)
		w.after(time.Hour, 3)

		w.edit()
		w.run("auto every day at 03:00 --until 07:00")
		w.clock.Sleep(30 * time.Hour)
		w.after(time.Second, 3)
		w.holds(w.run("auto"), "its time was missed")
		w.clock.Sleep(68 * time.Hour)
		w.after(time.Second, 4)

		w.edit()
		w.run("auto in 2 hours")
		if w.after(72*time.Hour, 5); w.Armed() {
			t.Error("a single time is still armed")
		}
	})
}

func TestIdleDreamsWaitForQuietAndMainsPower(t *testing.T) {
	inFakeTime(t, func(w *world, _ func()) {
		w.desk.Act(w.dir)
		w.run("auto --idle 30m")
		w.after(29*time.Minute, 0)
		w.desk.Act(w.dir)
		w.after(29*time.Minute, 0)
		w.desk.SetBattery(true)
		w.after(3*time.Hour, 0)
		w.desk.SetBattery(false)
		w.after(batteryRetry, 1)
		w.edit()
		w.after(8*time.Hour, 1)

		w.desk.OnAsk = func(context.Context, feature.Question) (desk.Answer, error) {
			w.desk.SetBattery(true)
			return desk.Answer{Text: "{}"}, nil
		}
		w.desk.Act(w.dir)
		w.after(31*time.Minute, 2)
		w.holds(w.run("status"), "went on battery")
		w.holds(w.dream(""), "Dream 3 is done")

		w.run("auto off")
		w.desk.SetBattery(false)
		w.edit()
		w.desk.Act(w.dir)
		w.after(8*time.Hour, 3)
	})
}

package jobs

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAJobRunsAtItsTimeAndItsResultGoesToItsMaker(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id := r.add("in 30m", "water the plants")
		r.wait(30*time.Minute - time.Millisecond)
		equal(t, "runs before its time", len(r.desk.asked()), 0)
		equal(t, "pending", r.Pending(), true)
		r.wait(time.Millisecond)
		equal(t, "story", r.story(id), "ran Fri 12:30")
		equal(t, "state", r.job(id).State, Done)
		equal(t, "pending or busy", r.Pending() || r.Busy(), false)
		equal(t, "titles", r.titles(), "Job 1: water the plants")
		equal(t, "text", r.told()[0].Text, "Done.")
		equal(t, "project", r.told()[0].To.Project, owner.Project)
	})
}

func TestF23AJobDueDuringSleepRunsOnceOnWaking(t *testing.T) {
	const untilMonday = 2*day + 21*time.Hour + 10*time.Minute
	for name, away := range map[string]func(*rig){
		"sleep":    func(r *rig) { r.clock.Sleep(untilMonday) },
		"downtime": func(r *rig) { r.stop(); r.wait(untilMonday); r.start() },
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(t *testing.T, r *rig) {
				late, strict := r.add("every day at 6:30", "report"), r.add("every day at 6:30", "wake me", skipMissed)
				once := r.add("tomorrow 9am", "ring", skipMissed)
				r.wait(0)
				away(r)
				r.wait(0)
				equal(t, "on waking", r.story(late), "merged Sat 06:30 to Sun 06:30 x2; ran Mon 06:30 late")
				equal(t, "by its policy", r.story(strict), "missed Sat 06:30 to Mon 06:30 x3")
				equal(t, "one time", r.story(once), "missed Sat 09:00")
				equal(t, "runs", len(r.desk.asked()), 1)
				equal(t, "titles", r.titles(), "Job 3 was missed: ring; Job 1: report")
				holds(t, r.told()[1].Text, "Mon 11 Jan 2027 at 06:30", "2 other times")
				r.wait(day)
				holds(t, r.story(late), "late; ran Tue 06:30")
				equal(t, "Tuesday", r.short(r.desk.asked()[1].at), "Tue 06:30")
			})
		})
	}
}

func TestARunThatOutlastsItsIntervalIsNotOverlapped(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.desk.answer(taking(210 * time.Second))
		id := r.add("every minute", "slow")
		r.wait(5 * time.Minute)
		equal(t, "story", r.story(id), "ran Fri 12:01; skipped Fri 12:02 to Fri 12:04 x3; running Fri 12:05")
		refused(t, errOf(r.RunNow(id, owner)), "never overlaps")
	})
}

func TestAClockSetBackRepeatsNothing(t *testing.T) {
	for _, back := range []time.Duration{time.Second, 5 * time.Minute, 95 * time.Minute} {
		inRig(t, func(t *testing.T, r *rig) {
			id := r.add("*/30 * * * *", "tick")
			r.wait(2 * time.Hour)
			r.jump(-back)
			r.stop()
			r.start()
			r.wait(back + 30*time.Minute)
			equal(t, "story", r.story(id), "ran Fri 12:30; ran Fri 13:00; ran Fri 13:30; ran Fri 14:00; ran Fri 14:30")
		})
	}
}

func TestAClockThatWasFarAheadSilencesNoJob(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		const ahead = 3653 * day
		old, missed := r.add("every day at 13:00", "old"), r.add("tomorrow 9am", "missed", skipMissed)
		r.jump(ahead)
		var young []int64
		for _, schedule := range []string{"every 7 hours", "every day at 14:00", "every 2 days at 15:00", "every 2 weeks on monday at 9"} {
			young = append(young, r.add(schedule, "made meanwhile"))
		}
		r.jump(-ahead)
		r.wait(2 * day)
		equal(t, "story", r.story(old), "ran Wed 13:00 late; ran Fri 13:00; ran Sat 13:00")
		equal(t, "a one-time job that was given up", r.story(missed), "ran Sat 09:00")
		r.wait(14 * day)
		for _, id := range young {
			if job := r.job(id); job.Last == nil {
				t.Errorf("%s has not run, and is next on %v", job.Schedule.Words(), job.Next)
			}
		}
		equal(t, "notices of the clock", strings.Count(r.titles(), "The clock went back"), 1)
	})
}

func TestTimesThatRanUnderAWrongClockAreNotRepeatedUnlessResumed(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		kept, freed := r.add("0 * * * *", "kept"), r.add("0 * * * *", "freed")
		r.jump(3 * time.Hour)
		r.wait(time.Hour)
		r.jump(-4 * time.Hour)
		r.wait(time.Hour)
		must(r.Resume(freed, owner))
		r.jump(5 * time.Hour)
		equal(t, "kept", r.story(kept), "ran Fri 15:00; ran Fri 16:00; ran Fri 13:00; merged Fri 14:00; merged Fri 17:00; ran Fri 18:00")
		holds(t, r.story(freed), "merged Fri 14:00 to Fri 17:00 x4")
	})
}

func TestAClockThatIsBrieflyYearsBehindChangesNothing(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id := r.add("*/5 * * * *", "tick")
		r.jump(15 * time.Minute)
		r.jump(-9000 * day)
		r.wait(6 * time.Minute)
		r.jump(9000 * day)
		equal(t, "story", r.story(id), "merged Fri 12:05 to Fri 12:10 x2; ran Fri 12:15; ran Fri 12:20")
	})
}

func TestAVeryLongGapIsOneLine(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		id := r.add("every minute", "tick")
		r.jump(3650 * day)
		runs := must(r.History(id, 0))
		equal(t, "lines", len(runs), 2)
		equal(t, "the run", runs[0].Due.UTC(), friday.Add(3650*day))
		equal(t, "the gap", fmt.Sprint(runs[1].Count, runs[1].About, runs[0].Due.Sub(runs[1].Until)), fmt.Sprint(3650*24*60-1, true, time.Minute))
	})
}

func TestJobsFollowTheOwnersZone(t *testing.T) {
	t.Run("west repeats no day", func(t *testing.T) {
		inRig(t, func(t *testing.T, r *rig) {
			daily, hourly, fixed := r.add("every day at 13:00", "a"), r.add("15 * * * *", "b"), r.add("every day at 13:00 UTC", "c")
			r.wait(2 * time.Hour)
			r.moveTo("America/New_York")
			equal(t, "daily", r.short(r.job(daily).Next), "Sat 13:00")
			equal(t, "hourly", r.short(r.job(hourly).Next), "Fri 09:15")
			equal(t, "named zone", r.short(r.job(fixed).Next), "Sat 08:00")
		})
	})
	t.Run("east loses no day, also while oa is down", func(t *testing.T) {
		inRig(t, func(t *testing.T, r *rig) {
			daily, hourly := r.add("every day at 9:00", "a"), r.add("0 * * * *", "b")
			r.wait(19 * time.Hour)
			r.stop()
			r.moveTo("Asia/Kolkata")
			r.start()
			r.wait(day)
			equal(t, "daily", r.story(daily), "ran Sat 09:00 late; ran Sun 09:00")
			holds(t, r.story(hourly), "ran Sat 12:30; ran Sat 13:00; ran Sat 14:00")
		})
	})
}

func TestPausedTimesAreRecordedAndNotRun(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		hourly, once := r.add("0 * * * *", "tick"), r.add("in 1 hour", "once")
		for _, id := range []int64{hourly, once} {
			equal(t, "state", must(r.Pause(id, owner)).State, Paused)
		}
		equal(t, "pending", r.Pending(), false)
		r.wait(210 * time.Minute)
		must(r.Resume(hourly, owner))
		must(r.Resume(once, owner))
		r.wait(time.Hour)
		equal(t, "hourly", r.story(hourly), "paused Fri 13:00 to Fri 15:00 x3; ran Fri 16:00")
		equal(t, "once", r.story(once), "ran Fri 13:00 late")
		refused(t, errOf(r.Resume(once, owner)), "is done")
	})
}

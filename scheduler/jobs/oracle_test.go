package jobs

import (
	"fmt"
	"slices"
	"time"
)

// A plan is a job as the oracle knows it. The oracle uses neither the engine nor package when.
type plan struct {
	text                      string
	skipMissed, command, slow bool
	// It runs once after a time, or at intervals, or at a time of day on some dates.
	once, every  time.Duration
	on           func(date time.Time) bool
	hour, minute int
	zone         *time.Location

	known []time.Time
}

func (p *plan) times(end time.Time) []time.Time {
	if p.known != nil {
		return p.known
	}
	times := []time.Time{}
	switch {
	case p.once > 0:
		times = append(times, friday.Add(p.once))
	case p.every > 0:
		for t := friday; !t.After(end); t = t.Add(p.every) {
			times = append(times, t)
		}
	default:
		for date := friday.Truncate(day).Add(-day); date.Before(end.Add(day)); date = date.Add(day) {
			if p.on(date) {
				times = append(times, firstShowing(date.Add(time.Duration(p.hour*60+p.minute)*time.Minute), p.zone))
			}
		}
	}
	p.known = slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(friday) || t.After(end) })
	return p.known
}

// firstShowing watches a zone's clock until it shows a time or a later one. That is the rule for a skipped hour and for a repeated one.
func firstShowing(wall time.Time, zone *time.Location) time.Time {
	for t := wall.Add(-15 * time.Hour); ; t = t.Add(15 * time.Minute) {
		if _, offset := t.In(zone).Zone(); !t.Add(time.Duration(offset) * time.Second).Before(wall) {
			return t
		}
	}
}

type stretch struct{ from, to time.Time }

func among(stretches []stretch, t time.Time) bool {
	return slices.ContainsFunc(stretches, func(s stretch) bool { return !t.Before(s.from) && !t.After(s.to) })
}

// books hold what happened, as seen from outside, and what the engine says happened.
type books struct {
	plans map[int64]*plan
	end   time.Time
	// In steady, oa was up and the clock ran evenly. The clock passed through away without oa.
	steady, away []stretch
	// deeds holds, by run, each time that its work was done, and notices how often the owner was told.
	deeds   map[int64][]time.Time
	notices map[int64]int
	lines   []Run
}

func (b books) audit() (faults []string) {
	covered := map[int64]map[int64]int{}
	unclaimed := len(b.deeds)
	for _, line := range b.lines {
		p := b.plans[line.Job]
		var times []time.Time
		for _, t := range p.times(b.end) {
			if !t.Before(line.Due) && !t.After(line.Until) {
				times = append(times, t)
				if covered[line.Job] == nil {
					covered[line.Job] = map[int64]int{}
				}
				covered[line.Job][t.Unix()]++
			}
		}
		if len(b.deeds[line.ID]) > 0 {
			unclaimed--
		}
		if fault := b.judge(p, line, times); fault != "" {
			faults = append(faults, fmt.Sprintf("job %d (%s), %s %v to %v: %s", line.Job, p.text, line.Outcome, line.Due.UTC(), line.Until.UTC(), fault))
		}
	}
	if unclaimed != 0 {
		faults = append(faults, fmt.Sprintf("%d runs were made and not recorded", unclaimed))
	}
	for id, p := range b.plans {
		for _, t := range p.times(b.end) {
			if n := covered[id][t.Unix()]; n != 1 {
				faults = append(faults, fmt.Sprintf("job %d (%s): %v has %d outcomes", id, p.text, t, n))
			}
		}
	}
	return faults
}

// judge says what is wrong with a line of history, which by the oracle covers times.
func (b books) judge(p *plan, line Run, times []time.Time) string {
	if len(times) == 0 || len(times) != line.Count || !times[0].Equal(line.Due) || !times[len(times)-1].Equal(line.Until) {
		return fmt.Sprintf("it claims %d due times, and those are %v", line.Count, times)
	}
	deeds := b.deeds[line.ID]
	switch line.Outcome {
	case Ran, Interrupted, Running:
		return b.judgeRun(p, line, deeds)
	case Merged, Missed:
		if p.skipMissed != (line.Outcome == Missed) {
			return "that is not its policy"
		}
		if line.Outcome == Merged && !slices.ContainsFunc(b.lines, func(run Run) bool {
			return run.Job == line.Job && len(b.deeds[run.ID]) > 0 && !b.deeds[run.ID][0].Before(line.Until)
		}) {
			return "no run caught up"
		}
		for _, t := range times {
			if b.onWatch(t) {
				return fmt.Sprintf("oa was up at %v", t)
			}
		}
	case Skipped:
		if !p.slow {
			return "no run was going"
		}
	default:
		return "no such outcome can have come about"
	}
	if len(deeds) > 0 {
		return "it was run all the same"
	}
	return ""
}

// onWatch tells whether nothing stood in the way of a due time. One that a wrong clock leapt over is on watch when the right clock comes to it.
func (b books) onWatch(t time.Time) bool { return among(b.steady, t) }

func (b books) judgeRun(p *plan, line Run, deeds []time.Time) string {
	wanted := 1
	if p.command && p.once == 0 || line.Outcome == Running {
		wanted = 0
	}
	switch {
	case line.Count != 1 || len(deeds) != 1:
		return fmt.Sprintf("it stands for %d due times, and was done %d times", line.Count, len(deeds))
	case deeds[0].Before(line.Due):
		return "it ran early"
	case line.Late != (deeds[0].Sub(line.Due) > time.Minute):
		return fmt.Sprintf("it ran at %v, and late is %v", deeds[0], line.Late)
	case b.onWatch(line.Due) && !among(b.away, line.Due) && !deeds[0].Equal(line.Due):
		return fmt.Sprintf("oa was up, and it ran at %v", deeds[0])
	case p.skipMissed && deeds[0].Sub(line.Due) > 5*time.Minute:
		return "it ran late against its policy"
	case b.notices[line.ID] != wanted:
		return fmt.Sprintf("the owner was told %d times", b.notices[line.ID])
	}
	return ""
}

func (b *books) find(outcome Outcome) int {
	return slices.IndexFunc(b.lines, func(line Run) bool { return line.Outcome == outcome && !line.Late && !b.plans[line.Job].command })
}

// spoilers each make one small thing wrong, which the audit has to find.
var spoilers = map[string]func(*books){
	"a lost line":       func(b *books) { i := b.find(Merged); b.lines = slices.Delete(b.lines, i, i+1) },
	"a doubled line":    func(b *books) { b.lines = append(b.lines, b.lines[b.find(Missed)]) },
	"a wrong count":     func(b *books) { b.lines[b.find(Merged)].Count++ },
	"a run made twice":  func(b *books) { id := b.lines[b.find(Ran)].ID; b.deeds[id] = slices.Repeat(b.deeds[id], 2) },
	"a run never made":  func(b *books) { delete(b.deeds, b.lines[b.find(Ran)].ID) },
	"an unrecorded run": func(b *books) { b.deeds[-1] = []time.Time{friday} },
	"a lost notice":     func(b *books) { delete(b.notices, b.lines[b.find(Ran)].ID) },
	"a run an hour off": func(b *books) {
		line := &b.lines[b.find(Ran)]
		line.Due, line.Until = line.Due.Add(-time.Hour), line.Until.Add(-time.Hour)
	},
	"a run called missed": func(b *books) {
		line := &b.lines[b.find(Ran)]
		line.Outcome = Missed
		delete(b.deeds, line.ID)
	},
}

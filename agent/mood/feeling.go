package mood

import (
	"math"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
)

// A point is a mood, or a push on one.
type point struct{ valence, arousal float64 }

var rest = point{0, 0.2}

// A mood halves its distance from rest in halfLife, so a sixteenth is left after a minute.
const halfLife = 15 * time.Second

// What moves a mood.
var (
	success = point{0.1, 0.04}
	failure = point{-0.15, 0.12}
	// fullWindow is the push of each round at a full window. It starts from nothing at half.
	fullWindow = point{-0.2, 0.2}
	endings    = map[history.Status]point{
		history.Complete: {0.3, -0.15},
		history.Stopped:  {-0.1, -0.1},
		history.Limit:    {-0.3, 0.15},
		history.Failed:   {-0.4, 0.2},
	}
)

// The runs from which results gain momentum.
const (
	successRun = 3
	failureRun = 2
)

// A feeling is a mood as it was at one time. Its decay is worked out when it is read, so it needs no timer.
type feeling struct {
	point
	at time.Time
	// run counts the like results in a row: up for successes, down for failures.
	// It does not decay, or a slow model would never gain momentum.
	run int
}

func (f *feeling) when(now time.Time) point {
	if f.at.IsZero() {
		return rest
	}
	left := math.Exp2(-float64(max(now.Sub(f.at), 0)) / float64(halfLife))
	return point{rest.valence + (f.valence-rest.valence)*left, rest.arousal + (f.arousal-rest.arousal)*left}
}

func (f *feeling) push(now time.Time, by point, weight float64) {
	p := f.when(now)
	f.point, f.at = point{min(max(p.valence+by.valence*weight, -1), 1), min(max(p.arousal+by.arousal*weight, 0), 1)}, now
}

func (f *feeling) result(now time.Time, ok bool) {
	by, weight := failure, 1.0
	if ok {
		by, f.run = success, max(f.run, 0)+1
	} else {
		f.run = min(f.run, 0) - 1
	}
	switch {
	case -f.run > failureRun:
		weight = 4
	case -f.run == failureRun, f.run >= successRun:
		weight = 2
	}
	f.push(now, by, weight)
}

func (f *feeling) end(now time.Time, status history.Status) {
	f.run = 0
	f.push(now, endings[status], 1)
}

func (f *feeling) press(now time.Time, fill agent.Fill) {
	if fill.Window > 0 && 2*fill.Tokens > fill.Window {
		f.push(now, fullWindow, min(2*float64(fill.Tokens)/float64(fill.Window)-1, 1))
	}
}

// nextChange returns when the decay will next change the table's label, or zero if it never will.
func (f *feeling) nextChange(now time.Time) time.Time {
	const step = 250 * time.Millisecond
	current := f.when(now).label()
	if current == calm {
		return time.Time{}
	}
	// Every other label lies away from rest, so this ends.
	for f.when(now).label() == current {
		now = now.Add(step)
	}
	return now
}

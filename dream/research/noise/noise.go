// Package noise decides whether a change has really made a benchmark better.
//
// The measurement that raised the hope does not count, since it was chosen for being good. The changed and the best files are
// run again in pairs, in alternating order, so that drift falls on both alike and skew cancels in their difference.
package noise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

const (
	// steadyRuns equal values make a baseline deterministic. Any other takes noisyRuns.
	steadyRuns, noisyRuns = 3, 5
	// LeastPairs and mostPairs bound the re-runs of a gain on a noisy benchmark.
	LeastPairs, mostPairs = 3, 10
	// chance is how rarely noise alone may pass one test. It is small since a night makes hundreds, and looks after each pair.
	chance = 0.001
	// window is how many readings are remembered.
	window = 20
	// staleAfter is how many changes may be turned down against old readings.
	staleAfter = 2
)

// A Gauge is what is known of the best files so far.
type Gauge struct {
	// Sign is 1 if higher is better, and -1 if lower is.
	Sign float64
	// Readings are their latest measurements, oldest first. Stale counts the changes that were judged since the last.
	Readings []float64
	Stale    int
}

// Calibrate measures a baseline, whose first value is given, as often as it takes to know its noise.
func Calibrate(first float64, measure func() (float64, error)) ([]float64, error) {
	readings := []float64{first}
	for len(readings) < steadyRuns || len(readings) < noisyRuns && !Steady(readings) {
		value, err := measure()
		if err != nil {
			return readings, err
		}
		readings = append(readings, value)
	}
	return readings, nil
}

// Steady reports whether readings show no noise at all.
func Steady(readings []float64) bool {
	return len(readings) > 1 && slices.Min(readings) == slices.Max(readings)
}

// Spread estimates the standard deviation of readings from each one's step to the next, to which slow drift adds little.
func Spread(readings []float64) float64 {
	var sum float64
	for i := 1; i < len(readings); i++ {
		step := readings[i] - readings[i-1]
		sum += step * step
	}
	return math.Sqrt(sum / float64(2*max(len(readings)-1, 1)))
}

// Median is 0 for no values.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	low, high := sorted[(len(sorted)-1)/2], sorted[len(sorted)/2]
	return low + (high/2 - low/2)
}

func last(values []float64, n int) []float64 { return values[max(len(values)-n, 0):] }

// A Verdict is what became of a change.
type Verdict struct {
	Gain bool
	// Samples are the change's measurements. Value stands for them, and Against for the best files'.
	Samples        []float64
	Value, Against float64
	// Pairs counts the re-runs of each.
	Pairs int
	// Gauge is for the next change, if this one is kept when it is a Gain and not otherwise.
	Gauge Gauge
}

// Judge decides on a change whose first value is given. measure runs the benchmark on the changed files, or on the best ones.
func (g Gauge) Judge(first float64, measure func(changed bool) (float64, error)) (Verdict, error) {
	v := Verdict{Samples: []float64{first}, Value: first, Against: Median(last(g.Readings, 3)), Gauge: g}
	v.Gauge.Readings, v.Gauge.Stale = slices.Clone(g.Readings), g.Stale+1
	read := func(changed bool) error {
		value, err := measure(changed)
		switch {
		case err != nil:
		case changed:
			v.Samples = append(v.Samples, value)
		default:
			v.Gauge.Readings, v.Gauge.Stale = last(append(v.Gauge.Readings, value), window), 0
		}
		return err
	}
	if g.Sign*(first-v.Against) <= 0 && g.Stale >= staleAfter && !Steady(g.Readings) {
		// The machine may have slowed since, and would then hide every gain.
		if err := read(false); err != nil {
			return v, err
		}
		v.Against = last(v.Gauge.Readings, 1)[0]
	}
	for open := g.Sign*(first-v.Against) > 0; open; {
		// The changed files are in place to begin with, so this order also swaps least.
		for _, changed := range []bool{v.Pairs%2 == 0, v.Pairs%2 != 0} {
			if err := read(changed); err != nil {
				return v, err
			}
		}
		v.Pairs++
		v.Value, v.Against = Median(v.Samples[1:]), Median(last(v.Gauge.Readings, v.Pairs))
		v.Gain, open = v.weigh()
	}
	if v.Gain {
		v.Gauge.Readings = v.Samples
	}
	return v, nil
}

// weigh looks at the pairs so far, and says whether they show a gain, or more are needed.
func (v Verdict) weigh() (gain, open bool) {
	readings, n := v.Gauge.Readings, float64(v.Pairs)
	if Steady(readings) && Steady(v.Samples) {
		return true, false
	}
	var leads []float64
	var mean, scatter float64
	losses := 0
	for i, best := range last(readings, v.Pairs) {
		lead := v.Gauge.Sign * (v.Samples[i+1] - best)
		leads, mean = append(leads, lead), mean+lead/n
		if lead <= 0 {
			losses++
		}
	}
	for _, lead := range leads {
		scatter += (lead - mean) * (lead - mean) / max(n-1, 1)
	}
	// One loss is forgiven after five wins, or while the first pairs are far ahead: a busy machine makes outliers.
	if losses > 1 || losses == 1 && Median(append(leads, v.Gauge.Sign*(v.Samples[0]-v.Against))) < 2*Spread(readings)*min(1, 2/n) {
		return false, false
	}
	if v.Pairs < LeastPairs || losses == 1 && v.Pairs < 6 {
		return false, true
	}
	// All the readings tell the noise best. The pairs alone tell it better where the level has drifted between them.
	best, own := math.Pow(Spread(readings), 2), math.Pow(Spread(v.Samples), 2)
	freeBest, freeOwn := float64(len(readings)-1)*2/3, n*2/3
	free := freeBest + freeOwn
	if own > best {
		free = (best + own) * (best + own) / (best*best/freeBest + own*own/freeOwn)
	}
	pooled := mean / math.Sqrt((best+max(best, own))/n)
	if tail(pooled, free) < chance || v.Pairs > LeastPairs+1 && tail(mean/math.Sqrt(scatter/n), n-1) < chance {
		return true, false
	}
	return false, v.Pairs < mostPairs && pooled > 1
}

// tail is the chance that Student's t exceeds a value.
func tail(t, freedom float64) float64 {
	x := freedom / (freedom + t*t)
	if !(t > 0) || math.IsNaN(x) {
		return 1
	}
	return mathext.RegIncBeta(freedom/2, 0.5, x) / 2
}

package noise

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A machine returns the factor by which its next measurement is off. Each has a standard deviation of 2% from run to run.
type machine func() float64

var machines = map[string]func(*rand.Rand) machine{
	"normal": func(r *rand.Rand) machine { return func() float64 { return 1 + 0.02*r.NormFloat64() } },
	"skewed": func(r *rand.Rand) machine { return func() float64 { return 1 + 0.02*(r.ExpFloat64()-1) } },
	"slowing": func(r *rand.Rand) machine {
		level := 1.0
		return func() float64 { level *= 1.003; return level * (1 + 0.02*r.NormFloat64()) }
	},
	"quickening": func(r *rand.Rand) machine {
		level := 1.0
		return func() float64 { level /= 1.003; return level * (1 + 0.02*r.NormFloat64()) }
	},
	"wandering": func(r *rand.Rand) machine {
		level := 1.0
		return func() float64 { level *= 1 + 0.005*r.NormFloat64(); return level * (1 + 0.02*r.NormFloat64()) }
	},
	"coarse": func(r *rand.Rand) machine {
		return func() float64 { return 1 + 0.03*math.Round(0.6*r.NormFloat64()) }
	},
}

// night judges changes one after another, as the loop does. factor gives each one's true effect.
func night(next machine, sign float64, changes int, factor func(i int) float64) (kept []bool, runs int) {
	level := 100.0
	readings, _ := Calibrate(level*next(), func() (float64, error) { return level * next(), nil })
	g := Gauge{Sign: sign, Readings: readings}
	for i := range changes {
		measure := func(changed bool) (float64, error) {
			if runs++; changed {
				return level * factor(i) * next(), nil
			}
			return level * next(), nil
		}
		first, _ := measure(true)
		v, _ := g.Judge(first, measure)
		if g, kept = v.Gauge, append(kept, v.Gain); v.Gain {
			level *= factor(i)
		}
	}
	return kept, runs
}

const seeds = 200

func TestPureNoiseKeepsAtMost5Of100(t *testing.T) {
	for name, build := range machines {
		worst, all, cost := 0, 0, 0
		for seed := range uint64(seeds) {
			kept, runs := night(build(rand.New(rand.NewPCG(seed, 1))), float64(seed%2)*2-1, 100, func(int) float64 { return 1 })
			n := count(kept, 1)
			worst, all, cost = max(worst, n), all+n, cost+runs
		}
		t.Logf("%s: kept %.2f of 100, at most %d; %.1f runs a change", name, float64(all)/seeds, worst, float64(cost)/seeds/100)
		if worst > 5 {
			t.Errorf("%s: noise kept %d of 100 changes", name, worst)
		}
	}
}

func TestATrueGainOf10PercentIsKept95TimesOf100(t *testing.T) {
	for name, build := range machines {
		// The gains come right after the baseline, and in one long night among changes that do nothing.
		worst, all := 100, 0
		for seed := range uint64(seeds) {
			r, sign := rand.New(rand.NewPCG(seed, 2)), float64(seed%2)*2-1
			fresh := 0
			for range 100 {
				kept, _ := night(build(r), sign, 1, func(int) float64 { return 1 + sign/10 })
				fresh += count(kept, 1)
			}
			kept, _ := night(build(r), sign, 500, func(i int) float64 { return 1 + sign/10*float64(i%5/4) })
			among := count(kept[4:], 5)
			worst, all = min(worst, fresh, among), all+fresh+among
		}
		t.Logf("%s: kept %.2f of 100, at least %d", name, float64(all)/seeds/2, worst)
		if worst < 95 {
			t.Errorf("%s: only %d of 100 true gains were kept", name, worst)
		}
	}
}

func TestSmallerGainsAreKeptLessOften(t *testing.T) {
	before := 0
	for _, gain := range []float64{0.02, 0.04, 0.06} {
		r, all := rand.New(rand.NewPCG(1, 3)), 0
		for range 1000 {
			kept, _ := night(machines["normal"](r), 1, 1, func(int) float64 { return 1 + gain })
			all += count(kept, 1)
		}
		t.Logf("a gain of %.0f%%: kept %d of 1000", 100*gain, all)
		if all <= before {
			t.Error("that is no more than of a smaller one")
		}
		before = all
	}
}

func count(kept []bool, stride int) (n int) {
	for i := 0; i < len(kept); i += stride {
		if kept[i] {
			n++
		}
	}
	return n
}

func TestADeterministicBenchmarkCostsFewRuns(t *testing.T) {
	factors := []float64{1, 1.1, 0.999999, 1, 1, 1, 0.5}
	kept, runs := night(func() float64 { return 1 }, -1, len(factors), func(i int) float64 { return factors[i] })
	if count(kept, 1) != 2 || !kept[2] || !kept[6] || runs != 5+2*3 {
		t.Errorf("kept %v in %d runs; want the two gains at 3 runs each, and the rest at 1", kept, runs)
	}
}

func TestALuckyFirstRunOnASteadyBenchmarkIsNotKept(t *testing.T) {
	for _, again := range [][2]float64{{100, 100}, {90, 90}} {
		v, _ := Gauge{Sign: -1, Readings: []float64{100, 100, 100}}.Judge(90, func(changed bool) (float64, error) {
			if changed {
				return again[0], nil
			}
			return again[1], nil
		})
		if v.Gain {
			t.Errorf("re-runs of %v were taken for a gain", again)
		}
	}
}

package noise

import (
	"math"
	"math/rand/v2"
	"testing"
)

// These machines had no part in choosing the rules. Each has a standard deviation of about 2%.
var heldOut = map[string]func(*rand.Rand) machine{
	"heavy-tailed": func(r *rand.Rand) machine {
		return func() float64 {
			a, b, c := r.NormFloat64(), r.NormFloat64(), r.NormFloat64()
			return 1 + max(-0.5, min(0.5, 0.02*r.NormFloat64()/math.Sqrt(a*a+b*b+c*c)))
		}
	},
	"spiking": func(r *rand.Rand) machine {
		return func() float64 { return 1 + 0.01*r.NormFloat64() + 0.08*float64(r.IntN(20)/19) }
	},
	"two-valued": func(r *rand.Rand) machine { return func() float64 { return 0.98 + 0.04*float64(r.IntN(2)) } },
	"correlated": func(r *rand.Rand) machine {
		off := 0.0
		return func() float64 { off = 0.8*off + 0.012*r.NormFloat64(); return 1 + off }
	},
}

func TestNoiseThatTheRulesWereNotMadeFor(t *testing.T) {
	for name, build := range heldOut {
		idle, worst, gains := 0, 0, 0
		for seed := range uint64(seeds) {
			r, sign := rand.New(rand.NewPCG(seed, 4)), float64(seed%2)*2-1
			kept, _ := night(build(r), sign, 100, func(int) float64 { return 1 })
			idle, worst = idle+count(kept, 1), max(worst, count(kept, 1))
			kept, _ = night(build(r), sign, 500, func(i int) float64 { return 1 + sign/10*float64(i%5/4) })
			gains += count(kept[4:], 5)
		}
		t.Logf("%s: noise kept %.2f of 100, at most %d; gains kept %.2f", name, float64(idle)/seeds, worst, float64(gains)/seeds)
		if worst > 5 || gains < 95*seeds {
			t.Errorf("%s misses a bound", name)
		}
	}
}

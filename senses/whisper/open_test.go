//go:build cgo

package whisper

import (
	"math"
	"slices"
	"testing"

	"github.com/oa/oa/senses/ort"
	"github.com/oa/oa/senses/sensestest"
)

// toyLogits runs the toy model on the real runtime, with the tokens given in steps.
func toyLogits(t *testing.T, forGPU bool, hertz float64, steps ...[]int) (logits []float32) {
	t.Helper()
	rt, err := ort.Load(sensestest.Parts(t).Runtime, 1)
	if err != nil {
		t.Fatal(err)
	}
	c, _, graphs, err := prepare(toyFolder(t), forGPU)
	if err != nil {
		t.Fatal(err)
	}
	s, err := openSessions(rt, graphs, c)
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	err = s.encode(newMelBank(c.Mels).spectrogram(tone(1, hertz), 120))
	for i := 0; i < len(steps) && err == nil; i++ {
		logits, err = s.decode(steps[i], len(slices.Concat(steps[:i]...)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return logits
}

func distance(a, b []float32) (sum float64) {
	for i := range a {
		sum += math.Abs(float64(a[i] - b[i]))
	}
	return sum
}

func TestTheCacheGivesTheLogitsOfOnePass(t *testing.T) {
	whole := toyLogits(t, false, 200, []int{5, 6, 7, 8})
	stepwise := distance(whole, toyLogits(t, false, 200, []int{5, 6}, []int{7}, []int{8}))
	if otherPast := distance(whole, toyLogits(t, false, 200, []int{1, 2}, []int{3}, []int{8})); !(stepwise < otherPast/3) {
		t.Errorf("steps differ from one pass by %g, and another past by %g", stepwise, otherPast)
	}
}

func TestTheGraphsForAGPUAgree(t *testing.T) {
	plain := toyLogits(t, false, 200, []int{5})
	forGPU := distance(plain, toyLogits(t, true, 200, []int{5}))
	if otherSound := distance(plain, toyLogits(t, false, 3000, []int{5})); !(forGPU < otherSound/3) {
		t.Errorf("the graphs differ by %g, and another sound by %g", forGPU, otherSound)
	}
}

package hear

import (
	"math"
	"math/rand/v2"
	"testing"
)

type counter struct {
	steps  int
	chance float32
}

func (c *counter) Step([]float32) (float32, error) {
	c.steps++
	return c.chance, nil
}

func TestDetectorRestsOnlyInSteadySound(t *testing.T) {
	for name, room := range map[string]struct{ hiss, hum, voice float64 }{
		"silence": {0, 0, 1e-4}, "hiss": {0.001, 0, 0.003}, "a loud fan": {0.1, 0, 0.3}, "hum above the voice": {0.005, 0.02, 0.02},
	} {
		inner, random, at := new(counter), rand.New(rand.NewPCG(1, 1)), 0.0
		detector := Resting(inner)
		steps := func(frames int, voice float64) int {
			before, frame := inner.steps, make([]float32, Frame)
			for range frames {
				for i := range frame {
					at += 2 * math.Pi / 16000
					frame[i] = float32(room.hiss*random.NormFloat64() + room.hum*math.Sin(50*at) + voice*math.Sin(500*at))
				}
				_, _ = detector.Step(frame)
			}
			return inner.steps - before
		}
		if got := steps(60*second, 0); got > 2*second {
			t.Errorf("%s: the detector took %d frames of a minute", name, got)
		}
		inner.chance = 0.9
		if got, want := steps(3*second, room.voice), 3*second+recap; got != want {
			t.Errorf("%s: the detector took %d frames of a steady voice, want %d", name, got, want)
		}
	}
}

package sound

import "math"

// The filter is a sinc under a Kaiser window. At 16 kHz it is flat to 6.7 kHz, and 80 dB down from 8 kHz.
const (
	zeroCrossings = 32
	kaiserBeta    = 8.0
	cutoff        = 0.92
)

// A resampler converts a stream from one rate to another. How the input is cut up does not change the output.
type resampler struct {
	// For every down samples in, up come out.
	up, down int
	// phases has a filter for each place that an output can have between two inputs.
	phases [][]float32
	held   []float32
	phase  int
}

func newResampler(from, to int) *resampler {
	common := from
	for rest := to; rest != 0; {
		common, rest = rest, common%rest
	}
	r := &resampler{up: to / common, down: from / common}
	if from == to {
		r.phases = [][]float32{{1}}
		return r
	}
	scale := min(1, float64(to)/float64(from))
	half := int(math.Ceil(zeroCrossings / scale))
	for phase := range r.up {
		taps := make([]float32, 2*half)
		for i := range taps {
			distance := float64(i-half+1) - float64(phase)/float64(r.up)
			taps[i] = float32(cutoff * scale * sinc(cutoff*scale*distance) * kaiser(distance/float64(half)))
		}
		r.phases = append(r.phases, taps)
	}
	// Silence before the start puts the first output at the time of the first input.
	r.held = make([]float32, half-1)
	return r
}

// convert appends to out all that the input so far decides, which is all but its last few milliseconds.
func (r *resampler) convert(out, in []float32) []float32 {
	r.held = append(r.held, in...)
	at := 0
	for width := len(r.phases[0]); at+width <= len(r.held); {
		out = append(out, dot(r.phases[r.phase], r.held[at:]))
		r.phase += r.down
		at, r.phase = at+r.phase/r.up, r.phase%r.up
	}
	r.held = r.held[:copy(r.held, r.held[at:])]
	return out
}

// reset silences the input that is held.
func (r *resampler) reset() { clear(r.held) }

// dot keeps four sums, so that no addition waits for the one before.
func dot(taps, samples []float32) float32 {
	var a, b, c, d float32
	for ; len(taps) >= 4 && len(samples) >= 4; taps, samples = taps[4:], samples[4:] {
		a, b, c, d = a+taps[0]*samples[0], b+taps[1]*samples[1], c+taps[2]*samples[2], d+taps[3]*samples[3]
	}
	for i, tap := range taps {
		a += tap * samples[i]
	}
	return a + b + c + d
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

func kaiser(x float64) float64 {
	return bessel(kaiserBeta*math.Sqrt(max(0, 1-x*x))) / bessel(kaiserBeta)
}

// bessel is the modified Bessel function of the first kind and order zero.
func bessel(x float64) float64 {
	sum := 1.0
	for k, term := 1.0, 1.0; term > 1e-9*sum; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}

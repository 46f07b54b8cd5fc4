package whisper

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	frameLength = 400
	hop         = 160
)

// A melBank makes Whisper's log-mel spectrograms.
type melBank struct {
	fft     *fourier.FFT
	window  [frameLength]float64
	filters []melFilter
}

// A melFilter weighs the frequency bins from first on.
type melFilter struct {
	first   int
	weights []float64
}

func newMelBank(mels int) *melBank {
	b := &melBank{fft: fourier.NewFFT(frameLength), filters: make([]melFilter, mels)}
	for i := range b.window {
		b.window[i] = (1 - math.Cos(2*math.Pi*float64(i)/frameLength)) / 2
	}
	// Slaney's scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
	step := math.Log(6.4) / 27
	edge := func(i int) float64 {
		mel := (15 + math.Log(sampleRate/2/1000)/step) * float64(i) / float64(mels+1)
		if mel < 15 {
			return mel * 200 / 3
		}
		return 1000 * math.Exp((mel-15)*step)
	}
	const binWidth = sampleRate / frameLength
	for m := range b.filters {
		left, centre, right := edge(m), edge(m+1), edge(m+2)
		filter := &b.filters[m]
		filter.first = int(left/binWidth) + 1
		for f := float64(filter.first * binWidth); f < right; f += binWidth {
			filter.weights = append(filter.weights, min((f-left)/(centre-left), (right-f)/(right-centre))*2/(right-left))
		}
	}
	return b
}

// spectrogram pads the samples with silence to the given number of frames, and returns band after band.
func (b *melBank) spectrogram(samples []float32, frames int) []float32 {
	const quietest = -10
	out := make([]float32, len(b.filters)*frames)
	sounding := min(frames, (len(samples)+frameLength/2)/hop+1)
	frame, spectrum := make([]float64, frameLength), make([]complex128, frameLength/2+1)
	loudest := float32(quietest)
	for t := range sounding {
		clear(frame)
		for i := range frame {
			// The sound is mirrored about its start.
			if at := t*hop + i - frameLength/2; max(at, -at) < len(samples) {
				frame[i] = b.window[i] * float64(samples[max(at, -at)])
			}
		}
		b.fft.Coefficients(spectrum, frame)
		for m, filter := range b.filters {
			var power float64
			for i, weight := range filter.weights {
				bin := spectrum[filter.first+i]
				power += weight * (real(bin)*real(bin) + imag(bin)*imag(bin))
			}
			level := float32(max(math.Log10(power), quietest))
			out[m*frames+t], loudest = level, max(loudest, level)
		}
	}
	for i, level := range out {
		if i%frames >= sounding {
			level = quietest
		}
		out[i] = (max(level, loudest-8) + 4) / 4
	}
	return out
}

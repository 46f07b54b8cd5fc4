package whisper

import (
	"math"
	"slices"
	"testing"
)

func tone(seconds, hertz float64) []float32 {
	samples := make([]float32, int(seconds*sampleRate))
	for i := range samples {
		samples[i] = float32(math.Sin(2*math.Pi*hertz*float64(i)/sampleRate) / 2)
	}
	return samples
}

func TestSpectrogram(t *testing.T) {
	const mels, frames = 80, 200
	bank := newMelBank(mels)
	if f := bank.filters[0]; f.first != 1 || math.Abs(f.weights[0]-0.0248626) > 1e-6 {
		t.Errorf("the first filter is %v, unlike the makers'", f)
	}
	sound := tone(1, 1000)
	got := bank.spectrogram(sound, frames)
	top := slices.Max(got)
	// 1 kHz is 15 of 45.2 mels.
	if band := slices.Index(got, top) / frames; band != 26 {
		t.Errorf("the tone is in band %d", band)
	}
	if silence := got[26*frames+150]; math.Abs(float64(top-silence)-2) > 1e-5 {
		t.Errorf("silence is %v below the tone, want 2", top-silence)
	}
	if !slices.Equal(got, bank.spectrogram(append(sound, make([]float32, sampleRate)...), frames)) {
		t.Error("padding differs from recorded silence")
	}
}

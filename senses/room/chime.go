package room

import (
	"fmt"
	"math"

	"github.com/oa/oa/senses/wire"
)

// ChimeRate is the samples a second of a Chime.
const ChimeRate = 22050

// Chime makes a sound of soft, pure tones, which no detector takes for a voice.
func Chime(chime wire.Chime) ([]float32, error) {
	switch chime {
	case wire.Rising:
		return tones(0.08, 660, 990), nil
	case wire.Falling:
		return tones(0.08, 990, 660), nil
	case wire.Taken:
		return tones(0.05, 1320), nil
	case wire.Refused:
		return tones(0.11, 392, 370), nil
	}
	return nil, fmt.Errorf("there is no chime %q; use rising, falling, taken or refused", chime)
}

// tones rise and die away smoothly, since an edge would click.
func tones(seconds float64, pitches ...float64) (samples []float32) {
	const loudness = 0.15
	length := int(seconds * ChimeRate)
	for _, hertz := range pitches {
		for i := range length {
			swell := math.Sin(math.Pi * math.Sqrt(float64(i)/float64(length)))
			samples = append(samples, float32(loudness*swell*swell*math.Sin(2*math.Pi*hertz*float64(i)/ChimeRate)))
		}
	}
	return samples
}

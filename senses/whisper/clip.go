package whisper

import "slices"

// A clip is the sound that one reading covers. Its times are in ticks.
type clip struct {
	samples []float32
	length  int
	// soundEnd is where the last sound ends that is loud enough to be a word, or 0 in silence.
	soundEnd int
}

func newClip(samples []float32) clip {
	// Powers: silence is below the last bit of 16-bit sound, and a word comes within 25 dB of the loudest.
	const silence, faintest = 1e-9, 0.003
	c := clip{samples: samples, length: len(samples) / tickSamples}
	var loudest float32
	for t, part := range slices.Collect(slices.Chunk(samples[:c.length*tickSamples], tickSamples)) {
		var sum, squares float32
		for _, sample := range part {
			sum, squares = sum+sample, squares+sample*sample
		}
		power := (squares - sum*sum/tickSamples) / tickSamples
		loudest = max(loudest, power)
		if power > max(silence, faintest*loudest) {
			c.soundEnd = t + 1
		}
	}
	return c
}

// shortWindow is how much of the encoder's window the clip needs. The model has only ever seen all of
// it, and loses its place unless it gets 10 seconds, and as much silence as sound.
func (c clip) shortWindow() int {
	return min(max(10*second, 2*c.length), fullWindow)
}

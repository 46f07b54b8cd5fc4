// Package audio reads recordings as the samples that the speech models take,
// and writes WAV files. A recording of any length needs the same memory.
package audio

import "time"

// SampleRate is the samples a second that every Reader gives.
const SampleRate = 16000

// A Reader gives mono samples between -1 and 1. Like an io.Reader it may fill less than it is offered, and ends with io.EOF.
type Reader interface {
	Read(samples []float32) (int, error)
}

// Fill reads a whole frame, and pads the source's last one with silence.
func Fill(source Reader, frame []float32) (filled int, err error) {
	for filled < len(frame) && err == nil {
		var n int
		n, err = source.Read(frame[filled:])
		filled += n
	}
	clear(frame[filled:])
	return filled, err
}

// Duration is how long so many samples of a Reader last.
func Duration(samples int) time.Duration {
	return time.Duration(samples) * (time.Second / SampleRate)
}

package hear

import "slices"

// Resting spares a detector the frames of a quiet room, which are half the cost of listening to one.
// It rests once a second has passed with no speech and no change in level, however loud, until the level changes.
func Resting(d Detector) Detector { return &resting{detector: d} }

const (
	// steadyWithin is a ratio of powers, 4 dB. Speech that raises the level less is under the noise.
	steadyWithin = 2.5
	// recap is how many skipped frames the detector is shown when it wakes.
	recap = 4
)

type resting struct {
	detector Detector
	// levels holds the last second, in no order.
	levels  [second]float32
	frames  int
	silent  int
	skipped []float32
	// in and out are the filter's last samples.
	in, out float32
}

func (r *resting) Step(frame []float32) (float32, error) {
	r.levels[r.frames%second] = r.level(frame)
	r.frames++
	if r.silent >= second && slices.Max(r.levels[:]) <= steadyWithin*slices.Min(r.levels[:]) {
		r.skipped = keepLast(r.skipped, frame, recap)
		return 0, nil
	}
	for missed := range slices.Chunk(r.skipped, Frame) {
		if _, err := r.detector.Step(missed); err != nil {
			return 0, err
		}
	}
	r.skipped = r.skipped[:0]
	chance, err := r.detector.Step(frame)
	if r.silent++; chance >= lastsAbove {
		r.silent = 0
	}
	return chance, err
}

// level is the energy above 200 Hz, since hum would hide a voice and rumble is never steady.
func (r *resting) level(frame []float32) (energy float32) {
	// The offset keeps silence out of subnormal numbers, which are slow.
	const decay, offset = 0.92, 1e-9
	for _, sample := range frame {
		r.in, r.out = sample, decay*r.out+(sample-r.in)+offset
		energy += r.out * r.out
	}
	return energy
}

// keepLast appends a frame, and drops the oldest if there are then more than most.
func keepLast(frames, frame []float32, most int) []float32 {
	if len(frames) == most*Frame {
		frames = slices.Delete(frames, 0, Frame)
	}
	return append(frames, frame...)
}

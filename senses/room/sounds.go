package room

import (
	"math"
	"slices"
	"time"

	"github.com/oa/oa/senses/hear"
)

const (
	// A tail is how long after it was played a sound may still be read from the microphone:
	// the devices' delay, and the reverberation, which a soft chime has less of.
	speechTail = 550 * time.Millisecond
	chimeTail  = 300 * time.Millisecond
	// memory is how long a sound is kept, for a listener that has fallen behind.
	memory = 30 * time.Second
	// wordSlack allows for the words of a clause not being evenly spaced.
	wordSlack = 700 * time.Millisecond
	// traceRate is enough for the part of a voice that has its power.
	traceRate = 4000
)

// A sound is a clause or a chime that oa has played.
type sound struct {
	// words are none for a chime.
	words []string
	trace []float32
	rate  int
	// It was handed to the speaker at queued, and as far as is known its first sample left at start. end is zero while it lasts.
	queued, start, end time.Time
}

func (r *Room) begin(text string, samples []float32, rate int) *sound {
	now := time.Now()
	s := &sound{words: hear.Plain(text), trace: traceOf(samples, rate), rate: rate, queued: now, start: now}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sounds = append(slices.DeleteFunc(r.sounds, func(old *sound) bool { return !old.end.IsZero() && now.Sub(old.end) > memory }), s)
	return s
}

// note takes how many samples have been played by now, or 0 if that is not known.
func (r *Room) note(s *sound, played int, over bool) {
	now := time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	if played > 0 {
		s.start = now.Add(-time.Duration(played) * time.Second / time.Duration(s.rate))
	}
	if over {
		s.end = now
	}
}

func (s *sound) chime() bool { return len(s.words) == 0 }

func (s *sound) audible(at time.Time) bool {
	tail := speechTail
	if s.chime() {
		tail = chimeTail
	}
	return !at.Before(s.queued) && (s.end.IsZero() || at.Before(s.end.Add(tail)))
}

// wordsNear returns the words whose echo could have been heard between two times.
func (s *sound) wordsNear(from, to time.Time) []string {
	if !s.end.IsZero() && s.end.Before(to) {
		to = s.end
	}
	if from = from.Add(-speechTail); to.Before(from) || to.Before(s.queued) {
		return nil
	}
	index := func(at time.Time) int {
		share := at.Sub(s.start).Seconds() * traceRate / float64(len(s.trace)+1)
		return min(len(s.words), max(0, int(math.Round(share*float64(len(s.words))))))
	}
	return s.words[index(from.Add(-wordSlack)):index(to.Add(wordSlack))]
}

// traceOf is a sound's waveform in little. Taking differences evens out its spectrum, so that two voices of one pitch do not look alike.
func traceOf(samples []float32, rate int) []float32 {
	trace := make([]float32, int64(len(samples))*traceRate/int64(rate))
	var before float32
	for i := range trace {
		part := samples[int64(i)*int64(rate)/traceRate : int64(i+1)*int64(rate)/traceRate]
		var sum float32
		for _, sample := range part {
			sum += sample
		}
		mean := sum / float32(max(1, len(part)))
		trace[i], before = mean-before, mean
	}
	return trace
}

// likeness is the best correlation, from 0 to 1, of a trace that ends at a time with the part of the sound that it could be the echo of.
func (s *sound) likeness(heard []float32, at time.Time) float64 {
	// A sound server may be ahead of what it has told.
	const early = 100 * time.Millisecond
	place := func(at time.Time) int { return int(at.Sub(s.start).Seconds()*traceRate) - len(heard) }
	own := float64(dot(heard, heard))
	var best float64
	for i := max(1-len(heard), place(at.Add(-speechTail))); i <= min(len(s.trace)-1, place(at.Add(early))); i++ {
		played := s.trace[max(0, i):min(len(s.trace), i+len(heard))]
		if shared := float64(dot(played, heard[max(0, -i):])); shared*shared > 0 {
			best = max(best, shared*shared/(own*float64(dot(played, played))+1e-20))
		}
	}
	return math.Sqrt(best)
}

func dot(a, b []float32) (sum float32) {
	for i, sample := range a {
		sum += sample * b[i]
	}
	return sum
}

package scribe

import (
	"slices"

	"github.com/oa/oa/senses/vad"
	"github.com/oa/oa/senses/whisper"
)

// Silero's own thresholds: speech begins at the first, and lasts down to the second.
const begins, lasts = 0.5, 0.35

// These count frames of 32 ms.
const (
	// margin is kept around speech, for the soft sounds that the detector misses.
	margin = 12
	// longPause ends a piece. Shorter ones stay inside, since Whisper does better with whole sentences.
	longPause = 62
	// shortestWord is the least unbroken speech that makes a piece worth reading.
	shortestWord = 5
	longestPiece = whisper.MaxSamples / vad.Frame
)

// A piece is sound with speech in it. Its samples last until the cutter's next call.
type piece struct {
	// first is the number of its first frame in the stream.
	first   int
	samples []float32
}

// A cutter holds the frames since the last cut.
type cutter struct {
	samples, taken []float32
	// speech has each frame's probability, and voiced its verdict.
	speech []float32
	voiced []bool
	// dropped counts the frames before those held.
	dropped int
}

func (c *cutter) add(frame []float32, speech float32) {
	speaking := len(c.voiced) > 0 && c.voiced[len(c.voiced)-1]
	c.samples, c.speech = append(c.samples, frame...), append(c.speech, speech)
	c.voiced = append(c.voiced, speech >= begins || speaking && speech >= lasts)
}

// next returns a piece if one is complete, as all are once the stream has ended.
func (c *cutter) next(ended bool) (piece, bool) {
	held := len(c.voiced)
	first := slices.Index(c.voiced, true)
	if first < 0 {
		if ended {
			c.drop(held)
		} else {
			c.drop(max(0, held-margin))
		}
		return piece{}, false
	}
	cut := c.speechEnd(held)
	switch {
	case ended || held-cut >= longPause:
		cut = min(held, cut+margin)
	case held >= longestPiece:
		cut = c.bestCut()
	default:
		return piece{}, false
	}
	if !hasWord(c.voiced[:cut]) {
		c.drop(cut)
		return c.next(ended)
	}
	from, to := max(0, first-margin), min(cut, c.speechEnd(cut)+margin)
	c.taken = append(c.taken[:0], c.samples[from*vad.Frame:to*vad.Frame]...)
	p := piece{c.dropped + from, c.taken}
	c.drop(cut)
	return p, true
}

// speechEnd is the frame after the last voiced one before end.
func (c *cutter) speechEnd(end int) int {
	for end > 0 && !c.voiced[end-1] {
		end--
	}
	return end
}

// bestCut is the middle of the longest pause in the second half, or else the frame least like speech.
func (c *cutter) bestCut() int {
	half := len(c.speech) / 2
	cut, longest, run := half+slices.Index(c.speech[half:], slices.Min(c.speech[half:])), 0, 0
	for i := half; i < len(c.voiced); i++ {
		if run++; c.voiced[i] {
			run = 0
		} else if run >= longest {
			cut, longest = i-run/2, run
		}
	}
	return cut
}

func hasWord(voiced []bool) bool {
	run := 0
	for _, v := range voiced {
		if run++; !v {
			run = 0
		} else if run == shortestWord {
			return true
		}
	}
	return false
}

func (c *cutter) drop(frames int) {
	c.samples = slices.Delete(c.samples, 0, frames*vad.Frame)
	c.speech, c.voiced = slices.Delete(c.speech, 0, frames), slices.Delete(c.voiced, 0, frames)
	c.dropped += frames
}

package hear

import "math"

// A turn is speech from its first sound until the pause that ends it. Its times are frames.
type turn struct {
	start, end int
	// audio is what has yet to be settled, with its pauses shortened. So many of its frames are voiced.
	audio  []float32
	voiced int
	// quiet counts the frames since the last voiced one.
	quiet int

	// settled is the text of the speech before audio, which is not read again.
	settled string
	// language is set by the options, or else once some text is settled.
	language string
	// text is all that was said up to the last pause, and shown is the last partial result.
	text  Words
	shown string
	// deadline is when the last pause ends the turn.
	deadline int

	// addressed speech may be told of. Ignored speech began without the wake phrase.
	addressed, ignored bool
	// doubted speech may be oa's own. Speech that interrupts began while oa spoke.
	doubted, interrupts bool
	// woke and begun are set once Wake and Speech were sent.
	woke, begun bool
	nextPartial int
}

func (t *turn) frames() int { return len(t.audio) / Frame }

func (t *turn) worthReading() bool { return !t.ignored && t.voiced >= leastVoiced }

// slight speech is short and not yet addressed to oa, so it is the wake phrase or nothing of note.
func (t *turn) slight() bool { return !t.addressed && t.frames() < 2*second }

// settle fixes the text of the first frames of audio, and lets them go.
func (t *turn) settle(frames int, words Words) {
	t.audio = t.audio[frames*Frame:]
	t.voiced = min(t.voiced, t.frames())
	if t.settled, t.text = words.Text, words; words.Text != "" {
		t.language = words.Language
	}
}

// quietest returns the frame, from first on, that is likeliest to lie between two words.
func (t *turn) quietest(first int) (best int) {
	// Four frames are longer than the silence inside a "p" or "t".
	const reach = 2
	least := math.Inf(1)
	for i := first; i+reach <= t.frames(); i++ {
		var energy float64
		for _, sample := range t.audio[(i-reach)*Frame : (i+reach)*Frame] {
			energy += float64(sample * sample)
		}
		if energy < least {
			best, least = i, energy
		}
	}
	return best
}

package whisper

import (
	"bytes"
	"compress/zlib"
	"context"
	"slices"
	"strings"
	"unicode"
)

const (
	// These limits are the makers'.
	poorLogProb    = -1.0
	mostCompressed = 2.4

	// Clear speech stays on the right side of these.
	goodLogProb     = -0.4
	possibleSilence = 0.4
)

// A reading is one attempt at a clip.
type reading struct {
	hearing
	spans []span
	// logProb is the mean for a token of text.
	logProb float64
	// looped says that the text repeats itself or does not end.
	looped bool
	// resume, unless 0, is where the model left speech for another reading.
	resume int
}

// A hearing is what the model makes of the encoded sound before it has seen any text.
type hearing struct {
	language string
	// noSpeech is the probability that nothing is said.
	noSpeech float64
}

// A span is text with its spacing, between two ticks.
type span struct {
	start, end int
	text       string
}

// bestReading tries the short window, then the full one, and then ever freer choices of tokens.
func (m *Model) bestReading(ctx context.Context, c clip, o Options) (best reading, err error) {
	window := c.shortWindow()
	for {
		h, err := m.listen(ctx, c, window, o.Language)
		if err == nil {
			best, err = m.read(ctx, c, h, o, 0)
		}
		if err != nil || o.Draft || best.convincing(c) {
			return best, err
		}
		if window == fullWindow {
			break
		}
		window = fullWindow
	}
	for step := 1; step <= 5 && best.worthRetrying(); step++ {
		// A prompt can be what leads the model astray.
		if step == 3 {
			o.Prompt = ""
		}
		r, err := m.read(ctx, c, best.hearing, o, 0.2*float64(step))
		if err != nil {
			return best, err
		}
		if !r.looped && (best.looped || r.logProb > best.logProb) {
			best = r
		}
	}
	return best, nil
}

// listen encodes the clip. It asks for the language and for silence with no prompt, which would sway both.
func (m *Model) listen(ctx context.Context, c clip, window int, language string) (hearing, error) {
	if err := ctx.Err(); err != nil {
		return hearing{}, err
	}
	if err := m.network.encode(m.mel.spectrogram(c.samples, 2*window)); err != nil {
		return hearing{}, err
	}
	logits, err := m.network.decode([]int{m.start}, 0)
	if err != nil {
		return hearing{}, err
	}
	if language == "" {
		language = m.likeliestLanguage(logits)
	}
	return hearing{language, probability(logits, m.noSpeech)}, nil
}

// worthRetrying is false for likely noise, where enough tries would find some text that passes.
func (r reading) worthRetrying() bool {
	return (r.looped || r.logProb < poorLogProb) && r.noSpeech <= possibleSilence
}

// convincing says that a reading from a short window needs no second opinion.
func (r reading) convincing(c clip) bool {
	return !r.invented() && r.logProb >= goodLogProb && r.noSpeech <= possibleSilence && r.resume == 0 && r.spans[len(r.spans)-1].end >= c.soundEnd-second
}

// invented says that there is no speech behind the text. The makers ask for both likely silence and
// poor text, which lets stock phrases through; here the more of the one, the less is needed of the other.
func (r reading) invented() bool {
	return len(r.spans) == 0 || r.looped || r.noSpeech > possibleSilence && r.logProb-r.noSpeech < poorLogProb
}

// spans cuts tokens at their timestamps. Text after the last lasts to the clip's end.
func (v *vocabulary) spans(tokens []int, c clip) (spans []span) {
	start, from := 0, 0
	for i, token := range append(slices.Clip(tokens), v.firstTime+c.length) {
		if token < v.firstTime {
			continue
		}
		end := min(token-v.firstTime, c.length)
		if text := v.text(tokens[from:i]); strings.ContainsFunc(text, isAlphanumeric) {
			spans = append(spans, span{start, end, text})
		}
		start, from = end, i
	}
	return spans
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// repetitive is the makers' test for a loop: speech does not compress well.
func repetitive(text string) bool {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return float64(len(text)) > mostCompressed*float64(packed.Len())
}

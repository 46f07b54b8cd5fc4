package whisper

import "strings"

// A Bias says how much it favours a piece of text after what is written so far, from 0 to 1.
// Unlike a prompt it costs the model no work, and it can know any number of names.
type Bias func(written, piece string) float32

// fullBias is what a favour of 1 adds to a logit.
const fullBias = 5

// tip returns the token that is best with the bias. It only ever takes one piece of a word
// for another, so the model alone decides on punctuation and on where the speech ends.
func (v *vocabulary) tip(logits []float32, chosen int, tokens []int, bias Bias) int {
	if chosen >= v.end || !strings.ContainsFunc(v.pieces[chosen], isAlphanumeric) {
		return chosen
	}
	written := v.text(tokens)
	best := logits[chosen] + fullBias*bias(written, v.pieces[chosen])
	for token, logit := range logits[:v.end] {
		if logit+fullBias > best && strings.ContainsFunc(v.pieces[token], isAlphanumeric) {
			if score := logit + fullBias*bias(written, v.pieces[token]); score > best {
				chosen, best = token, score
			}
		}
	}
	return chosen
}

package whisper

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// masked is the logit of a token that may not come next.
var masked = float32(math.Inf(-1))

// read decodes the encoded clip: greedily at temperature 0, and else by seeded chance.
func (m *Model) read(ctx context.Context, c clip, h hearing, o Options, temperature float64) (reading, error) {
	// A timestamp this near the sound's end closes the reading: what the model adds after that, it invents.
	const near = second / 4
	r := reading{hearing: h}
	random := rand.New(rand.NewPCG(0, math.Float64bits(temperature)))
	next, kept := m.opening(h.language, o.Prompt), 0
	var tokens []int
	var sum, count float64
	ended := false
	for !ended && !r.looped && len(tokens) < textWindow/2 {
		if err := ctx.Err(); err != nil {
			return r, err
		}
		logits, err := m.network.decode(next, kept)
		if err != nil {
			return r, err
		}
		m.constrain(logits, tokens)
		token := choose(logits, temperature, random)
		// Doubt about a timestamp says nothing about the words, and would outweigh a single one.
		if token < m.end {
			sum, count = sum+float64(logits[token])-logSumExp(logits), count+1
		}
		// The reading is judged by the model's own choice, so a bias neither lets noise through nor costs a second try.
		if o.Bias != nil && temperature == 0 && h.language == "en" {
			token = m.tip(logits, token, tokens, o.Bias)
		}
		tokens = append(tokens, token)
		next, kept = []int{token}, kept+len(next)
		ended = token == m.end || len(tokens) > 1 && token >= m.firstTime && token-m.firstTime >= c.soundEnd-near
		r.looped = len(tokens)%16 == 0 && repetitive(m.text(tokens))
	}
	r.logProb, r.looped = sum/(count+1), repetitive(m.text(tokens))
	// The model opens a segment and stops if the speech runs past its window. Dense speech can also use up the tokens.
	if last := m.lastTime(tokens); !ended || len(tokens) > 3 && slices.Equal(tokens[len(tokens)-2:], []int{tokens[last], m.end}) && tokens[last-1] >= m.firstTime {
		if at := tokens[last] - m.firstTime; at >= second && at < c.soundEnd {
			r.resume, tokens = at, tokens[:last+1]
		}
	}
	r.spans = m.spans(tokens, c)
	return r, nil
}

// opening is what the decoder is given before it writes.
func (v *vocabulary) opening(language, prompt string) (tokens []int) {
	if words := v.encode(prompt); len(words) > 0 {
		const room = textWindow/2 - 4
		tokens = append([]int{v.previous}, words[max(0, len(words)-room):]...)
	}
	if v.languages == nil {
		return append(tokens, v.start)
	}
	return append(tokens, v.start, v.languages[language], v.transcribe)
}

// lastTime is the index of the last timestamp. The first token is always one.
func (v *vocabulary) lastTime(tokens []int) int {
	i := len(tokens) - 1
	for tokens[i] < v.firstTime {
		i--
	}
	return i
}

// constrain leaves the tokens that may follow: segments of spoken text, each between two timestamps, in order.
func (v *vocabulary) constrain(logits []float32, tokens []int) {
	times := logits[v.firstTime:]
	mask(logits[v.end+1 : v.firstTime])
	mask(times[fullWindow+1:])
	if len(tokens) == 0 {
		mask(logits[:v.firstTime])
		mask(times[second+1:])
		return
	}
	for _, token := range v.unspoken {
		logits[token] = masked
	}
	switch last := v.lastTime(tokens); {
	case last < len(tokens)-1:
		mask(logits[v.firstTime : tokens[last]+1])
	case last == 0 || tokens[last-1] >= v.firstTime:
		mask(times)
	default:
		mask(logits[:v.end])
		mask(logits[v.firstTime:tokens[last]])
	}
	// The chance of a timestamp is spread over many neighbours.
	if logSumExp(times) > float64(largest(logits[:v.firstTime])) {
		mask(logits[:v.firstTime])
	}
}

func mask(logits []float32) {
	for i := range logits {
		logits[i] = masked
	}
}

func choose(logits []float32, temperature float64, random *rand.Rand) (token int) {
	// Gumbel noise makes the largest a sample, and cannot lift a logit this far below.
	floor, best := largest(logits)-float32(20*temperature), math.Inf(-1)
	for i, logit := range logits {
		if logit >= floor {
			if score := float64(logit) - temperature*math.Log(random.ExpFloat64()); score > best {
				token, best = i, score
			}
		}
	}
	return token
}

// largest is several times as fast as slices.Max, which minds NaN and the sign of zero.
func largest(logits []float32) float32 {
	top := masked
	for _, logit := range logits {
		if logit > top {
			top = logit
		}
	}
	return top
}

func logSumExp(logits []float32) float64 {
	const negligible = 14
	top, sum := largest(logits), 0.0
	for _, logit := range logits {
		if logit > top-negligible {
			sum += math.Exp(float64(logit - top))
		}
	}
	return float64(top) + math.Log(sum)
}

func probability(logits []float32, token int) float64 {
	return math.Exp(float64(logits[token]) - logSumExp(logits))
}

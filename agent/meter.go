package agent

import (
	"math/bits"

	"github.com/oa/oa/agent/history"
)

// A meter turns estimates into the model's own tokens, from the counts that its server reports.
type meter struct {
	// scale is real tokens per estimated token, or 0 before the first believable count.
	scale float64
}

// A count outside these multiples of the estimate is not a count of the whole prompt.
const minScale, maxScale = 0.72, 2.5

func (m *meter) forget() { m.scale = 0 }

func (m *meter) factor() float64 {
	if m.scale == 0 {
		// Until the server has counted, err on the side of a fuller window.
		return 1.1
	}
	return m.scale
}

func (m *meter) tokens(size history.Size) int { return int(float64(size.Tokens) * m.factor()) }

// estimate is the inverse of tokens.
func (m *meter) estimate(tokens int) int { return int(float64(tokens) / m.factor()) }

// observe learns from the server's count of a prompt.
func (m *meter) observe(size history.Size, counted int) {
	if scale := float64(counted) / float64(size.Tokens); scale >= minScale && scale <= maxScale {
		m.scale = scale
	}
}

// truncated reports whether a count is so far below what was sent that the server must have dropped a part.
func (m *meter) truncated(size history.Size, counted int) bool {
	// No model is loaded with less; a lower count comes from a server that leaves cached tokens out.
	const smallestWindow = 1500
	expected := float64(size.Tokens) * m.scale
	if m.scale == 0 {
		expected = float64(size.Tokens)
	}
	if atWindowSize(counted) {
		if m.scale == 0 {
			expected = max(expected, float64(size.Bytes)/4)
		}
		return float64(counted) < 0.9*expected
	}
	return counted >= smallestWindow && float64(counted) < 0.65*expected
}

// atWindowSize reports whether a count is a power of two, give or take a template's few tokens.
func atWindowSize(count int) bool {
	const slack = 8
	return count > 1000 && count+slack-1<<(bits.Len(uint(count+slack))-1) <= 2*slack
}

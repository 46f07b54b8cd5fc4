package agent

import (
	"cmp"
	"math/bits"
	"sync/atomic"

	"github.com/oa/oa/agent/compact"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/models/chat"
)

// A meter turns estimates into the model's own tokens, from the counts that its
// server reports. It also tells a server that dropped part of a prompt from one
// that reports a fixed number, or only the tokens that it had not cached.
type meter struct {
	// scale is real tokens per estimated token, or 0 before the first believable count.
	scale float64
	// last is the newest request that had a count, and usage that count.
	last  history.Size
	usage chat.Usage
	// varies is set once two counts have differed, and inflated once one was far above what was sent.
	varies, inflated bool
	// partial is set once a count has left out what was cached.
	partial bool
	// compacted is set when the next request does not begin with the last.
	compacted bool
	// fixed is the number that the server reports whatever it is sent, or 0.
	fixed int
	// prior is the scale that an earlier turn ended with. It sizes requests, but no server is judged by it.
	prior float64
	pressure
}

// pressure is a turn's state of compaction. Other goroutines touch only shown and asked.
type pressure struct {
	shown atomic.Pointer[Fill]
	// asked holds a /compact until the next round.
	asked atomic.Pointer[compact.Mode]
	// notBefore is the size up to which a compaction is known to save too little.
	notBefore int
	// summaryFault says why the last summary was not used, and noSummary that no other is to be asked for.
	summaryFault string
	noSummary    bool
}

// A count outside these multiples of the estimate is not a count of the whole prompt.
const minScale, maxScale = 0.72, 2.5

// smallestWindow is the least that a model is loaded with.
const smallestWindow = 2048

// known returns the scale that the server's counts have shown, or 0.
func (m *meter) known() float64 { return cmp.Or(m.scale, m.prior) }

// factor errs on the side of a fuller window until the server has counted.
func (m *meter) factor() float64 { return cmp.Or(m.known(), 1.1) }

func (m *meter) tokens(size history.Size) int { return int(float64(size.Tokens)*m.factor() + 0.5) }

// estimate is the inverse of tokens.
func (m *meter) estimate(tokens int) int { return int(float64(tokens) / m.factor()) }

// calibrate learns from a count of a whole prompt.
func (m *meter) calibrate(size history.Size, counted int) {
	if scale := float64(counted) / float64(size.Tokens); scale >= minScale && scale <= maxScale {
		m.scale = scale
	}
}

// observe takes the usage of an answered request. It returns the server's real
// window if the count shows that part of the prompt was dropped, else 0.
func (m *meter) observe(size history.Size, usage chat.Usage) (window int) {
	counted := usage.Prompt
	if counted == 0 || counted == m.fixed {
		return 0
	}
	repeated := counted == m.usage.Prompt && size != m.last
	m.varies = m.varies || m.usage.Prompt > 0 && counted != m.usage.Prompt
	defer func() { m.last, m.usage, m.compacted = size, usage, false }()

	switch {
	case repeated && !m.varies && (m.inflated || !atWindowSize(counted)):
		// The number is fixed, so what was learned from it is void.
		m.scale, m.prior, m.fixed = 0, 0, counted
	case m.stalled(size, counted), m.truncated(size, counted):
		return max(counted, min(m.usage.Prompt, m.tokens(m.last)))
	case !repeated && (float64(counted) < 0.65*m.expected(size) || m.coversOnlyNew(size, counted)):
		m.partial = true
	case !m.partial:
		m.inflated = m.inflated || counted > size.Tokens*3/2
		m.calibrate(size, counted)
	}
	return 0
}

// expected leaves images out, since models spend anything from tens to thousands of tokens on one.
func (m *meter) expected(size history.Size) float64 {
	text := float64(size.Tokens - size.ImageTokens)
	if m.scale == 0 {
		return text
	}
	return text * m.scale
}

// stalled reports whether the request has grown and its count has not. A drop that
// is found only by its size would first be taken for a change of scale, round after round.
func (m *meter) stalled(size history.Size, counted int) bool {
	return m.scale > 0 && !m.partial && !m.compacted && size.Tokens > m.last.Tokens && !m.coversOnlyNew(size, counted) &&
		counted <= m.usage.Prompt && counted >= max(smallestWindow, m.usage.Prompt)*3/4
}

// truncated reports whether a count is so far below what was sent that the server must have dropped a part.
func (m *meter) truncated(size history.Size, counted int) bool {
	share := float64(counted) / m.expected(size)
	switch {
	case m.scale == 0:
		// With no count to compare, only one that is itself a window's size says anything.
		return atWindowSize(counted) && !m.partial && (share < 0.8 || counted < size.Bytes/5)
	case atWindowSize(counted) && !m.partial:
		return share < 0.9
	case m.partial || size.Tokens < m.last.Tokens || m.coversOnlyNew(size, counted):
		return false
	}
	// A server that drops whole messages stays near what it was last seen to hold.
	return share < 0.65 && counted >= max(smallestWindow*3/4, m.usage.Prompt/2) && (counted <= m.usage.Prompt || counted < size.Bytes/6)
}

// coversOnlyNew reports whether a count fits what was added since the last request, with or without the model's own reply.
func (m *meter) coversOnlyNew(size history.Size, counted int) bool {
	added := m.expected(size) - m.expected(m.last)
	return m.last.Tokens > 0 && float64(counted) < 0.9*m.expected(size) &&
		float64(counted) >= 0.8*added-float64(m.usage.Output) && float64(counted) <= 1.2*added
}

// atWindowSize reports whether a count is a power of two, give or take a template's few tokens.
func atWindowSize(count int) bool {
	const slack = 8
	above := count + slack
	return above >= smallestWindow && above-1<<(bits.Len(uint(above))-1) <= 2*slack
}

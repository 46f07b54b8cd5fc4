package agent

import "github.com/oa/oa/models/chat"

// A tier fits the prompt and the outputs to what a model can hold and how fast it reads.
type tier struct {
	name, prompt string
	declare      string
	// resultBytes bounds one tool result, and replyTokens one reply.
	resultBytes, replyTokens int
	// threshold is the percentage of the window at which history is compacted, and recent how many messages stay whole.
	threshold, recent int
}

const (
	declareCore = "core"
	declareAll  = "all"
)

var (
	small  = tier{"small", "system-small", declareCore, 6_000, 4096, 65, 6}
	medium = tier{"medium", "system", declareAll, 16_000, 8192, 70, 12}
	large  = tier{"large", "system", declareAll, 40_000, 16384, 75, 20}
)

// The bounds leave room above a round size, since a "4B" model has up to 4.7 billion parameters.
const (
	smallParameters, mediumParameters = 5.5e9, 20e9
	smallWindow, mediumWindow         = 8192 + 4096, 32768 + 16384
)

// tierFor takes the lower of what the size and the window allow. What is unknown does not count.
func tierFor(setting string, info chat.Info) tier {
	within := func(parameters float64, window int) bool {
		return info.Parameters > 0 && float64(info.Parameters) <= parameters || info.Window > 0 && info.Window < window
	}
	switch {
	case setting == small.name, setting == auto && within(smallParameters, smallWindow):
		return small
	case setting == medium.name, setting == auto && (within(mediumParameters, mediumWindow) || info.Window == 0 && info.Parameters == 0):
		return medium
	}
	return large
}

// resultLimit keeps one result to about a quarter of the window.
func (t tier) resultLimit(window int) int {
	if window == 0 {
		return t.resultBytes
	}
	return max(min(t.resultBytes, window*3/4), 400)
}

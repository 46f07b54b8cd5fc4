package agent

import (
	"time"

	"github.com/oa/oa/internal/config"
)

const auto = "auto"

var (
	maxTurns  = config.Int("maxTurns", 200, 1, "The most model requests in one task.")
	maxTime   = config.Duration("maxTime", 2*time.Hour, "The longest that one task may work; 0 for no limit. Waiting for you does not count.")
	keepGoing = config.Bool("keepGoing", false, "Renew maxTurns and maxTime, up to ten times, while the task makes progress.")
	tierName  = config.Enum("tier", auto, "The size of the prompt and of tool output; auto goes by the model and its window.",
		auto, small.name, medium.name, large.name)
	toolCalls = config.Enum("toolCalls", auto, "How the model calls tools; auto goes by its template and size.",
		auto, nativeStyle, promptStyle, guidedStyle)
	declareTools = config.Enum("declareTools", auto, "Which tools the first request shows; explore_tools finds the rest.",
		auto, declareCore, declareAll)
	think           = config.Bool("think", true, "Let a thinking model reason before it answers.")
	approvalTimeout = config.Duration("approvalTimeout", 10*time.Minute, "How long a question waits for you before it counts as refused.")
	summaryTimeout  = config.Duration("summaryTimeout", 2*time.Minute, "How long a compaction waits for the model's summary before a digest serves; 0 never asks.")
)

// Deep trades speed for context. Other features read it too.
var Deep = config.Bool("deep", false, "Compact at 85% of the window, and keep twice the recent messages and tool output.")

// Settings returns the loop's keys.
func Settings() []config.Setting {
	return []config.Setting{maxTurns, maxTime, keepGoing, tierName, toolCalls, declareTools, think, approvalTimeout, summaryTimeout, Deep}
}

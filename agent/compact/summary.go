package compact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/assets"
)

// A Query is a conversation of its own that asks for a summary. With its answer it fits the plan's limit.
type Query struct {
	System, Text string
	// Tokens bounds the answer.
	Tokens int
}

const (
	// maxSummary and maxTranscript keep a summary quick in a large window.
	maxSummary, maxTranscript = 1200, 24_000
	leastSummary              = 60
)

// summaryTokens bounds one summary. Default leaves room for the one before.
func (j *job) summaryTokens() int {
	share := j.room / 6
	if j.Mode == Default {
		share /= 2
	}
	return max(min(share, maxSummary), leastSummary)
}

// coveredFrom returns the first step that the new summary stands for. A mode that the user names starts over.
func (j *job) coveredFrom() int {
	if j.Mode == Default {
		return j.first
	}
	return 0
}

// summaries adds the new one to those that still fit.
func (j *job) summaries(text string) []history.Summary {
	var all []history.Summary
	if j.Mode == Default {
		all = slices.Clone(j.old.Summaries)
	}
	if text == "" {
		text = j.digest()
	}
	if text != "" {
		all = append(all, history.Summary{To: j.lastBefore(j.cut), Text: text})
	}
	room, from := budget(j.room/5+leastSummary), len(all)
	for from > 0 && room.takes(all[from-1].Text) {
		from--
	}
	return all[from:]
}

func (j *job) query() Query {
	tokens := j.summaryTokens()
	task := "(none: every task is over)"
	if at := slices.IndexFunc(j.said, func(m message) bool { return m.open }); at >= 0 {
		task = excerpt(j.said[at].Text, tokens)
	}
	// Models overrun a count of words, and a summary that is cut off is of no use.
	focus := assets.Prompt("summarise-"+string(j.Mode), "words", strconv.Itoa(tokens*2/5))
	return Query{
		System: assets.Prompt("summarise-system"),
		Text:   assets.Prompt("summarise", "steps", j.transcript(min(j.Limit*2/5, maxTranscript)), "task", task, "focus", focus),
		Tokens: tokens,
	}
}

// transcript tells the covered steps within so many tokens: first each gets shorter, then the oldest go.
func (j *job) transcript(tokens int) string {
	const most, least = 4000, 120
	labels := map[int64]string{}
	for _, m := range j.said {
		labels[m.ID] = m.label()
	}
	for limit := most; ; limit /= 2 {
		var lines []string
		for _, step := range j.steps[j.coveredFrom():j.cut] {
			switch first := step[0]; {
			case first.Kind == history.Said:
				lines = append(lines, "USER ("+labels[first.ID]+"): "+history.Excerpt(first.Text, 2*limit))
			case first.Kind == history.Reply && first.Text != "":
				lines = append(lines, "ASSISTANT: "+history.Excerpt(first.Text, 2*limit))
			}
			for _, act := range history.Acts(step) {
				lines = append(lines, "TOOL "+act.Line(limit))
			}
		}
		if fitting := new(budget(tokens)).newest(lines); len(fitting) == len(lines) || limit/2 < least {
			return strings.Join(fitting, "\n")
		}
	}
}

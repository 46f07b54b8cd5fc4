package compact

import (
	"fmt"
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

// summaries adds the new one to those that still fit. With no text, a digest serves.
func (j *job) summaries(text string) []history.Summary {
	var all []history.Summary
	room := budget(j.room/5 + leastSummary)
	switch {
	case j.Mode == Default:
		all = slices.Clone(j.old.Summaries)
	case j.Mode.AsksModel():
		// The new one replaces only those whose steps its writer saw in full.
		from := int64(0)
		for _, old := range j.old.Summaries {
			if text == "" || from < j.unseenTo {
				all = append(all, old)
			}
			from = old.To
		}
		room += budget(j.summaryTokens())
	}
	if text == "" {
		text = j.digest()
	}
	if text != "" {
		all = append(all, history.Summary{To: j.lastBefore(j.cut), Text: text})
	}
	from := len(all)
	for from > 0 && room.takes(all[from-1].Text) {
		from--
	}
	return all[from:]
}

func (j *job) query() Query {
	tokens := j.summaryTokens()
	task := "(none: every task is over)"
	if at := slices.IndexFunc(j.said, message.open); at >= 0 {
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

// transcript tells the covered steps within so many tokens. First each gets shorter, then old calls go, and
// last the middle of what was said, where the decisions are.
func (j *job) transcript(tokens int) string {
	const most, least = 4000, 120
	var told telling
	for limit := most; limit >= least; limit /= 2 {
		if told = j.tell(limit); len(new(budget(tokens)).newest(told.lines)) == len(told.lines) {
			return strings.Join(told.lines, "\n")
		}
	}
	kept := make([]string, len(told.lines))
	// Talk alone would not show what the work found.
	forCalls := budget(tokens / 4)
	room := budget(tokens) - forCalls
	room.keep(kept, told.lines, told.words)
	room += forCalls
	for _, at := range slices.Backward(told.calls) {
		if !room.takes(told.lines[at]) {
			break
		}
		kept[at] = told.lines[at]
	}
	for at, line := range kept {
		if line == "" {
			j.unseenTo = told.ids[at]
		}
	}
	kept = slices.DeleteFunc(kept, func(line string) bool { return line == "" })
	return fmt.Sprintf("(%d lines are left out.)\n%s", len(told.lines)-len(kept), strings.Join(kept, "\n"))
}

// A telling is steps as lines, each with the id of its step. words and calls hold the places of the two kinds.
type telling struct {
	lines        []string
	ids          []int64
	words, calls []int
}

func (j *job) tell(limit int) (t telling) {
	states := map[int64]state{}
	for _, m := range j.said {
		states[m.ID] = m.state
	}
	for _, step := range j.steps[j.coveredFrom():j.cut] {
		first := step[0]
		add := func(places *[]int, line string) {
			*places = append(*places, len(t.lines))
			t.lines, t.ids = append(t.lines, line), append(t.ids, first.ID)
		}
		switch {
		case first.Kind == history.Said:
			add(&t.words, fmt.Sprintf("USER (%s): %s", states[first.ID], history.Excerpt(first.Text, 2*limit)))
		case first.Kind == history.Reply && first.Text != "":
			add(&t.words, "ASSISTANT: "+history.Excerpt(first.Text, 2*limit))
		}
		for _, act := range history.Acts(step) {
			add(&t.calls, "TOOL "+act.Line(limit))
		}
	}
	return t
}

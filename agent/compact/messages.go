package compact

import (
	"regexp"
	"slices"

	"github.com/oa/oa/agent/history"
)

// A message is something that the user said, with what came of it.
type message struct {
	history.Entry
	// answer is the reply that ended the work on it, if no other message came first.
	answer history.Entry
	// broken is set when that work was broken off.
	broken bool
	// open marks the messages of the current task, and pinned those of them that stay whatever they cost.
	open, pinned bool
}

// assent matches a message that only makes sense with the one before.
var assent = regexp.MustCompile(`(?i)^\W*(y|yes|yep|yeah|ok|okay|sure|go|go on|go ahead|continue|proceed|carry on|keep going|do it|do that|try again|i approve the plan)` +
	`(\W+(please|then|thanks|go on|go ahead|continue|do it|do that))*\W*$`)

// readMessages finds the tasks: one ends with an answer, unless the user then only says to go on.
func readMessages(steps [][]history.Entry, breaks map[int64]bool) []message {
	var said []message
	begun := 0
	for i, step := range steps {
		first, last := step[0], step[len(step)-1]
		if first.Kind == history.Said {
			if n := len(said); n > 0 && said[n-1].answer.ID != 0 && !assent.MatchString(first.Text) {
				begun = n
			}
			said = append(said, message{Entry: first})
		}
		if len(said) == 0 || i+1 < len(steps) && steps[i+1][0].Kind != history.Said {
			continue
		}
		m := &said[len(said)-1]
		if m.broken = breaks[last.ID]; !m.broken && first.Kind == history.Reply && len(first.Calls) == 0 {
			m.answer = first
		}
	}
	if n := len(said); n > 0 && said[n-1].answer.ID == 0 {
		for i := begun; i < n; i++ {
			said[i].open = true
		}
	}
	return said
}

// pin marks the newest message of the current task and, if they fit the limit,
// the one that took it up after a break and its first. It returns the size so far plus theirs.
func pin(said []message, size, limit int) int {
	first := slices.IndexFunc(said, func(m message) bool { return m.open })
	if first < 0 {
		return size
	}
	newest := len(said) - 1
	resumed := newest
	for resumed > first && (!said[resumed-1].broken || assent.MatchString(said[resumed].Text)) {
		resumed--
	}
	for _, at := range []int{newest, resumed, first} {
		cost := history.MeasureStep(said[at].Entry)
		if !said[at].pinned && (at == newest || size+cost <= limit) {
			said[at].pinned, size = true, size+cost
		}
	}
	return size
}

func (m message) label() string {
	switch {
	case m.open:
		return "part of the current task"
	case m.broken:
		return "broken off"
	}
	return "finished"
}

package compact

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
)

// How many bytes a digest quotes of a result, of the model's words and of a failure.
const resultBytes, remarkBytes, failureBytes = 60, 240, 400

// digest is the summary that needs no model.
func (j *job) digest() string {
	from, room := j.coveredFrom(), budget(j.summaryTokens())
	acts := j.acts[j.actsBefore[from]:j.actsBefore[j.cut]]
	// The model's remarks hold its plan, and so what is left to do.
	remarks := remarksOf(j.steps[from:j.cut])
	where := func(keep func(history.Act) bool, limit int) (lines []string) {
		for _, act := range acts {
			if keep(act) {
				lines = append(lines, act.Line(limit))
			}
		}
		return lines
	}
	acted := func(act history.Act) bool { return act.Result.Acted }
	var lines []string
	switch j.Mode {
	case Default:
		lines = slices.Concat(room.newest(tally(acts)), room.part(2, remarks), room.newest(where(func(history.Act) bool { return !j.Plain }, resultBytes)))
	case Decisions:
		lines = slices.Concat(room.part(2, remarks), room.newest(where(acted, resultBytes)))
	case Errors:
		lines = room.newest(where(func(act history.Act) bool { return act.Result.Failed }, min(failureBytes, int(room))))
	case Prose:
		return strings.Join(slices.Concat(room.newest(tally(acts)), room.newest(remarks)), " ")
	case Structured:
		lines = slices.Concat(
			under("Done:", room.part(3, where(acted, resultBytes))),
			under("Found:", room.part(2, where(func(act history.Act) bool { return !acted(act) && !act.Result.Failed }, resultBytes))),
			under("Decided:", room.newest(remarks)))
	case Aggressive:
	}
	return strings.Join(lines, "\n")
}

func under(heading string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return append([]string{heading}, lines...)
}

// remarksOf returns what the model said beside its calls.
func remarksOf(steps [][]history.Entry) []string {
	var remarks []string
	for _, step := range steps {
		if reply := step[0]; len(reply.Calls) > 0 && strings.TrimSpace(reply.Text) != "" {
			remarks = append(remarks, "I said: "+history.Excerpt(reply.Text, remarkBytes))
		}
	}
	return slices.Compact(remarks)
}

// tally counts the calls by tool, in one line or none.
func tally(acts []history.Act) []string {
	counts := map[string]int{}
	for _, act := range acts {
		counts[act.Tool]++
	}
	var tools []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		tools = append(tools, fmt.Sprintf("%s ×%d", name, counts[name]))
	}
	if len(tools) == 0 {
		return nil
	}
	return []string{"I called " + strings.Join(tools, ", ") + "."}
}

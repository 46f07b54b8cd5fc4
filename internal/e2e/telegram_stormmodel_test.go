//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/testkit/modelserver"
)

// callsTime is the seconds for which a command runs on after its change.
const callsTime = "0.05"

// answer is a model with no suspicion: an order that comes again is carried out again, unless oa says not to or it has yet to begin.
// So it is the bridge alone that keeps a change from being made twice.
func (s *storm) answer(r *modelserver.Request) modelserver.Step {
	if s.strike(asks, 0) || r.Last().Role == "tool" && s.strike(called, 0) {
		return modelserver.Hang()
	}
	var open []string
	var due []modelserver.Step
	seen, begun := map[string]bool{}, map[string]bool{}
	for _, m := range r.Messages {
		switch {
		case m.Role == "user":
			for _, found := range orderPattern.FindAllStringSubmatch(m.Text, -1) {
				id, warned := found[1], strings.Contains(m.Text, "repeat")
				if !seen[id] || !warned && (begun[id] || !slices.Contains(open, id)) {
					seen[id], open, due = true, append(open, id), append(due, changesFor(id, found[2], r.Index)...)
				}
			}
		case len(m.Calls) > 0:
			due, begun[idsIn(changePattern, m.Calls[0].Args)[0]] = due[min(1, len(due)):], true
		case m.Role == "assistant":
			open = slices.DeleteFunc(open, func(id string) bool { return strings.Contains(m.Text, "done-"+id) })
		}
	}
	if len(due) > 0 {
		return due[0]
	}
	s.strike(answers, 3*inFlight)
	if len(open) == 0 {
		return modelserver.Say("Nothing is left to do.")
	}
	return modelserver.Say("done-" + strings.Join(open, ", done-"))
}

// changesFor returns an order's calls. Each leaves its name behind, once for each time that it runs.
func changesFor(id, verb string, request int) (steps []modelserver.Step) {
	for _, change := range (order{id: id, verb: verb}).changes() {
		if verb == "pay" {
			steps = append(steps, shell(fmt.Sprintf("echo %s >> ledger; sleep %s", change, callsTime)))
		} else {
			// A topic that is written again would replace its fact, and hide the repeat.
			steps = append(steps, call("memory_write", "topic", fmt.Sprintf("fact %s of %d", id, request), "content", change))
		}
	}
	return steps
}

package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/models/chat"
)

// An Act is a call with its result.
type Act struct {
	// Tool is the one that ran, which for use_tool is the one inside.
	Tool string
	// Path is the file that the call names, if any. Subject is that, its command, or else all its arguments.
	Path, Subject string
	Result        Entry
}

// Acts returns the calls of a step: a reply and the results after it.
func Acts(step []Entry) []Act {
	acts := make([]Act, len(step[0].Calls))
	for i, call := range step[0].Calls {
		var args struct {
			Path, Command, Name string
			Args                json.RawMessage
		}
		name, text := call.Name, call.Args
		// Arguments of another shape only leave these fields empty.
		_ = json.Unmarshal([]byte(text), &args)
		if name == "use_tool" && args.Name != "" {
			name, text = args.Name, string(args.Args)
			_ = json.Unmarshal([]byte(text), &args)
		}
		acts[i] = Act{name, args.Path, cmp.Or(args.Command, text), resultOf(call, step[1:])}
		if args.Path != "" && strings.HasPrefix(name, "file_") {
			acts[i].Subject = args.Path
		}
	}
	return acts
}

func resultOf(call chat.Call, results []Entry) Entry {
	if i := slices.IndexFunc(results, func(e Entry) bool { return e.CallID == call.ID }); i >= 0 {
		return results[i]
	}
	return missingResult(call, true)
}

// Line tells of the act in one line, with about limit bytes of its result.
func (a Act) Line(limit int) string {
	const subjectBytes = 100
	return fmt.Sprintf("%s %s %s: %s: %s", EntryID(a.Result.ID), a.Tool, Excerpt(a.Subject, subjectBytes), a.Result.Status(), Excerpt(a.Result.Text, limit))
}

// Status says in a word or two how the call of a Result ended.
func (e Entry) Status() string {
	switch {
	case e.Unknown:
		return "outcome unknown"
	case e.Failed:
		return "failed"
	}
	return "ok"
}

// Excerpt returns a text as one line of about limit bytes: of a longer one, the start and the end.
func Excerpt(text string, limit int) string {
	if len(text) > limit {
		text = text[:Boundary(text, limit*2/3)] + " … " + text[Boundary(text, len(text)-limit/3):]
	}
	return strings.Join(strings.Fields(text), " ")
}

// Steps parts a chain into what stays or goes together: a reply with its results, or any other entry alone.
func Steps(chain []Entry) [][]Entry {
	var steps [][]Entry
	for at := 0; at < len(chain); {
		end := stepEnd(chain, at)
		steps, at = append(steps, chain[at:end]), end
	}
	return steps
}

func stepEnd(chain []Entry, start int) int {
	end := start + 1
	for chain[start].Kind == Reply && end < len(chain) && chain[end].Kind == Result {
		end++
	}
	return end
}

// index lists a chain, with the id under which each entry can be retrieved.
func index(chain []Entry) string {
	const lineBytes = 60
	var list strings.Builder
	for _, step := range Steps(chain) {
		first := step[0]
		fmt.Fprintf(&list, "%s %s", EntryID(first.ID), first.Kind)
		if first.Text != "" {
			list.WriteString(": " + Excerpt(first.Text, 2*lineBytes))
		}
		for _, act := range Acts(step) {
			list.WriteString("\n  " + act.Line(lineBytes))
			if act.Path == "" && len(act.Result.Changed) > 0 {
				list.WriteString("; changed " + strings.Join(act.Result.Changed, ", "))
			}
		}
		list.WriteString("\n")
	}
	return list.String()
}

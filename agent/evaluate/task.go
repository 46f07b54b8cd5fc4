package evaluate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/character"
	"github.com/oa/oa/agent/history"
)

// A task is what happened from a message to its answer.
type task struct {
	entries []history.Entry
	session history.Session
}

func isAnswer(e history.Entry) bool { return e.Kind == history.Reply && len(e.Calls) == 0 }

func (t task) title() string { return history.Title(t.entries[0].Text) }

// kind tells the type of a task from what it changed.
func (t task) kind() character.TaskType {
	if t.session.Planning {
		return character.Plan
	}
	kind := character.Analysis
	for _, e := range t.entries {
		for _, path := range e.Changed {
			if !slices.Contains([]string{".md", ".markdown", ".txt", ".rst", ".adoc", ".org", ".tex", ".docx"}, strings.ToLower(filepath.Ext(path))) {
				return character.Code
			}
			kind = character.Document
		}
	}
	return kind
}

// record retells the task in about limit bytes at most. The steps get what the request and the answer leave.
func (t task) record(limit int) string {
	var said []string
	const none = "(none)"
	answer := none
	for _, e := range t.entries {
		if e.Kind == history.Said {
			if answer != none {
				// The message replies to a question or a plan, and means little without it.
				said, answer = append(said, "(the assistant: "+clip(answer, limit/8)+")"), none
			}
			said = append(said, e.Text)
		} else if isAnswer(e) {
			answer = e.Text
		}
	}
	head := "The user asked:\n" + clip(strings.Join(said, "\nThen: "), limit/4) + "\n\n"
	tail := fmt.Sprintf("\n\nThe assistant's answer:\n%s\n\nThe task's status: %s.", clip(answer, limit/3), t.session.Status)
	return head + t.steps(limit-len(head)-len(tail)) + tail
}

// leastStep is the room in which a call and its result still say something.
const leastStep = 160

// steps lists the calls, each with its result. Of too many, the first and the last are kept.
func (t task) steps(limit int) string {
	type step struct{ call, result string }
	var steps []step
	args, failed := map[string]string{}, 0
	for _, e := range t.entries {
		for _, call := range e.Calls {
			args[call.ID] = call.Args
		}
		if e.Kind != history.Result {
			continue
		}
		outcome := "ok: "
		if e.Failed {
			outcome, failed = "FAILED: ", failed+1
		}
		steps = append(steps, step{e.CallName + " " + args[e.CallID], outcome + e.Text})
	}
	if len(steps) == 0 {
		return "The assistant called no tool."
	}
	text := fmt.Sprintf("The assistant's tool calls (%d in all, %d failed):", len(steps), failed)
	const gap = "\n(calls left out)"
	limit -= len(text) + len(gap)
	shown := min(len(steps), max(limit/leastStep, 1))
	first := shown / 3
	for i, s := range slices.Concat(steps[:first], steps[len(steps)-shown+first:]) {
		if i == first && shown < len(steps) {
			text += gap
		}
		// What a short step leaves goes to those after it.
		room := limit/(shown-i) - len("\n- \n  ")
		call := clip(s.call, max(room/2, room-len(s.result)))
		line := "\n- " + call + "\n  " + clip(s.result, room-len(call))
		text, limit = text+line, limit-len(line)
	}
	return text
}

// clip keeps both ends of a text, since a command's verdict comes last.
func clip(text string, limit int) string {
	const mark = " […] "
	if len(text) <= limit {
		return text
	}
	half := max(limit-len(mark), 0) / 2
	return strings.ToValidUTF8(text[:half], "") + mark + strings.ToValidUTF8(text[len(text)-half:], "")
}

package stream

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/diff"
	"github.com/oa/oa/internal/tui/theme"
)

type callState int

const (
	running callState = iota
	// waiting is for an approval.
	waiting
	succeeded
	failed
	// declined is an approval that was not given.
	declined
	// abandoned is a call whose turn ended without its result.
	abandoned
)

// A call is a tool's call and its result.
type call struct {
	id, name     string
	args         json.RawMessage
	state        callState
	asked        bool
	output, diff string
	// live is the end of what it has printed, until there is a result.
	live string
	// brief leaves out the preview, for another conversation's call.
	brief bool
}

// A refusal is a sentence that begins so. A command that prints one is still followed by its exit status.
const refusal, saidNo = "Refused, and not run: ", "the user said no"

// A message that took the place of an answer refuses its call with wroteInstead, and the calls after that with skipped.
const wroteInstead, skipped = saidNo + " for now", saidNo + " to an earlier call"

func (c *call) finish(e agent.Event) {
	if c.diff, c.live = e.Diff, ""; e.Output != nil {
		c.output = *e.Output
	}
	switch {
	case e.OK == nil || *e.OK:
		c.state = succeeded
	case e.Declined, c.asked && strings.HasPrefix(c.output, refusal) && strings.HasSuffix(c.output, "."):
		c.state = declined
	default:
		c.state = failed
	}
}

func (*call) folds() bool { return true }

// These say how many lines of a result show while it is folded.
const diffPreview, newFilePreview, outputPreview, failurePreview = 16, 8, 3, 6

func (c *call) show(l look) listing {
	gist := display.Gist(c.args)
	output, ending := c.result()
	if c.live != "" {
		output = linesOf(c.live)
	}
	var changes *diff.Diff
	if c.diff != "" {
		changes = diff.Parse(c.diff, gist)
	}
	var facts cells.Line
	var preview listing = stack{}
	text := items{len(output), func(i, width int) []cells.Line { return cells.Text(theme.Faint, output[i]).Continue(width) }}
	switch {
	case changes != nil:
		facts = facts.Add(theme.Good, fmt.Sprint(" +", changes.Added)).Add(theme.Bad, fmt.Sprint(" −", changes.Removed))
		most := diffPreview
		if strings.HasPrefix(c.diff, "--- /dev/null") {
			most = newFilePreview
		}
		preview = head(shortened(changes, 2), most)
	case c.state == declined:
	case c.live != "":
		preview = shortened(text, 1)
	case c.state == failed && ending != "":
		facts, preview = facts.Add(theme.Faint, " · ").Add(theme.Bad, ending), tail(shortened(text, 2), failurePreview)
	case c.state == failed:
		preview = head(shortened(prose(theme.Faint, output), 4), failurePreview)
	case ending != "":
		preview = tail(shortened(text, 1), outputPreview)
	case len(output) > 1:
		facts = facts.Add(theme.Faint, fmt.Sprintf(" · %d lines", len(output)))
	default:
		preview = shortened(text, 1)
	}
	summary := c.summary(gist, slices.Concat(facts, c.remark()))
	switch {
	case !l.unfolded && c.brief:
		return summary
	case !l.unfolded:
		return stack{summary, barred(preview)}
	case changes != nil:
		return stack{summary, barred(changes)}
	}
	return stack{summary, barred(arguments(c.args)), barred(text)}
}

// result returns the output's lines, and apart from them the last, in which a command says how it ended.
func (c *call) result() (lines []string, ending string) {
	lines = linesOf(c.output)
	if last := len(lines) - 1; last >= 0 && strings.HasSuffix(lines[last], "]") {
		for start, ending := range map[string]string{"[exit status ": "exit ", "[timed out after ": "timed out after ", "[cancelled": "cancelled"} {
			if rest, found := strings.CutPrefix(lines[last], start); found {
				return lines[:last], ending + strings.TrimSuffix(strings.TrimSuffix(rest, "]"), " and was stopped")
			}
		}
	}
	return lines, ""
}

func (c *call) remark() cells.Line {
	said := cells.Text(theme.Faint, " · ")
	switch {
	case c.state == waiting:
		return said.Add(theme.Warn, "needs approval")
	case c.state == declined && (strings.HasPrefix(c.output, refusal+wroteInstead) || strings.HasPrefix(c.output, refusal+skipped)):
		return said.Add(theme.Warn, "your message came first")
	case c.state == declined && strings.HasPrefix(c.output, refusal+saidNo):
		return said.Add(theme.Warn, "you said no")
	case c.state == declined:
		return said.Add(theme.Warn, "not approved")
	case c.state == abandoned:
		return said.Add(theme.Warn, "no result")
	case c.asked && c.state != running:
		return said.Add(theme.Faint, "approved")
	}
	return nil
}

// summary is one row, in which the gist gives way to the facts.
func (c *call) summary(gist string, facts cells.Line) listing {
	mark := [...]cells.Span{
		running: {Ink: theme.Accent, Text: "○ "}, waiting: {Ink: theme.Warn, Text: "? "},
		succeeded: {Ink: theme.Good, Text: "✓ "}, failed: {Ink: theme.Bad, Text: "✗ "},
		declined: {Ink: theme.Warn, Text: "✗ "}, abandoned: {Ink: theme.Warn, Text: "■ "},
	}[c.state]
	if c.diff != "" && strings.ContainsAny(gist, "\n{") {
		// It is a patch or a list of edits, and the diff names the files.
		gist = ""
	}
	name := cells.Line{mark}.Add(theme.Bold, cells.Head(c.name))
	if gist = cells.Head(strings.TrimSpace(gist)); gist != "" {
		gist = " " + gist
	}
	return items{1, func(_, width int) []cells.Line {
		room := max(width-name.Width()-facts.Width(), 1)
		return []cells.Line{slices.Concat(name, cells.Text(theme.Plain, gist).Cut(room), facts).Cut(width)}
	}}
}

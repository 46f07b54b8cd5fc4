package live

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/markup"
)

type callState int

const (
	running callState = iota
	// waiting is for an approval.
	waiting
	succeeded
	failed
	// refused is a call that the gate or the admin did not let run.
	refused
	// abandoned is a call whose turn ended without its result.
	abandoned
)

// A call is a tool's call and its result, of which only a line is kept.
type call struct {
	id, name, gist string
	state          callState
	// approval is the ID of the question that it waits for.
	approval string
	remark   string
}

// These keep a call to about two rows of a phone's screen.
const nameLength, gistLength, remarkLength = 32, 60, 80

func newCall(e desk.Event) *call {
	name, args := e.Name, e.Args
	var inner struct {
		Name string          `json:"name"`
		Args json.RawMessage `json:"args"`
	}
	if name == "use_tool" && json.Unmarshal(args, &inner) == nil && inner.Name != "" {
		name, args = inner.Name, inner.Args
	}
	return &call{id: e.ID, name: Line(name, nameLength), gist: Line(display.Gist(args), gistLength)}
}

// A refusal's output begins so, and its reason with one of the others if it is the user's.
const (
	refusal      = "Refused, and not run: "
	saidNo       = "the user said no"
	wroteInstead = saidNo + " for now"
	// skipped is for the calls that came after one which a message answered.
	skipped = saidNo + " to an earlier call"
)

func (c *call) finish(e desk.Event) {
	reason, isRefusal := strings.CutPrefix(e.Text, refusal)
	// A command may print those words too, but its exit status follows them.
	ending := howItEnded(e.Text)
	switch {
	case !e.Failed:
		c.state = succeeded
	case ending != "":
		c.state, c.remark = failed, ending
	case isRefusal && (strings.HasPrefix(reason, wroteInstead) || strings.HasPrefix(reason, skipped)):
		c.state, c.remark = refused, "not run, as your message came first"
	case isRefusal && strings.HasPrefix(reason, saidNo):
		c.state, c.remark = refused, "you said no"
	case isRefusal && c.approval != "":
		c.state, c.remark = refused, "not approved"
	case isRefusal:
		c.state, c.remark = refused, reason
	default:
		first, _, _ := strings.Cut(strings.TrimSpace(e.Text), "\n")
		c.state, c.remark = failed, first
	}
	c.remark = Prose(display.Clean(c.remark), remarkLength)
}

// howItEnded reads the last line of a command's output.
func howItEnded(output string) string {
	output = strings.TrimSpace(output)
	last, closed := strings.CutSuffix(output[strings.LastIndexByte(output, '\n')+1:], "]")
	for start, ending := range map[string]string{"[exit status ": "exit ", "[timed out after ": "timed out after ", "[cancelled": "cancelled"} {
		if rest, found := strings.CutPrefix(last, start); found && closed {
			return ending + strings.TrimSuffix(rest, " and was stopped")
		}
	}
	return ""
}

func (c *call) open() bool { return c.state == running || c.state == waiting }

func (c *call) line() string {
	marks := [...]string{running: "⏳", waiting: "❓", succeeded: "✓", failed: "✗", refused: "⊘", abandoned: "■"}
	line := marks[c.state] + " " + markup.Escape(c.name)
	if c.gist != "" {
		line += " " + markup.Code(c.gist)
	}
	switch {
	case c.state == waiting:
		line += " · needs approval"
	case c.state == abandoned:
		line += " · no result"
	case c.remark != "":
		line += " · " + c.remark
	}
	return line
}

// A tally counts the calls that are no longer listed.
type tally struct{ calls, failed, refused int }

func (t *tally) add(c *call) {
	t.calls++
	switch c.state {
	case failed, abandoned:
		t.failed++
	case refused:
		t.refused++
	default:
	}
}

func (t tally) line() string {
	if t.calls == 0 {
		return ""
	}
	line := fmt.Sprintf("… %d earlier call", t.calls)
	if t.calls > 1 {
		line += "s"
	}
	if t.failed > 0 {
		line += fmt.Sprintf(", %d failed", t.failed)
	}
	if t.refused > 0 {
		line += fmt.Sprintf(", %d refused", t.refused)
	}
	return line
}

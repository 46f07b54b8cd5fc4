package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
)

// A view shows a task's events.
type view struct {
	*app
	// live streams the text to a terminal. Elsewhere stdout gets the final answer alone, with nothing of a failed attempt.
	live bool
	// pending is the text since the last step: the answer, or only a remark before a call.
	pending  strings.Builder
	thinking bool

	session string
	seq     int
	// seen is set once the model has begun to answer.
	seen bool
}

func (a *app) newView() *view { return &view{app: a, live: isTerminal(os.Stdout)} }

func (v *view) show(e agent.Event) {
	v.session, v.seq = e.Session, e.Seq
	v.seen = v.seen || e.Type == agent.EventText || e.Type == agent.EventReasoning || e.Type == agent.EventToolCall
	if v.asJSON {
		_ = printJSON(v.stdout, e)
		if e.Error != "" {
			v.notify("oa: " + e.Error)
		} else if e.Type == agent.EventNotice && e.Name != "" {
			// A refusal for want of a terminal leaves the exit status alone, so it must not hide in the stream.
			v.notify(e.Said())
		}
		return
	}
	switch e.Type {
	case agent.EventText:
		v.pending.WriteString(e.Said())
		if v.live {
			fmt.Fprint(v.stdout, printable(e.Said()))
		}
	case agent.EventReasoning:
		if !v.thinking {
			v.notify("Thinking…")
		}
		v.thinking = true
	case agent.EventToolCall:
		v.endRemark()
		v.notify("→ " + e.Name + " " + firstLine(display.Gist(e.Args), 160))
	case agent.EventToolResult:
		v.thinking = false
		v.showResult(e)
	case agent.EventRetry:
		if !v.live {
			v.pending.Reset()
		}
		v.endRemark()
		v.notify(e.Said())
	case agent.EventNotice:
		// The text so far may yet be the answer, which must not show on stderr as well.
		if v.live {
			v.endRemark()
		} else {
			v.pending.WriteString("\n")
		}
		v.notify(e.Said())
	case agent.EventDone:
		v.showEnd(e)
	default:
		// The rest need no line, and a newer daemon may send types that this client has never heard of.
	}
}

// endRemark closes text that turned out not to be the answer.
func (v *view) endRemark() {
	remark := v.pending.String()
	v.pending.Reset()
	if v.live && remark != "" && !strings.HasSuffix(remark, "\n") {
		fmt.Fprintln(v.stdout)
	} else if remark = strings.TrimSpace(remark); !v.live && remark != "" {
		v.notify(remark)
	}
}

func (v *view) showResult(e agent.Event) {
	const diffLines, errorLines = 30, 8
	switch {
	case e.OK != nil && !*e.OK && e.Output != nil:
		v.notify("  ✗ " + strings.TrimSpace(indent(someLines(*e.Output, errorLines), "    ")))
	case e.Diff != "":
		v.notify(indent(someLines(e.Diff, diffLines), "  "))
	}
}

func (v *view) showEnd(e agent.Event) {
	if v.live {
		v.endRemark()
	} else if v.pending.Reset(); e.Said() != "" {
		fmt.Fprintln(v.stdout, e.Said())
	}
	if e.Error != "" {
		v.notify("oa: " + e.Error)
	}
}

// abort ends a stream that the daemon did not end, since scripts count on a last done event.
func (v *view) abort(ctx context.Context, err error) {
	done := agent.Event{Seq: v.seq + 1, Time: time.Now(), Session: v.session, Type: agent.EventDone, Status: history.Failed, Text: new(""), Error: err.Error()}
	if ctx.Err() != nil {
		done.Status, done.Error = history.Stopped, "interrupted"
	}
	if v.asJSON {
		_ = printJSON(v.stdout, done)
	} else if v.live {
		v.endRemark()
	}
	if ctx.Err() != nil && v.session != "" {
		v.notify("Stopped. To go on: oa --session " + v.session + " /resume")
	}
}

// wayOn says what is left to do after the daemon died.
func (v *view) wayOn() string {
	if v.session == "" {
		return "It had not acknowledged the message; `oa sessions` shows whether a task was stored, and a slash command may have run in part"
	}
	session := history.Session{ID: v.session, Offer: history.Retry}
	if v.seen {
		session.Offer = history.Continue
	}
	return "Your message is stored. " + session.Advice()
}

func (*view) planned(request api.Submit) bool {
	name, _, slash := api.SplitCommand(request.Text)
	return slash && !request.Literal && name == "plan" && !settlesPlan(request.Text)
}

func printJSON[T any](w io.Writer, value T) error {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return out.Encode(value)
}

func spellOut(args json.RawMessage) string {
	var lines []string
	for _, arg := range display.Arguments(args) {
		lines = append(lines, arg.Name+": "+strings.TrimSpace(indent(arg.Value, "    ")))
	}
	return strings.Join(lines, "\n")
}

func indent(text, by string) string {
	return by + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+by)
}

func firstLine(text string, width int) string {
	line, _, more := strings.Cut(text, "\n")
	if more || len(line) > width {
		return line[:history.Boundary(line, width)] + " …"
	}
	return line
}

// someLines keeps the first and last lines of a long text.
func someLines(text string, most int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if len(lines) > most+1 {
		lines = append(append(lines[:most/2:most/2], fmt.Sprintf("… %d more lines", len(lines)-most)), lines[len(lines)-most/2:]...)
	}
	for i, line := range lines {
		lines[i] = firstLine(line, 600)
	}
	return strings.Join(lines, "\n")
}

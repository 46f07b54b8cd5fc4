package research

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/project"
)

// The events.
const (
	before = "before"
	after  = "after"
)

const (
	hookTime   = 30 * time.Second
	hookOutput = 8 << 10
)

func hookFile(event string) string { return path.Join(logbook.HooksFolder, event+".sh") }

func isExecutable(f logbook.Folder, name string) bool {
	info := f.Stat(name)
	return info != nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

// approved reports whether a hook's content is what the owner has approved.
func (l *Lab) approved(f logbook.Folder, event string, content []byte) bool {
	file := project.NewTrust(l.c.Home).File(f.Project, project.AtRoot(f.Path(hookFile(event))))
	return bytes.Equal(logbook.Plain(file.Approved), logbook.Plain(content))
}

// waits reports whether a hook would run, but for the owner's approval.
func (l *Lab) waits(f logbook.Folder, event string) bool {
	content, _ := f.ReadFile(hookFile(event))
	return isExecutable(f, hookFile(event)) && !l.approved(f, event, content)
}

func unapproved(f logbook.Folder, event string) string {
	return f.Path(hookFile(event)) + " is skipped, since you have not approved it as it stands; `oa trust` shows it and asks."
}

// hookInput is a hook's stdin.
type hookInput struct {
	Event    string          `json:"event"`
	Dir      string          `json:"cwd"`
	NextRun  int             `json:"next_run,omitempty"`
	LastRun  json.RawMessage `json:"last_run,omitempty"`
	RunEntry json.RawMessage `json:"run_entry,omitempty"`
	Session  hookSession     `json:"session"`
}

type hookSession struct {
	MetricName string            `json:"metric_name"`
	MetricUnit string            `json:"metric_unit"`
	Direction  logbook.Direction `json:"direction"`
	Baseline   *float64          `json:"baseline_metric"`
	Best       *float64          `json:"best_metric"`
	RunCount   int               `json:"run_count"`
	Goal       string            `json:"goal"`
}

func (s *study) hookInput(event string) ([]byte, error) {
	baseline, _ := s.e.Baseline()
	best, _ := s.e.Best()
	in := hookInput{Event: event, Dir: s.place().Dir, Session: hookSession{
		s.e.Metric, s.e.Unit, cmp.Or(s.e.Direction, logbook.Lower), baseline.Value, best.Value, len(s.e.Runs), s.e.Name,
	}}
	if entry := s.e.Entry(s.e.Last()); event == before {
		in.NextRun, in.LastRun = s.next, entry
	} else {
		in.RunEntry = entry
	}
	data, err := json.Marshal(in)
	return append(data, '\n'), err
}

// hook runs one in the worktree, beside fresh copies of the experiment's files, and notes what it says. What it changes there is taken back.
func (s *study) hook(r *shift.Run, event string) error {
	if !slices.Contains(s.Hooks, event) {
		return nil
	}
	r = r.In("%s hook", event)
	input, err := s.hookInput(event)
	if err != nil {
		return err
	}
	approved, err := shift.Step(r, "lend", func(ctx context.Context) (bool, error) { return s.lendHook(ctx, event) })
	if err != nil {
		return err
	}
	if !approved {
		if line := unapproved(s.Folder, event); !slices.Contains(s.skipped, line) {
			s.skipped = append(s.skipped, line)
			r.Say("%s", line)
		}
		return nil
	}
	room := hookOutput
	exit, err := r.Exec("run", shift.Command{
		Once: true, Command: desk.Command{Place: s.place(), Text: "./" + hookFile(event), Stdin: input, Timeout: hookTime},
		Keep: func(line string) bool {
			fits := room > 0
			room -= len(line) + 1
			return fits
		},
	})
	if err != nil {
		return err
	}
	if message := hookMessage(event, exit); message != "" {
		s.steer = append(s.steer, message)
		r.Say("The %s hook: %s", event, shift.OneLine(message, 300))
	}
	return s.inTree(r, "take back", func(ctx context.Context, tree *worktree.Tree) error { return tree.Reset(ctx, tree.Head()) })
}

// lendHook judges the copy that would run, since the owner's file may change at any moment.
func (s *study) lendHook(ctx context.Context, event string) (approved bool, err error) {
	tree, err := s.bench.Tree(ctx)
	if err == nil {
		err = s.lend(tree, s.Folder.Files()...)
	}
	if err != nil {
		return false, err
	}
	content, err := logbook.Folder{Project: tree.Dir, Sub: s.Folder.Sub}.ReadFile(hookFile(event))
	if err == nil && s.lab.approved(s.Folder, event, content) {
		return true, nil
	}
	return false, tree.Reset(ctx, tree.Head())
}

func hookMessage(event string, exit shift.Exit) string {
	switch exit.Status {
	case 0:
	case shift.Unknown:
		return ""
	case desk.TimedOut:
		return fmt.Sprintf("%s did not end within %s.", hookFile(event), shift.Span(hookTime))
	default:
		return head(fmt.Sprintf("%s failed with status %d: %s", hookFile(event), exit.Status, strings.TrimSpace(exit.Output)), hookOutput)
	}
	text := strings.TrimSpace(strings.Join(exit.Lines, "\n"))
	var reply struct{ Message string }
	if strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &reply) == nil {
		text = strings.TrimSpace(reply.Message)
	}
	return head(text, hookOutput)
}

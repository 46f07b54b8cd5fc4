package lucid

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
	"github.com/oa/oa/internal/config"
)

var (
	checksCommand = config.String("lucid.checks", "",
		"The command that a lucid dream's change has to pass. Empty means the project's test command, if oa finds one.").Guarded()
	checksTimeout = config.Duration("lucid.checksTimeout", 10*time.Minute, "How long those checks may run.")
	attempts      = config.Int("lucid.attempts", 3, 1, "How often a lucid dream tries to make one proposal pass the checks.")
)

// maxOutput is how much of the checks' output a record keeps.
const maxOutput = 16 << 10

// A plan is how a change is to be checked. It is settled before the change is there, so that cannot choose its own checks.
type plan struct {
	Command  string
	Timeout  time.Duration
	Attempts int
	// Workspaces are those of worktree.Workspaces.
	Workspaces []string
}

func (s *Service) planFor(r *shift.Run, b *trial.Bench, fallback string) (plan, error) {
	p, err := shift.Step(r, "plan", func(context.Context) (plan, error) {
		settings, err := r.Settings()
		if err != nil {
			return plan{}, err
		}
		p := plan{strings.TrimSpace(checksCommand.Get(settings)), checksTimeout.Get(settings), attempts.Get(settings), worktree.Workspaces(r.Maker().Project)}
		if p.Command == "" && s.Detect != nil {
			p.Command = s.Detect(r.Maker(), b.Place.Dir)
		}
		p.Command = cmp.Or(p.Command, fallback)
		return p, nil
	})
	b.Guard.Verifier = []string{p.Command}
	return p, err
}

func (p plan) run(r *shift.Run, name string, place desk.Place, changes []worktree.Change) (Checks, error) {
	if p.Command == "" {
		return Checks{}, nil
	}
	exit, err := r.Exec(name, shift.Command{Command: desk.Command{Place: place, Text: p.Command, Timeout: p.Timeout}})
	bypassed := slices.DeleteFunc(slices.Clone(p.Workspaces), func(folder string) bool {
		return !slices.ContainsFunc(changes, func(c worktree.Change) bool { return folder == "." || strings.HasPrefix(c.Path, folder+"/") })
	})
	return Checks{Command: p.Command, Ran: err == nil, Status: exit.Status, Output: tail(exit.Output, maxOutput), Took: exit.Took, Bypassed: bypassed}, err
}

func (c Checks) failed() bool { return c.Ran && c.Status != 0 }

// Words says in a clause what the checks have shown.
func (c Checks) Words() string {
	command := "`" + shift.OneLine(c.Command, 100) + "`"
	words := fmt.Sprintf("%s failed with status %d", command, c.Status)
	switch {
	case c.Command == "":
		return "not tested, as the project has no checks (set lucid.checks)"
	case !c.Ran:
		return command + " was not run on it"
	case c.Passed() && len(c.Bypassed) > 0:
		return command + " passed, but what imports " + names(c.Bypassed) + " through node_modules ran your checkout's code, not the change"
	case c.Passed() && c.FailedBefore:
		return command + " passed, which failed without the change"
	case c.Passed():
		return command + " passed"
	case c.Status == desk.TimedOut:
		words = command + " ran out of time (lucid.checksTimeout)"
	}
	if c.FailedBefore {
		words += ", and failed without the change too"
	}
	return words
}

func tail(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-most:], "")
}

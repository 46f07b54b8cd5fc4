package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/inertgit"
	"github.com/oa/oa/internal/proc"
)

// gitTimeout ends a git that is stuck, as on a pipe in the place of a .gitignore.
const gitTimeout = 10 * time.Minute

// A git runs the program in one repository.
type git struct {
	program, dir string
	env          []string
}

func (g git) with(variables ...string) git {
	g.env = slices.Concat(g.env, variables)
	return g
}

func (g git) stream(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	own := []string{"-c", "core.protectHFS=true", "-c", "core.protectNTFS=true", "-c", "core.fsync=committed", "-c", "core.fsyncMethod=batch"}
	cmd := exec.CommandContext(ctx, g.program, slices.Concat(inertgit.Options(), own, args)...)
	complaint := &proc.Tail{}
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, g.env, in, out, complaint
	cmd.WaitDelay = 5 * time.Second
	// Interrupted, git takes its locks away. Killed, it would leave them in the owner's repository.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	switch err := cmd.Run(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", args[0], context.Cause(ctx))
	default:
		return fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
}

// feed returns the output without its last line break.
func (g git) feed(ctx context.Context, input string, args ...string) (string, error) {
	var out bytes.Buffer
	err := g.stream(ctx, strings.NewReader(input), &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func (g git) text(ctx context.Context, args ...string) (string, error) {
	return g.feed(ctx, "", args...)
}

func (g git) do(ctx context.Context, args ...string) error { return g.stream(ctx, nil, nil, args...) }

// list returns the items of an output that -z has shaped.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.text(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// each gives the items to a command on its standard input, if there are any.
func (g git) each(ctx context.Context, items []string, args ...string) error {
	if len(items) == 0 {
		return nil
	}
	_, err := g.feed(ctx, strings.Join(items, "\x00")+"\x00", args...)
	return err
}

// resolve returns "" for a name that stands for nothing.
func (g git) resolve(ctx context.Context, name string) (ID, error) {
	id, err := g.text(ctx, "rev-parse", "--verify", "--quiet", name)
	if exitCode(err) == 1 {
		return "", nil
	}
	return ID(id), err
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// A capped keeps the first bytes that are written to it.
type capped struct {
	kept  []byte
	limit int
	lost  int
}

func (c *capped) Write(p []byte) (int, error) {
	n := min(len(p), c.limit-len(c.kept))
	c.kept, c.lost = append(c.kept, p[:n]...), c.lost+len(p)-n
	return len(p), nil
}

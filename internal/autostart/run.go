package autostart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A runner returns a program's stdout. A program that ran and failed gives a *refusal.
type runner func(ctx context.Context, stdin string, argv ...string) (string, error)

type refusal struct{ command, said string }

func (r *refusal) Error() string { return fmt.Sprintf("`%s` failed: %s", r.command, r.said) }

func runProgram(ctx context.Context, stdin string, argv ...string) (string, error) {
	// Stopping a unit waits for the daemon's own orderly end.
	const patience = 45 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(stdin), &stdout, &stderr, time.Second
	// Some messages are told apart by their words.
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = &refusal{strings.Join(argv, " "), cmp.Or(strings.TrimSpace(stderr.String()), cmp.Or(ctx.Err(), err).Error())}
	}
	return stdout.String(), err
}

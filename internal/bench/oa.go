package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
)

// An oa is the program with a home, and so a daemon, of its own.
type oa struct {
	program string
	environ []string
}

// An event is a line of `oa --json`. It is declared here, as any script would have to.
type event struct {
	Type, Text, ID, Name, Status, Error string
	Args                                json.RawMessage
	OK                                  bool
	Usage                               usage
}

type usage struct {
	Prompt, Output int
	PromptMillis   float64 `json:"prompt_ms"`
}

// A turn is what one run of oa did.
type turn struct {
	events []event
	done   event
	// log is the events as they were printed.
	log  []byte
	took time.Duration
}

func (b *bench) newOA(environ []string) (*oa, error) {
	home, err := os.MkdirTemp(b.work, "home-")
	return &oa{b.program, append(environ, "OA_HOME="+home, "OA_CACHE="+b.cache, "OA_DISCOVER=none")}, err
}

// scriptedOA has none of the user's settings.
func (b *bench) scriptedOA() (*oa, error) {
	return b.newOA(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "OA_") }))
}

// realOA has its model installed and loaded.
func (b *bench) realOA(ctx context.Context) (*oa, error) {
	o, err := b.newOA(os.Environ())
	if err != nil {
		return nil, err
	}
	dir, err := b.newProject(ctx, files{"README.md": "# Notes\n"})
	if err == nil {
		progress("loading the model")
		err = o.warmUp(ctx, dir)
	}
	if err != nil {
		o.shutdown()
		return nil, err
	}
	return o, nil
}

// warmUp makes one request, and lets the user see any download.
func (o *oa) warmUp(ctx context.Context, dir string) error {
	t, err := o.run(ctx, dir, os.Stderr, "--max-turns", "1", "-p", "Say hello.")
	if err == nil && len(t.usages()) == 0 {
		err = fmt.Errorf("the model did not answer: %s", t.done.Error)
	}
	return err
}

// with returns the same home with more variables.
func (o *oa) with(variables ...string) *oa {
	return &oa{o.program, slices.Concat(o.environ, variables)}
}

// against returns the same home, set to use a scripted server.
func (o *oa) against(server *modelserver.Server, backend string) *oa {
	return o.with("OA_BACKEND="+backend, "OA_BACKEND_URL="+server.URL, "OA_MODEL="+server.Model, "OA_MAX_TURNS=1000")
}

func (o *oa) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, o.program, args...)
	cmd.Env = o.environ
	return cmd
}

// run fails only if oa does not report the turn's end; the turn itself may have failed.
func (o *oa) run(ctx context.Context, dir string, notices io.Writer, args ...string) (turn, error) {
	var stdout, stderr bytes.Buffer
	cmd := o.command(ctx, append([]string{"--yes", "--json"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, io.MultiWriter(&stderr, notices)
	started := time.Now()
	err := cmd.Run()
	t := turn{log: stdout.Bytes(), took: time.Since(started)}
	if ctx.Err() != nil {
		return t, ctx.Err()
	}
	for line := range bytes.Lines(t.log) {
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return t, fmt.Errorf("oa printed %q: %w", line, err)
		}
		t.events, t.done = append(t.events, e), e
	}
	if t.done.Type != "done" {
		return t, errors.Join(fmt.Errorf("oa did not finish its turn: %s", bytes.TrimSpace(stderr.Bytes())), err)
	}
	return t, nil
}

// complete is run for a turn that has to succeed.
func (o *oa) complete(ctx context.Context, dir string, args ...string) (turn, error) {
	t, err := o.run(ctx, dir, io.Discard, args...)
	if err == nil && t.done.Status != "complete" {
		err = fmt.Errorf("oa's turn ended as %s: %s", t.done.Status, t.done.Error)
	}
	return t, err
}

func (o *oa) daemonPid(ctx context.Context) (int, error) {
	out, err := o.command(ctx, "status", "--json").Output()
	if err != nil {
		return 0, fmt.Errorf("oa status: %w", err)
	}
	var status struct{ Pid int }
	err = json.Unmarshal(out, &status)
	return status.Pid, err
}

// shutdown stops the daemon and its engine, after an interrupt too.
func (o *oa) shutdown() {
	if out, err := o.command(context.Background(), "shutdown").CombinedOutput(); err != nil {
		progress("oa shutdown: %v: %s", err, out)
	}
}

// usages has an entry for each request that the model answered.
func (t turn) usages() (usages []usage) {
	for _, e := range t.events {
		if e.Type == "usage" {
			usages = append(usages, e.Usage)
		}
	}
	return usages
}

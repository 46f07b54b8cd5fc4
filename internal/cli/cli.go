// Package cli is oa's command line. Answers go to stdout and all else to stderr.
// With no terminal it never waits for a person: what would ask is refused, and
// the message names the flag that allows it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

// The exit statuses. Scripts rely on them.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitLimit       = 3
	exitInterrupted = 130
)

// An exitStatus ends the program with nothing more to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// An app is one run of the program.
type app struct {
	options
	stdout, stderr io.Writer
	person         *person
}

// Main runs the command line and returns the exit status.
func Main() int {
	proc.Main()
	sandbox.Main()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// After the first signal, a second one ends the program at once.
	context.AfterFunc(ctx, stop)

	stdout := &watchedWriter{to: os.Stdout}
	a := &app{stdout: stdout, stderr: os.Stderr, person: new(person)}
	root := a.rootCommand()
	root.SetContext(ctx)
	args, err := arrange(root, os.Args[1:])
	if err = a.refuseFlags(root, err); err == nil {
		root.SetArgs(args)
		err = root.Execute()
	}
	if _, quiet := errors.AsType[exitStatus](err); stdout.err != nil && (err == nil || quiet || errors.Is(err, stdout.err)) {
		err = fmt.Errorf("the output is incomplete: %w", stdout.err)
	}
	if _, quiet := errors.AsType[exitStatus](err); err != nil && !quiet && ctx.Err() == nil {
		fmt.Fprintln(a.stderr, "oa:", printable(err.Error()))
	}
	return exitOf(ctx, err)
}

// A watchedWriter keeps its first failure, so that no command can lose output and report success.
type watchedWriter struct {
	to  io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.to.Write(p)
	}
	return n, w.err
}

func exitOf(ctx context.Context, err error) int {
	status, quiet := errors.AsType[exitStatus](err)
	_, badSetting := errors.AsType[*config.Error](err)
	switch code := codeOf(err); {
	case err == nil:
		return 0
	case quiet:
		return int(status)
	case ctx.Err() != nil:
		return exitInterrupted
	case badSetting, code == api.Usage, code == api.NeedsTrust:
		return exitUsage
	}
	return exitFailed
}

func codeOf(err error) api.Code {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal.Code
	}
	return ""
}

// runByOA reports whether this process is a command of one of oa's own conversations.
func runByOA() bool { return os.Getenv(api.TokenVariable) != "" && os.Getenv(api.SocketVariable) != "" }

// home opens the owner's home. The sandbox hides it from oa's own commands; this only gives them a clear answer.
func home() (config.Home, error) {
	if runByOA() {
		return config.Home{}, api.ErrOwnerOnly
	}
	return config.OpenHome(os.Getenv)
}

// caller loads the settings in the client, for the work that needs no daemon.
// When only the settings are at fault, the rest of the caller comes with the error.
func (a *app) caller() (*feature.Caller, error) {
	h, err := home()
	if err != nil {
		return nil, err
	}
	place, err := a.place()
	if err != nil {
		return nil, err
	}
	c := &feature.Caller{Home: h, Dir: place.Dir, Environ: place.Environ, APIKey: place.APIKey, Schema: daemon.Schema()}
	err = c.Locate(config.NewLoader(c.Schema, h), place.Dir, place.Flags)
	if c.Project.Root == "" {
		return nil, err
	}
	return c, err
}

func (a *app) place() (api.Place, error) {
	dir, err := os.Getwd()
	if err != nil {
		return api.Place{}, fmt.Errorf("%w; change to a folder that exists", err)
	}
	return api.Place{Dir: dir, Environ: os.Environ(), Flags: a.settings, APIKey: a.apiKey, Allow: a.allow}, nil
}

func (a *app) notify(notices ...string) {
	for _, notice := range notices {
		fmt.Fprintln(a.stderr, printable(notice))
	}
}

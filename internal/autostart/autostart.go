// Package autostart has the system start a home's daemon: at login or boot, and again after a crash.
// Each home has an entry of its own, which holds paths and nothing else. Installing twice changes nothing,
// and what belongs to others is left as it is.
package autostart

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/config"
)

// A Kind names what starts the daemon.
type Kind string

// The kinds, as they are stored and printed.
const (
	Systemd       Kind = "systemd"
	Launchd       Kind = "launchd"
	TaskScheduler Kind = "taskScheduler"
	Cron          Kind = "cron"
)

// A Mode tells `oa serve --service` what its starter expects. Installed entries hold these words.
type Mode string

const (
	// Supervised stays in the foreground of a manager that starts it again unless it exits with 0.
	Supervised Mode = "supervised"
	// Start leaves a daemon running, and returns.
	Start Mode = "start"
	// Revive is Start, if the last daemon did not stop in order.
	Revive Mode = "revive"
)

// Argument returns the flag of `oa serve` that chooses the mode.
func (m Mode) Argument() string { return "--service=" + string(m) }

// ExitBadSettings ends a supervised daemon that no restart would help. It cannot be 2, which a Go panic exits with.
const ExitBadSettings = 78

// A manager keeps one kind of entry.
type manager interface {
	// install may complete the record.
	install(ctx context.Context, r *Record, boot bool) error
	remove(ctx context.Context, r Record) (found bool, err error)
	inspect(ctx context.Context, r Record) (State, error)
}

// A supervisor is a manager that runs the daemon as its own child.
type supervisor interface {
	start(ctx context.Context, r Record) error
	running(ctx context.Context, r Record) bool
}

// A Service is the entry of one home, installed or not.
type Service struct {
	home   config.Home
	getenv func(string) string
	system string
	run    runner
}

// For returns a home's service. It touches nothing.
func For(home config.Home) Service {
	return Service{home: home, getenv: os.Getenv, system: runtime.GOOS, run: runProgram}
}

func (s Service) manager(kind Kind) manager {
	switch kind {
	case Systemd:
		return systemd{s}
	case Launchd:
		return launchd{s}
	case TaskScheduler:
		return taskScheduler{s}
	}
	return cron{s}
}

// native returns the system's own manager, or Cron if none answers.
func (s Service) native(ctx context.Context) Kind {
	switch {
	case s.system == "windows":
		return TaskScheduler
	case s.system == "darwin":
		return Launchd
	case systemd{s}.answers(ctx):
		return Systemd
	}
	return Cron
}

// Options say how to install.
type Options struct {
	// Program is the oa to run. One in a temporary folder is copied.
	Program string
	// Boot asks for a start with no login. Cron asks for the crontab although there is a manager.
	Boot, Cron bool
}

// Install writes the entry or brings it up to date. It need not start the daemon.
func (s Service) Install(ctx context.Context, o Options) (Record, error) {
	before, had := s.Installed()
	r := s.newRecord()
	switch {
	case o.Cron && s.system == "windows":
		return r, errors.New("there is no cron on Windows; leave out --cron")
	case o.Cron:
		r.Manager = Cron
	case had && before.Manager != Cron:
		// A shell that cannot reach the manager, as after su, must not add a second entry.
		r.Manager = before.Manager
	default:
		r.Manager = s.native(ctx)
	}
	if r.Program = o.Program; s.isTemporary(o.Program) {
		r.Program = s.copyPath()
	}
	for _, path := range []string{r.Program, r.Home, r.Cache} {
		if strings.ContainsFunc(path, unicode.IsControl) || !utf8.ValidString(path) {
			return r, fmt.Errorf("a service cannot name %q, which has a line break or another unprintable character; rename it", path)
		}
	}
	if err := copyProgram(o.Program, r.Program); err != nil {
		return r, fmt.Errorf("keep a copy of %s, which is in a temporary folder: %w", o.Program, err)
	}
	// The record comes first, since a manager may start the daemon as it loads the entry.
	err := s.save(r)
	if err == nil {
		err = s.manager(r.Manager).install(ctx, &r, o.Boot)
	}
	switch {
	case err != nil && had:
		return r, errors.Join(err, s.save(before))
	case err != nil:
		return r, errors.Join(err, s.forget())
	}
	if err = s.save(r); err == nil && had && before.Manager != r.Manager {
		if _, err = s.manager(before.Manager).remove(ctx, before); err != nil {
			err = fmt.Errorf("the new entry is installed, but the old one is still there: %w", err)
		}
	}
	if r.Program != s.copyPath() {
		s.removeCopy()
	}
	return r, err
}

// Uninstall removes the entry, and reports whether there was one. A supervisor stops the daemon that it runs.
func (s Service) Uninstall(ctx context.Context) (found bool, err error) {
	r, had := s.Installed()
	if !had {
		// The entry outlives a home that was deleted.
		r = s.newRecord()
		r.Manager = s.native(ctx)
	}
	if found, err = s.manager(r.Manager).remove(ctx, r); err != nil {
		return found, err
	}
	return found || had, s.forget()
}

// Supervises reports whether a daemon of this home should be started through Start.
func (s Service) Supervises() bool {
	_, _, ok := s.supervisor()
	return ok
}

func (s Service) supervisor() (supervisor, Record, bool) {
	r, installed := s.Installed()
	m, ok := s.manager(r.Manager).(supervisor)
	return m, r, ok && installed
}

// Start asks the supervisor to run the daemon, unless it does. It does not wait for the daemon.
func (s Service) Start(ctx context.Context) error {
	m, r, ok := s.supervisor()
	if !ok {
		return errors.New("no service manager runs this home's daemon")
	}
	return m.start(ctx, r)
}

// Running reports whether the supervisor has a process for this home.
func (s Service) Running(ctx context.Context) bool {
	m, r, ok := s.supervisor()
	return ok && m.running(ctx, r)
}

package autostart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/ondisk"
)

type systemd struct{ Service }

// The unit is not bound to the graphical session: the daemon outlives that, and looks the display up at each use.
const unitText = `# Written by "oa service install", which replaces it. For changes, use "systemctl --user edit".
[Unit]
Description=oa, the always-on assistant
StartLimitIntervalSec=0

[Service]
ExecStart=%s serve %s
%sRestart=on-failure
RestartSec=2
RestartPreventExitStatus=%d
TimeoutStopSec=30
# oa ends its own children. Programs that it opened for you stay.
KillMode=process
# A model that runs out of memory must not take oa with it.
OOMPolicy=continue

[Install]
WantedBy=default.target
`

func unit(r Record) string {
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(text) + `"`
	}
	program := quote(r.Program)
	if strings.ContainsAny(r.Program, `"'\$*?[`) {
		// systemd takes these in an argument, but not in the name of a program.
		program = `/bin/sh -c 'exec "$$0" "$$@"' ` + strings.ReplaceAll(program, "$", "$$")
	}
	var variables strings.Builder
	for _, v := range r.variables() {
		fmt.Fprintf(&variables, "Environment=%s\n", quote(v[0]+"="+v[1]))
	}
	return fmt.Sprintf(unitText, program, Supervised.Argument(), &variables, ExitBadSettings)
}

func unitName(r Record) string { return r.Name + ".service" }

func (m systemd) file(r Record) string {
	return cmp.Or(r.File, filepath.Join(m.userFolder("XDG_CONFIG_HOME", ".config"), "systemd", "user", unitName(r)))
}

func (m systemd) control(ctx context.Context, args ...string) (string, error) {
	out, err := m.run(ctx, "", append([]string{"systemctl", "--user"}, args...)...)
	return strings.TrimSpace(out), err
}

func (m systemd) answers(ctx context.Context) bool {
	_, err := m.control(ctx, "show-environment")
	return err == nil
}

func (m systemd) lingers(ctx context.Context) bool {
	out, _ := m.run(ctx, "", "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger")
	return strings.TrimSpace(out) == "Linger=yes"
}

func (m systemd) install(ctx context.Context, r *Record, boot bool) error {
	if boot && !m.lingers(ctx) {
		if _, err := m.run(ctx, "", "loginctl", "enable-linger", strconv.Itoa(os.Getuid())); err != nil {
			return fmt.Errorf("%w; run `sudo loginctl enable-linger $USER` and try again, or leave out --boot", err)
		}
	}
	r.File = m.file(*r)
	before, readErr := os.ReadFile(r.File)
	if readErr == nil && !strings.Contains(string(before), Supervised.Argument()) {
		return fmt.Errorf("%s was not written by oa; move it away and try again", r.File)
	}
	if err := writeFile(r.File, unit(*r)); err != nil {
		return err
	}
	_, err := m.control(ctx, "daemon-reload")
	if err == nil {
		// By its path, since the manager's XDG_CONFIG_HOME may not be this shell's.
		_, err = m.control(ctx, "enable", r.File)
	}
	switch {
	case err == nil:
		return nil
	case readErr == nil:
		err = errors.Join(err, writeFile(r.File, string(before)))
	default:
		err = errors.Join(err, os.Remove(r.File))
	}
	return fmt.Errorf("%w; try again from a login of your own, or with --cron", err)
}

func (m systemd) remove(ctx context.Context, r Record) (bool, error) {
	file := m.file(r)
	text, err := os.ReadFile(file)
	// A unit whose file was deleted may still run, and leaves its link behind.
	gone := errors.Is(err, fs.ErrNotExist) && r.File != ""
	if !gone && !strings.Contains(string(text), Supervised.Argument()) {
		return false, nil
	}
	if m.answers(ctx) {
		// Disabling first would unload a linked unit before it is stopped.
		_, _ = m.control(ctx, "stop", unitName(r))
		if _, err := m.control(ctx, "disable", unitName(r)); err != nil && !gone {
			return true, err
		}
	}
	_, linkErr := removeFile(filepath.Join(filepath.Dir(file), "default.target.wants", unitName(r)))
	_, err = removeFile(file)
	// With the files gone, a manager that cannot be told forgets the unit at its next start.
	_, _ = m.control(ctx, "daemon-reload")
	return true, errors.Join(linkErr, err)
}

func (m systemd) inspect(ctx context.Context, r Record) (State, error) {
	state := State{Boot: m.lingers(ctx)}
	published, err := m.control(ctx, "show-environment")
	if err != nil {
		return state, err
	}
	if !ondisk.Exists(r.File) {
		state.fault(r.File+" is gone", reinstall)
	} else if enabled, _ := m.control(ctx, "is-enabled", unitName(r)); enabled != "enabled" {
		state.fault(unitName(r)+" is "+cmp.Or(enabled, "not enabled"), reinstall)
	}
	if active, _ := m.control(ctx, "is-active", unitName(r)); active == "failed" {
		state.fault(unitName(r)+" has failed", "see `oa logs` for the cause, then "+reinstall)
	}
	if hasDisplay(m.getenv) && !hasDisplay(envlist.Getter(strings.Split(published, "\n"))) {
		state.fault("this desktop does not tell systemd where it is, so after a new login oa may not find the screen",
			"add `systemctl --user import-environment DISPLAY WAYLAND_DISPLAY XAUTHORITY` to what your desktop runs at its start")
	}
	return state, nil
}

// hasDisplay leaves out one that ssh forwards.
func hasDisplay(getenv func(string) string) bool {
	return getenv("WAYLAND_DISPLAY") != "" || strings.HasPrefix(getenv("DISPLAY"), ":")
}

func (m systemd) start(ctx context.Context, r Record) error {
	_, err := m.control(ctx, "start", unitName(r))
	return err
}

func (m systemd) running(ctx context.Context, r Record) bool {
	active, _ := m.control(ctx, "is-active", unitName(r))
	return active == "active"
}

package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/proc"
)

// methods lists the ways to install p here, those that need no root first.
func (in Installer) methods(p Program) (methods []method) {
	conda, hasConda := in.conda(p)
	if hasConda && !p.SystemFirst {
		methods = append(methods, conda)
	}
	if m, ok := in.pip(p); ok {
		methods = append(methods, m)
	}
	for _, s := range []systemManager{
		{command: "brew", name: p.Brew, install: []string{"install"}},
		{command: "winget", name: p.Winget, install: []string{
			"install", "--exact", "--silent", "--disable-interactivity", "--accept-package-agreements", "--accept-source-agreements", "--id",
		}},
		{command: "apt-get", name: p.Apt, root: true, refresh: []string{"update"}, install: []string{
			"install", "-y", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=120",
		}},
		{command: "dnf", name: p.Dnf, root: true, install: []string{"install", "-y"}},
		// pacman is never refreshed: that would leave a partial upgrade.
		{command: "pacman", name: p.Pacman, root: true, install: []string{"-S", "--needed", "--noconfirm"}},
	} {
		if path := in.look(s.command); path != "" && s.name != "" {
			methods = append(methods, in.system(s, path, os.Geteuid()))
		}
	}
	if hasConda && p.SystemFirst {
		methods = append(methods, conda)
	}
	if p.Archive != nil {
		methods = append(methods, in.archive(p))
	}
	return methods
}

// conda uses the first manager found: they share a channel, so a second would fail as the first did.
func (in Installer) conda(p Program) (method, bool) {
	for _, command := range []string{"micromamba", "mamba", "conda", "pixi"} {
		path := in.look(command)
		if path == "" || p.Conda == "" {
			continue
		}
		return method{how: "from conda-forge with " + command, into: func(ctx context.Context, dir string) error {
			if command == "pixi" {
				return in.run(ctx, []string{"PIXI_HOME=" + dir}, path, "global", "install", "--channel", "conda-forge", p.Conda)
			}
			return in.run(ctx, nil, path, "create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge", p.Conda)
		}}, true
	}
	return method{}, false
}

func (in Installer) pip(p Program) (method, bool) {
	path := cmp.Or(in.look("pip3"), in.look("pip"))
	return method{how: "with pip", into: func(ctx context.Context, dir string) error {
		return in.run(ctx, nil, path, "install", "--quiet", "--no-input", "--no-deps", "--no-compile", "--only-binary", ":all:", "--target", dir, p.Pip)
	}}, path != "" && p.Pip != ""
}

// A systemManager installs for the whole machine.
type systemManager struct {
	command string
	// name is the package, or several with spaces between.
	name    string
	root    bool
	install []string
	// refresh, unless nil, updates the package lists.
	refresh []string
}

func (in Installer) system(s systemManager, path string, uid int) method {
	const unattended = "DEBIAN_FRONTEND=noninteractive"
	m := method{how: "with " + s.command}
	command := []string{path}
	if s.root && uid != 0 {
		sudo := in.look("sudo")
		m.how = "with sudo " + s.command
		// sudo clears the environment, so env sets the variable behind it.
		command = []string{sudo, "env", unattended, path}
		if !in.Terminal {
			command = slices.Insert(command, 1, "-n")
		}
		m.plan = func(ctx context.Context) (int64, error) {
			if sudo != "" && (in.Terminal || in.run(ctx, nil, sudo, "-n", "true") == nil) {
				return 0, nil
			}
			return 0, fmt.Errorf("that needs root, and sudo is missing or wants a password; as root, run `%s %s %s`", s.command, s.install[0], s.name)
		}
	}
	m.system = func(ctx context.Context) error {
		run := func(args ...[]string) error {
			return in.run(ctx, []string{unattended}, slices.Concat(command, slices.Concat(args...))...)
		}
		err := run(s.install, strings.Fields(s.name))
		if err == nil || s.refresh == nil || ctx.Err() != nil {
			return err
		}
		// The lists may be missing or stale. One broken source fails the refresh and need not stop the install.
		_ = run(s.refresh)
		return run(s.install, strings.Fields(s.name))
	}
	return m
}

func (in Installer) look(command string) string {
	if found := executables(filepath.SplitList(in.Getenv("PATH")), []string{command}); len(found) > 0 {
		return found[0]
	}
	return ""
}

// run runs a package manager in the client's own session, where sudo finds the
// terminal. It is asked to stop rather than killed, to leave its database sound.
func (in Installer) run(ctx context.Context, env []string, argv ...string) error {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = slices.Concat(os.Environ(), []string{"PATH=" + in.Getenv("PATH")}, env)
	tail := &proc.Tail{Size: 1500}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = tail, tail, 10*time.Second
	if runtime.GOOS != "windows" {
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, tail)
	}
	return nil
}

//go:build linux

package wayland

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/oa/oa/desktop/wayland/wire"
	"github.com/oa/oa/internal/envlist"
)

// refocus is the wait for the focus to come back. A key that is pressed sooner goes to nobody.
const refocus = 200 * time.Millisecond

// wlClipboard is the last resort. Its programs get at the clipboard by taking the focus for a moment with a tiny window.
type wlClipboard struct{ environ []string }

// displayVariables leaves out the client's keys, and whatever would load code into a program that runs outside the sandbox.
func (w wlClipboard) displayVariables() (environ []string) {
	for _, name := range []string{"PATH", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"} {
		if value := envlist.Get(w.environ, name); value != "" {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}

func (w wlClipboard) command(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	for _, dir := range filepath.SplitList(envlist.Get(w.environ, "PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			cmd := exec.CommandContext(ctx, path, args...)
			cmd.Env, cmd.Dir, cmd.WaitDelay = w.displayVariables(), "/", time.Second
			// They hand the copying to a cat, which would stay for as long as the other end hangs.
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
			return cmd, nil
		}
	}
	return nil, unsupportedError("this desktop gives oa its clipboard only through " + name + "; install the package wl-clipboard")
}

// paste returns "" when wl-paste fails, which is how it says that nothing is copied.
func (w wlClipboard) paste(ctx context.Context, args ...string) (string, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd, err := w.command(running, "wl-paste", args...)
	if err != nil {
		return "", err
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return "", err
	}
	cmd.Stdout = theirs
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return "", errors.Join(err, ours.Close())
	}
	text, err := readPasted(ctx, ours)
	stop()
	_ = cmd.Wait()
	return text, err
}

func (w wlClipboard) Pasted(ctx context.Context) (string, error) {
	defer func() { _ = pause(ctx, refocus) }()
	types, err := w.paste(ctx, "--list-types")
	if err != nil {
		return "", err
	}
	mime, err := textType(strings.Split(types, "\n"))
	if mime == "" {
		return "", err
	}
	return w.paste(ctx, "--no-newline", "--type", mime)
}

// offer leaves wl-copy in the background, where it ends when something else is copied. It takes only one type.
func (w wlClipboard) offer(ctx context.Context, text string, types []string) error {
	ctx, cancel := context.WithTimeout(ctx, wire.Patience)
	defer cancel()
	defer func() { _ = pause(ctx, refocus) }()
	cmd, err := w.command(ctx, "wl-copy", "--type", types[0])
	if err != nil {
		return err
	}
	cmd.Stdin = strings.NewReader(text)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("wl-copy failed (%w); close any open menu or overview, which keeps the focus from it", errors.Join(ctx.Err(), err))
	}
	return nil
}

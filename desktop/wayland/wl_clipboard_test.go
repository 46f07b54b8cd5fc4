//go:build linux

package wayland

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/desktop/wayland/swaytest"
)

// fakePaste has a script stand in for wl-paste, and returns its path.
func fakePaste(t *testing.T, script string) (wlClipboard, string) {
	path := filepath.Join(t.TempDir(), "wl-paste")
	check(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700))
	return wlClipboard{[]string{"PATH=/nowhere", "SOME_KEY=dummy", "WAYLAND_DISPLAY=none", "PATH=" + filepath.Dir(path) + ":" + os.Getenv("PATH")}}, path
}

func TestWlPasteGetsOnlyTheDisplaysVariables(t *testing.T) {
	w, _ := fakePaste(t, `printf %s "$WAYLAND_DISPLAY,$SOME_KEY"`)
	if got, err := w.paste(t.Context()); got != "none," || err != nil {
		t.Errorf("it saw %q, %v", got, err)
	}
}

func TestWlPasteThatHangsIsEndedWithItsChild(t *testing.T) {
	w, path := fakePaste(t, `sleep 120 & echo $! > "$0.child"; wait`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error)
	go func() { _, err := w.paste(ctx); done <- err }()
	var child []byte
	swaytest.Until(t, "its child", func() bool { child, _ = os.ReadFile(path + ".child"); return len(child) > 0 })
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	swaytest.Until(t, "the child's end", func() bool {
		command, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(child)) + "/cmdline")
		return len(command) == 0
	})
}

//go:build linux

package x11

import (
	"context"
	"errors"
	"image"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
)

func TestAddress(t *testing.T) {
	for name, want := range map[string]address{
		":1": {number: 1}, "unix:2.1": {number: 2, screen: 1}, "localhost:10.0": {host: "localhost", number: 10},
		"tcp/[::1]:3": {host: "::1", number: 3}, "/tmp/launchd/org.xquartz:0": {host: "/tmp/launchd/org.xquartz"},
	} {
		want.name, want.authority = name, "/home/a/.Xauthority"
		if got, err := parseAddress([]string{"HOME=/home/a", "DISPLAY=" + name}); got != want || err != nil {
			t.Errorf("%s gives %+v, %v", name, got, err)
		}
	}
	for _, name := range []string{"", "0", ":", ":-1", ":x", ":0.y"} {
		if _, err := parseAddress([]string{"DISPLAY=" + name}); err == nil || !strings.Contains(err.Error(), "DISPLAY") {
			t.Errorf("%q gives %v", name, err)
		}
	}
}

func TestCookieIsThatOfTheHostAndDisplay(t *testing.T) {
	host, _ := os.Hostname()
	var file []byte
	for _, fields := range [][]string{
		{"not-" + host, "4", cookieScheme, "other host"}, {host, "40", cookieScheme, "other display"},
		{host, "4", "XDM-AUTHORIZATION-1", "other scheme"}, {host, "4", cookieScheme, "right"},
	} {
		file = append(file, 1, 0)
		for _, field := range fields {
			file = append(append(file, 0, byte(len(field))), field...)
		}
	}
	a := address{number: 4, authority: filepath.Join(t.TempDir(), "cookies")}
	for size := range len(file) + 1 {
		desktoptest.Check(t, os.WriteFile(a.authority, file[:size], 0o600))
		if got := a.cookie(&net.UnixAddr{}); (string(got) == "right") != (size == len(file)) || size < len(file) && got != nil {
			t.Errorf("%d bytes of the file give %q", size, got)
		}
	}
}

func TestDesktopErrorsNameTheRepair(t *testing.T) {
	r := newRig(t, desktoptest.Options{NoWindowManager: true, ServerArgs: []string{"-extension", extTest}})
	if _, err := Open(r.ctx, append(r.desk.Environ(), "XAUTHORITY=/dev/null"), nil); err == nil || !strings.Contains(err.Error(), "XAUTHORITY") {
		t.Errorf("no cookie gives %v", err)
	}
	if err := r.Type(r.ctx, "a"); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "+extension XTEST") {
		t.Errorf("no XTEST gives %v", err)
	}
}

func (r *rig) everyCall() map[string]func(context.Context) error {
	second := func(_ any, err error) error { return err }
	return map[string]func(context.Context) error{
		"Wake":     r.Wake,
		"Monitors": func(ctx context.Context) error { return second(r.Monitors(ctx)) },
		"Capture": func(ctx context.Context) error {
			return second(r.Capture(ctx, screen.Monitor{}, image.Rect(0, 0, 9, 9)))
		},
		"Windows": func(ctx context.Context) error { return second(r.Windows(ctx)) },
		"Pasted":  func(ctx context.Context) error { return second(r.Pasted(ctx)) },
		"Copy":    func(ctx context.Context) error { return r.Copy(ctx, "a") },
		"Click":   func(ctx context.Context) error { return r.Click(ctx, pt(9, 9), screen.Left, 1) },
		"Type":    func(ctx context.Context) error { return r.Type(ctx, "é") },
		"Watch":   func(ctx context.Context) error { return r.Watch(ctx, stopChord, func(error) {}) },
		"Record":  func(ctx context.Context) error { return r.Record(ctx, func(screen.Gesture) {}) },
	}
}

func (r *rig) expectOfEveryCall(limit time.Duration, want error) {
	r.t.Helper()
	var calls sync.WaitGroup
	for name, call := range r.everyCall() {
		calls.Go(func() {
			ctx, cancel := context.WithTimeout(r.ctx, limit)
			defer cancel()
			if err := call(ctx); !errors.Is(err, want) {
				r.t.Errorf("%s gives %v, not %v", name, err, want)
			}
		})
	}
	calls.Wait()
}

func TestDesktopDeadServerIsGone(t *testing.T) {
	r := newRig(t, desktoptest.Options{NoWindowManager: true})
	r.expectOfEveryCall(time.Minute, nil)
	r.desk.Server.Stop(time.Minute)
	r.expectOfEveryCall(time.Minute, screen.ErrGone)
	r.ok(r.Close())
}

func TestDesktopHungServerHangsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, desktoptest.Options{NoWindowManager: true})
	r.expectOfEveryCall(time.Minute, nil)
	r.ok(r.Move(r.ctx, pt(300, 300)))
	r.ok(syscall.Kill(r.desk.Server.Pid(), syscall.SIGSTOP))
	r.expectOfEveryCall(50*time.Millisecond, context.DeadlineExceeded)
	r.expectOfEveryCall(time.Minute, screen.ErrGone)
	r.ok(syscall.Kill(r.desk.Server.Pid(), syscall.SIGCONT))
	if at, _, err := r.open().pointerAt(); at != image.Pt(300, 300) {
		t.Errorf("a click that had been given up moved the pointer to %v, %v", at, err)
	}
}

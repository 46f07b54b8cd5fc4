//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/desktop"
	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/specimen"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// An office is a world with an X11 desktop.
type office struct {
	*world
	x     *desktoptest.Desktop
	scale int
}

func newOffice(t *testing.T, programs ...string) *office {
	return newOfficeWith(t, desktoptest.Options{}, modelserver.Config{}, programs...)
}

func newOfficeWith(t *testing.T, o desktoptest.Options, config modelserver.Config, programs ...string) *office {
	return newWorldIn(t, "", config).withDesktop(o, programs...)
}

func (w *world) withDesktop(o desktoptest.Options, programs ...string) *office {
	d := &office{w, desktoptest.New(w.T, o, append(programs, "xdotool")...), max(o.Scale, 1)}
	w.join(d.x.Environ())
	// A program that oa opens outlives it, and writes its settings as the desktop ends.
	w.setenv("XDG_CONFIG_HOME="+d.x.Home, "XDG_DATA_HOME="+d.x.Home, "XDG_CACHE_HOME="+d.x.Home)
	return d
}

// join takes a desktop's variables, but not its folders.
func (w *world) join(environ []string) {
	w.setenv(slices.DeleteFunc(environ, func(entry string) bool { return strings.HasPrefix(entry, "HOME=") || strings.HasPrefix(entry, "PATH=") })...)
}

type shown struct {
	*specimen.Specimen
	d *office
}

func (d *office) show(kind specimen.Kind) shown {
	d.Helper()
	// Chromium has a tree only if oa has asked the session for trees before it starts.
	d.does("desktop_window", "{}")
	s, err := specimen.Start(d.Context(), d.x, kind, d.scale)
	desktoptest.Check(d, err)
	d.Cleanup(s.Close)
	d.does("desktop_window", `{"action":"focus","name":%q}`, kind)
	return shown{s, d}
}

// reacts wants the next reactions to be just these.
func (s shown) reacts(want ...string) {
	s.d.Helper()
	for _, text := range want {
		select {
		case line := <-s.Lines:
			if line.Text != text {
				s.d.Fatalf("the program says %q, want %q", line.Text, text)
			}
		case <-time.After(patience):
			s.d.Fatalf("the program did not say %q", text)
		}
	}
	if more := s.Drain(100 * time.Millisecond); more != nil {
		s.d.Fatalf("the program also says %v", more)
	}
}

type toolReply struct {
	OK     bool
	Output string
	Data   desktop.Acted
}

func (w *world) tool(name, format string, args ...any) toolReply {
	w.Helper()
	return decode[toolReply](w, w.start("tool", "--json", name, fmt.Sprintf(format, args...)).wait().stdout.String())
}

func (w *world) does(name, format string, args ...any) toolReply {
	w.Helper()
	reply := w.tool(name, format, args...)
	if !reply.OK {
		w.Fatalf("%s %s: %s", name, fmt.Sprintf(format, args...), reply.Output)
	}
	return reply
}

func (w *world) click(target string) toolReply {
	w.Helper()
	return w.does("desktop_click", `{"target":%q}`, target)
}

// refuses wants a call to fail, and say why.
func (w *world) refuses(name, args string, parts ...string) toolReply {
	w.Helper()
	reply := w.tool(name, "%s", args)
	if reply.OK {
		w.Fatalf("%s %s was done: %s", name, args, reply.Output)
	}
	w.holds(reply.Output, parts...)
	return reply
}

// byHand is the owner's own input.
func (d *office) byHand(args ...string) {
	d.Helper()
	d.x.MustOutput(d, "xdotool", args...)
}

func (d *office) clickByHand(target string) {
	d.Helper()
	d.does("desktop_wait", `{"target":%q,"timeout":60}`, target)
	at := d.does("desktop_click", `{"target":%q,"dry_run":true}`, target).Data
	d.byHand("mousemove", fmt.Sprint(*at.X), fmt.Sprint(*at.Y), "click", "1", "sleep", "1")
}

//go:build linux

package swaytest

import (
	"cmp"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/oa/oa/desktop/wayland/keymap"
	"github.com/oa/oa/desktop/wayland/wire"
)

// nobody runs sway in root's place, which it refuses.
const nobody = 65534

// An Output is a monitor. They are named HEADLESS-1 and so on.
type Output struct {
	// Pixels is 1280×800 unless set, and Scale 1.
	Pixels image.Point
	Scale  float64
	// Position is in layout units.
	Position image.Point
	// Transform is sway's, such as "90" or "flipped".
	Transform string
}

// Options may be left empty, for one monitor.
type Options struct {
	Outputs []Output
	// Config is added to sway's, such as `for_window [app_id=".*"] floating enable`.
	Config string
	// NoDevices leaves the seat without the keyboard and the mouse that a real one has.
	NoDevices bool
	// Xwayland sets DISPLAY too. Start X programs with RunX11.
	Xwayland bool
}

// A Sway is a Session with its compositor.
type Sway struct {
	*Session
	Compositor *Program
	// dir is sway's own runtime folder.
	dir string
}

// Start runs one until the test ends, or skips the test. Other programs run as the test's own user.
func Start(t testing.TB, o Options) *Sway {
	t.Helper()
	Need(t, "sway", "swaymsg")
	if o.Xwayland {
		Need(t, "Xwayland")
	}
	if len(o.Outputs) == 0 {
		o.Outputs = []Output{{}}
	}
	s := &Sway{Session: NewSession(t)}
	var err error
	s.dir, err = os.MkdirTemp("", "sway")
	s.check(err)
	t.Cleanup(func() { _ = os.RemoveAll(s.dir) })
	if os.Geteuid() == 0 {
		s.check(os.Chown(s.dir, nobody, nobody))
	}
	config := filepath.Join(s.dir, "config")
	s.check(os.WriteFile(config, []byte(o.config()), 0o644))
	s.check(os.Chmod(config, 0o644))
	cmd := s.asSway(s.Command("sway", "--unsupported-gpu", "--config", config))
	cmd.Env = append(cmd.Env, "WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1", fmt.Sprint("WLR_HEADLESS_OUTPUTS=", len(o.Outputs)))
	s.Compositor = s.RunCommand(cmd)
	// Asked to end, sway removes Xwayland's socket and lock file.
	t.Cleanup(func() {
		if !s.Compositor.Ended() && o.Xwayland {
			_ = syscall.Kill(s.Compositor.PID, syscall.SIGTERM)
			s.Compositor.Wait()
		}
	})

	var said []byte
	Until(t, "sway", func() bool {
		s.Compositor.mustLive()
		said, _ = os.ReadFile(filepath.Join(s.dir, "ready"))
		return strings.HasSuffix(string(said), "\n")
	})
	names := strings.Fields(string(said))
	socket := filepath.Join(s.dir, names[0])
	s.check(os.Symlink(socket, filepath.Join(s.Bus.Dir, names[0])))
	s.Setenv("WAYLAND_DISPLAY="+names[0], "SWAYSOCK="+names[1], "XDG_CURRENT_DESKTOP=sway")
	if !o.NoDevices {
		s.plugIn(socket)
	}
	s.StartAccessibility()
	if o.Xwayland {
		s.Setenv("DISPLAY=" + names[len(names)-1])
	}
	return s
}

func (o Options) config() string {
	var text strings.Builder
	if !o.Xwayland {
		text.WriteString("xwayland disable\n")
	}
	text.WriteString("swaybg_command -\nswaynag_command -\nfocus_follows_mouse no\n")
	for i, output := range o.Outputs {
		pixels := cmp.Or(output.Pixels, image.Pt(1280, 800))
		fmt.Fprintf(&text, "output HEADLESS-%d resolution %dx%d position %d %d scale %g transform %s\n",
			i+1, pixels.X, pixels.Y, output.Position.X, output.Position.Y, cmp.Or(output.Scale, 1), cmp.Or(output.Transform, "normal"))
	}
	return text.String() + o.Config + "\nexec printenv WAYLAND_DISPLAY SWAYSOCK DISPLAY | xargs > ready\n"
}

func (s *Sway) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Sway) asSway(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env, cmd.Dir = append(cmd.Env, "HOME="+s.dir, "XDG_RUNTIME_DIR="+s.dir), s.dir
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// plugIn gives the seat a mouse and a keyboard that are never used.
func (s *Sway) plugIn(socket string) {
	const create, setKeymap, xkbText = 0, 0, 1
	conn, err := wire.Dial(s.t.Context(), socket)
	s.check(err)
	s.t.Cleanup(conn.Close)
	text := new(keymap.Map).String() + "\x00"
	file, err := wire.Memory(0)
	s.check(err)
	defer file.Close()
	_, err = file.WriteString(text)
	s.check(err)
	seat := conn.Bind("wl_seat", 1, nil)
	conn.Create(conn.Bind("zwlr_virtual_pointer_manager_v1", 1, nil).Do(create, seat, wire.New{}), nil)
	keyboard := conn.Create(conn.Bind("zwp_virtual_keyboard_manager_v1", 1, nil).Do(create, seat, wire.New{}), nil)
	conn.Send(keyboard.Do(setKeymap, wire.Uint(xkbText), wire.File{File: file}, wire.Uint(len(text))))
	s.check(conn.Sync(s.t.Context()))
}

// RunX11 starts a program as sway's own user, the only one whom Xwayland admits.
func (s *Sway) RunX11(name string, args ...string) *Program {
	s.t.Helper()
	cmd := s.asSway(s.Command(name, args...))
	cmd.Env = append(cmd.Env, "GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb", "NO_AT_BRIDGE=1")
	return s.RunCommand(cmd)
}

// Msg runs swaymsg, and returns what it printed.
func (s *Sway) Msg(args ...string) string {
	s.t.Helper()
	out, err := s.Command("swaymsg", append([]string{"--raw"}, args...)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("swaymsg %q: %v: %s", args, err, out)
	}
	return string(out)
}

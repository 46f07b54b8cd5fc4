//go:build linux

package wayland

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/session/bustest"
)

const portalPath, portalPrefix = "/org/freedesktop/portal/desktop", "org.freedesktop.portal."

type vardict = map[string]dbus.Variant

type scriptedStream struct {
	Node       uint32
	Properties vardict
}

// A scriptedPortal has all the interfaces at their newest, and keeps a log of the input.
type scriptedPortal struct {
	t    *testing.T
	conn *dbus.Conn
	dir  string

	mu sync.Mutex
	// answer is the code for requests that ask the owner. While absent is set, their answers wait in late.
	answer  uint32
	absent  bool
	late    []func()
	devices uint32
	streams []scriptedStream
	picture image.Image
	// session and shortcuts are the newest of each kind.
	session, shortcuts dbus.ObjectPath
	// tokens has what each session offered to restore.
	tokens  []string
	log     []string
	dialogs int
	// pasted is what a program gets that pastes.
	pasted chan string
}

func (p *scriptedPortal) with(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func (p *scriptedPortal) takeLog() (log string) {
	p.with(func() { log, p.log = strings.Join(p.log, ", "), nil })
	return log
}

func handle(kind string, sender dbus.Sender, token dbus.Variant) dbus.ObjectPath {
	return dbus.ObjectPath(fmt.Sprintf("%s/%s/%s/%s", portalPath, kind, strings.ReplaceAll(string(sender[1:]), ".", "_"), token.Value()))
}

// respond signals before the call returns, which a client must be ready for.
func (p *scriptedPortal) respond(sender dbus.Sender, opts vardict, asks bool, results func() vardict) (dbus.ObjectPath, *dbus.Error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	path := handle("request", sender, opts["handle_token"])
	answer := func() {
		if asks && p.answer != 0 {
			_ = p.conn.Emit(path, portalPrefix+"Request.Response", p.answer, vardict{})
		} else {
			_ = p.conn.Emit(path, portalPrefix+"Request.Response", uint32(0), results())
		}
	}
	if asks {
		p.dialogs++
	}
	if asks && p.absent {
		p.late = append(p.late, answer)
	} else {
		answer()
	}
	return path, nil
}

func (p *scriptedPortal) ownerReturns() {
	p.with(func() {
		for _, answer := range p.late {
			answer()
		}
		p.late, p.absent = nil, false
	})
}

func (p *scriptedPortal) note(session dbus.ObjectPath, words ...any) (err *dbus.Error) {
	p.with(func() {
		if session != p.session {
			err = dbus.NewError("org.freedesktop.DBus.Error.AccessDenied", []any{"Invalid session"})
			return
		}
		p.log = append(p.log, strings.TrimSpace(fmt.Sprintln(words...)))
	})
	return err
}

func (p *scriptedPortal) screenshot() vardict {
	file, err := os.CreateTemp(p.dir, "Screenshot from *.png")
	if err == nil {
		defer file.Close()
		err = png.Encode(file, p.picture)
	}
	if err != nil {
		p.t.Error(err)
		return nil
	}
	return vardict{"uri": dbus.MakeVariant((&url.URL{Scheme: "file", Path: file.Name()}).String())}
}

func (p *scriptedPortal) files() []string {
	names, _ := filepath.Glob(filepath.Join(p.dir, "*"))
	return names
}

// lend returns the descriptor of a pipe's end, which stays open for as long as the reply needs it.
func (p *scriptedPortal) lend(end *os.File) (dbus.UnixFD, *dbus.Error) {
	fd := end.Fd()
	p.t.Cleanup(func() { _ = end.Close() })
	return dbus.UnixFD(fd), nil
}

func servePortal(t *testing.T, bus *bustest.Bus, monitors []image.Rectangle) *scriptedPortal {
	p := &scriptedPortal{t: t, conn: bus.Own(portalName), dir: t.TempDir(), devices: 3, pasted: make(chan string, 1)}
	v := dbus.MakeVariant
	for i, m := range monitors {
		type pair struct{ X, Y int32 }
		p.streams = append(p.streams, scriptedStream{uint32(40 + i), vardict{"position": v(pair{int32(m.Min.X), int32(m.Min.Y)}), "size": v(pair{int32(m.Dx()), int32(m.Dy())})}})
	}
	type path = dbus.ObjectPath
	nothing := func() vardict { return vardict{} }
	creating := func(newest *path) any {
		return func(s dbus.Sender, o vardict) (path, *dbus.Error) {
			return p.respond(s, o, false, func() vardict {
				*newest = handle("session", s, o["session_handle_token"])
				return vardict{"session_handle": v(string(*newest))}
			})
		}
	}
	noting := func(what string) any {
		return func(s path, _ vardict, code int32, state uint32) *dbus.Error { return p.note(s, what, code, state) }
	}
	var writing, reading *os.File
	for iface, methods := range map[string]map[string]any{
		"Screenshot": {"Screenshot": func(s dbus.Sender, _ string, o vardict) (path, *dbus.Error) {
			return p.respond(s, o, true, p.screenshot)
		}},
		"ScreenCast": {"SelectSources": func(s dbus.Sender, _ path, o vardict) (path, *dbus.Error) { return p.respond(s, o, false, nothing) }},
		"RemoteDesktop": {
			"CreateSession": creating(&p.session),
			"SelectDevices": func(s dbus.Sender, _ path, o vardict) (path, *dbus.Error) {
				token, _ := o["restore_token"].Value().(string)
				p.with(func() { p.tokens = append(p.tokens, token) })
				return p.respond(s, o, false, nothing)
			},
			"Start": func(s dbus.Sender, _ path, _ string, o vardict) (path, *dbus.Error) {
				return p.respond(s, o, true, func() vardict {
					return vardict{"devices": v(p.devices), "streams": v(p.streams), "clipboard_enabled": v(true), "restore_token": v(fmt.Sprint("token", len(p.tokens)))}
				})
			},
			"NotifyPointerMotionAbsolute": func(s path, _ vardict, node uint32, x, y float64) *dbus.Error { return p.note(s, "move", node, x, y) },
			"NotifyPointerAxisDiscrete":   func(s path, _ vardict, axis uint32, steps int32) *dbus.Error { return p.note(s, "wheel", axis, steps) },
			"NotifyPointerButton":         noting("button"),
			"NotifyKeyboardKeysym":        noting("sym"),
			"NotifyKeyboardKeycode":       noting("code"),
		},
		"Clipboard": {
			"RequestClipboard": func(path, vardict) *dbus.Error { return nil },
			"SetSelection": func(s path, o vardict) *dbus.Error {
				if types, _ := o["mime_types"].Value().([]string); slices.Contains(types, passwordHint) {
					return p.note(s, "copy secret")
				}
				return p.note(s, "copy")
			},
			"SelectionRead": func(path, string) (dbus.UnixFD, *dbus.Error) {
				out, in, _ := os.Pipe()
				_, _ = in.WriteString("theirs")
				_ = in.Close()
				return p.lend(out)
			},
			"SelectionWrite": func(path, uint32) (dbus.UnixFD, *dbus.Error) {
				p.mu.Lock()
				defer p.mu.Unlock()
				reading, writing, _ = os.Pipe()
				return p.lend(writing)
			},
			"SelectionWriteDone": func(path, uint32, bool) *dbus.Error {
				p.mu.Lock()
				defer p.mu.Unlock()
				defer reading.Close()
				_ = writing.Close()
				text, _ := io.ReadAll(reading)
				p.pasted <- string(text)
				return nil
			},
		},
		"GlobalShortcuts": {
			"CreateSession": creating(&p.shortcuts),
			"BindShortcuts": func(s dbus.Sender, _ path, wanted []struct {
				ID      string
				Options vardict
			}, _ string, o vardict) (path, *dbus.Error) {
				p.with(func() { p.log = append(p.log, fmt.Sprint("bind ", wanted[0].Options["preferred_trigger"].Value())) })
				return p.respond(s, o, true, nothing)
			},
		},
	} {
		check(t, p.conn.ExportMethodTable(methods, portalPath, portalPrefix+iface))
	}
	bustest.Properties{"version": v(uint32(2))}.Serve(t, p.conn, portalPath)
	return p
}

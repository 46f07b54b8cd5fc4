//go:build linux

package wayland

import (
	"fmt"
	"image"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/oa/oa/desktop/session/bustest"
	"github.com/oa/oa/desktop/wayland/keymap"
	"github.com/oa/oa/desktop/wayland/wire"
)

// A compositor is a scripted one, for what headless sway cannot do.
type compositor struct {
	// globals come on top of a seat, shared memory and the monitors.
	globals  []string
	monitors []image.Rectangle
	// shown is what every monitor holds, with no data for a copy that fails.
	shown frame

	mu  sync.Mutex
	off bool
	bus *bustest.Bus
}

// start returns the variables of a session that sets DISPLAY too, to one that nothing can open.
func (c *compositor) start(t *testing.T) []string {
	c.bus = bustest.Start(t)
	if c.monitors == nil {
		c.monitors = []image.Rectangle{{Max: c.shown.transform.size(c.shown.size)}}
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(c.bus.Dir, "wayland-0")})
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for socket, err := listener.AcceptUnix(); err == nil; socket, err = listener.AcceptUnix() {
			go (&client{compositor: c, socket: socket, kinds: map[wire.ID]string{1: "wl_display"}, outputs: map[wire.ID]image.Rectangle{}}).serve()
		}
	}()
	return []string{"XDG_RUNTIME_DIR=" + c.bus.Dir, "WAYLAND_DISPLAY=wayland-0", "DISPLAY=" + c.bus.Dir + "/none:0"}
}

type client struct {
	*compositor
	socket  *net.UnixConn
	kinds   map[wire.ID]string
	outputs map[wire.ID]image.Rectangle
	memory  *os.File
}

func (c *client) serve() {
	defer c.socket.Close()
	reader := wire.Reader{Socket: c.socket}
	for r, err := reader.Next(); err == nil; r, err = reader.Next() {
		c.mu.Lock()
		request := fmt.Sprint(c.kinds[r.Object], " ", r.Opcode)
		c.core(request, r)
		c.capture(request, r)
		c.mu.Unlock()
	}
}

// emit uses that events are laid out as requests are.
func (c *client) emit(events ...wire.Request) { _, _ = c.socket.Write(wire.Encode(events...)) }

func (c *client) create(r *wire.Event, kind string) wire.ID {
	id := r.ID()
	c.kinds[id] = kind
	return id
}

func ints(values ...int) (args []wire.Arg) {
	for _, v := range values {
		args = append(args, wire.Int(v))
	}
	return args
}

func (c *client) core(request string, r *wire.Event) {
	switch request {
	case "wl_display 0":
		id := r.ID()
		c.emit(id.Do(0, wire.Uint(0)), r.Object.Do(1, id))
	case "wl_display 1":
		id := c.create(r, "wl_registry")
		for name, iface := range slices.Concat(slices.Repeat([]string{"wl_output"}, len(c.monitors)), c.globals, []string{"wl_seat", "wl_shm", "zxdg_output_manager_v1"}) {
			c.emit(id.Do(0, wire.Uint(name), wire.Text(iface), wire.Uint(3)))
		}
	case "wl_registry 0":
		name, iface, _ := r.Uint(), r.Text(), r.Uint()
		switch id := c.create(r, iface); iface {
		case "wl_seat":
			c.emit(id.Do(0, wire.Uint(hasPointer|hasKeyboard)))
		case "wl_output":
			c.outputs[id] = c.monitors[name]
			mode := c.shown.transform.size(c.monitors[name].Size())
			c.emit(id.Do(0, append(ints(0, 0, 0, 0, 0), wire.Text(""), wire.Text(""), wire.Uint(c.shown.transform))...), id.Do(1, ints(1, mode.X, mode.Y, 0)...))
		}
	case "zxdg_output_manager_v1 1":
		id, bounds := r.ID(), c.outputs[r.ID()]
		c.kinds[id] = "xdg_output"
		c.emit(id.Do(0, ints(bounds.Min.X, bounds.Min.Y)...), id.Do(1, ints(bounds.Dx(), bounds.Dy())...))
	case "wl_seat 1":
		text := new(keymap.Map).String()
		file, _ := wire.Memory(0)
		defer file.Close()
		_, _ = file.WriteString(text)
		_, _, _ = c.socket.WriteMsgUnix(wire.Encode(c.create(r, "wl_keyboard").Do(0, ints(1, len(text))...)), unix.UnixRights(int(file.Fd())), nil)
	case "zwlr_output_power_manager_v1 0":
		c.emit(c.create(r, "power").Do(0, map[bool]wire.Uint{false: 1, true: 0}[c.off]))
	case "power 0":
		c.off = r.Uint() == 0
	case "org_kde_kwin_dpms_manager 0":
		id := c.create(r, "dpms")
		c.emit(id.Do(0, wire.Uint(1)), id.Do(1, map[bool]wire.Uint{false: 0, true: 3}[c.off]), id.Do(2))
	case "dpms 0":
		c.off = r.Uint() != 0
	}
}

func (c *client) capture(request string, r *wire.Event) {
	const unreadable = 0x3231564e
	f := c.shown
	filled := func() bool {
		defer c.memory.Close()
		_, err := c.memory.WriteAt(f.data, 0)
		return err == nil && f.data != nil && !c.off
	}
	switch request {
	case "wl_shm 0":
		c.memory = r.File()
	case screencopy + " 0":
		id := c.create(r, "wlr frame")
		c.emit(id.Do(0, ints(int(f.format), f.size.X, f.size.Y, f.stride)...), id.Do(6))
	case "wlr frame 0":
		if filled() {
			c.emit(r.Object.Do(1, map[bool]wire.Uint{true: 1}[f.inverted]), r.Object.Do(2, ints(0, 0, 0)...))
		} else {
			c.emit(r.Object.Do(3))
		}
	case imageCopy + " 0":
		id := c.create(r, "ext session")
		c.emit(id.Do(1, wire.Uint(unreadable)), id.Do(1, wire.Uint(f.format)), id.Do(1, wire.Uint(unreadable)), id.Do(0, ints(f.size.X, f.size.Y)...), id.Do(4))
	case "ext session 0":
		c.create(r, "ext frame")
	case "ext frame 3":
		if filled() {
			c.emit(r.Object.Do(0, wire.Uint(f.transform)), r.Object.Do(3))
		} else {
			c.emit(r.Object.Do(4, wire.Uint(0)))
		}
	}
}

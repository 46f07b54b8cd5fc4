package atspi

import (
	"context"
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	// patience is for a program to list its windows. One that has overrun it gets only a glance until it answers again.
	patience = time.Second
	glance   = 60 * time.Millisecond
)

// The toolkits whose ways differ, as they name themselves.
const (
	GTK3     = "gtk"
	GTK4     = "GTK"
	Chromium = "Chromium"
)

// An app is a program on the bus.
type app struct {
	pid int
	met time.Time
	// direct is its own socket, which spares each call two trips through the bus's daemon.
	direct atomic.Pointer[dbus.Conn]
	hung   atomic.Bool

	mu            sync.Mutex
	known         bool
	name, toolkit string
}

// A Frame is a window as its program describes it.
type Frame struct {
	Ref
	App, Toolkit, Title string
	PID                 int
	// Box is in the program's own units, and on Wayland not where the window is.
	Box                  image.Rectangle
	Active, Modal, Popup bool

	met time.Time
}

// Frames returns the windows that are showing. It asks nothing of a program for which skip is true.
func (b *Bus) Frames(ctx context.Context, skip func(pid int) bool) ([]Frame, error) {
	listing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var roots []Ref
	if err := b.conn.Object(prefix+"Registry", rootPath).CallWithContext(listing, prefix+"Accessible.GetChildren", 0).Store(&roots); err != nil {
		return nil, err
	}
	b.keepApps(roots)
	frames := make([][]Frame, len(roots))
	var all sync.WaitGroup
	for i, root := range roots {
		all.Go(func() {
			if a := b.appOf(listing, root); !skip(a.pid) {
				frames[i] = b.framesOf(ctx, a, root)
			}
		})
	}
	all.Wait()
	return slices.Concat(frames...), ctx.Err()
}

func (b *Bus) keepApps(roots []Ref) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for owner, a := range b.apps {
		if !slices.ContainsFunc(roots, func(r Ref) bool { return r.Owner == owner }) {
			delete(b.apps, owner)
			if conn := a.direct.Swap(nil); conn != nil {
				_ = conn.Close()
			}
		}
	}
}

func (b *Bus) knownApp(owner string) *app {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.apps[owner]
}

func (b *Bus) appOf(ctx context.Context, root Ref) *app {
	if a := b.knownApp(root.Owner); a != nil {
		return a
	}
	var pid uint32
	_ = b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, root.Owner).Store(&pid)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.apps[root.Owner] == nil {
		b.apps[root.Owner] = &app{pid: int(pid), met: time.Now()}
	}
	return b.apps[root.Owner]
}

func (b *Bus) route(r Ref) *dbus.Conn {
	if a := b.knownApp(r.Owner); a != nil {
		if conn := a.direct.Load(); conn != nil && conn.Connected() {
			return conn
		}
	}
	return b.conn
}

func (b *Bus) introduce(ctx context.Context, a *app, root Ref) (name, toolkit string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.known {
		return a.name, a.toolkit
	}
	named, made := b.askProperty(ctx, root, "Accessible", "Name"), b.askProperty(ctx, root, "Application", "ToolkitName")
	address := answerOrZero[string](b.ask(ctx, root, prefix+"Application.GetApplicationBusAddress"))
	a.name, a.toolkit = answerOrZero[string](named), answerOrZero[string](made)
	if conn, err := dial(ctx, address, func(*dbus.Conn) error { return nil }); err == nil {
		a.direct.Store(conn)
	}
	// Chromium builds the trees of its pages only for a reader that asks this.
	_ = answerOrZero[map[string]string](b.ask(ctx, root, prefix+"Accessible.GetAttributes"))
	a.known = ctx.Err() == nil
	return a.name, a.toolkit
}

func (b *Bus) framesOf(ctx context.Context, a *app, root Ref) (frames []Frame) {
	wait := patience
	if a.hung.Load() {
		wait = glance
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer func() { a.hung.Store(ctx.Err() != nil) }()
	name, toolkit := b.introduce(ctx, a, root)
	for _, ref := range answerOrZero[[]Ref](b.ask(ctx, root, prefix+"Accessible.GetChildren")) {
		role, title, box := b.ask(ctx, ref, prefix+"Accessible.GetRole"), b.askProperty(ctx, ref, "Accessible", "Name"), b.askBox(ctx, ref, toolkit)
		state := stateOf(b.ask(ctx, ref, prefix+"Accessible.GetState"))
		kind := kind(answerOrZero[uint32](role))
		if !state.has(showing) && (toolkit != GTK4 || !state.has(visible)) || kind == toolTip {
			continue
		}
		frames = append(frames, Frame{
			Ref: ref, App: name, Toolkit: toolkit, PID: a.pid, Title: answerOrZero[string](title), Box: boxOf(box),
			Active: state.has(active), Modal: state.has(modal), Popup: kind == window || kind == popupMenu || kind == menu, met: a.met,
		})
	}
	return frames
}

func (b *Bus) askBox(ctx context.Context, r Ref, toolkit string) question {
	const onScreen, inWindow = uint32(0), uint32(1)
	if toolkit == GTK4 {
		// It has no screen positions, and gives every node the origin.
		return b.ask(ctx, r, prefix+"Component.GetExtents", inWindow)
	}
	return b.ask(ctx, r, prefix+"Component.GetExtents", onScreen)
}

func boxOf(q question) image.Rectangle {
	// GTK puts what it has not placed at the smallest integer.
	const farthest = 1 << 24
	e := answerOrZero[struct{ X, Y, W, H int32 }](q)
	if e.W <= 0 || e.H <= 0 || e.X < -farthest || e.Y < -farthest {
		return image.Rectangle{}
	}
	return image.Rect(int(e.X), int(e.Y), int(e.X)+int(e.W), int(e.Y)+int(e.H))
}

// Content returns the part of a frame's Box that its children fill, which leaves out the shadow that it draws.
func (b *Bus) Content(ctx context.Context, f Frame) (content image.Rectangle) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, child := range answerOrZero[[]Ref](b.ask(ctx, f.Ref, prefix+"Accessible.GetChildren")) {
		content = content.Union(boxOf(b.askBox(ctx, child, f.Toolkit)).Intersect(f.Box))
	}
	return content
}

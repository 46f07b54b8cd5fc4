//go:build linux

package wayland

import (
	"context"
	"image"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/wire"
)

const (
	foreignToplevels = "zwlr_foreign_toplevel_manager_v1"

	onToplevel                                            = 0
	onTitle, onAppID, onState, onClosed, onParent         = 0, 1, 4, 6, 7
	unsetMinimized, activate, closeToplevel, dropToplevel = 3, 4, 5, 7
	minimizedState, activatedState                        = 1, 2
)

// toplevels are windows without places or processes. Their order is that of the focus, the nearest thing to a stack.
type toplevels struct {
	d *display

	mu  sync.Mutex
	all []*toplevel
	// count gives ids, since a handle's number is used again.
	count int
}

type toplevel struct {
	handle wire.ID
	screen.Window
}

func (d *display) followToplevels() *toplevels {
	t := &toplevels{d: d}
	d.conn.Bind(foreignToplevels, 3, func(e *wire.Event) {
		if e.Opcode != onToplevel {
			return
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.count++
		top := &toplevel{e.ID(), screen.Window{ID: strconv.Itoa(t.count)}}
		t.all = append(t.all, top)
		d.conn.Handle(top.handle, func(e *wire.Event) { t.update(top, e) })
	})
	return t
}

func (t *toplevels) update(top *toplevel, e *wire.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	same := func(other *toplevel) bool { return other == top }
	switch e.Opcode {
	case onTitle:
		top.Title = e.Text()
	case onAppID:
		top.App = strings.ToLower(e.Text())
	case onState:
		states := e.Uints()
		top.Hidden, top.Focused = slices.Contains(states, minimizedState), slices.Contains(states, activatedState)
		if top.Focused {
			t.all = slices.Insert(slices.DeleteFunc(t.all, same), 0, top)
		}
	case onParent:
		handle := e.ID()
		top.Parent = ""
		if i := slices.IndexFunc(t.all, func(other *toplevel) bool { return other.handle == handle }); i >= 0 {
			top.Parent = t.all[i].ID
		}
	case onClosed:
		t.all = slices.DeleteFunc(t.all, same)
		t.d.conn.Send(top.handle.Do(dropToplevel))
	}
}

func (t *toplevels) Windows(ctx context.Context) (windows []screen.Window, err error) {
	if err := t.d.conn.Sync(ctx); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, top := range t.all {
		windows = append(windows, top.Window)
	}
	return windows, nil
}

func (t *toplevels) send(ctx context.Context, id string, requests func(handle wire.ID) []wire.Request) error {
	t.mu.Lock()
	i := slices.IndexFunc(t.all, func(top *toplevel) bool { return top.ID == id })
	if i >= 0 {
		t.d.conn.Send(requests(t.all[i].handle)...)
	}
	t.mu.Unlock()
	if i < 0 {
		return errNoWindow
	}
	return t.d.conn.Sync(ctx)
}

func (t *toplevels) Focus(ctx context.Context, id string) error {
	return t.send(ctx, id, func(handle wire.ID) []wire.Request {
		return []wire.Request{handle.Do(unsetMinimized), handle.Do(activate, t.d.seat)}
	})
}

func (t *toplevels) Place(context.Context, string, image.Rectangle) error {
	return unsupportedError("this Wayland compositor lets no program move the windows of another; drag the window instead")
}

func (t *toplevels) Dismiss(ctx context.Context, id string) error {
	return t.send(ctx, id, func(handle wire.ID) []wire.Request { return []wire.Request{handle.Do(closeToplevel)} })
}

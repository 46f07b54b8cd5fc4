//go:build linux

package wayland

import (
	"context"
	"slices"
	"time"

	"github.com/oa/oa/desktop/wayland/wire"
)

const (
	idleNotifier = "ext_idle_notifier_v1"
	// stillPace spaces the questions to Mutter while there is no input.
	stillPace = 125 * time.Millisecond
)

// An activity is the compositor's view of all input.
type activity struct {
	// changes has true when input begins, and false at a lull. Only the newest is kept.
	changes chan bool
	// trusty returns once the changes so far have arrived, and reports whether a lull would be among them.
	trusty func(context.Context) bool
}

func (a *activity) change(stirred bool) {
	select {
	case <-a.changes:
	default:
	}
	a.changes <- stirred
}

// activity follows it until ctx ends.
func (d *display) activity(ctx context.Context) (*activity, bool) {
	const (
		getNotification, getInputNotification, getKDETimeout = 1, 2, 0
		destroy, onResumed                                   = 0, 1
	)
	var request wire.Request
	timeout := wire.Uint(lull.Milliseconds())
	inhibitable := true
	switch notifier, kde := d.manager(idleNotifier, 2), d.manager("org_kde_kwin_idle", 1); {
	case d.seat == 0 || notifier == 0 && kde == 0:
		return d.mutterActivity(ctx)
	case d.conn.Version(idleNotifier) >= 2:
		request, inhibitable = notifier.Do(getInputNotification, wire.New{}, timeout, d.seat), false
	case notifier != 0:
		request = notifier.Do(getNotification, wire.New{}, timeout, d.seat)
	default:
		request = kde.Do(getKDETimeout, wire.New{}, d.seat, timeout)
	}
	a := &activity{changes: make(chan bool, 1), trusty: func(ctx context.Context) bool {
		// Twice, since a compositor that was held up may answer the first before it looks at its timers.
		for range 2 {
			if d.conn.Sync(ctx) != nil {
				return false
			}
		}
		return !inhibitable || !d.idleInhibited(ctx)
	}}
	// Input that is already going on is never announced, so the first verdict needs a lull before it.
	id := d.conn.Create(request, func(e *wire.Event) { a.change(e.Opcode == onResumed) })
	context.AfterFunc(ctx, func() { d.conn.Send(id.Do(destroy)) })
	return a, true
}

// idleInhibited reports whether a program, such as a video player, holds back the lulls. Only sway says.
func (d *display) idleInhibited(ctx context.Context) bool {
	s, ok := d.findSway(ctx)
	if !ok {
		return false
	}
	root, err := askSway[swayNode](ctx, s, swayGetTree, "")
	return err != nil || slices.ContainsFunc(root.views(tiledLayer, false), func(v swayView) bool { return v.InhibitsIdle })
}

// mutterActivity polls, since Mutter's watches stop while a program inhibits idling and its idle time does not.
func (d *display) mutterActivity(ctx context.Context) (*activity, bool) {
	const name = "org.gnome.Mutter.IdleMonitor"
	s, err := d.dbus(ctx)
	if err != nil {
		return nil, false
	}
	stirred := func(ctx context.Context) (bool, error) {
		var idle uint64
		err := s.ask(ctx, name, "/org/gnome/Mutter/IdleMonitor/Core", name+".GetIdletime").Store(&idle)
		return err == nil && idle < uint64(lull.Milliseconds()), err
	}
	last, err := stirred(ctx)
	if err != nil {
		return nil, false
	}
	a := &activity{changes: make(chan bool, 1), trusty: func(ctx context.Context) bool {
		still, _ := stirred(ctx)
		return still
	}}
	go func() {
		// A lull is short and must not be missed. A hand goes on, so a slow look finds its start.
		pace := map[bool]time.Duration{true: lull / 2, false: stillPace}
		for pause(ctx, pace[last]) == nil {
			if current, _ := stirred(ctx); current != last {
				last = current
				a.change(current)
			}
		}
	}()
	return a, true
}

//go:build linux

package wayland

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/wayland/wire"
)

// warmUp lets a compositor draw a frame on a monitor that was off.
const warmUp = 200 * time.Millisecond

// A powerProtocol has a manager whose request 0 makes a control for an output. The control's request 0 sets the mode, and 1 destroys it.
type powerProtocol struct {
	manager   string
	modeEvent uint16
	on        uint32
}

var powerProtocols = [...]powerProtocol{{"zwlr_output_power_manager_v1", 0, 1}, {"org_kde_kwin_dpms_manager", 1, 0}}

func (d *display) Wake(ctx context.Context) error {
	if err := d.unlocked(ctx); err != nil {
		return err
	}
	for _, protocol := range powerProtocols {
		if d.conn.Version(protocol.manager) > 0 {
			return d.powerOn(ctx, protocol)
		}
	}
	return d.wakeGNOME(ctx)
}

func (d *display) powerOn(ctx context.Context, protocol powerProtocol) error {
	const getControl, setMode, destroy = 0, 0, 1
	outputs, err := d.currentOutputs(ctx)
	if err != nil {
		return err
	}
	controls, off := make([]wire.ID, len(outputs)), make([]atomic.Bool, len(outputs))
	for i, o := range outputs {
		controls[i] = d.conn.Create(d.manager(protocol.manager, 1).Do(getControl, wire.New{}, o.id), func(e *wire.Event) {
			if e.Opcode == protocol.modeEvent {
				off[i].Store(e.Uint() != protocol.on)
			}
		})
		// Only one client at a time may hold an output's control.
		defer d.conn.Send(controls[i].Do(destroy))
	}
	if err := d.conn.Sync(ctx); err != nil {
		return err
	}
	woken := false
	for i, control := range controls {
		if off[i].Load() {
			d.conn.Send(control.Do(setMode, wire.Uint(protocol.on)))
			woken = true
		}
	}
	if !woken {
		return nil
	}
	if err := d.conn.Sync(ctx); err != nil {
		return err
	}
	return pause(ctx, warmUp)
}

// wakeGNOME does nothing on another desktop.
func (d *display) wakeGNOME(ctx context.Context) error {
	const name, path, properties = "org.gnome.Mutter.DisplayConfig", "/org/gnome/Mutter/DisplayConfig", "org.freedesktop.DBus.Properties."
	s, err := d.dbus(ctx)
	if err != nil {
		return ctx.Err()
	}
	var mode int32
	if s.ask(ctx, name, path, properties+"Get", name, "PowerSaveMode").Store(&mode) == nil && mode > 0 {
		s.ask(ctx, name, path, properties+"Set", name, "PowerSaveMode", dbus.MakeVariant(int32(0)))
		_ = pause(ctx, warmUp)
	}
	// SetActive(false) would lift the shield, but also a lock that came down a moment ago.
	var shielded bool
	if s.ask(ctx, "org.gnome.ScreenSaver", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver.GetActive").Store(&shielded) == nil && shielded {
		return errors.New("GNOME has blanked the screen, and only a person can safely lift that; move the mouse, or set Screen Blank to Never in the power settings")
	}
	return ctx.Err()
}

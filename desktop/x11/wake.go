package x11

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jezek/xgb/dpms"
	"github.com/jezek/xgb/screensaver"
	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

const (
	// repaintTime lets programs draw what a screen saver had covered.
	repaintTime = 200 * time.Millisecond
	// lockMargin is how far a locker may stay from the edges. xsecurelock leaves a pixel, lest a compositor stand aside.
	lockMargin = 2
)

// Wake implements screen.Display. It knows the lockers that tell nobody; those of desktops announce themselves on D-Bus.
// A display that is on is left alone, so that looking at it does not put off its lock.
func (d *Display) Wake(ctx context.Context) error {
	return d.do(ctx, func(ctx context.Context) error {
		err := d.refuseLocked()
		if errors.Is(err, screen.ErrLocked) && d.dismissXScreenSaver() {
			for deadline := time.Now().Add(managerTime); errors.Is(err, screen.ErrLocked) && time.Now().Before(deadline); err = d.refuseLocked() {
				if err := sleep(ctx, repaintTime); err != nil {
					return err
				}
			}
		}
		if err != nil || !d.unblank() {
			return err
		}
		if err := sleep(ctx, repaintTime); err != nil {
			return err
		}
		return d.refuseLocked()
	})
}

// unblank reports whether there was anything to do.
func (d *Display) unblank() (blanked bool) {
	if d.has(extDPMS) {
		if power, err := dpms.Info(d.conn).Reply(); err == nil && power.State && power.PowerLevel != dpms.DPMSModeOn {
			blanked = dpms.ForceLevelChecked(d.conn, dpms.DPMSModeOn).Check() == nil
		}
	}
	if d.has(extSaver) {
		saver, err := screensaver.QueryInfo(d.conn, xproto.Drawable(d.root)).Reply()
		blanked = blanked || err == nil && saver.State == screensaver.StateOn
	}
	if blanked || !d.has(extSaver) {
		_ = xproto.ForceScreenSaverChecked(d.conn, xproto.ScreenSaverReset).Check()
	}
	return blanked
}

// dismissXScreenSaver asks it to go, as a touch of the mouse would, if it says that it has blanked the screen without locking it.
func (d *Display) dismissXScreenSaver() bool {
	if status, _ := d.property(d.root, d.atoms.saverStatus).number(); xproto.Atom(status) != d.atoms.blank {
		return false
	}
	tops, _ := d.tops()
	for i, version := range each(tops, func(t top) property { return d.property(t.id, d.atoms.saverVersion) }) {
		if w := tops[i].id; version.text() != "" {
			return d.message(w, w, d.atoms.saver, uint32(d.atoms.deactivate)) == nil
		}
	}
	return false
}

func (d *Display) keyboardGrabbed() (bool, error) {
	// The grab of a window that is not shown always fails, so the attempt moves no focus. Its reason tells.
	grab, err := xproto.GrabKeyboard(d.conn, false, d.own, xproto.TimeCurrentTime, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply()
	return err == nil && grab.Status == xproto.GrabStatusAlreadyGrabbed, err
}

// refuseLocked fails while the keyboard is grabbed and unmanaged windows cover every monitor, above all programs and menus.
func (d *Display) refuseLocked() error {
	if grabbed, err := d.keyboardGrabbed(); !grabbed {
		return err
	}
	uncovered, err := d.monitors()
	if err != nil {
		return err
	}
	windows, err := d.windows()
	if err != nil {
		return err
	}
	a := &d.atoms
	for _, w := range windows {
		if w.Hidden || w.Tooltip || w.Panel {
			continue
		}
		if !w.Popup || hasAny(w.types, a.menu, a.popupMenu, a.dropDown, a.combo) {
			return nil
		}
		uncovered = slices.DeleteFunc(uncovered, func(m screen.Monitor) bool { return m.Bounds.Inset(lockMargin).In(w.Frame) })
		if len(uncovered) == 0 {
			return screen.ErrLocked
		}
	}
	return nil
}

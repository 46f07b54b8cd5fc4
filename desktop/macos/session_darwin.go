package macos

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/oa/oa/desktop/screen"
)

var (
	errNoSession = errors.New("oa runs outside a desktop session, as over SSH or from a launch daemon; run `oa shutdown`, then start oa from a terminal on the desktop")
	errAway      = errors.New("another user or the login window has the screen; switch back to this account and try again")
	errCapture   = errors.New("oa may not see the screen; switch on Screen Recording" + settingsRepair)
	errControl   = errors.New("oa may not use the pointer, the keyboard or other programs' windows; " + accessibilityRepair)
)

// Asking shows the system's prompt, and puts the program in the list that the repair names.
var askedToCapture, askedToControl sync.Once

var power struct {
	declare func(reason ref, kind uint32, id *uint32) int32
	release func(id uint32) int32
}

func loadPower() error {
	l := openFramework("IOKit")
	bind(l, &power.declare, "IOPMAssertionDeclareUserActivity")
	bind(l, &power.release, "IOPMAssertionRelease")
	return l.err
}

func unlocked() error {
	session := cg.session()
	defer session.release()
	switch {
	case session == 0:
		return errNoSession
	case !session.field("kCGSSessionOnConsoleKey").truth():
		return errAway
	case session.field("CGSSessionScreenIsLocked").truth():
		return screen.ErrLocked
	}
	return nil
}

// visible fails where a picture would show only the wallpaper, and windows would have no titles.
func visible(ctx context.Context) error {
	if err := cmp.Or(ctx.Err(), unlocked()); err != nil || cg.mayCapture() {
		return err
	}
	askedToCapture.Do(func() { go cg.askToCapture() })
	return errCapture
}

func (*display) ready(ctx context.Context) error {
	if err := cmp.Or(ctx.Err(), unlocked()); err != nil || ax.trusted() {
		return err
	}
	askedToControl.Do(func() {
		key, value := ax.promptOption, cf.yes
		options := cf.dictionaryCreate(0, &key, &value, 1, cf.keyCallbacks, cf.valueCallbacks)
		defer options.release()
		ax.trustedWith(options)
	})
	return errControl
}

func (d *display) Wake(ctx context.Context) error {
	const localUser = 0
	if err := cmp.Or(ctx.Err(), unlocked()); err != nil {
		return err
	}
	awake := func() bool { return cg.asleep(cg.mainDisplay()) == 0 }
	slept := !awake()
	reason := newString("oa is using the desktop")
	defer reason.release()
	d.mu.Lock()
	power.declare(reason, localUser, &d.activity)
	d.mu.Unlock()
	if !slept {
		return nil
	}
	if !eventually(ctx, 5*time.Second, awake) {
		return cmp.Or(ctx.Err(), errors.New("the display does not wake; open the lid or press a key"))
	}
	// It fades in, and may ask for the password only now.
	return cmp.Or(pause(ctx, 500*time.Millisecond), unlocked())
}

package x11

import (
	"context"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/session"
)

const (
	// holdTime is the longest that a click is held back.
	holdTime = time.Second
	// backlog is how many gestures are read ahead of a slow callback. The server keeps the rest.
	backlog = 1024
)

// A step is a gesture, or a press that is not reported and only has to be let through.
type step struct {
	gesture *screen.Gesture
	// press is the time of a button's press, or 0.
	press xproto.Timestamp
}

// Record implements screen.Recorder. A click in an open menu cannot be held back, since its program has the pointer.
// Nothing is reported while the screen is locked: those keys are the owner's password.
func (d *Display) Record(ctx context.Context, on func(screen.Gesture)) error {
	if err := d.need("recording", extRecord, extKeyboard); err != nil {
		return err
	}
	return d.begin(ctx, func(ctx context.Context) (func(), error) {
		t, err := d.openTap(ctx)
		if err != nil {
			return nil, err
		}
		g, err := d.openGate(ctx)
		if err != nil {
			return nil, err
		}
		return func() {
			steps := make(chan step, backlog)
			go d.readSteps(ctx, t, steps)
			for s := range steps {
				if s.gesture != nil && ctx.Err() == nil {
					on(*s.gesture)
				}
				if s.press != 0 {
					g.pass(s.press)
				}
			}
		}, nil
	})
}

// readSteps runs apart from the callback, since a key has to be looked up before the layout changes.
func (d *Display) readSteps(ctx context.Context, t *tap, steps chan<- step) {
	defer close(steps)
	var keys keyReader
	t.each(func(e input) {
		var s step
		switch {
		case e.kind == xproto.ButtonPress:
			s.gesture = buttonGesture(e)
			if e.detail <= rightButton {
				s.press = e.time
				state, _ := call(ctx, d, func(context.Context) (keyboardState, error) { return d.keyboardState() })
				keys.click(e.time, state)
			}
		case e.own:
		case e.kind == xproto.KeyPress:
			if m, err := call(ctx, d, func(context.Context) (*keymap, error) { return d.keymap() }); err == nil {
				s.gesture = keys.press(m, e)
			}
		case e.kind == xproto.KeyRelease:
			s.gesture = keys.release(e)
		}
		if (s.gesture != nil || keys.accents != nil) && d.mayBeLocked(ctx) {
			s.gesture, keys.accents = nil, nil
		}
		if s != (step{}) {
			steps <- s
		}
	})
}

// mayBeLocked asks the session only during a grab, since every locker holds one.
func (d *Display) mayBeLocked(ctx context.Context) bool {
	locked, err := call(ctx, d, func(ctx context.Context) (bool, error) {
		if grabbed, err := d.keyboardGrabbed(); !grabbed {
			return false, err
		}
		return d.refuseLocked() != nil || session.Locked(ctx, d.environ), nil
	})
	return locked || err != nil
}

func buttonGesture(e input) *screen.Gesture {
	g := screen.Gesture{At: screen.Point{X: float64(e.at.X), Y: float64(e.at.Y)}}
	switch {
	case e.own || e.detail < leftButton || e.detail > wheelDown:
		return nil
	case e.detail == wheelUp:
		g.Wheel = -1
	case e.detail == wheelDown:
		g.Wheel = 1
	default:
		g.Button = buttons[e.detail-leftButton]
	}
	return &g
}

// A gate holds clicks back, and the keys that follow them, by a grab on the root. It has a connection
// of its own: the server thaws all when that closes, also through oa's death.
type gate struct {
	conn *xgb.Conn

	mu sync.Mutex
	// passed is the time of the latest press that may go through. moved gets a value when it changes.
	passed xproto.Timestamp
	moved  chan struct{}
}

func (d *Display) openGate(ctx context.Context) (*gate, error) {
	conn, hangUp, err := connectXGB(ctx, d.address)
	if err != nil {
		return nil, err
	}
	g := &gate{conn: conn, moved: make(chan struct{}, 1)}
	go g.keep(ctx)
	context.AfterFunc(ctx, func() {
		// A click that is held just now is delivered first.
		defer hangUp()
		defer time.AfterFunc(holdTime, hangUp).Stop()
		xproto.UngrabButton(conn, xproto.ButtonIndexAny, d.root, xproto.ModMaskAny)
		xproto.AllowEvents(conn, xproto.AllowReplayPointer, xproto.TimeCurrentTime)
		conn.Sync()
	})
	grab := func(button byte, modifiers uint16) xproto.GrabButtonCookie {
		return xproto.GrabButtonChecked(conn, false, d.root, xproto.EventMaskButtonPress, xproto.GrabModeSync, xproto.GrabModeSync, 0, 0, button, modifiers)
	}
	for button := leftButton; button <= rightButton; button++ {
		if grab(button, xproto.ModMaskAny).Check() != nil {
			// A window manager has the button with some modifier. These are Shift, Caps Lock, Ctrl and Num Lock.
			for modifiers := range uint16(8) {
				grab(button, modifiers)
				grab(button, modifiers|xproto.ModMask2)
			}
		}
	}
	conn.Sync()
	return g, nil
}

func (g *gate) keep(ctx context.Context) {
	for {
		event, refused := g.conn.WaitForEvent()
		if event == nil && refused == nil {
			return
		}
		if press, ok := event.(xproto.ButtonPressEvent); ok {
			g.hold(ctx, press.Time)
			xproto.AllowEvents(g.conn, xproto.AllowReplayPointer, xproto.TimeCurrentTime)
		}
	}
}

func (g *gate) hold(ctx context.Context, press xproto.Timestamp) {
	ctx, cancel := context.WithTimeout(ctx, holdTime)
	defer cancel()
	for {
		g.mu.Lock()
		// The server's clock wraps.
		through := g.passed != 0 && int32(g.passed-press) >= 0
		g.mu.Unlock()
		if through {
			return
		}
		select {
		case <-g.moved:
		case <-ctx.Done():
			return
		}
	}
}

func (g *gate) pass(press xproto.Timestamp) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.passed = press
	select {
	case g.moved <- struct{}{}:
	default:
	}
}

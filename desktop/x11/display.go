// Package x11 is the desktop of an X server.
//
// One connection, through xgb, asks questions and holds the clipboard. Input, capture, watching and
// recording have connections of their own, so that none waits for another. Input needs proc.Main in main.
package x11

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/proc"
)

const (
	// hungAfter is how long a server may be silent before it is given up.
	hungAfter = 10 * time.Second
	// tidyTime is how long a cancelled call waits for its work to let go of keys and buttons.
	tidyTime = 500 * time.Millisecond
)

// The extensions, by the names that the server knows.
const (
	extDPMS, extInput, extKeyboard, extRandR  = "DPMS", "XInputExtension", "XKEYBOARD", "RANDR"
	extRecord, extResource, extSaver          = "RECORD", "X-Resource", "MIT-SCREEN-SAVER"
	extShape, extShared, extTest, extXinerama = "SHAPE", "MIT-SHM", "XTEST", "XINERAMA"
)

// A Display is a connection to one screen of an X server.
type Display struct {
	address  address
	environ  []string
	children *proc.Manager
	conn     *xgb.Conn
	setup    *xproto.SetupInfo
	root     xproto.Window
	// own is a window that is never shown.
	own   xproto.Window
	atoms atoms
	// opcodes has the extensions that are present.
	opcodes         map[string]byte
	firstInputEvent byte
	// life ends, with a cause that wraps screen.ErrGone, when the connection does. All others end with it.
	life context.Context
	end  context.CancelCauseFunc

	listeners listeners
	camera    camera
	hands     hands
	clipboard clipboard
	pingers   pingers
	closing   sync.Once
}

var (
	_ screen.Display  = (*Display)(nil)
	_ screen.Recorder = (*Display)(nil)
)

// Open connects to the server that DISPLAY and XAUTHORITY in environ name. ctx bounds only that.
func Open(ctx context.Context, environ []string, children *proc.Manager) (*Display, error) {
	a, err := parseAddress(environ)
	if err != nil {
		return nil, err
	}
	conn, hangUp, err := connectXGB(ctx, a)
	if err != nil {
		return nil, err
	}
	d := &Display{address: a, environ: environ, children: children, conn: conn, opcodes: map[string]byte{}}
	d.hands.turn, d.camera.turn = make(turn, 1), make(turn, 1)
	d.life, d.end = context.WithCancelCause(context.Background())
	context.AfterFunc(d.life, hangUp)
	go d.dispatch()
	if err := d.do(ctx, d.introduce); err != nil {
		d.end(gone(err))
		return nil, err
	}
	return d, nil
}

func (d *Display) introduce(ctx context.Context) (err error) {
	d.setup = xproto.Setup(d.conn)
	if d.address.screen >= len(d.setup.Roots) {
		return fmt.Errorf("DISPLAY=%s names a screen that the server lacks; try :%d", d.address.name, d.address.number)
	}
	d.root = d.setup.Roots[d.address.screen].Root
	if err := errors.Join(d.findExtensions(), d.atoms.intern(d.conn)); err != nil {
		return err
	}
	// Older versions of Xwayland announce themselves in no other way.
	_, err = xproto.GetImage(d.conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root), 0, 0, 1, 1, allPlanes).Reply()
	if _, rootless := errors.AsType[xproto.MatchError](err); rootless {
		return fmt.Errorf("the X server at %s shows no desktop, as with Xwayland; run oa from a terminal that has WAYLAND_DISPLAY set", d.address.name)
	}
	if d.own, err = d.newWindow(); err != nil {
		return err
	}
	return d.openHands(ctx)
}

func (d *Display) findExtensions() error {
	asked := map[string]xproto.QueryExtensionCookie{}
	for _, name := range []string{extDPMS, extInput, extKeyboard, extRandR, extRecord, extResource, extSaver, extShape, extShared, extTest, extXinerama} {
		asked[name] = xproto.QueryExtension(d.conn, uint16(len(name)), name)
	}
	for name, cookie := range asked {
		reply, err := cookie.Reply()
		if err != nil {
			return err
		}
		if reply.Present {
			d.opcodes[name], d.conn.Extensions[name] = reply.MajorOpcode, reply.MajorOpcode
		}
		if name == extInput {
			d.firstInputEvent = reply.FirstEvent
		}
	}
	if d.has(extKeyboard) {
		_, err := d.ask(d.useKeyboardExtension()).Reply()
		return err
	}
	return nil
}

func (d *Display) has(extension string) bool { return d.opcodes[extension] != 0 }

func (d *Display) need(purpose string, extensions ...string) error {
	for _, name := range extensions {
		if !d.has(name) {
			return fmt.Errorf("%s needs the X server's %s extension; start the server with `+extension %[2]s`: %w", purpose, name, errors.ErrUnsupported)
		}
	}
	return nil
}

// ask sends a request that xgb has no function for.
func (d *Display) ask(request []byte) *xgb.Cookie {
	cookie := d.conn.NewCookie(true, true)
	d.conn.NewRequest(request, cookie)
	return cookie
}

// newWindow makes one that is never shown, and reports changes to its properties.
func (d *Display) newWindow() (xproto.Window, error) {
	w, err := xproto.NewWindowId(d.conn)
	if err != nil {
		return 0, gone(err)
	}
	xproto.CreateWindow(d.conn, 0, w, d.root, -1, -1, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwOverrideRedirect|xproto.CwEventMask, []uint32{1, xproto.EventMaskPropertyChange})
	return w, nil
}

// Name implements screen.Display.
func (d *Display) Name() string { return "X11" }

// Close gives back the keys that were borrowed, and disconnects.
func (d *Display) Close() error {
	d.closing.Do(func() {
		d.closeHands()
		d.end(gone(errors.New("it was closed")))
	})
	return nil
}

// call runs work aside, since nothing in xgb heeds a context, and returns soon after ctx or the connection ends.
func call[T any](ctx context.Context, d *Display, work func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	ctx, cancel := d.within(ctx)
	defer cancel()
	var result outcome
	if ctx.Err() != nil {
		return result.value, context.Cause(ctx)
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer d.watchOver()()
		defer func() {
			// Replies are decoded without a look at their length.
			if fault := recover(); fault != nil {
				o.err = gone(fmt.Errorf("the X server's reply could not be read: %v", fault))
			}
			done <- o
		}()
		o.value, o.err = work(ctx)
	}()
	select {
	case result = <-done:
	case <-ctx.Done():
		select {
		case result = <-done:
		case <-time.After(tidyTime):
			result.err = context.Cause(ctx)
		}
	}
	if errors.Is(result.err, io.EOF) && !errors.Is(result.err, screen.ErrGone) {
		result.err = gone(result.err)
	}
	if errors.Is(result.err, screen.ErrGone) {
		d.end(result.err)
	}
	if d.life.Err() != nil {
		// What could not be read may have been taken for absent.
		return *new(T), context.Cause(d.life)
	}
	return result.value, result.err
}

func (d *Display) do(ctx context.Context, work func(context.Context) error) error {
	_, err := call(ctx, d, func(ctx context.Context) (struct{}, error) { return struct{}{}, work(ctx) })
	return err
}

// within returns a context that also ends with the connection.
func (d *Display) within(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(d.life, func() { cancel(context.Cause(d.life)) })
	return ctx, func() { stop(); cancel(nil) }
}

// watchOver ends the connection if the server hangs before stop is called.
func (d *Display) watchOver() (stop func()) {
	ctx, stop := context.WithCancel(d.life)
	go func() {
		for sleep(ctx, time.Second) == nil {
			verdict := time.AfterFunc(hungAfter, func() { d.end(gone(fmt.Errorf("the X server at %s does not answer", d.address.name))) })
			d.conn.Sync()
			verdict.Stop()
		}
	}()
	return stop
}

// openWire returns a further connection, which lasts until hangUp or the Display's end.
func (d *Display) openWire(ctx context.Context) (w *wire, hangUp func(), err error) {
	if w, err = connect(ctx, d.address); err != nil {
		return nil, nil, err
	}
	stop := context.AfterFunc(d.life, w.close)
	return w, func() { stop(); w.close() }, nil
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// A turn is a lock whose wait a context can end.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t turn) yield() { <-t }

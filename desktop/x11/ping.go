package x11

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

const (
	// A program that answers no pings gets readingTime before a borrowed key changes, and pacingTime between stretches of a long text.
	readingTime = 300 * time.Millisecond
	pacingTime  = 20 * time.Millisecond
	// stuckAfter is how long typing waits for a program.
	stuckAfter = 20 * time.Second
	// closedCheck spaces the looks at whether a silent window is still there.
	closedCheck = 200 * time.Millisecond
)

// pingers counts those who wait for an answer. It comes to the root among all news of
// its children, which would wake an idle oa if they stayed selected.
type pingers struct {
	mu      sync.Mutex
	waiting int
	serial  uint32
}

func (d *Display) countPinger(change int) (serial uint32) {
	p := &d.pingers
	p.mu.Lock()
	defer p.mu.Unlock()
	var mask uint32
	if p.waiting += change; p.waiting > 0 {
		// Qt answers under the second mask, and the others under the first.
		mask = xproto.EventMaskSubstructureNotify | xproto.EventMaskStructureNotify
	}
	xproto.ChangeWindowAttributes(d.conn, d.root, xproto.CwEventMask, []uint32{mask})
	p.serial++
	return p.serial
}

// focusedClient returns the top-level window that gets the keys, or 0.
func (d *Display) focusedClient() xproto.Window {
	focus, err := xproto.GetInputFocus(d.conn).Reply()
	if err != nil {
		return 0
	}
	w := focus.Focus
	if w == xproto.InputFocusPointerRoot || w == d.root {
		_, w, _ = d.pointerAt()
	}
	for w != 0 && w != d.root {
		protocols := d.property(w, d.atoms.protocols)
		tree, err := xproto.QueryTree(d.conn, w).Reply()
		if err != nil {
			return 0
		}
		if protocols.atoms() != nil || tree.Parent == d.root {
			return w
		}
		w = tree.Parent
	}
	return 0
}

func (d *Display) awaitReader(ctx context.Context, w xproto.Window, otherwise time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, stuckAfter,
		errors.New("the program has stopped reading its keys, so the rest was not typed; look at it and try again"))
	defer cancel()
	return d.ping(ctx, w, otherwise)
}

// ping returns once a window's program has handled all that it has been sent, or the window
// is gone. For a program that cannot be asked, it waits as long as otherwise says.
func (d *Display) ping(ctx context.Context, w xproto.Window, otherwise time.Duration) error {
	switch {
	case slices.Contains(d.property(w, d.atoms.protocols).atoms(), d.atoms.ping):
		return d.pingByProtocol(ctx, w)
	case d.isTk(w):
		return d.pingBySelection(ctx, w)
	}
	return sleep(ctx, otherwise)
}

func (d *Display) pingByProtocol(ctx context.Context, w xproto.Window) error {
	// Toolkits keep the latest time that they have seen, so the ping bears a true one.
	stamp, err := d.serverTime(ctx)
	if err != nil {
		return err
	}
	serial := d.countPinger(+1)
	defer d.countPinger(-1)
	answer, stop := listen(d, func(e xproto.ClientMessageEvent) bool {
		data := e.Data.Data32
		return e.Type == d.atoms.protocols && data[0] == uint32(d.atoms.ping) && data[1] == uint32(stamp) && data[2] == uint32(w) &&
			(data[3] == serial || data[3] == 0)
	})
	defer stop()
	if d.message(w, w, d.atoms.protocols, uint32(d.atoms.ping), uint32(stamp), uint32(w), serial) != nil {
		return nil
	}
	return awaitAnswer(ctx, d, w, answer)
}

// isTk looks in the list that Tk programs keep of each other. An entry is a window and a name.
func (d *Display) isTk(w xproto.Window) bool {
	for entry := range strings.SplitSeq(d.property(d.root, d.atoms.tkRegistry).text(), "\x00") {
		id, _, _ := strings.Cut(entry, " ")
		n, err := strconv.ParseUint(id, 16, 32)
		// A program that was killed leaves its entry, and the next one gets its ids.
		if err == nil && d.clientOf(xproto.Window(n)) == d.clientOf(w) && d.property(xproto.Window(n), d.atoms.tkApplication).text() != "" {
			return true
		}
	}
	return false
}

// pingBySelection asks for a selection that nobody holds. Tk, which has no ping, refuses that in its turn.
func (d *Display) pingBySelection(ctx context.Context, w xproto.Window) error {
	asker, err := d.newWindow()
	if err != nil {
		return err
	}
	defer xproto.DestroyWindow(d.conn, asker)
	answer, stop := listen(d, func(e xproto.SelectionNotifyEvent) bool { return e.Requestor == asker })
	defer stop()
	question := xproto.SelectionRequestEvent{Owner: w, Requestor: asker, Selection: d.atoms.transfer, Target: d.atoms.targets, Property: d.atoms.transfer}
	xproto.SendEvent(d.conn, false, w, 0, string(question.Bytes()))
	return awaitAnswer(ctx, d, w, answer)
}

func awaitAnswer[E xgb.Event](ctx context.Context, d *Display, w xproto.Window, answer func(context.Context) (E, error)) error {
	for {
		moment, cancel := context.WithTimeout(ctx, closedCheck)
		_, err := answer(moment)
		cancel()
		if err == nil || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if shown, err := xproto.GetWindowAttributes(d.conn, w).Reply(); err != nil || shown.MapState != xproto.MapStateViewable {
			return nil
		}
	}
}

// serverTime reads the server's clock, which only events show.
func (d *Display) serverTime(ctx context.Context) (xproto.Timestamp, error) {
	changed, stop := listen(d, func(e xproto.PropertyNotifyEvent) bool { return e.Window == d.own })
	defer stop()
	xproto.ChangeProperty(d.conn, xproto.PropModeReplace, d.own, d.atoms.timestamp, xproto.AtomString, 8, 0, nil)
	e, err := changed(ctx)
	return e.Time, err
}

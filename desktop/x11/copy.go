package x11

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/jezek/xgb/xproto"
)

// pieceSize fits a request of any server.
const pieceSize = 128 << 10

// clipboard is what oa has copied. X keeps no copy: programs ask its holder each time.
type clipboard struct {
	serving sync.Once
	held    atomic.Pointer[clipping]
}

type clipping struct {
	text  string
	since xproto.Timestamp
}

// Copy implements screen.Clipboard.
func (d *Display) Copy(ctx context.Context, text string) error {
	return d.do(ctx, func(ctx context.Context) error {
		d.clipboard.serving.Do(d.serveClipboard)
		now, err := d.serverTime(ctx)
		if err != nil {
			return err
		}
		d.clipboard.held.Store(&clipping{text, now})
		xproto.SetSelectionOwner(d.conn, d.own, d.atoms.clipboard, now)
		holder, err := xproto.GetSelectionOwner(d.conn, d.atoms.clipboard).Reply()
		// A clipboard manager may have taken the text over already, so any holder will do.
		if err == nil && holder.Owner == 0 {
			return errors.New("the X server did not hand over the clipboard; try again")
		}
		return err
	})
}

func (d *Display) serveClipboard() {
	asked, _ := listen(d, func(e xproto.SelectionRequestEvent) bool { return e.Selection == d.atoms.clipboard })
	go func() {
		for e, err := asked(d.life); err == nil; e, err = asked(d.life) {
			d.answer(e, d.clipboard.held.Load())
		}
	}()
}

func (d *Display) answer(e xproto.SelectionRequestEvent, c *clipping) {
	if e.Property == xproto.AtomNone {
		e.Property = e.Target
	}
	if e.Target == d.atoms.multiple {
		d.deliverSeveral(e.Requestor, e.Property, c)
	} else if !d.deliver(e.Requestor, e.Target, e.Property, c) {
		e.Property = xproto.AtomNone
	}
	notice := xproto.SelectionNotifyEvent{Time: e.Time, Requestor: e.Requestor, Selection: e.Selection, Target: e.Target, Property: e.Property}
	xproto.SendEvent(d.conn, false, e.Requestor, 0, string(notice.Bytes()))
}

// deliverSeveral serves the pairs of a form and a property that list holds, as clipboard managers ask.
func (d *Display) deliverSeveral(to xproto.Window, list xproto.Atom, c *clipping) {
	pairs := d.property(to, list).atoms()
	for i := 0; i+1 < len(pairs); i += 2 {
		if !d.deliver(to, pairs[i], pairs[i+1], c) {
			pairs[i+1] = xproto.AtomNone
		}
	}
	d.put(to, list, d.atoms.atomPair, 32, u32(pairs...))
}

// deliver writes the clipping to a program's property, if it can be had in that form.
func (d *Display) deliver(to xproto.Window, form, name xproto.Atom, c *clipping) bool {
	a := &d.atoms
	switch form {
	case a.targets:
		d.put(to, name, xproto.AtomAtom, 32, u32(a.targets, a.timestamp, a.multiple, a.utf8, a.plainText, a.text, xproto.AtomString))
	case a.timestamp:
		d.put(to, name, xproto.AtomInteger, 32, u32(c.since))
	case a.utf8, a.text:
		d.putText(to, name, a.utf8, []byte(c.text))
	case a.plainText:
		d.putText(to, name, form, []byte(c.text))
	case xproto.AtomString:
		d.putText(to, name, form, latin1(c.text))
	default:
		return false
	}
	return true
}

func latin1(text string) (data []byte) {
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			r = '?'
		}
		data = append(data, byte(r))
	}
	return data
}

func (d *Display) put(to xproto.Window, name, kind xproto.Atom, bits int, data []byte) {
	xproto.ChangeProperty(d.conn, xproto.PropModeReplace, to, name, kind, byte(bits), uint32(len(data)*8/bits), data)
}

// putText sends a long text piece by piece, each once the program has deleted the last.
func (d *Display) putText(to xproto.Window, name, kind xproto.Atom, data []byte) {
	if len(data) <= pieceSize {
		d.put(to, name, kind, 8, data)
		return
	}
	taken, stop := listen(d, func(e xproto.PropertyNotifyEvent) bool {
		return e.Window == to && e.Atom == name && e.State == xproto.PropertyDelete
	})
	xproto.ChangeWindowAttributes(d.conn, to, xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
	d.put(to, name, d.atoms.incremental, 32, u32(uint32(len(data))))
	go func() {
		defer stop()
		for _, piece := range append(slices.Collect(slices.Chunk(data, pieceSize)), nil) {
			if _, err := promptly(d.life, taken); err != nil {
				return
			}
			d.put(to, name, kind, 8, piece)
		}
	}()
}

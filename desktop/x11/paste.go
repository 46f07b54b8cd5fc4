package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/oa/oa/desktop/screen"
)

const (
	// transferTime is how long the other side of the clipboard gets for each step.
	transferTime = 10 * time.Second
	mostPasted   = 64 << 20
)

var errNoAnswer = errors.New("the program that holds the clipboard does not answer; copy again")

// Pasted implements screen.Clipboard.
func (d *Display) Pasted(ctx context.Context) (string, error) {
	return call(ctx, d, func(ctx context.Context) (_ string, err error) {
		defer func() {
			if errors.Is(err, errNoAnswer) {
				// The silence may be the server's, which this waits out.
				d.conn.Sync()
			}
		}()
		a := &d.atoms
		// With a window of its own, a paste gets no late answer to an earlier one.
		w, err := d.newWindow()
		if err != nil {
			return "", err
		}
		defer xproto.DestroyWindow(d.conn, w)
		forms := []xproto.Atom{a.utf8, a.plainText, xproto.AtomString}
		offered, err := d.offered(ctx, w)
		if err != nil {
			return "", err
		}
		for _, form := range forms {
			if offered != nil && !slices.Contains(offered, form) {
				continue
			}
			data, err := d.convert(ctx, w, form)
			if err != nil {
				return "", err
			}
			if data != nil {
				// A password may have been copied since the first look.
				if _, err := d.offered(ctx, w); err != nil {
					return "", err
				}
				return decodeText(data), nil
			}
		}
		return "", nil
	})
}

// offered lists the clipboard's forms, or fails with ErrSecret.
func (d *Display) offered(ctx context.Context, w xproto.Window) ([]xproto.Atom, error) {
	data, err := d.convert(ctx, w, d.atoms.targets)
	forms := words[xproto.Atom](data)
	if slices.Contains(forms, d.atoms.secretHint) {
		return nil, screen.ErrSecret
	}
	return forms, err
}

// convert returns the clipboard in one form, or nil if that is refused.
func (d *Display) convert(ctx context.Context, w xproto.Window, form xproto.Atom) ([]byte, error) {
	answered, stop := listen(d, func(e xproto.SelectionNotifyEvent) bool { return e.Requestor == w })
	defer stop()
	xproto.ConvertSelection(d.conn, w, d.atoms.clipboard, form, d.atoms.transfer, xproto.TimeCurrentTime)
	answer, err := promptly(ctx, answered)
	if err != nil || answer.Property == xproto.AtomNone {
		return nil, err
	}
	written, stop := listen(d, func(e xproto.PropertyNotifyEvent) bool { return e.Window == w && e.State == xproto.PropertyNewValue })
	defer stop()
	// Deleting the property asks for the next piece.
	take := func() (*xproto.GetPropertyReply, error) {
		return xproto.GetProperty(d.conn, true, w, answer.Property, xproto.GetPropertyTypeAny, 0, mostPasted/4+1).Reply()
	}
	piece, err := take()
	if err != nil {
		return nil, err
	}
	data := piece.Value
	if piece.Type == d.atoms.incremental {
		for data = []byte{}; len(data) <= mostPasted; data = append(data, piece.Value...) {
			if _, err := promptly(ctx, written); err != nil {
				return nil, err
			}
			if piece, err = take(); err != nil {
				return nil, err
			} else if piece.Type != xproto.AtomNone && len(piece.Value) == 0 {
				break
			}
		}
	}
	if len(data) > mostPasted {
		return nil, fmt.Errorf("the clipboard holds more than %d MiB; save that to a file instead", mostPasted>>20)
	}
	return data, nil
}

func promptly[E any](ctx context.Context, next func(context.Context) (E, error)) (E, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, transferTime, errNoAnswer)
	defer cancel()
	return next(ctx)
}

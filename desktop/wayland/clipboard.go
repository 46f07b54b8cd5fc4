//go:build linux

package wayland

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/portal"
	"github.com/oa/oa/desktop/wayland/wire"
)

const (
	passwordHint = portal.PasswordHint
	mostPasted   = 16 << 20
)

// textTypes are in order of preference.
var textTypes = []string{"text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "TEXT"}

// A clipboard is one route to it.
type clipboard interface {
	Pasted(ctx context.Context) (string, error)
	// offer copies text under those MIME types.
	offer(ctx context.Context, text string, types []string) error
}

// textType picks among the clipboard's types, and returns "" if none is text.
func textType(offered []string) (string, error) {
	if slices.Contains(offered, passwordHint) {
		return "", screen.ErrSecret
	}
	for _, wanted := range textTypes {
		if i := slices.IndexFunc(offered, func(mime string) bool { return strings.EqualFold(mime, wanted) }); i >= 0 {
			return offered[i], nil
		}
	}
	return "", nil
}

// readPasted drains and closes the pipe that the clipboard's owner writes to.
func readPasted(ctx context.Context, pipe *os.File) (string, error) {
	defer pipe.Close()
	_ = pipe.SetReadDeadline(time.Now().Add(wire.Patience))
	defer context.AfterFunc(ctx, func() { _ = pipe.SetReadDeadline(time.Now()) })()
	text, err := io.ReadAll(io.LimitReader(pipe, mostPasted+1))
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", fmt.Errorf("the program that holds the clipboard does not hand it over (%w); copy the text again", err)
	case len(text) > mostPasted:
		return "", fmt.Errorf("the clipboard holds more than %d MB; copy less", mostPasted>>20)
	}
	return strings.ToValidUTF8(string(text), "\uFFFD"), nil
}

func (d *display) clipboard(ctx context.Context) (clipboard, error) {
	return d.clipRoute.get(ctx, func() (clipboard, error) {
		for _, iface := range dataControls {
			if manager := d.manager(iface, 1); manager != 0 && d.seat != 0 {
				return dataControl{d, manager}, nil
			}
		}
		if s, err := d.dbus(ctx); err == nil && s.portal.HasClipboard(ctx) {
			return portalClipboard{d}, nil
		}
		return wlClipboard{d.environ}, ctx.Err()
	})
}

func (d *display) Pasted(ctx context.Context) (string, error) {
	route, err := d.clipboard(ctx)
	if err != nil {
		return "", err
	}
	return route.Pasted(ctx)
}

func (d *display) Copy(ctx context.Context, text string) error { return d.offer(ctx, text, textTypes) }

func (d *display) offer(ctx context.Context, text string, types []string) error {
	route, err := d.clipboard(ctx)
	if err != nil {
		return err
	}
	return route.offer(ctx, text, types)
}

// portalClipboard is a part of remote control.
type portalClipboard struct{ d *display }

func (p portalClipboard) control(ctx context.Context) (*portal.Control, error) {
	control, err := p.d.control(ctx)
	if err == nil && !control.SharesClipboard() {
		err = errors.New("the desktop does not share its clipboard with oa; delete " + tokenFile + " in " + p.d.stateDir + ", run `oa shutdown`, and allow clipboard access in the next dialog")
	}
	return control, err
}

func (p portalClipboard) Pasted(ctx context.Context) (string, error) {
	control, err := p.control(ctx)
	if err != nil {
		return "", err
	}
	types, own, known := control.Selection()
	if !known {
		// Without its types, a password cannot be told from other text.
		return wlClipboard{p.d.environ}.Pasted(ctx)
	}
	mime, err := textType(types)
	if mime == "" {
		return own, err
	}
	pipe, err := control.ReadSelection(ctx, mime)
	if err != nil {
		return "", fmt.Errorf("read the clipboard: %w", err)
	}
	return readPasted(ctx, pipe)
}

func (p portalClipboard) offer(ctx context.Context, text string, types []string) error {
	control, err := p.control(ctx)
	if err != nil {
		return err
	}
	return control.SetSelection(ctx, text, types)
}

//go:build linux

package portal

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/wayland/wire"
)

// PasswordHint is the MIME type that keeps a text out of clipboard managers.
const PasswordHint = "x-kde-passwordManagerHint"

// Content is what a program gets that asks for a copied text in a MIME type.
func Content(mime, text string) string {
	if mime == PasswordHint {
		return "secret"
	}
	return text
}

// selection is what a Control knows of the clipboard.
type selection struct {
	shared bool

	mu    sync.Mutex
	types []string
	// copied is served while owned is set.
	copied string
	owned  bool
}

// HasClipboard reports whether the portal has one at all.
func (c *Client) HasClipboard(ctx context.Context) bool {
	_, err := c.version(ctx, "Clipboard")
	return err == nil
}

// SharesClipboard reports whether the owner allowed the methods below.
func (c *Control) SharesClipboard() bool { return c.shared }

func (c *Control) onSelection(s *dbus.Signal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var path dbus.ObjectPath
	var changes options
	var mime string
	var serial uint32
	switch {
	case s.Name == prefix+"Clipboard.SelectionOwnerChanged" && dbus.Store(s.Body, &path, &changes) == nil:
		c.types, c.owned = result[[]string](changes, "mime_types"), result[bool](changes, "session_is_owner")
		// Mutter wraps the list in a structure.
		if wrapped := result[struct{ Types []string }](changes, "mime_types"); c.types == nil {
			c.types = wrapped.Types
		}
	case s.Name == prefix+"Clipboard.SelectionTransfer" && dbus.Store(s.Body, &path, &mime, &serial) == nil:
		go c.remote.client.transfer(path, serial, Content(mime, c.copied))
	}
}

func (c *Client) transfer(path dbus.ObjectPath, serial uint32, text string) {
	var fd dbus.UnixFD
	err := c.call(c.bus.Context(), "Clipboard.SelectionWrite", path, serial).Store(&fd)
	if err == nil {
		pipe := wire.Pollable(int(fd))
		_ = pipe.SetWriteDeadline(time.Now().Add(callPatience))
		_, err = pipe.WriteString(text)
		_ = pipe.Close()
	}
	c.call(c.bus.Context(), "Clipboard.SelectionWriteDone", path, serial, err == nil)
}

// Selection returns the clipboard's MIME types, or its text if oa owns it: the desktop does not let an owner read its own.
// known is false until the desktop has announced a selection, which it may not do for one that is older than the session.
func (c *Control) Selection() (types []string, own string, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.owned {
		return nil, c.copied, true
	}
	return c.types, "", c.types != nil
}

// ReadSelection returns a pipe with the clipboard's content.
func (c *Control) ReadSelection(ctx context.Context, mime string) (*os.File, error) {
	var fd dbus.UnixFD
	if err := c.client.call(ctx, "Clipboard.SelectionRead", c.path, mime).Store(&fd); err != nil {
		return nil, err
	}
	return wire.Pollable(int(fd)), nil
}

// SetSelection offers text under those MIME types.
func (c *Control) SetSelection(ctx context.Context, text string, types []string) error {
	c.mu.Lock()
	c.copied = text
	c.mu.Unlock()
	err := c.client.call(ctx, "Clipboard.SetSelection", c.path, options{"mime_types": dbus.MakeVariant(types)}).Err
	if err == nil {
		c.mu.Lock()
		c.owned = true
		c.mu.Unlock()
	}
	return err
}

//go:build linux

package portal

import (
	"context"
	"sync"

	"github.com/godbus/dbus/v5"
)

// A Shortcut is a global one. The desktop may ask the owner about it, so it is bound once and kept.
type Shortcut struct {
	client  *Client
	binding *pending[*session]
	waited  sync.Once
}

// Shortcut begins to bind one. trigger is a wish, such as "CTRL+ALT+Escape", which the owner may change.
func (c *Client) Shortcut(trigger, description string) *Shortcut {
	return &Shortcut{client: c, binding: begin(func() (*session, error) {
		if _, err := c.version(c.bus.Context(), "GlobalShortcuts"); err != nil {
			return nil, err
		}
		s, err := c.createSession("GlobalShortcuts", func(*dbus.Signal) {})
		if err != nil {
			return nil, err
		}
		shortcuts := []struct {
			ID      string
			Options options
		}{{"stop", options{"description": dbus.MakeVariant(description), "preferred_trigger": dbus.MakeVariant(trigger)}}}
		if _, err = c.request("GlobalShortcuts.BindShortcuts", options{}, s.path, shortcuts, ""); err != nil {
			s.close()
		}
		return s, err
	})}
}

// Watch calls pressed, which must not wait, until ctx ends. Only the first Watch waits for the owner's answer.
func (s *Shortcut) Watch(ctx context.Context, pressed func()) error {
	s.waited.Do(func() { _, _ = s.binding.wait(ctx, s.client.Patience, "") })
	if !s.binding.finished() {
		return ErrUnanswered
	}
	if s.binding.err != nil {
		return s.binding.err
	}
	if s.binding.value.alive.Err() != nil {
		return ErrClosed
	}
	context.AfterFunc(ctx, s.client.listen(func(signal *dbus.Signal) {
		if signal.Name == prefix+"GlobalShortcuts.Activated" && len(signal.Body) > 0 && signal.Body[0] == s.binding.value.path {
			pressed()
		}
	}))
	return nil
}

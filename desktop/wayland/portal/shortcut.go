//go:build linux

package portal

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

// A binding that has failed or closed is made again at once, and from then on after pauses that double up to a limit.
const rebindPause, mostDoublings = 5 * time.Minute, 4

// A Shortcut is a global one. The desktop may ask the owner about it, so it is kept for as long as it works.
type Shortcut struct {
	client      *Client
	description string

	mu      sync.Mutex
	current *binding
}

// A binding is one attempt to get a trigger.
type binding struct {
	*pending[*session]
	trigger string
	began   time.Time
	// earlier counts the attempts for the same trigger before this one.
	earlier int
	waited  sync.Once
}

// Shortcut returns one that its first Watch binds.
func (c *Client) Shortcut(description string) *Shortcut {
	return &Shortcut{client: c, description: description}
}

// Watch calls pressed, which must not wait, until ctx ends. Only the first Watch of a binding waits for the owner's answer.
// trigger is a wish, such as "CTRL+ALT+Escape", which the owner may change.
func (s *Shortcut) Watch(ctx context.Context, trigger string, pressed func()) error {
	b := s.bindingFor(trigger)
	b.waited.Do(func() { _, _ = b.wait(ctx, s.client.Patience, "") })
	switch {
	case !b.finished():
		return ErrUnanswered
	case b.err != nil:
		return b.err
	case b.value.alive.Err() != nil:
		return ErrClosed
	}
	context.AfterFunc(ctx, s.client.listen(func(signal *dbus.Signal) {
		if signal.Name == prefix+"GlobalShortcuts.Activated" && len(signal.Body) > 0 && signal.Body[0] == b.value.path {
			pressed()
		}
	}))
	return nil
}

func (s *Shortcut) bindingFor(trigger string) *binding {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := &binding{trigger: trigger, began: time.Now()}
	switch old := s.current; {
	case old == nil:
	case old.trigger != trigger:
		go old.close()
	case old.dueAgain():
		next.earlier = old.earlier + 1
	default:
		return old
	}
	next.pending = begin(func() (*session, error) { return s.bind(trigger) })
	s.current = next
	return next
}

// dueAgain is never true of what the owner has refused.
func (b *binding) dueAgain() bool {
	if !b.finished() || errors.Is(b.err, ErrRefused) || b.err == nil && b.value.alive.Err() == nil {
		return false
	}
	return b.earlier == 0 || time.Since(b.began) >= rebindPause<<min(b.earlier-1, mostDoublings)
}

func (b *binding) close() {
	if <-b.done; b.err == nil {
		b.value.close()
	}
}

func (s *Shortcut) bind(trigger string) (*session, error) {
	c := s.client
	if _, err := c.version(c.bus.Context(), "GlobalShortcuts"); err != nil {
		return nil, err
	}
	made, err := c.createSession("GlobalShortcuts", func(*dbus.Signal) {})
	if err != nil {
		return nil, err
	}
	// A desktop may remember the keys of an id, and then ignore the wish.
	shortcuts := []struct {
		ID      string
		Options options
	}{{"stop-" + trigger, options{"description": dbus.MakeVariant(s.description), "preferred_trigger": dbus.MakeVariant(trigger)}}}
	if _, err = c.request("GlobalShortcuts.BindShortcuts", options{}, made.path, shortcuts, ""); err != nil {
		made.close()
	}
	return made, err
}

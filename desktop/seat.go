package desktop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/session"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
)

// treePatience bounds the start of the accessibility bus, without which oa reads pixels.
const treePatience = 3 * time.Second

// A seat is one display with its accessibility bus.
type seat struct {
	display screen.Display
	environ []string
	// turn is full while a call gives input, so that two never mix theirs.
	turn chan struct{}
	// users, idle and copied are guarded by the service's connecting.
	users int
	idle  *time.Timer
	// copied is set once the clipboard may depend on this connection.
	copied bool

	mu        sync.Mutex
	tree      *atspi.Bus
	treeFault error
	treeTried time.Time
}

func openSeat(ctx context.Context, c *feature.Caller, environ []string, children *proc.Manager) (*seat, error) {
	display, err := openDisplay(ctx, c, environ, children)
	if err != nil {
		return nil, err
	}
	return &seat{display: display, environ: environ, turn: make(chan struct{}, 1)}, nil
}

// seatOf returns the caller's, connecting anew if the last connection has broken. The caller must leave it.
func (s *Service) seatOf(ctx context.Context, c *feature.Caller) (*seat, error) {
	environ := session.Complete(ctx, c.Environ)
	parts := []string{backend.Get(c.Settings)}
	for _, name := range []string{"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "DBUS_SESSION_BUS_ADDRESS"} {
		parts = append(parts, envlist.Get(environ, name))
	}
	key := strings.Join(parts, "\x00")
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if at := s.seats[key]; at != nil {
		if _, err := at.display.Monitors(ctx); !errors.Is(err, screen.ErrGone) {
			at.users++
			return at, nil
		}
		at.close()
		delete(s.seats, key)
	}
	at, err := openSeat(ctx, c, environ, s.host.Children)
	if err == nil {
		s.seats[key], at.users = at, 1
	}
	return at, err
}

// leave closes a seat once it has been unused for a while, which also ends a portal's sharing of the screen.
func (s *Service) leave(at *seat) {
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if at.users--; at.idle != nil {
		at.idle.Stop()
	}
	at.idle = time.AfterFunc(2*gripTime, func() {
		s.connecting.Lock()
		defer s.connecting.Unlock()
		maps.DeleteFunc(s.seats, func(_ string, other *seat) bool {
			unused := other == at && at.users == 0 && !at.copied
			if unused {
				at.close()
			}
			return unused
		})
	})
}

// keepClipboard keeps a seat open for as long as the daemon runs.
func (s *Service) keepClipboard(at *seat) {
	s.connecting.Lock()
	defer s.connecting.Unlock()
	at.copied = true
}

// accessibility returns the bus, or nil and why there is none.
func (at *seat) accessibility(ctx context.Context) (*atspi.Bus, error) {
	const retryAfter = 30 * time.Second
	at.mu.Lock()
	defer at.mu.Unlock()
	if !hasTree || at.tree != nil && at.tree.Alive() || at.treeFault != nil && time.Since(at.treeTried) < retryAfter {
		return at.tree, at.treeFault
	}
	if at.tree != nil {
		at.tree.Close()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), treePatience)
	defer cancel()
	at.tree, at.treeFault = atspi.Open(ctx, at.environ)
	at.treeTried = time.Now()
	return at.tree, at.treeFault
}

// wake fails for a display that is locked.
func (at *seat) wake(ctx context.Context) error {
	if err := at.display.Wake(ctx); err != nil {
		return err
	}
	if session.Locked(ctx, at.environ) {
		return screen.ErrLocked
	}
	return nil
}

func (s *Service) eyes(ctx context.Context, c *feature.Caller, at *seat) *scene.Eyes {
	tree, _ := at.accessibility(ctx)
	return &scene.Eyes{Display: at.display, Tree: tree, Reader: s.Reader, Model: s.Model, Caller: c, Private: privateOf(c)}
}

// privateOf adds what the owner has listed since the task began.
func privateOf(c *feature.Caller) []string {
	names := private.Get(c.Settings)
	if saved, err := c.Saved(); err == nil {
		return slices.Concat(names, private.Get(saved))
	}
	return names
}

// take waits until no other call is giving input.
func (at *seat) take(ctx context.Context) (release func(), err error) {
	const patience = time.Minute
	select {
	case at.turn <- struct{}{}:
		return func() { <-at.turn }, nil
	case <-time.After(patience):
		return nil, fmt.Errorf("another task or a macro has had the desktop for %s; `oa status` shows which", patience)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (at *seat) close() {
	at.mu.Lock()
	defer at.mu.Unlock()
	if at.tree != nil {
		at.tree.Close()
	}
	_ = at.display.Close()
}

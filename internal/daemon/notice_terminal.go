package daemon

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
)

// receiptPatience is how long a terminal has to show a notice before it counts as suspended. A later receipt is still good.
const receiptPatience = 2 * time.Second

// A newsScreen is a terminal's watch that takes notices.
type newsScreen struct {
	terminal, session, project string
	// send must not block.
	send func(api.Notice)
	// unanswered has the keys that it was sent and has given no receipt for. Nothing waits for one that is stalled.
	unanswered map[string]bool
	stalled    bool
}

// terminals are those that are attached.
type terminals struct {
	mu      sync.Mutex
	screens []*newsScreen
	// awaited has the notices that are being shown, by key.
	awaited map[string]chan api.Receipt
}

func (t *terminals) attach(s *newsScreen) (detach func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.unanswered = map[string]bool{}
	t.screens = append(t.screens, s)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.screens = slices.DeleteFunc(t.screens, func(other *newsScreen) bool { return other == s })
	}
}

// show tries the terminals of the maker's conversation, then of their project, then all, until one has shown the notice.
func (t *terminals) show(ctx context.Context, n desk.Notice) (_ api.Receipt, shown bool) {
	circles := []func(*newsScreen) bool{
		func(s *newsScreen) bool { return s.session != "" && s.session == n.To.Session },
		func(s *newsScreen) bool { return s.project != "" && s.project == n.To.Project },
		func(*newsScreen) bool { return true },
	}
	if isUrgent(n) {
		circles = circles[len(circles)-1:]
	}
	receipts, done := t.await(n.Key)
	defer done()
	for _, within := range circles {
		if !t.offer(n, within) {
			continue
		}
		select {
		case receipt := <-receipts:
			return receipt, true
		case <-time.After(receiptPatience):
			t.giveUp(n.Key)
		case <-ctx.Done():
			return api.Receipt{}, false
		}
	}
	return api.Receipt{}, false
}

func (t *terminals) await(key string) (_ <-chan api.Receipt, done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.awaited == nil {
		t.awaited = map[string]chan api.Receipt{}
	}
	t.awaited[key] = make(chan api.Receipt, 1)
	return t.awaited[key], func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.awaited, key)
	}
}

// offer reports whether a receipt is to be expected.
func (t *terminals) offer(n desk.Notice, within func(*newsScreen) bool) (expected bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.screens {
		if within(s) && !s.unanswered[n.Key] && len(s.unanswered) < maxUpdates {
			s.unanswered[n.Key], expected = true, expected || !s.stalled
			s.send(forClient(n))
		}
	}
	return expected
}

func (t *terminals) giveUp(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.screens {
		s.stalled = s.stalled || s.unanswered[key]
	}
}

func (t *terminals) receive(receipt api.Receipt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.screens {
		if s.terminal == receipt.Terminal {
			delete(s.unanswered, receipt.Key)
			s.stalled = false
		}
	}
	select {
	case t.awaited[receipt.Key] <- receipt:
	default:
	}
}

func forClient(n desk.Notice) api.Notice {
	return api.Notice{Key: n.Key, Title: n.Title, Text: n.Text, Urgent: isUrgent(n), Actions: n.Actions, At: n.At}
}

// toTerminals reports whether the notice is in sight: on a terminal that has the keyboard, as far as that can tell.
func (r round) toTerminals(ctx context.Context) (inSight bool) {
	if !r.wants(desk.Terminal) {
		return false
	}
	receipt, shown := r.reach.terminals.show(ctx, r.notice)
	return shown && !receipt.Away
}

// attachScreen has a watch sent notices until detach, and first those that wait. c is nil if the terminal's settings are broken.
func (d *daemon) attachScreen(request api.Watch, c *feature.Caller, send func(api.Notice)) (detach func()) {
	if !request.News {
		return func() {}
	}
	s := &newsScreen{terminal: request.Terminal, send: send}
	if c != nil {
		s.session, s.project = c.Session, c.Project.Root
	}
	d.reach.popups.meet(request.Place.Environ)
	defer d.reach.open()
	return d.reach.terminals.attach(s)
}

func (d *daemon) receipt(_ context.Context, receipt api.Receipt) (api.Empty, error) {
	defer d.reach.terminals.receive(receipt)
	return api.Empty{}, d.reach.arrived(receipt.Key, desk.Terminal)
}

func (d *daemon) owed(_ context.Context, place api.Place) (owed []api.Notice, _ error) {
	d.reach.popups.meet(place.Environ)
	d.reach.mu.Lock()
	unseen := d.reach.unseen
	d.reach.mu.Unlock()
	if unseen == nil || !d.reach.allows(desk.Terminal) {
		return nil, nil
	}
	for _, n := range unseen() {
		// A crash may have come between its arrival and its settling.
		if told, _ := d.reach.told.of(n.Key); !d.reach.isSeen(told) {
			owed = append(owed, forClient(n))
		}
	}
	return owed, nil
}

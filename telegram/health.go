package telegram

import (
	"context"
	"log"
	"sync"
)

// A state is a word of `oa status`.
type state string

const (
	off        state = "off"
	connecting state = "connecting"
	on         state = "on"
	offline    state = "offline"
	limited    state = "limited"
	conflict   state = "conflict"
	webhook    state = "webhook"
	refused    state = "refused"
	failing    state = "failing"
)

// A condition is how the link to Telegram stands. trouble has the cause and the repair, unless all is well.
type condition struct {
	state   state
	trouble string
}

// A gauge holds the present condition.
type gauge struct {
	mu      sync.Mutex
	now     condition
	changed chan struct{}
}

// set logs a trouble once, however often it recurs.
func (g *gauge) set(now condition) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if now.state != g.now.state && now.trouble != "" {
		log.Printf("telegram: %s", now.trouble)
	}
	g.now = now
	if g.changed != nil {
		close(g.changed)
		g.changed = nil
	}
}

// watch returns the condition, and a channel that is closed when it is next set.
func (g *gauge) watch() (condition, <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.changed == nil {
		g.changed = make(chan struct{})
	}
	return g.now, g.changed
}

func (g *gauge) get() condition {
	now, _ := g.watch()
	return now
}

// settle waits until connecting has come to something, or ctx ends. With a retry bell, a link that is down is first tried again.
func (g *gauge) settle(ctx context.Context, retry bell) {
	now, changed := g.watch()
	stale := retry != nil && now.trouble != "" && now.state != limited
	if stale {
		retry.ring()
	}
	for ; stale || now.state == connecting; now, changed = g.watch() {
		select {
		case <-changed:
			stale = false
		case <-ctx.Done():
			return
		}
	}
}

// A bell wakes one sleeper. Rings that nobody has heard yet count as one.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

package models

import (
	"context"
	"log"
	"slices"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models/provider"
	"github.com/oa/oa/models/queue"
)

const (
	forEver time.Duration = -1
	// renewWait bounds what a silent Ollama adds to a shutdown.
	renewWait = 2 * time.Second
)

// A Pin keeps a model in memory from its next request on, until Release.
type Pin struct {
	router *Router
	caller *feature.Caller
	// lease makes no request. It says which model is meant, and has its ordinary options.
	lease   *Lease
	evicted chan struct{}
	// cold is set, under the router's lock, while the last request was not of the owner's conversation.
	cold bool
}

// Pin pins the caller's model. It returns nil for a hosted one, which is ready anyway.
func (r *Router) Pin(ctx context.Context, c *feature.Caller) (*Pin, error) {
	lease, err := r.Open(ctx, c, queue.Background)
	if err != nil {
		return nil, err
	}
	if lease.Close(); !lease.Local() {
		return nil, nil
	}
	p := &Pin{router: r, caller: c, lease: lease, evicted: make(chan struct{}, 1)}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pins = append(r.pins, p)
	return p, nil
}

// Evicted signals when other work has taken the place of the owner's prefix in the cache, and the owner is not using the model.
func (p *Pin) Evicted() <-chan struct{} { return p.evicted }

// evict needs the router's lock.
func (p *Pin) evict() {
	p.cold = false
	select {
	case p.evicted <- struct{}{}:
	default:
	}
}

// Release gives the model its ordinary idle time back. It may be called more than once.
func (p *Pin) Release() {
	r := p.router
	r.mu.Lock()
	held := slices.Contains(r.pins, p)
	r.pins = slices.DeleteFunc(r.pins, func(other *Pin) bool { return other == p })
	last := held && r.pinOf(p.lease) == nil
	r.mu.Unlock()
	if last {
		p.lease.letIdle(p.caller)
	}
}

// pinOf needs r.mu. oa's own engine has one idle time, whichever model it runs.
func (r *Router) pinOf(l *Lease) *Pin {
	for _, p := range r.pins {
		if p.lease.queue == l.queue && (l.engine != nil || p.lease.route.model == l.route.model) {
			return p
		}
	}
	return nil
}

// closeLease tells the pins what a lease has done to the model.
func (r *Router) closeLease(l *Lease, c *feature.Caller) {
	r.mu.Lock()
	delete(r.open, l)
	used, pinned, p := l.requested.Load(), l.options.KeepAlive == forEver, r.pinOf(l)
	if p != nil && used {
		// One that began before the pin has also set the ordinary idle time again.
		p.cold = !pinned || !l.Warming && (l.priority != queue.Owner || l.Aside)
	}
	if p != nil && p.cold && !r.ownerUses(l.queue) {
		p.evict()
	}
	r.mu.Unlock()
	if p == nil && pinned && used {
		l.letIdle(c)
	}
}

func (r *Router) ownerUses(q *queue.Queue) bool {
	for l := range r.open {
		if l.queue == q && l.priority == queue.Owner {
			return true
		}
	}
	return false
}

// letIdle starts the idle time of a model that was kept for ever.
func (l *Lease) letIdle(c *feature.Caller) {
	options := l.options
	if options.KeepAlive = keepAlive.Get(c.Settings); l.engine != nil {
		l.engine.SetIdle(options.KeepAlive)
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), renewWait)
	defer cancel()
	defer options.Client.CloseIdleConnections()
	if err := provider.Renew(ctx, provider.New(l.route.endpoint, options)); err != nil {
		log.Printf("give %s its idle time back: %v", l.route, err)
	}
}

package models

import (
	"context"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models/hardware"
	"github.com/oa/oa/models/provider"
	"github.com/oa/oa/models/queue"
)

// briefly is how long a model that answered a person stays loaded while the GPU is lent.
const briefly = 5 * time.Second

// A loan is the time in which some commands have the GPU.
type loan struct {
	holders int
	over    chan struct{}
}

var machineHasGPU = sync.OnceValue(func() bool { return hardware.Detect().GPU != "" })

// LendGPU unloads the caller's model, if it is oa's own or that of an Ollama on this machine, and keeps background work from
// loading it until takeBack. A person is still answered. With no GPU it does nothing.
func (r *Router) LendGPU(ctx context.Context, c *feature.Caller) (takeBack func(), err error) {
	hasGPU := r.HasGPU
	if hasGPU == nil {
		hasGPU = machineHasGPU
	}
	if !hasGPU() {
		return func() {}, nil
	}
	lease, err := r.Open(ctx, c, queue.Background)
	if err != nil {
		// With no model there is none to unload.
		return func() {}, nil
	}
	defer lease.Close()
	if !lease.onThisMachine() {
		return func() {}, nil
	}
	takeBack = r.lend(lease.queue)
	if lease.engine != nil {
		return takeBack, lease.engine.Unload(ctx)
	}
	unloads, err := provider.Unload(ctx, provider.New(lease.route.endpoint, lease.options))
	if !unloads {
		// Such a server keeps its memory anyway, so work may as well use it.
		takeBack()
	}
	return takeBack, err
}

func (l *Lease) onThisMachine() bool {
	at, err := url.Parse(l.route.endpoint.URL)
	if l.engine != nil || err != nil {
		return l.engine != nil
	}
	address, _ := netip.ParseAddr(at.Hostname())
	return l.Local() && (at.Hostname() == "localhost" || address.IsLoopback() || address.IsUnspecified())
}

func (r *Router) lend(q *queue.Queue) (takeBack func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.loans[q] == nil {
		r.loans[q] = &loan{over: make(chan struct{})}
	}
	lent := r.loans[q]
	lent.holders++
	return sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if lent.holders--; lent.holders > 0 {
			return
		}
		delete(r.loans, q)
		close(lent.over)
		for _, p := range r.pins {
			if p.lease.queue == q {
				p.evict()
			}
		}
	})
}

// awaitGPU holds background work back while the GPU is lent. wait is called if it has to.
func (r *Router) awaitGPU(ctx context.Context, l *Lease, wait func()) error {
	for l.priority == queue.Background {
		r.mu.Lock()
		lent := r.loans[l.queue]
		r.mu.Unlock()
		if lent == nil {
			break
		}
		l.ticket.Yield()
		wait()
		select {
		case <-lent.over:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

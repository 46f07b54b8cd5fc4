package visit

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"
)

// A Pacer spaces the requests to each host, whichever call makes them. The zero value is ready.
type Pacer struct {
	mu    sync.Mutex
	hosts map[string]pace
}

// A pace is when a host was last asked, and before when it wants no request.
type pace struct{ last, notBefore time.Time }

// A TooSoonError means that a host's turn comes after the caller's deadline.
type TooSoonError struct{ Wait time.Duration }

func (e *TooSoonError) Error() string {
	return fmt.Sprintf("the site wants no request for another %s", e.Wait.Round(time.Second))
}

// Wait returns when gap has passed since the host's last request, and counts one.
func (p *Pacer) Wait(ctx context.Context, host string, gap time.Duration) error {
	for {
		var wait time.Duration
		p.change(host, func(h *pace) {
			if wait = max(time.Until(h.last.Add(gap)), time.Until(h.notBefore)); wait <= 0 {
				h.last = time.Now()
			}
		})
		if wait <= 0 {
			return context.Cause(ctx)
		}
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < wait {
			return &TooSoonError{wait}
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Hold keeps Wait from letting anything through to the host for a while.
func (p *Pacer) Hold(host string, pause time.Duration) {
	p.change(host, func(h *pace) {
		if until := time.Now().Add(pause); until.After(h.notBefore) {
			h.notBefore = until
		}
	})
}

func (p *Pacer) change(host string, change func(*pace)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hosts == nil {
		p.hosts = map[string]pace{}
	}
	maps.DeleteFunc(p.hosts, func(_ string, h pace) bool { return time.Since(h.last) > 24*time.Hour && time.Since(h.notBefore) > 0 })
	h := p.hosts[host]
	change(&h)
	p.hosts[host] = h
}

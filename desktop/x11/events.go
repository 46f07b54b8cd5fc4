package x11

import (
	"context"
	"errors"
	"sync"

	"github.com/jezek/xgb"
)

// listeners are those who wait for events on the main connection.
type listeners struct {
	mu  sync.Mutex
	all map[inbox]func(xgb.Event) bool
}

// An inbox holds events. Those who wait answer each before another comes, so a small one loses none.
type inbox chan xgb.Event

func (d *Display) dispatch() {
	for {
		event, refused := d.conn.WaitForEvent()
		if event == nil && refused == nil {
			d.end(gone(errors.New("the X server hung up")))
			return
		}
		d.listeners.mu.Lock()
		for box, wants := range d.listeners.all {
			if wants(event) {
				select {
				case box <- event:
				default:
				}
			}
		}
		d.listeners.mu.Unlock()
	}
}

// listen collects the events of one type that wants picks, until stop.
func listen[E xgb.Event](d *Display, wants func(E) bool) (next func(context.Context) (E, error), stop func()) {
	l, box := &d.listeners, make(inbox, 64)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.all == nil {
		l.all = map[inbox]func(xgb.Event) bool{}
	}
	l.all[box] = func(event xgb.Event) bool {
		e, ok := event.(E)
		return ok && wants(e)
	}
	next = func(ctx context.Context) (E, error) {
		select {
		case event := <-box:
			return event.(E), nil
		case <-ctx.Done():
			return *new(E), context.Cause(ctx)
		}
	}
	return next, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.all, box)
	}
}

//go:build cgo

package worker

import (
	"context"
	"io"
	"sync"
)

// A rack holds the models of one kind, by their paths: those in use, and the one that was asked for last.
// A process that listens lives for days, in which its owner may try every size and voice.
type rack[T io.Closer] struct {
	mu     sync.Mutex
	models map[string]*racked[T]
	latest string
}

type racked[T io.Closer] struct {
	slot[T]
	users int
}

// use returns a model that all requests share, and that stays open until ctx ends.
func (r *rack[T]) use(ctx context.Context, path string, load func() (T, error)) (T, error) {
	r.mu.Lock()
	if r.models == nil {
		r.models = map[string]*racked[T]{}
	}
	if r.models[path] == nil {
		r.models[path] = new(racked[T])
	}
	model := r.models[path]
	model.users, r.latest = model.users+1, path
	r.mu.Unlock()
	// Freeing comes before loading, so that the two need not fit in memory together.
	r.sweep()
	value, err := model.fill(load)
	context.AfterFunc(ctx, func() {
		r.mu.Lock()
		model.users--
		r.mu.Unlock()
		r.sweep()
	})
	return value, err
}

func (r *rack[T]) sweep() {
	var spare []T
	r.mu.Lock()
	for path, model := range r.models {
		if model.users > 0 || path == r.latest {
			continue
		}
		if delete(r.models, path); model.loaded {
			spare = append(spare, model.value)
		}
	}
	r.mu.Unlock()
	for _, model := range spare {
		_ = model.Close()
	}
}

//go:build cgo

package worker

import "sync"

// A shelf holds what is slow to load, by its path. The end of the process frees it.
type shelf struct{ slots sync.Map }

type slot[T any] struct {
	mu     sync.Mutex
	loaded bool
	value  T
}

// The type is part of a key, so a path that is given for two kinds of model is read as each.
type slotKey[T any] string

// keep loads a value once, however many ask at the same time. A failure is not kept.
func keep[T any](s *shelf, path string, load func() (T, error)) (value T, err error) {
	found, _ := s.slots.LoadOrStore(slotKey[T](path), new(slot[T]))
	return found.(*slot[T]).fill(load)
}

func (held *slot[T]) fill(load func() (T, error)) (value T, err error) {
	held.mu.Lock()
	defer held.mu.Unlock()
	if !held.loaded {
		held.value, err = load()
		held.loaded = err == nil
	}
	return held.value, err
}

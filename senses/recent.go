package senses

import "sync"

// recent keeps the values that were used last. It is safe for concurrent use.
type recent[K comparable, V any] struct {
	mu sync.Mutex
	// When young is full it becomes old, which is cheaper than ordering every use.
	young, old map[K]V
	half       int
}

func (r *recent[K, V]) get(key K) (value V, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if value, known = r.young[key]; !known {
		if value, known = r.old[key]; known {
			r.add(key, value)
		}
	}
	return value, known
}

func (r *recent[K, V]) put(key K, value V, most int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.half = most / 2
	r.add(key, value)
}

func (r *recent[K, V]) add(key K, value V) {
	if r.young == nil || len(r.young) >= r.half {
		r.young, r.old = map[K]V{}, r.young
	}
	r.young[key] = value
}

func (r *recent[K, V]) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.young, r.old = nil, nil
}

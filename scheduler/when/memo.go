package when

import "sync"

// memoSize bounds a memo, for a daemon sees new schedules for as long as it runs.
const memoSize = 4096

// A memo keeps the results of a function that always gives the same.
type memo[K comparable, V any] struct {
	mu   sync.RWMutex
	kept map[K]V
}

func (m *memo[K, V]) get(key K, compute func(K) (V, error)) (V, error) {
	m.mu.RLock()
	value, ok := m.kept[key]
	m.mu.RUnlock()
	if ok {
		return value, nil
	}
	value, err := compute(key)
	if err != nil {
		return value, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.kept == nil || len(m.kept) >= memoSize {
		m.kept = map[K]V{}
	}
	m.kept[key] = value
	return value, nil
}

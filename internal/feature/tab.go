package feature

import "sync"

// A Tab adds up what a caller's model requests have used. A nil one counts nothing.
type Tab struct {
	mu     sync.Mutex
	tokens int
	money  float64
}

// Add counts one request. money is in US dollars.
func (t *Tab) Add(tokens int, money float64) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tokens, t.money = t.tokens+tokens, t.money+money
}

// Total returns the sums so far.
func (t *Tab) Total() (tokens int, money float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tokens, t.money
}

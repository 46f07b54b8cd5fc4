// Package posttest has an owner for tests, who comes and goes.
package posttest

import (
	"context"
	"sync"

	"github.com/oa/oa/scheduler/desk"
)

// An Owner is a post.Desk that keeps what it is shown. The zero Owner is present.
type Owner struct {
	// Before, if set, is called first in every delivery. Its error fails that.
	Before func(ctx context.Context, n desk.Notice) error

	mu     sync.Mutex
	away   bool
	offers int
	seen   []desk.Notice
	opened func()
	list   func() []desk.Notice
	shown  func(key string) error
}

// Deliver shows the notice unless the owner is away.
func (o *Owner) Deliver(ctx context.Context, n desk.Notice) (bool, error) {
	o.mu.Lock()
	o.offers++
	o.mu.Unlock()
	if o.Before != nil {
		if err := o.Before(ctx, n); err != nil {
			return false, err
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.away {
		o.seen = append(o.seen, n)
	}
	return !o.away, nil
}

// Reachable keeps opened for Open.
func (o *Owner) Reachable(opened func()) func() {
	set := func(opened func()) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.opened = opened
	}
	set(opened)
	return func() { set(nil) }
}

// Owed keeps its functions for Command.
func (o *Owner) Owed(list func() []desk.Notice, shown func(key string) error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.list, o.shown = list, shown
}

// Leave closes the owner's terminal.
func (o *Owner) Leave() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.away = true
}

// Open opens a terminal.
func (o *Owner) Open() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.away = false; o.opened != nil {
		o.opened()
	}
}

// Command returns what a command with no terminal UI is shown.
func (o *Owner) Command() []desk.Notice {
	o.mu.Lock()
	list, shown := o.list, o.shown
	o.mu.Unlock()
	notices := list()
	for _, n := range notices {
		if err := shown(n.Key); err != nil {
			panic(err)
		}
	}
	return notices
}

// Seen returns what was shown since the last call.
func (o *Owner) Seen() []desk.Notice {
	o.mu.Lock()
	defer o.mu.Unlock()
	seen := o.seen
	o.seen = nil
	return seen
}

// Offers counts the calls of Deliver.
func (o *Owner) Offers() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.offers
}

// Titles returns the title of each notice.
func Titles(notices []desk.Notice) []string {
	var titles []string
	for _, n := range notices {
		titles = append(titles, n.Title)
	}
	return titles
}

package daemon

import (
	"context"
	"sync"
	"time"

	"github.com/oa/oa/internal/config"
)

// restAfter is long enough that a script's next call still finds the caches warm.
const restAfter = 2 * time.Second

// life ends the daemon when it has had no client and no work for the linger time.
type life struct {
	busy func() bool
	// alwaysOn, when set, says whether something is to be served although nobody is there.
	alwaysOn func() bool
	// beforeWork, when set, is called as work begins while there is none.
	beforeWork func()
	rest, end  func()
	foreground bool
	wake, stir wakeUp

	mu sync.Mutex
	// holds counts the requests and turns in flight, and terminals those that are attached.
	holds, terminals int
	linger           time.Duration
	from             config.Layer
	forever          bool
	draining         bool
	over             bool
}

func newLife(busy func() bool, rest, end func(), foreground bool) *life {
	return &life{busy: busy, rest: rest, end: end, foreground: foreground, wake: newWakeUp(), stir: newWakeUp()}
}

// configure takes the linger time from the newest client's settings.
func (l *life) configure(settings *config.Values) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A variable's value stays, since the next client may be another shell. One from the file goes when its line goes.
	if from := linger.Source(settings).Layer; from != config.FromDefault || l.from != config.FromVariable {
		l.linger, l.from, l.forever = linger.Get(settings), from, l.foreground && from == config.FromDefault
	}
}

// hold keeps the daemon alive until release is called. It fails once the daemon has decided to exit.
func (l *life) hold() (release func(), ok bool) { return l.count(&l.holds) }

// attach is hold for a terminal, which lets the daemon rest, and make way for a newer one.
func (l *life) attach() (release func(), ok bool) { return l.count(&l.terminals) }

func (l *life) count(counter *int) (release func(), ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.over {
		return func() {}, false
	}
	if l.holds == 0 && l.beforeWork != nil {
		l.beforeWork()
	}
	*counter++
	return sync.OnceFunc(func() {
		l.mu.Lock()
		*counter--
		l.mu.Unlock()
		l.changed()
	}), true
}

func (l *life) changed() { l.wake.ring() }

// stirred has the daemon rest again, and does not put off its exit.
func (l *life) stirred() { l.stir.ring() }

// drain makes the daemon exit as soon as it is idle.
func (l *life) drain() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.draining = true
}

func (l *life) isDraining() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.draining
}

func (l *life) isOver() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.over
}

// Serve sleeps until something changes or a timer is due.
func (l *life) Serve(ctx context.Context) error {
	// The client that started the daemon has yet to make its request, however short the linger.
	restTimer, exitTimer := l.timers(time.Second)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-l.wake:
			restTimer, exitTimer = l.timers(0)
		case <-l.stir:
			restTimer = time.After(restAfter)
		case <-restTimer:
			if l.idle() {
				l.rest()
			}
		case <-exitTimer:
			if l.expire() {
				l.end()
			}
		}
	}
}

func (l *life) timers(atLeast time.Duration) (rest, exit <-chan time.Time) {
	const betweenRequests = 200 * time.Millisecond
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.draining:
		exit = time.After(0)
	case !l.forever:
		exit = time.After(max(l.linger, atLeast, betweenRequests))
	}
	return time.After(restAfter), exit
}

func (l *life) idle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.holds == 0
}

// expire decides to exit, unless there is work. The end of that work restarts the timer.
func (l *life) expire() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.over = l.over || l.holds == 0 && (l.draining || l.terminals == 0 && (l.alwaysOn == nil || !l.alwaysOn())) && !l.busy()
	return l.over
}

const shutDown = "`oa shutdown` was run"

// reason says why end was called.
func (l *life) reason() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case !l.over:
		return shutDown
	case l.draining:
		return "it made way for a newer oa or for the service"
	}
	return "it had nothing to do for " + l.linger.String() + " (linger)"
}

// whileIdle calls change unless there is work, and lets none begin meanwhile.
func (l *life) whileIdle(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holds == 0 {
		change()
	}
}

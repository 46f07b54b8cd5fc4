//go:build linux

package wayland

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/desktop/screen"
)

// Wayland tells a program only whether any input has come lately, not what or whose. But a moving mouse reports about
// a hundred times a second, which typing never does. So a hand is input that goes on without a lull while oa sends none.
const (
	lull   = 40 * time.Millisecond
	stroke = 200 * time.Millisecond
	// echo is how long after oa's own press the compositor may report it as the stop key.
	echo = 500 * time.Millisecond
)

// watchers tells the watches what oa's own hands are doing.
type watchers struct {
	mu sync.Mutex
	// busy is set during an action, and rested is when the last one ended.
	busy   bool
	rested time.Time
	// chord is the last that oa pressed, and counts as its own until then.
	chord screen.Chord
	until time.Time
	// stirred counts the watches that have had no lull since the last input.
	stirred int
}

func (w *watchers) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *watchers) acting() (done func()) {
	w.update(func() { w.busy = true })
	return func() { w.update(func() { w.busy, w.rested = false, time.Now() }) }
}

func (w *watchers) pressing(chord screen.Chord) (done func()) {
	w.update(func() { w.chord, w.until = chord, time.Now().Add(time.Hour) })
	return func() { w.update(func() { w.until = time.Now().Add(echo) }) }
}

func (w *watchers) pressed(chord screen.Chord) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Now().Before(w.until) && slices.Equal(slices.Sorted(slices.Values(chord)), slices.Sorted(slices.Values(w.chord)))
}

// still returns for how long oa has sent nothing.
func (w *watchers) still() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.busy {
		return 0
	}
	return time.Since(w.rested)
}

// listen keeps oa's hands still until there is a lull, or for long enough that a watch notices that there is none.
func (w *watchers) listen(ctx context.Context) {
	for end := time.Now().Add(3 * stroke); time.Now().Before(end) && ctx.Err() == nil; _ = pause(ctx, lull/4) {
		var stirred bool
		if w.update(func() { stirred = w.stirred > 0 }); !stirred {
			return
		}
	}
}

// Watch fails only if the desktop can report neither the hand nor the key.
func (d *display) Watch(ctx context.Context, stop screen.Chord, taken func(why error)) error {
	ctx, cancel := context.WithCancel(ctx)
	unhook := context.AfterFunc(d.conn.Context(), cancel)
	context.AfterFunc(ctx, func() { unhook() })
	report := func(why error) {
		if ctx.Err() == nil {
			taken(why)
		}
	}
	// The key comes first, since the owner may have to answer a dialog about it with the mouse.
	key := len(stop) > 0 && d.watchKey(ctx, stop, func() {
		if !d.watchers.pressed(stop) {
			go report(screen.ErrStopKey)
		}
	})
	source, hand := d.activity(ctx)
	if hand {
		go d.watchHand(ctx, source, func() { report(screen.ErrMoved) })
	}
	err := d.conn.Sync(ctx)
	if err == nil && !key && !hand {
		err = unsupportedError("this Wayland desktop reports neither the mouse nor a stop key to oa; stop it from its terminal")
	}
	if err != nil {
		cancel()
	}
	return err
}

func (d *display) watchHand(ctx context.Context, source *activity, moved func()) {
	var verdict <-chan time.Time
	stir := func(stirred bool) {
		switch {
		case stirred && verdict == nil:
			d.watchers.update(func() { d.watchers.stirred++ })
		case !stirred && verdict != nil:
			d.watchers.update(func() { d.watchers.stirred-- })
		}
		if verdict = nil; stirred {
			verdict = time.After(stroke)
		}
	}
	defer stir(false)
	for {
		select {
		case <-ctx.Done():
			return
		case stirred := <-source.changes:
			stir(stirred)
		case <-verdict:
			if still := d.watchers.still(); still < stroke {
				verdict = time.After(stroke - still)
				continue
			}
			// On a busy machine the news of a lull may be on its way.
			if source.trusty(ctx) && len(source.changes) == 0 && d.watchers.still() >= stroke {
				moved()
			}
			verdict = time.After(stroke)
		}
	}
}

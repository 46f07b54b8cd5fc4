package macos

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/oa/oa/desktop/screen"
)

type watcher struct {
	owner owner
	tap   ref
	// why waits for the run loop to return: the system switches off a tap whose callback is slow.
	why error
}

var (
	// watchers has a *watcher for each ticket, since C may not keep a Go pointer.
	watchers      sync.Map
	tapCallback   = sync.OnceValue(func() uintptr { return purego.NewCallback(onTap) })
	askedToListen sync.Once
	errListen     = errors.New("oa may not watch for the owner's mouse and stop key; switch on Input Monitoring" + settingsRepair)
)

func (d *display) Watch(ctx context.Context, stop screen.Chord, taken func(why error)) error {
	if err := d.ready(ctx); err != nil {
		return err
	}
	// Accessibility normally brings this with it. Without it a tap is still made, but gets no keys.
	if !cg.mayListen() {
		askedToListen.Do(func() { go cg.askToListen() })
		return errListen
	}
	keys, err := keysOf(stop, func() (keymap, error) { return d.keymap(ctx) })
	if err != nil {
		return fmt.Errorf("the stop key cannot be pressed: %w", err)
	}
	w := &watcher{owner: owner{stop: keys, rest: d.pointer()}}
	ctx, cancel := d.within(ctx)
	started, reasons := make(chan error, 1), make(chan error)
	d.watches.Go(func() {
		defer cancel()
		defer close(reasons)
		w.listen(ctx, started, reasons)
	})
	// Close waits for the watch, and taken may call it.
	go func() {
		for why := range reasons {
			if ctx.Err() == nil {
				taken(why)
			}
		}
	}()
	return <-started
}

func (w *watcher) listen(ctx context.Context, started, reasons chan<- error) {
	const atHead, listenOnly, loopFinished = 0, 1, 1
	const mask = 1<<mouseMoved | 1<<leftDragged | 1<<rightDragged | 1<<otherDragged | 1<<keyDown | 1<<flagsChanged
	// Stopping a run loop from another thread can be missed, so it comes back by itself this often.
	const turnSeconds = 0.1
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ticket := uintptr(tickets.Add(1))
	watchers.Store(ticket, w)
	defer watchers.Delete(ticket)
	if w.tap = cg.tap(sessionTap, atHead, listenOnly, mask, tapCallback(), ticket); w.tap == 0 {
		started <- errListen
		return
	}
	defer w.tap.release()
	defer cf.portInvalidate(w.tap)
	defer cg.enableTap(w.tap, false)
	source := cf.portSource(0, w.tap, 0)
	if source == 0 {
		started <- errListen
		return
	}
	defer source.release()
	cf.loopAdd(cf.loopCurrent(), source, cf.defaultMode)
	defer cf.loopRemove(cf.loopCurrent(), source, cf.defaultMode)
	started <- nil
	for ctx.Err() == nil && cf.loopRun(cf.defaultMode, turnSeconds, true) != loopFinished {
		if w.why == nil {
			continue
		}
		select {
		case reasons <- w.why:
		case <-ctx.Done():
		}
		w.why = nil
	}
}

// onTap runs inside the watcher's own run loop.
func onTap(_ ref, kind eventType, seen ref, ticket uintptr) ref {
	const tooSlow, switchedOff = 0xfffffffe, 0xffffffff
	found, watching := watchers.Load(ticket)
	if !watching {
		return seen
	}
	w := found.(*watcher)
	if kind == tooSlow || kind == switchedOff {
		cg.enableTap(w.tap, true)
		return seen
	}
	e := event{kind: kind, at: cg.location(seen), flags: cg.flags(seen), key: keyCode(cg.field(seen, fieldKeyCode))}
	if why := w.owner.saw(e, cg.field(seen, fieldUserData) == ownMark); why != nil && !errors.Is(w.why, screen.ErrStopKey) {
		w.why = why
	}
	return seen
}

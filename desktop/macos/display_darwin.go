package macos

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/oa/oa/desktop/screen"
)

type display struct {
	*hands
	watches sync.WaitGroup

	mu sync.Mutex
	// activity is the power manager's id for the last Wake.
	activity uint32

	keymapMu sync.Mutex
	keys     keymap
	keysRead time.Time
}

var load = sync.OnceValue(func() error { return cmp.Or(loadFoundation(), loadGraphics(), loadAccessibility(), loadPower()) })

// Open connects to the desktop of this session, and releases what a killed oa left down. Each permission is asked for where it is first needed.
func Open(ctx context.Context) (screen.Display, error) {
	if err := cmp.Or(ctx.Err(), load()); err != nil {
		return nil, err
	}
	state := unlocked()
	if errors.Is(state, errNoSession) {
		return nil, state
	}
	// This connects to the window server, which ScreenCaptureKit asserts has been done.
	cg.mainDisplay()
	d := new(display)
	d.hands = newHands(d, notePath())
	if state == nil && ax.trusted() {
		d.mend()
	}
	return d, nil
}

// notePath does not follow OA_HOME, since every oa of a user shares the one pointer.
func notePath() heldNote {
	cache, err := os.UserCacheDir()
	if err != nil {
		return heldNote(filepath.Join(os.TempDir(), "oa-held-"+strconv.Itoa(os.Getuid())))
	}
	return heldNote(filepath.Join(cache, "oa-held"))
}

func (*display) Name() string { return "macOS" }

func (d *display) Close() error {
	d.rest()
	d.watches.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.activity != 0 {
		power.release(d.activity)
		d.activity = 0
	}
	return nil
}

// aside runs calls that wait on another program, and leaves them behind when ctx ends.
func aside[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

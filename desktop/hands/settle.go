package hands

import (
	"cmp"
	"context"
	"time"

	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
)

const (
	glancePause = 20 * time.Millisecond
	// stillness is how long nothing must move for the screen to count as settled.
	stillness = 90 * time.Millisecond
	// animation is how much longer a screen that keeps moving is waited for.
	animation = time.Second
)

// settle waits until the screen is still and tells of a change, or the plan's patience is spent.
func (h *Hands) settle(ctx context.Context, p plan, was screen.Shot) (scene.Change, error) {
	started := time.Now()
	last, lastShot, moved := p.Before, was, time.Time{}
	for {
		sleep(ctx, glancePause)
		now, err := h.Look(ctx)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return scene.Change{}, err
		}
		var shot screen.Shot
		if w := now.Window(p.Window.ID); w != nil {
			shot, _ = now.Picture(ctx, w)
		}
		if !scene.SameWindows(last, now) || scene.Differ(lastShot, shot) {
			moved = time.Now()
		}
		last, lastShot = now, shot
		still, waited := time.Since(moved) > stillness, time.Since(started)
		over := waited > p.patience && still || waited > p.patience+animation
		if !over && (!still || moved.IsZero()) {
			continue
		}
		change := now.Follow(ctx, p.Before, p.Window, was, shot)
		moved = time.Time{}
		h.Memory.SawFocus(now)
		if over || p.done == nil && change.Telling() || p.done != nil && p.done(change) {
			return change, context.Cause(ctx)
		}
	}
}

// until looks until something holds, for as long as a window manager may take.
func (h *Hands) until(ctx context.Context, patience time.Duration, holds func(*scene.Scene) bool) bool {
	for deadline := time.Now().Add(patience); ctx.Err() == nil; sleep(ctx, glancePause) {
		last := time.Now().After(deadline)
		if s, err := h.Look(ctx); err == nil && holds(s) {
			h.Memory.SawFocus(s)
			return true
		}
		if last {
			break
		}
	}
	return false
}

func (h *Hands) awaitFocus(ctx context.Context, id string) bool {
	return h.until(ctx, 3*reaction, func(s *scene.Scene) bool {
		// A window passes the focus on to its dialog.
		w := s.Focused()
		return w != nil && (w.ID == id || w.Parent == id)
	})
}

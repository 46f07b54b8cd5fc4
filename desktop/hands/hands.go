// Package hands acts on the desktop. Every act takes the same steps: wake the display, find the target, pass the gate,
// check that nothing has moved, give the input, wait for the screen to settle, and say what changed.
package hands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// Hands serve one call. Its caller keeps other calls off the same display meanwhile.
type Hands struct {
	*scene.Eyes
	// Ready wakes the display, and fails if it may not be used. It is asked before all input.
	Ready  func(ctx context.Context) error
	Permit tool.Permitter
	// Hold returns a context that ends when the owner takes over, or has ended if they did.
	Hold   func() context.Context
	Memory *Memory
	// Committing, when set, is called just before input is given, and returns the context for that input.
	Committing func(ctx context.Context) (context.Context, error)
}

// A Deed is an act that was done.
type Deed struct {
	// Did is a sentence.
	Did string
	// Target has no Item for an act on a whole window.
	Target scene.Target
	// Field is the control that had the caret, for typing with no target.
	Field  *scene.Item
	Window *scene.Window
	Before *scene.Scene
	Change scene.Change
	// Compared is set when Change was looked for.
	Compared bool
}

func (d Deed) String() string {
	if !d.Compared {
		return d.Did
	}
	return d.Did + " " + d.Change.String()
}

// A plan is an act that is ready to be done.
type plan struct {
	Deed
	access tool.Access
	// also is a second program that the act reaches.
	also *tool.Access
	// do is nil when nothing is left to do.
	do func(ctx context.Context, d *Deed) error
	// patience is how long a reaction is waited for. With none, the act checks its own result.
	patience time.Duration
	// done ends that wait early.
	done func(scene.Change) bool
}

// reach is the same for two plans that one yes covers.
func (p *plan) reach() string { return fmt.Sprint(p.Window.ID, p.access, p.also) }

const (
	// reaction is what programs take to answer input, but for the slowest.
	reaction  = 700 * time.Millisecond
	aftermath = 1500 * time.Millisecond
	// moment is a pause that a program at work does not make.
	moment = 150 * time.Millisecond
	// attempts bounds the looks at a screen that keeps moving.
	attempts = 4
)

var errStale = errors.New("the screen kept changing under the target, so nothing was done; wait until it is still")

// inputTo returns the Access of input to a window.
func inputTo(w *scene.Window, into *scene.Item) tool.Access {
	return tool.Access{Program: w.Program, Terminal: w.RunsCommands(into)}
}

func (h *Hands) act(ctx context.Context, patience time.Duration, prepare func(context.Context, *scene.Scene) (plan, error)) (deed Deed, err error) {
	var permitted *plan
	// What the last act has set going may yet enable or show this one's target.
	patience = max(patience, aftermath-h.Memory.sinceAct())
	for range attempts {
		if deed, err = h.attempt(ctx, patience, prepare, &permitted); !errors.Is(err, errStale) {
			break
		}
	}
	return deed, err
}

// attempt keeps in permitted the plan that has passed the gate, so that the owner is not asked twice.
func (h *Hands) attempt(ctx context.Context, patience time.Duration, prepare func(context.Context, *scene.Scene) (plan, error), permitted **plan) (Deed, error) {
	held, release := h.holding(ctx)
	defer release()
	p, err := await(held, h, patience, prepare)
	if err != nil || p.do == nil {
		return p.Deed, explain(held, err)
	}
	if old := *permitted; old == nil || old.reach() != p.reach() {
		asked, err := h.Permit(p.access)
		askedAgain := false
		if err == nil && p.also != nil {
			askedAgain, err = h.Permit(*p.also)
		}
		if err != nil {
			return Deed{}, err
		}
		if *permitted = &p; asked || askedAgain {
			return Deed{}, cmp.Or(h.returnTo(ctx, p.Window), errStale)
		}
	}
	deed, err := h.carryOut(held, p)
	return deed, explain(held, err)
}

// returnTo gives a window back the front, which the owner took from it to answer the question.
func (h *Hands) returnTo(ctx context.Context, w *scene.Window) error {
	now, err := h.Look(ctx)
	if err != nil {
		return err
	}
	if is := now.Window(w.ID); is != nil && is.Ordinary() && !is.Focused && h.Display.Focus(ctx, w.ID) == nil {
		h.awaitFocus(ctx, w.ID)
	}
	return nil
}

func (h *Hands) carryOut(ctx context.Context, p plan) (deed Deed, err error) {
	deed = p.Deed
	now, err := h.look(ctx)
	if err != nil {
		return Deed{}, err
	}
	if t := p.Target; t.Item != nil && !t.Floats && !t.Unplaced && t.Role != aim.Menu && !t.In.Popup && t.Via != scene.Position {
		// An open menu would take the click for itself, and only close.
		if closed, err := h.closeMenus(ctx, now, t.In.Program); closed || err != nil {
			return Deed{}, cmp.Or(err, errStale)
		}
	}
	var was screen.Shot
	if is := now.Window(p.Window.ID); is != nil && (p.patience > 0 || p.Target.Item != nil && p.Target.Via != scene.Accessibility) {
		// An act that needs no picture is not held up by the lack of one.
		was, _ = now.Picture(ctx, is)
	}
	if p.Target.Item != nil && !p.Before.StillHolds(p.Target, now, was) {
		return Deed{}, errStale
	}
	if h.Committing != nil {
		if ctx, err = h.Committing(ctx); err != nil {
			return Deed{}, err
		}
	}
	if ctx.Err() != nil {
		return Deed{}, context.Cause(ctx)
	}
	err = p.do(ctx, &deed)
	if h.Memory.acted(); err != nil {
		return deed, err
	}
	if p.patience == 0 {
		return deed, nil
	}
	if deed.Change, err = h.settle(ctx, p, was); err != nil {
		return deed, unseen{deed.Did, err}
	}
	deed.Compared = true
	return deed, nil
}

// An unseen error is of an act that was done, so it must not be taken for one to try again.
type unseen struct {
	did string
	why error
}

func (u unseen) Error() string {
	return fmt.Sprintf("%s Its result was not seen, because %v", u.did, u.why)
}

func (u unseen) Unwrap() error { return u.why }

// look is a new one at a display that may be used.
func (h *Hands) look(ctx context.Context) (*scene.Scene, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err := h.Ready(ctx); err != nil {
		return nil, err
	}
	return h.Look(ctx)
}

// await looks again and again while what is wanted is Missing.
func await[T any](ctx context.Context, h *Hands, patience time.Duration, try func(context.Context, *scene.Scene) (T, error)) (found T, err error) {
	deadline := time.Now().Add(patience)
	for pause := 30 * time.Millisecond; ; pause = min(2*pause, 400*time.Millisecond) {
		s, err := h.look(ctx)
		if err != nil {
			return found, err
		}
		last := time.Now().After(deadline)
		s.Brief = !last && patience > 0
		if found, err = try(ctx, s); !s.Brief || !isMissing(err) {
			return found, err
		}
		sleep(ctx, pause)
	}
}

func isMissing(err error) bool {
	_, missing := errors.AsType[*scene.Missing](err)
	return missing
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// holding returns a context that also ends when the owner takes over.
func (h *Hands) holding(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	grip := h.Hold()
	if grip.Err() != nil {
		cancel(context.Cause(grip))
	}
	stop := context.AfterFunc(grip, func() { cancel(context.Cause(grip)) })
	return ctx, func() { stop(); cancel(nil) }
}

// TakenOver reports whether an error means that the owner wants the desktop.
func TakenOver(err error) bool {
	return errors.Is(err, screen.ErrMoved) || errors.Is(err, screen.ErrStopKey)
}

func explain(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); err != nil && TakenOver(cause) {
		if done, ok := errors.AsType[unseen](err); ok {
			cause = unseen{done.did, cause}
		}
		return fmt.Errorf("%w, so oa has let go of the desktop until it is asked again", cause)
	}
	return err
}

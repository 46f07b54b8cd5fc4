package hands

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
)

// A Launch is an order to open a program.
type Launch struct {
	Name   string
	Access tool.Access
	// Start returns a channel that tells if the program fails.
	Start func() (failed <-chan error, err error)
}

// launchTime is how long a program gets to show its first window.
const launchTime = 20 * time.Second

// Launch opens a program and waits for its window.
func (h *Hands) Launch(ctx context.Context, o Launch) (Deed, error) {
	if err := h.Ready(ctx); err != nil {
		return Deed{}, err
	}
	if _, err := h.Permit(o.Access); err != nil {
		return Deed{}, err
	}
	held, release := h.holding(ctx)
	defer release()
	before, err := h.look(held)
	if err != nil {
		return Deed{}, explain(held, err)
	}
	exited, err := o.Start()
	if err != nil {
		return Deed{}, err
	}
	deed := Deed{Before: before, Did: fmt.Sprintf("Started %s, but no window of it has appeared.", o.Name)}
	deadline := time.Now().Add(launchTime)
	h.until(held, launchTime, func(s *scene.Scene) bool {
		select {
		case err = <-exited:
			// One that was running already hands over to that, which may only raise its window.
			deadline = time.Now().Add(5 * reaction)
		default:
		}
		change := scene.Compare(before, s)
		if at := slices.IndexFunc(change.Opened, (*scene.Window).Ordinary); at >= 0 {
			deed.Window = change.Opened[at]
		} else if w := s.Focused(); w != nil && w.Program == o.Access.Program && (change.Focus != nil || change.Retitled != nil) {
			deed.Window = w
		}
		return deed.Window != nil || err != nil || time.Now().After(deadline)
	})
	if deed.Window == nil {
		return deed, err
	}
	h.awaitFocus(held, deed.Window.ID)
	deed.Did = fmt.Sprintf("Started %s.", o.Name)
	deed.Change, err = h.settle(held, plan{Deed: deed, patience: reaction}, screen.Shot{})
	deed.Compared = err == nil
	return deed, nil
}

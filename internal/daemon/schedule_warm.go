package daemon

import (
	"context"
	"errors"
	"log"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/models"
	"github.com/oa/oa/scheduler/desk"
)

func (d jobDesk) KeepWarm(ctx context.Context, m desk.Maker) error {
	changed, w := d.owner.nextChange(), &warmModel{desk: d, maker: m}
	if err := w.choose(ctx); err != nil {
		w.release()
		return err
	}
	go func() {
		defer w.release()
		for {
			var err error
			select {
			case <-ctx.Done():
				return
			case <-w.evicted():
				err = d.warm(ctx, m)
			case <-changed:
				changed = d.owner.nextChange()
				err = w.choose(ctx)
			}
			// After a failure the next request loads the model, and the pin holds for that too.
			if err != nil && ctx.Err() == nil && !errors.Is(err, desk.ErrClosing) {
				log.Printf("cache the prefix again: %v", err)
			}
		}
	}()
	return nil
}

// A warmModel is the one that a maker's settings name. pin is nil for a hosted one.
type warmModel struct {
	desk  jobDesk
	maker desk.Maker
	pin   *models.Pin
}

// choose takes the new pin before it lets go of the old, so that a model which is still the one stays loaded.
func (w *warmModel) choose(ctx context.Context) error {
	j, err := w.desk.openJob(desk.Work{Maker: w.maker})
	if err != nil {
		return err
	}
	pin, err := w.desk.models.Pin(ctx, j.caller)
	if err != nil {
		return err
	}
	w.release()
	if w.pin = pin; pin == nil {
		return nil
	}
	return w.desk.warm(ctx, w.maker)
}

func (w *warmModel) evicted() <-chan struct{} {
	if w.pin == nil {
		return nil
	}
	return w.pin.Evicted()
}

func (w *warmModel) release() {
	if w.pin != nil {
		w.pin.Release()
	}
}

// warm has the model read what the maker's next message will come after: their conversation, or the prefix of a new one.
func (d jobDesk) warm(ctx context.Context, m desk.Maker) error {
	release, alive := d.life.hold()
	defer release()
	if !alive {
		return desk.ErrClosing
	}
	j, err := d.openJob(desk.Work{Maker: m})
	if err != nil {
		return err
	}
	c := j.caller
	next := agent.Message{Project: c.Project.Root, Origin: policy.Origin(m.Origin)}
	if m.Session != "" {
		if session, err := d.history.Find(m.Session); err == nil && session.Project == c.Project.Root && mayEnter(nil, session) == nil && returnToFolder(c, session) == nil {
			next.Session = session.ID
		}
	}
	next.Prepare = func(string, bool) (*agent.Setup, error) {
		// No call is made, and a turn that begins meanwhile has to be the only one with the conversation's name.
		setup, err := d.prepareTurn(ctx, order{Submit: api.Submit{Place: placeOf(c)}, caller: c}, grant{origin: next.Origin}, false)
		if err == nil {
			lease := setup.Model.(*models.Lease)
			lease.Aside, lease.Warming = true, true
		}
		return setup, err
	}
	return d.agent.Warm(ctx, next)
}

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
	j, err := d.openJob(desk.Work{Maker: m})
	if err != nil {
		return err
	}
	pin, err := d.models.Pin(ctx, j.caller)
	if pin == nil {
		return err
	}
	if err := d.warm(ctx, m); err != nil {
		pin.Release()
		return err
	}
	go func() {
		defer pin.Release()
		for {
			select {
			case <-ctx.Done():
				return
			case <-pin.Evicted():
			}
			// After a failure the next request loads the model, and the pin holds for that too.
			if err := d.warm(ctx, m); err != nil && ctx.Err() == nil && !errors.Is(err, desk.ErrClosing) {
				log.Printf("cache the prefix again: %v", err)
			}
		}
	}()
	return nil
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

package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
)

// An order is a client's message with its caller found.
type order struct {
	api.Submit
	caller *feature.Caller
}

// A response is what a message leads to: a turn to follow, or a text.
type response struct {
	feed *agent.Feed
	text string
	// parting gets a notice before the turn's done event, if its end has one to give.
	parting chan string
}

// submit is the one way in, for tasks and slash commands alike.
func (d *daemon) submit(ctx context.Context, w http.ResponseWriter, request api.Submit) error {
	c, err := d.caller(request.Place)
	if err != nil {
		return err
	}
	r, err := d.dispatch(ctx, order{request, c})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	out := json.NewEncoder(w)
	if r.feed == nil {
		for i, e := range textEvents(c.Settings.Notices, r.text) {
			e.Seq, e.Time, e.Session = i+1, time.Now(), request.Session
			_ = out.Encode(e)
		}
		return nil
	}
	defer r.feed.Close()
	if err := relay(ctx, r, out, http.NewResponseController(w)); err != nil && !r.feed.Steered {
		// A one-shot task stops with its client.
		r.feed.StopTurn()
	}
	return nil
}

func textEvents(notices []string, text string) []agent.Event {
	var events []agent.Event
	for _, notice := range notices {
		events = append(events, agent.Event{Type: agent.EventNotice, Text: &notice})
	}
	return append(events, agent.Event{Type: agent.EventText, Text: &text}, agent.Event{Type: agent.EventDone, Status: history.Complete, Text: &text})
}

// relay writes a feed's events until the done event. It fails when the client has gone.
func relay(ctx context.Context, r response, out *json.Encoder, control *http.ResponseController) error {
	for {
		if err := control.Flush(); err != nil {
			return err
		}
		events, err := r.feed.Next(ctx)
		for _, e := range events {
			if e.Type == agent.EventDone && len(r.parting) > 0 {
				notice := agent.Event{Seq: e.Seq, Time: e.Time, Session: e.Session, Type: agent.EventNotice, Text: new(<-r.parting)}
				err = errors.Join(err, out.Encode(notice))
				e.Seq++
			}
			if err = errors.Join(err, out.Encode(e)); e.Type == agent.EventDone {
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
}

func (d *daemon) dispatch(ctx context.Context, o order) (response, error) {
	if name, args, ok := api.SplitCommand(o.Text); ok {
		c, err := d.findCommand(name)
		if err != nil {
			return response{}, err
		}
		if o.caller.Session, err = d.sessionAtHand(o); err != nil {
			return response{}, err
		}
		return c.run(ctx, o, args)
	}
	if o.Text = strings.TrimSpace(o.Text); o.Text == "" {
		return d.resume(ctx, o, "")
	}
	session, err := d.chosenSession(o)
	if err != nil {
		return response{}, err
	}
	return d.startTurn(ctx, o, session, o.Text, agent.PlanKeep)
}

// sessionAtHand returns the conversation that a command is about: the named one, else the project's newest, else "".
func (d *daemon) sessionAtHand(o order) (string, error) {
	if o.Session != "" {
		session, err := d.history.Find(o.Session)
		return session.ID, err
	}
	newest, err := d.history.List(o.caller.Project.Root, 1)
	if len(newest) == 0 {
		return "", err
	}
	return newest[0].ID, nil
}

// chosenSession returns the conversation that the flags name, or the zero Session for a new one.
func (d *daemon) chosenSession(o order) (history.Session, error) {
	if o.Session == "" && !o.Continue {
		return history.Session{}, nil
	}
	return d.meantSession(o, func(history.Session) bool { return true })
}

// meantSession returns the conversation that --session names, else the project's newest one that fits, else its newest.
func (d *daemon) meantSession(o order, fits func(history.Session) bool) (history.Session, error) {
	if o.Session != "" {
		return d.history.Find(o.Session)
	}
	sessions, err := d.history.List(o.caller.Project.Root, maxListed)
	if err != nil {
		return history.Session{}, err
	}
	if len(sessions) == 0 {
		return history.Session{}, feature.Usagef("%s has no conversation yet; start one with oa \"your task\"", o.caller.Project.Root)
	}
	return sessions[max(slices.IndexFunc(sessions, fits), 0)], nil
}

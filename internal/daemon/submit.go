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
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/desk"
)

// An order is a client's message with its caller found.
type order struct {
	api.Submit
	caller *feature.Caller
	// attached is set for a terminal. It shows one conversation, or none yet, and its work outlives it.
	attached bool
	// notice is shown as the turn starts.
	notice string
	// party is set for a message from Telegram. key and untrusted are then those of agent.Message.
	party          *desk.Party
	key, untrusted string
	// job is set for a job's run, which has a key too.
	job *job
}

func (o order) lesser() bool { return isLesser(o.party) }

func (d *daemon) orderOf(request api.Submit, attached bool) (order, error) {
	c, err := d.caller(request.Place)
	if err != nil {
		return order{}, err
	}
	c.Terminal, c.Spoken, c.Named = request.Terminal, request.Spoken, request.Session != "" || request.Continue
	return order{Submit: request, caller: c, attached: attached}, nil
}

func (o order) origin() policy.Origin {
	switch {
	case o.job != nil:
		return policy.Schedule
	case o.party != nil:
		return policy.Origin(o.party.Rank)
	case o.Spoken:
		return policy.Voice
	case o.Web:
		return policy.Web
	}
	return policy.Terminal
}

// A response is what a message leads to: a turn to follow, or a text.
type response struct {
	feed *agent.Feed
	text string
	// underWay is set for a message that had begun its turn before.
	underWay bool
	// The rest is for a terminal; see api.Reply.
	choices     []feature.Choice
	draft, show string
	then        api.Then
	// follower is set when a one-shot client is to follow long work.
	follower *follower
}

// offer adds a choice, and the line that stands for it where there is no picker.
func (r *response) offer(line string, choice feature.Choice) {
	r.text, r.choices = strings.TrimPrefix(r.text+"\n"+line, "\n"), append(r.choices, choice)
}

// showing makes a terminal draw the turn's conversation afresh.
func (r response) showing() response {
	if r.feed != nil {
		r.then, r.show = api.Show, r.feed.Session
	}
	return r
}

// submit is the one way in, for tasks and slash commands alike.
func (d *daemon) submit(ctx context.Context, w http.ResponseWriter, request api.Submit) error {
	o, err := d.orderOf(request, false)
	if err != nil {
		return err
	}
	r, err := d.dispatch(ctx, o)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	out := json.NewEncoder(w)
	if r.follower != nil {
		d.relayLong(ctx, r, o.caller.Settings.Notices, out, http.NewResponseController(w))
		return nil
	}
	if r.feed == nil {
		for i, e := range textEvents(o.caller.Settings.Notices, r.text) {
			e.Seq, e.Time, e.Session = i+1, time.Now(), request.Session
			_ = out.Encode(e)
		}
		return nil
	}
	defer r.feed.Close()
	control := http.NewResponseController(w)
	if err := relay(ctx, r.feed, out, control); err != nil && !r.feed.Steered {
		// A one-shot task stops with its client. One that has only closed its own half still reads how it ended.
		r.feed.StopTurn()
		_ = relay(context.WithoutCancel(ctx), r.feed, out, control)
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
func relay(ctx context.Context, feed *agent.Feed, out *json.Encoder, control *http.ResponseController) error {
	for {
		if err := control.Flush(); err != nil {
			return err
		}
		events, err := feed.Next(ctx)
		for _, e := range events {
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
	if name, args, ok := api.SplitCommand(o.Text); ok && !o.Literal {
		c, err := d.findCommand(name)
		if err != nil {
			return response{}, err
		}
		if o.caller.Session, err = d.sessionAtHand(o); err != nil {
			return response{}, err
		}
		if o.Spoken {
			if err := d.checkSpoken(o, name, args); err != nil {
				return response{}, err
			}
		}
		d.presence.command(o.caller.Project.Root, name, args)
		// It may have changed a setting of the microphone's or the bridge's.
		defer d.voice.Talk.Refresh("")
		defer d.telegram.Changed()
		defer d.dashboards.ring()
		return c.run(ctx, o, args)
	}
	if o.Text = strings.TrimSpace(o.Text); o.Text == "" {
		return d.resume(ctx, o, "")
	}
	session, err := d.chosenSession(o)
	if err != nil {
		return response{}, err
	}
	return d.startTurn(ctx, o, session, agent.Message{Text: o.Text})
}

// sessionAtHand returns the conversation that a command is about: the named one, else the project's newest, else "".
func (d *daemon) sessionAtHand(o order) (string, error) {
	if o.Session == "" && o.attached {
		return "", nil
	}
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
	return d.meantSession(o, anySession)
}

// meantSession returns the conversation that --session names, else the project's newest one that fits, else its newest.
func (d *daemon) meantSession(o order, fits func(history.Session) bool) (history.Session, error) {
	if o.Session != "" {
		return d.history.Find(o.Session)
	}
	if o.attached && !o.Continue {
		return history.Session{}, feature.Usagef("this conversation has not begun; type a task, or pick an earlier one with /sessions")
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

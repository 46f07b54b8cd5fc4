package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/models"
	"github.com/oa/oa/models/queue"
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
	if err := relay(ctx, r.feed, out, http.NewResponseController(w)); err != nil && !r.feed.Steered {
		// A one-shot task stops with its client, and so does what it started in the background.
		r.feed.StopTurn()
		d.toolbox.Forget(r.feed.Session)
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
	if name, args, ok := api.SplitCommand(o.Text); ok {
		c, err := d.findCommand(name)
		if err != nil {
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

// startTurn says something to a conversation, or with no text takes up its last turn.
func (d *daemon) startTurn(ctx context.Context, o order, session history.Session, text string, plan agent.Plan) (response, error) {
	c := o.caller
	if session.ID != "" && session.Project != c.Project.Root {
		// A conversation stays in its own project, from wherever it is addressed.
		if err := c.Locate(d.loader, session.Project, o.Flags); err != nil {
			return response{}, err
		}
	}
	switch trusted, err := project.NewTrust(d.home).Trusted(c.Project.Root); {
	case err != nil:
		return response{}, err
	case !trusted:
		return response{}, &api.Error{Code: api.NeedsTrust, Subject: c.Project.Root,
			Message: c.Project.Root + " is not trusted yet; pass --trust-project (or --yes) to let oa read its settings and work in it"}
	}
	// Prepare holds up every other conversation, so the slow steps come first: looking
	// for a server and probing the sandbox. A message that only steers needs neither.
	var lease *models.Lease
	var err error
	if !isRunning(session) {
		if lease, err = d.models.Open(ctx, c, queue.Owner); err != nil {
			return response{}, err
		}
		d.toolbox.Sandboxed()
	}
	leased := false
	feed, err := d.agent.Submit(agent.Message{
		Session: session.ID, Project: c.Project.Root, Origin: policy.Terminal, Text: text, Images: o.Images, Plan: plan,
		Prepare: func(id string, planning bool) (setup *agent.Setup, err error) {
			if lease == nil {
				if lease, err = d.models.Open(ctx, c, queue.Owner); err != nil {
					return nil, err
				}
			}
			setup, err = d.prepareTurn(o, lease, id, planning, session.ID == "")
			leased = err == nil
			return setup, err
		},
	})
	if lease != nil && !leased {
		lease.Close()
	}
	return response{feed: feed}, err
}

// maxInstructions bounds the project's instructions, which every request pays for.
const maxInstructions = 32 << 10

// prepareTurn returns a setup that owns the lease.
func (d *daemon) prepareTurn(o order, lease *models.Lease, session string, planning, fresh bool) (*agent.Setup, error) {
	c := o.caller
	at, err := d.openSite(c, grant{session: session, origin: policy.Terminal, planning: planning, allow: o.Allow, key: lease.Key()})
	if err != nil {
		return nil, err
	}
	// The request's own hold is still in force, so this one cannot fail.
	release, _ := d.life.hold()
	setup := &agent.Setup{Site: at.Site, Model: lease, Settings: c.Settings, CanAsk: o.CanAsk, Notices: at.notices, Close: func() {
		lease.Close()
		at.close()
		release()
	}}
	var notices []string
	setup.Instructions, notices = instructionsOf(c.Project)
	setup.Instructions = at.Redact(setup.Instructions)
	if fresh {
		setup.Notices = slices.Concat(setup.Notices, notices, lease.Notices(), d.arrivalNotices(c))
	}
	if err := secrets.NewStore(d.home).Remember(c.Environ); err != nil {
		setup.Notices = append(setup.Notices, "Your proxy and key variables could not be kept for background work: "+err.Error())
	}
	return setup, nil
}

func instructionsOf(p project.Project) (text string, notices []string) {
	found, notices := p.Instructions(maxInstructions)
	texts := make([]string, len(found))
	for i, instruction := range found {
		texts[i] = strings.TrimSpace(instruction.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n\n")), notices
}

// arrivalNotices tell someone who starts a conversation where it works, and of a task that a crash cut short.
func (d *daemon) arrivalNotices(c *feature.Caller) []string {
	var notices []string
	if c.Project.Workspace {
		notices = append(notices, "This folder cannot be a project, so oa works in "+c.Project.Root+". The sharedFolders setting opens others.")
	}
	if last, err := d.history.List(c.Project.Root, 1); err == nil && len(last) == 1 && last[0].Status == history.Interrupted {
		notices = append(notices, fmt.Sprintf("The task %q was interrupted. %s", last[0].Title, last[0].Advice()))
	}
	return notices
}

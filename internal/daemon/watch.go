package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/mailbox"
	"github.com/oa/oa/senses/talk"
)

// say is submit for a terminal, which follows the work through a watch and may leave while it goes on.
func (d *daemon) say(ctx context.Context, request api.Submit) (api.Reply, error) {
	o, err := d.orderOf(request, true)
	if err != nil {
		return api.Reply{}, err
	}
	d.voice.Talk.Used(request.Terminal)
	r, err := d.dispatch(ctx, o)
	if err != nil {
		return api.Reply{}, err
	}
	reply := api.Reply{Session: request.Session, Text: r.text, Choices: r.choices, Draft: r.draft, Then: r.then}
	if r.then == api.Show {
		reply.Session = r.show
	}
	if r.feed == nil {
		reply.Notices = o.caller.Settings.Notices
		return reply, nil
	}
	r.feed.Close()
	reply.Session, reply.Working = r.feed.Session, true
	return reply, nil
}

func (d *daemon) watch(ctx context.Context, w http.ResponseWriter, request api.Watch) error {
	var session history.Session
	if request.Session != "" {
		var err error
		if session, err = d.history.Find(request.Session); err != nil {
			return err
		}
	}
	watch, err := d.agent.Watch(session.ID)
	if err != nil {
		return err
	}
	defer watch.Close()
	w.Header().Set("Content-Type", "application/x-ndjson")
	// A client that has gone shows in ctx.
	out, control := json.NewEncoder(w), http.NewResponseController(w)
	for _, e := range append(pastSince(watch.Past, request.Since), d.attached(session.ID, watch.Status)) {
		_ = out.Encode(api.Watched{Event: e, Origin: originOf(session), Project: session.Project, Label: session.Label, Past: e.Type != agent.EventAttached})
	}
	watch.Past = nil
	d.life.changed()
	c, updates := d.terminalOf(request, session), mailbox.New[api.Watched](maxUpdates)
	defer d.voice.Talk.View(c, func(u talk.Update) {
		updates.Put(api.Watched{Event: agent.Event{Type: api.EventVoice, Time: time.Now()}, Voice: &u})
	})()
	defer d.attachScreen(request, c, func(n api.Notice) {
		updates.Put(api.Watched{Event: agent.Event{Type: api.EventNews, Time: time.Now()}, Notice: &n})
	})()
	relayWatch(ctx, watch, updates, out, control)
	return nil
}

// maxUpdates bounds what a suspended terminal can make the daemon hold of the voice and of notices.
const maxUpdates = 10_000

// terminalOf returns the caller at a watch's terminal, or nil if it cannot be spoken to. Its next message says why.
func (d *daemon) terminalOf(request api.Watch, session history.Session) *feature.Caller {
	if request.Terminal == "" {
		return nil
	}
	c, err := d.caller(request.Place)
	if err != nil {
		return nil
	}
	c.Terminal, c.Session = request.Terminal, session.ID
	return c
}

// relayWatch writes both streams until either ends.
func relayWatch(ctx context.Context, watch *agent.Watch, updates *mailbox.Box[api.Watched], out *json.Encoder, control *http.ResponseController) {
	var writing sync.Mutex
	write := func(events []api.Watched) error {
		writing.Lock()
		defer writing.Unlock()
		for _, e := range events {
			_ = out.Encode(e)
		}
		return control.Flush()
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return forward(ctx, updates.Next, write, func(e api.Watched) api.Watched { return e })
	})
	group.Go(func() error {
		return forward(ctx, watch.Next, write, func(s agent.Sighting) api.Watched {
			return api.Watched{Event: s.Event, Origin: s.Origin, Project: s.Project, Label: s.Label, Client: s.Client}
		})
	})
	if errors.Is(group.Wait(), agent.ErrClosed) {
		_ = write([]api.Watched{{Event: agent.Event{Type: agent.EventClosing, Time: time.Now()}}})
	}
}

func forward[T any](ctx context.Context, next func(context.Context) ([]T, error), write func([]api.Watched) error, watched func(T) api.Watched) error {
	for {
		values, err := next(ctx)
		if err != nil {
			return err
		}
		events := make([]api.Watched, len(values))
		for i, value := range values {
			events[i] = watched(value)
		}
		if err := write(events); err != nil {
			return err
		}
	}
}

func (d *daemon) draft(_ context.Context, draft api.Draft) (api.Empty, error) {
	d.voice.Talk.Draft(draft.Terminal, draft.Text)
	return api.Empty{}, nil
}

// attached returns the event that ends a watch's past. live is the state of the turn that was running, or "".
func (d *daemon) attached(id string, live history.Status) agent.Event {
	e := agent.Event{Type: agent.EventAttached, Time: time.Now(), Session: id, Status: live}
	if live != "" || id == "" {
		return e
	}
	// A turn that has begun since announces itself.
	if session, err := d.history.Find(id); err == nil && !isRunning(session) {
		e.Status = session.Status
		e.Text = new(map[history.Offer]string{
			history.Retry:    "The model never saw the last message; /retry sends it again.",
			history.Continue: "The last task did not finish; /resume goes on with it.",
		}[session.Offer])
	}
	return e
}

// pastSince returns what a terminal has yet to show. A joined run has the time of its first piece, so the
// newest event stays apart: its time is where the terminal's next watch begins.
func pastSince(past []agent.Event, since time.Time) []agent.Event {
	past = slices.DeleteFunc(past, func(e agent.Event) bool { return !e.Time.After(since) })
	newest := max(len(past)-1, 0)
	return append(joinPieces(past[:newest]), past[newest:]...)
}

// joinPieces makes one event of each run of streamed pieces.
func joinPieces(events []agent.Event) []agent.Event {
	var joined []agent.Event
	for len(events) > 0 {
		first, n := events[0], 1
		if first.Type == agent.EventText || first.Type == agent.EventReasoning {
			var text strings.Builder
			for n = 0; n < len(events) && events[n].Type == first.Type; n++ {
				text.WriteString(events[n].Said())
			}
			first.Text = new(text.String())
		}
		joined, events = append(joined, first), events[n:]
	}
	return joined
}

func (d *daemon) events(_ context.Context, query api.SessionQuery) (api.Log, error) {
	c, err := d.caller(query.Place)
	if err != nil {
		return api.Log{}, err
	}
	session, err := d.meantSession(order{Submit: api.Submit{Session: query.ID}, caller: c}, anySession)
	if err != nil {
		return api.Log{}, err
	}
	events, err := d.agent.Events(session.ID, query.All)
	if !query.All {
		events = joinPieces(events)
	}
	return api.Log{Session: session, Events: events}, err
}

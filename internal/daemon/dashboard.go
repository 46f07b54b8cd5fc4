package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
)

// dashboards holds a bell for each page of `oa web` that is open.
type dashboards struct {
	mu    sync.Mutex
	bells []wakeUp
}

func (s *dashboards) add() (bell wakeUp, remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	bell = newWakeUp()
	s.bells = append(s.bells, bell)
	return bell, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.bells = slices.DeleteFunc(s.bells, func(other wakeUp) bool { return other == bell })
	}
}

// ring says that what they show may have changed.
func (s *dashboards) ring() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, bell := range s.bells {
		bell.ring()
	}
}

// A dashboardFeed serves one page.
type dashboardFeed struct {
	d      *daemon
	query  api.DashboardQuery
	caller *feature.Caller
	bell   wakeUp

	approvals []agent.Sighting
	// events are those that have yet to be sent, and shown is the time of the last of the conversation's past.
	events []agent.Event
	shown  time.Time
	// followed holds the shifts whose lines ring the bell.
	followed sync.Map
	sent     []byte
	// tomorrow is when the agenda's days move on.
	tomorrow time.Time
}

// The pauses after an update, which gather a burst into one.
const eventPause, gatherPause = 60 * time.Millisecond, 400 * time.Millisecond

func (d *daemon) dashboard(ctx context.Context, w http.ResponseWriter, query api.DashboardQuery) error {
	c, err := d.caller(query.Place)
	if err != nil {
		return err
	}
	watch, err := d.agent.WatchAll()
	if err != nil {
		return err
	}
	defer watch.Close()
	bell, remove := d.dashboards.add()
	defer remove()
	f := &dashboardFeed{d: d, query: query, caller: c, bell: bell}
	if err := f.readPast(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	sightings := make(chan []agent.Sighting)
	go passSightings(ctx, watch, sightings)
	w.Header().Set("Content-Type", "application/x-ndjson")
	if f.serve(ctx, w, sightings); ctx.Err() == nil {
		_ = json.NewEncoder(w).Encode(api.DashboardUpdate{Closing: true})
	}
	return nil
}

// passSightings closes its channel when the daemon is closing.
func passSightings(ctx context.Context, watch *agent.Watch, to chan<- []agent.Sighting) {
	for {
		sightings, err := watch.Next(ctx)
		if errors.Is(err, agent.ErrClosed) {
			close(to)
		}
		if err != nil {
			return
		}
		select {
		case to <- sightings:
		case <-ctx.Done():
			return
		}
	}
}

func (f *dashboardFeed) readPast() error {
	if f.query.Session == "" {
		return nil
	}
	session, err := f.d.history.Find(f.query.Session)
	if err != nil {
		return err
	}
	past, err := f.d.agent.Events(session.ID, false)
	if len(past) > 0 {
		f.shown = past[len(past)-1].Time
	}
	f.query.Session, f.events = session.ID, joinPieces(past)
	return err
}

// serve sleeps until something happens, and returns when the page or the daemon goes.
func (f *dashboardFeed) serve(ctx context.Context, w http.ResponseWriter, sightings <-chan []agent.Sighting) {
	// The first update waits a moment too, for the approvals that are open.
	due := time.After(eventPause / 3)
	var gathered time.Time
	var midnight <-chan time.Time
	for stale := true; ; {
		select {
		case <-ctx.Done():
			return
		case batch, open := <-sightings:
			if !open {
				return
			}
			stale = f.see(batch) || stale
		case <-f.bell:
			stale = true
		case <-midnight:
			stale = true
		case <-due:
			var board json.RawMessage
			if due = nil; stale && time.Since(gathered) >= gatherPause {
				board = f.changedBoard(ctx)
				stale, gathered, midnight = false, time.Now(), time.After(max(time.Until(f.tomorrow), time.Minute))
			}
			f.send(w, board)
		}
		if due == nil && (stale || len(f.events) > 0) {
			due = time.After(eventPause)
		}
	}
}

// see reports whether more has changed than the conversation's text.
func (f *dashboardFeed) see(batch []agent.Sighting) (changed bool) {
	for _, s := range batch {
		if s.Type == agent.EventApproval {
			f.approvals = append(f.approvals, s)
		}
		if s.Session == f.query.Session && s.Time.After(f.shown) {
			f.events = append(f.events, s.Event)
		}
		changed = changed || s.Type != agent.EventText && s.Type != agent.EventReasoning
	}
	return changed
}

// changedBoard returns the dashboard without secrets, or nil if it is as it was.
func (f *dashboardFeed) changedBoard(ctx context.Context) json.RawMessage {
	board := f.gather()
	for _, work := range board.Work {
		if work.State == shift.Running {
			f.follow(ctx, work.ID)
		}
	}
	text, err := json.Marshal(board)
	if text = []byte(f.d.redact(string(text))); err != nil || !json.Valid(text) {
		text, _ = json.Marshal(api.Dashboard{Problems: []string{"Some of what oa has stored cannot be shown here; `oa /dream review` and `oa /agenda` still show it."}})
	}
	if bytes.Equal(text, f.sent) {
		return nil
	}
	f.sent = text
	return text
}

func (f *dashboardFeed) follow(ctx context.Context, id int64) {
	if _, already := f.followed.LoadOrStore(id, true); !already {
		go func() {
			defer f.followed.Delete(id)
			_, _ = f.d.dreams.Shifts.Follow(ctx, id, 0, func(shift.Line) { f.bell.ring() })
		}()
	}
}

func (f *dashboardFeed) send(w http.ResponseWriter, board json.RawMessage) {
	if board == nil && len(f.events) == 0 {
		return
	}
	// A page that has gone shows in the request's context.
	_ = json.NewEncoder(w).Encode(struct {
		Dashboard json.RawMessage `json:"dashboard,omitempty"`
		Events    []agent.Event   `json:"events,omitempty"`
	}{board, joinPieces(f.events)})
	_ = http.NewResponseController(w).Flush()
	f.events = nil
}

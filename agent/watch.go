package agent

import (
	"slices"
	"sync"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/mailbox"
)

// A Sighting is an event, with where its turn comes from.
type Sighting struct {
	Event
	Origin          policy.Origin
	Project, Client string
	// Chat and Label name the Telegram chat that began the turn, if one did, and Title is the start of its task.
	Chat, Label, Title string
}

// A Watch is a terminal's view: one conversation's past, and the present of all.
type Watch struct {
	*mailbox.Box[Sighting]
	// Past holds the events of the branch in use, up to where Next goes on.
	Past []Event
	// Status is running or paused while the conversation is in a turn, else "".
	Status history.Status

	agent   *Agent
	session string
}

// maxUnread bounds what a suspended terminal can make the daemon hold.
const maxUnread = 100_000

// watchers is the set of open watches.
type watchers struct {
	mu  sync.Mutex
	all []*Watch
}

func (w *watchers) each(do func(*Watch)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, watch := range w.all {
		do(watch)
	}
}

// Watch attaches to a conversation, or with session "" to none. The watch must be closed.
func (a *Agent) Watch(session string) (*Watch, error) {
	w := &Watch{Box: mailbox.New[Sighting](maxUnread), agent: a, session: session}
	a.mu.Lock()
	if a.closed {
		a.mu.Unlock()
		return nil, ErrClosed
	}
	now, err := a.mark(session, func(t *turn) {
		a.watchers.mu.Lock()
		defer a.watchers.mu.Unlock()
		a.watchers.all = append(a.watchers.all, w)
		if t == nil {
			return
		}
		if w.Status = history.Running; t.resting {
			w.Status = history.Paused
		}
		if t.question != nil {
			w.Put(t.sighting(t.stamped(t.question.event)))
		}
	})
	a.mu.Unlock()
	if err == nil {
		w.Past, err = a.eventsUpTo(session, now, false)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// WatchAll attaches to no conversation, and begins with the approvals that are open in any. It is for the daemon's own
// use, and so never gives its reader up.
func (a *Agent) WatchAll() (*Watch, error) {
	w := &Watch{Box: mailbox.New[Sighting](0), agent: a}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return nil, ErrClosed
	}
	for _, t := range a.running {
		// Each turn is held until the watch is in place, so that no question is missed or told twice.
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.question != nil {
			w.Put(t.sighting(t.stamped(t.question.event)))
		}
	}
	a.watchers.mu.Lock()
	defer a.watchers.mu.Unlock()
	a.watchers.all = append(a.watchers.all, w)
	return w, nil
}

// Turns describes the turns that are running, each as a Sighting with nothing but its Session.
func (a *Agent) Turns() (turns []Sighting) {
	for _, session := range a.Running() {
		if t, err := a.turnOf(session); err == nil {
			turns = append(turns, t.sighting(Event{Session: session}))
		}
	}
	return turns
}

// Awaits reports whether a conversation's approval is still open.
func (a *Agent) Awaits(session, id string) bool {
	t, err := a.turnOf(session)
	if err != nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.question != nil && t.question.event.ID == id
}

// Close detaches. The work goes on, but an approval that nobody is left to see is refused.
func (w *Watch) Close() {
	set := &w.agent.watchers
	set.mu.Lock()
	set.all = slices.DeleteFunc(set.all, func(other *Watch) bool { return other == w })
	watched := slices.ContainsFunc(set.all, func(other *Watch) bool { return other.session == w.session })
	set.mu.Unlock()
	if t, err := w.agent.turnOf(w.session); err == nil && !watched {
		t.abandonQuestion()
	}
}

func (t *turn) sighting(e Event) Sighting {
	return Sighting{Event: e, Origin: t.origin, Project: t.conv.Project, Client: t.client, Chat: t.chat, Label: t.label, Title: t.title}
}

// signal sends an event to the watches alone. It needs t.mu.
func (t *turn) signal(e Event) {
	t.agent.watchers.each(func(w *Watch) { w.Put(t.sighting(e)) })
}

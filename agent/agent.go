package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/models/chat"
)

// An Agent runs every conversation of a daemon.
type Agent struct {
	history   *history.Store
	tools     *tool.Registry
	journal   Journal
	workspace Workspace

	// starts counts the turns that are being prepared.
	starts   sync.WaitGroup
	watchers watchers
	asking   atomic.Int32

	mu       sync.Mutex
	running  map[string]*turn
	starting map[string]chan struct{}
	// compacting cancels the /compact of each idle conversation that has one.
	compacting map[string]func()
	// fixedCounts holds each model's meter.fixed: one request alone cannot tell such a number from a window.
	fixedCounts map[string]int
	closed      bool
}

// New returns an agent with the given tools and its own.
func New(conversations *history.Store, journal Journal, workspace Workspace, tools ...tool.Tool) *Agent {
	a := &Agent{history: conversations, journal: journal, workspace: workspace}
	a.running, a.starting = map[string]*turn{}, map[string]chan struct{}{}
	a.compacting, a.fixedCounts = map[string]func(){}, map[string]int{}
	a.tools = tool.NewRegistry(slices.Concat(tools, a.builtins())...)
	return a
}

// A Plan says what a message does to plan mode.
type Plan int

// A conversation stays in plan mode from PlanBegin until PlanApprove, or until its plan is dropped.
const (
	PlanKeep Plan = iota
	PlanBegin
	PlanApprove
)

// A Message is something said to a conversation.
type Message struct {
	// Session is "" to start a conversation in Project.
	Session, Project string
	Origin           policy.Origin
	// Text is "" to take up a turn that did not complete.
	Text   string
	Images []chat.Image
	// Pasted lists the @ words of Text that the user did not type. They attach nothing.
	Pasted []string
	Plan   Plan
	// Replaces, when set, forks the history: Text takes the place of that message
	// of the user's, counted from 1. With no Text, the message is said again.
	Replaces int
	// Key, when set, is stored in the same commit, for history.Store.Fate.
	Key string
	// Chat and Label name the Telegram chat that it comes from, if any. A job has a Label alone.
	Chat, Label string
	// Untrusted names the source of what strangers have written in it, where that is no piped input.
	Untrusted string
	// Inherited is what the model that wrote Text had read from strangers, if a model did.
	Inherited exposure.Record
	// Client is passed on to the watches.
	Client string
	// Prepare is called if the message starts a turn. If it fails, nothing is stored.
	Prepare func(session string, planning bool) (*Setup, error)
	// Steer, when set, is called if the message joins a running turn, before that can read it. It returns notices.
	Steer func() []string
}

// Errors of Submit and of the calls that control a turn.
var (
	ErrBusy        = errors.New("that conversation is in the middle of a task; wait for it, or end it with `oa /stop`")
	ErrOtherRights = errors.New("that conversation is in the middle of a task with other rights; send the message when it has ended")
	ErrIdle        = errors.New("no task is running in that conversation")
	ErrClosed      = errors.New("oa is shutting down; run the command again")
)

// Submit syncs a message to disk and starts a turn for it, or steers the turn
// that is running. The feed holds the events from then on, and must be closed.
func (a *Agent) Submit(m Message) (*Feed, error) {
	for {
		t, starting, err := a.claim(m.Session)
		switch {
		case err != nil:
			return nil, err
		case starting != nil:
			// A summary can take minutes, and the message is not on disk yet.
			a.stopCompacting(m.Session)
			<-starting
		case t == nil:
			defer a.release(m.Session)
			return a.start(m)
		case m.Plan != PlanKeep || m.Replaces != 0:
			return nil, ErrBusy
		default:
			if feed, err := t.steer(m); !errors.Is(err, ErrIdle) {
				return feed, err
			}
			<-t.ended
		}
	}
}

// claim returns a conversation's turn, or a channel that closes when one has
// started. With neither, the caller may start one, and then calls release.
// Prepare can be slow, so it holds up no other conversation.
func (a *Agent) claim(session string) (*turn, <-chan struct{}, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return nil, nil, ErrClosed
	}
	if t, starting := a.running[session], a.starting[session]; t != nil || starting != nil {
		return t, starting, nil
	}
	if session != "" {
		a.starting[session] = make(chan struct{})
	}
	a.starts.Add(1)
	return nil, nil, nil
}

func (a *Agent) release(session string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if starting := a.starting[session]; starting != nil {
		close(starting)
		delete(a.starting, session)
	}
	a.starts.Done()
}

func (a *Agent) start(m Message) (*Feed, error) {
	conv, err := a.conversation(m)
	if err != nil {
		return nil, err
	}
	if m.Replaces != 0 {
		old, err := conv.Rewind(m.Replaces)
		if err != nil {
			return nil, err
		}
		m.Text, m.Images = cmp.Or(m.Text, old.Text), slices.Concat(old.Images, m.Images)
		m.Pasted = slices.Concat(old.Pasted, m.Pasted)
	}
	planning := m.Plan == PlanBegin || m.Plan == PlanKeep && conv.Planning()
	setup, err := m.Prepare(conv.ID, planning)
	if err != nil {
		return nil, err
	}
	t := newTurn(a, conv, setup, m)
	// A new conversation can be found from the moment that it is stored.
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := conv.BeginKeyed(m.Key, t.said(m), planning); err != nil {
		t.cancel(err)
		setup.Close()
		return nil, err
	}
	t.log = &eventLog{store: a.history, turn: conv.Turn()}
	feed := t.follow()
	t.setResting(false)
	t.acknowledge(m)
	t.meter.fixed = a.fixedCounts[setup.Model.Identity()]
	a.running[conv.ID] = t
	go t.run()
	return feed, nil
}

func (a *Agent) conversation(m Message) (*history.Conversation, error) {
	switch {
	case m.Session != "":
		return a.history.Load(m.Session)
	case m.Text == "":
		return nil, errors.New("the task is empty; say what to do")
	}
	conv := a.history.New(m.Project, string(m.Origin))
	conv.Chat, conv.Label = m.Chat, m.Label
	return conv, nil
}

func (a *Agent) turnOf(session string) (*turn, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.running[session]; t != nil {
		return t, nil
	}
	return nil, ErrIdle
}

// Pause makes a turn wait at the end of its round, until a message or an empty Submit comes.
func (a *Agent) Pause(session string) error {
	t, err := a.turnOf(session)
	if err == nil {
		t.pause()
	}
	return err
}

// Paused reports whether a conversation's turn is waiting to be resumed.
func (a *Agent) Paused(session string) bool {
	t, err := a.turnOf(session)
	if err != nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.resting && t.paused != nil
}

// Stop ends a turn at once, and returns when it has recorded that.
func (a *Agent) Stop(ctx context.Context, session string) error {
	if a.stopCompacting(session) {
		return nil
	}
	t, err := a.turnOf(session)
	if err != nil {
		return err
	}
	t.cancel(errStopped)
	select {
	case <-t.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Switch moves a conversation to the end of another of its branches.
func (a *Agent) Switch(session string, branch int) error {
	switch t, starting, err := a.claim(session); {
	case err != nil:
		return err
	case t != nil || starting != nil:
		return ErrBusy
	}
	defer a.release(session)
	return a.history.Switch(session, branch)
}

// Running returns the conversations that are in a turn.
func (a *Agent) Running() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	sessions := make([]string, 0, len(a.running))
	for session := range a.running {
		sessions = append(sessions, session)
	}
	slices.Sort(sessions)
	return sessions
}

// Tools returns every tool, whoever may use it.
func (a *Agent) Tools() []*tool.Tool { return a.tools.All() }

// Close stops every turn, refuses new ones and ends the watches.
func (a *Agent) Close() {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.starts.Wait()
	for _, session := range a.Running() {
		if t, err := a.turnOf(session); err == nil {
			t.cancel(errShutDown)
			<-t.ended
		}
	}
	a.watchers.each(func(w *Watch) { w.Shut(ErrClosed) })
}

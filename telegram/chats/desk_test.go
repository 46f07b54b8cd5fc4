package chats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/mailbox"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/telegram/desk"
)

// A history is what the fake Desk keeps through a crash. Its model answers a message with "re:" and its text, after doing what
// the words say: change (a changing call), search (a harmless one), ask, hold or pause (until released), deadly, fail, quiet or costly.
type history struct {
	mu       sync.Mutex
	turns    []*fakeTurn
	sessions int
	taken    []desk.Message
	// changes lists the messages for which a changing call ran, each time that it did.
	changes   []string
	resumes   int
	gates     map[string]chan struct{}
	draftKeys map[string]bool
	// refusals are the errors of the next calls of Submit.
	refusals []error
	// slowStops makes Stop wait until "stop" is released.
	slowStops bool
	events    *mailbox.Box[desk.Event]
}

type fakeTurn struct {
	desk.Fate
	task  desk.Task
	rank  desk.Rank
	texts []string
	// changed holds the texts whose changing call is in the history, where a resumed model sees it.
	changed map[string]bool
	cancel  context.CancelFunc
	ended   chan struct{}
}

func newHistory() *history {
	return &history{gates: map[string]chan struct{}{}, draftKeys: map[string]bool{}, events: mailbox.New[desk.Event](0)}
}

func (h *history) gate(name string) chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.gates[name] == nil {
		h.gates[name] = make(chan struct{})
	}
	return h.gates[name]
}

func (h *history) wait(ctx context.Context, name string) {
	select {
	case <-h.gate(name):
	case <-ctx.Done():
	}
}

// release lets all that waits for a name go on, and gives it time to.
func (w *world) release(name string) {
	close(w.history.gate(name))
	w.pass(3 * time.Second)
}

func (h *history) messages() []desk.Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.taken)
}

func (h *history) endAll(state desk.State) {
	h.mu.Lock()
	turns := slices.Clone(h.turns)
	for _, t := range turns {
		if t.State == desk.Running {
			t.State = state
			t.cancel()
		}
	}
	h.mu.Unlock()
	for _, t := range turns {
		<-t.ended
	}
}

func (h *history) last(session string) *fakeTurn {
	for _, t := range slices.Backward(h.turns) {
		if t.Session == session {
			return t
		}
	}
	return nil
}

type fakeDesk struct {
	desk.Desk
	*history
	life *life
}

// atDesk begins a turn as the owner's terminal would.
func (w *world) atDesk(session, text string) {
	d := &fakeDesk{history: w.history, life: w.life}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.begin(desk.Message{Party: desk.Party{Rank: desk.Admin, Session: session}, Text: text})
}

func (d *fakeDesk) Submit(ctx context.Context, m desk.Message) (desk.Outcome, error) {
	if !d.life.alive() {
		return desk.Outcome{}, errDead
	}
	defer d.life.alive()
	if m.Text == "panic" {
		panic("a bad message")
	}
	if m.Command {
		return d.command(ctx, m)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.refusals) > 0 {
		err := d.refusals[0]
		d.refusals = d.refusals[1:]
		return desk.Outcome{}, err
	}
	t := d.last(m.Session)
	if t != nil && t.State == desk.Running && t.rank != m.Rank {
		return desk.Outcome{}, desk.ErrBusy
	}
	d.taken = append(d.taken, m)
	if t == nil || t.State != desk.Running {
		return d.begin(m), nil
	}
	t.Keys, t.texts = append(t.Keys, m.Key), append(t.texts, m.Text)
	return desk.Outcome{Session: t.Session, Working: true, Steered: true}, nil
}

func (d *fakeDesk) command(ctx context.Context, m desk.Message) (desk.Outcome, error) {
	name, args, _ := strings.Cut(m.Text, " ")
	d.mu.Lock()
	d.taken = append(d.taken, m)
	if name == "/plan" {
		defer d.mu.Unlock()
		m.Text = args
		return d.begin(m), nil
	}
	d.mu.Unlock()
	outcome := desk.Outcome{Session: m.Session, Text: "did " + m.Text}
	switch {
	case name == "/new":
		outcome.Session = ""
	case name == "/slow":
		d.wait(ctx, "slow")
		return outcome, ctx.Err()
	case name == "/restart":
		d.life.die()
	case name == "/nothing":
		return outcome, errors.New("there is no such command")
	case name == "/plans":
		outcome.Choices = []feature.Choice{{Label: "that one", Command: "/plan " + args}}
	case m.Text == "/model":
		outcome.Choices = []feature.Choice{{Label: "small", Command: "/model small"}, {Label: "large", Command: "/model large"}}
	}
	return outcome, nil
}

func (d *fakeDesk) begin(m desk.Message) desk.Outcome {
	if m.Session == "" {
		d.sessions++
		m.Session = fmt.Sprint("s", d.sessions)
	}
	t := &fakeTurn{task: desk.Task{Session: m.Session, Chat: m.Chat, Title: m.Text}, rank: m.Rank, texts: []string{m.Text}, changed: map[string]bool{}}
	if t.Session = m.Session; m.Key != "" {
		t.Keys = []string{m.Key}
	}
	d.turns = append(d.turns, t)
	return d.launch(t)
}

func (d *fakeDesk) launch(t *fakeTurn) desk.Outcome {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	t.State, t.cancel, t.ended = desk.Running, cancel, ended
	d.emit(t, desk.Event{Step: desk.Began})
	go func() {
		defer close(ended)
		defer cancel()
		for d.answer(ctx, t) {
		}
	}()
	return desk.Outcome{Session: t.Session, Working: true}
}

func (d *fakeDesk) emit(t *fakeTurn, e desk.Event) {
	e.Task, e.Time = t.task, time.Now()
	d.events.Put(e)
}

// step does something to a turn under the lock, unless the turn or the daemon has ended.
func (d *fakeDesk) step(t *fakeTurn, do func()) bool {
	if !d.life.alive() {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if t.State != desk.Running {
		return false
	}
	do()
	return true
}

func (d *fakeDesk) end(t *fakeTurn, state desk.State) {
	t.State = state
	ended := desk.Event{Step: desk.Ended, State: state, Error: t.Error}
	if state == desk.Complete {
		ended.Text = t.Answers[len(t.Answers)-1]
	}
	d.emit(t, ended)
}

// answer answers a turn's next message, and reports whether the turn goes on.
func (d *fakeDesk) answer(ctx context.Context, t *fakeTurn) bool {
	var text string
	if !d.step(t, func() { text = t.texts[len(t.Answers)] }) {
		return false
	}
	time.Sleep(100 * time.Millisecond)
	answer, tokens := "re:"+text, 10
	for word := range strings.FieldsSeq(text) {
		going := true
		switch word {
		case "change":
			going = d.step(t, func() { d.change(t, text) })
		case "costly":
			going = d.step(t, func() { d.emit(t, desk.Event{Step: desk.Spent, Tokens: 5000}) })
		case "search":
			going = d.step(t, func() { d.emit(t, desk.Event{Step: desk.Called, ID: "c", Name: "web_search"}) })
		case "ask":
			going = d.step(t, func() { d.emit(t, desk.Event{Step: desk.Asked, ID: "a", Name: "shell"}) })
		case "hold", "pause":
			d.wait(ctx, word)
		case "deadly":
			d.life.die()
		case "fail":
			d.step(t, func() { t.Error = "the model is away"; d.end(t, desk.Failed) })
		case "quiet":
			answer = "`NO_REPLY`."
		}
		if !going {
			return false
		}
	}
	d.step(t, func() { d.emit(t, desk.Event{Step: desk.Wrote, Text: answer[:3]}) })
	time.Sleep(100 * time.Millisecond)
	return d.step(t, func() {
		d.emit(t, desk.Event{Step: desk.Spent, Tokens: tokens})
		if t.Answers = append(t.Answers, answer); len(t.Answers) == len(t.texts) {
			d.end(t, desk.Complete)
		}
	})
}

func (d *fakeDesk) change(t *fakeTurn, text string) {
	if !t.changed[text] {
		t.changed[text], t.Changed, d.changes = true, append(t.Changed, "file_write"), append(d.changes, text)
		d.emit(t, desk.Event{Step: desk.Called, ID: "w", Name: "file_write"})
	}
}

func (d *fakeDesk) Resume(_ context.Context, p desk.Party) (desk.Outcome, error) {
	if !d.life.alive() {
		return desk.Outcome{}, errDead
	}
	defer d.life.alive()
	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.last(p.Session)
	if t == nil || t.State == desk.Complete || t.State == desk.Running {
		return desk.Outcome{}, errors.New("the last task is finished")
	}
	d.resumes++
	return d.launch(t), nil
}

func (d *fakeDesk) Fate(key string) (desk.Fate, error) {
	if !d.life.alive() {
		return desk.Fate{}, errDead
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range d.turns {
		if slices.Contains(t.Keys, key) {
			fate := t.Fate
			fate.Planned = t.State == desk.Complete && strings.HasPrefix(t.task.Title, "draft")
			fate.Keys, fate.Answers, fate.Changed = slices.Clone(t.Keys), slices.Clone(t.Answers), slices.Clone(t.Changed)
			return fate, nil
		}
	}
	return desk.Fate{}, nil
}

func (d *fakeDesk) Stop(ctx context.Context, session string) error {
	if d.slowStops {
		d.wait(ctx, "stop")
	}
	d.mu.Lock()
	t := d.last(session)
	d.mu.Unlock()
	d.step(t, func() {
		d.end(t, desk.Stopped)
		t.cancel()
	})
	return nil
}

func (d *fakeDesk) Listen(hear func(desk.Event)) (func(), error) {
	ctx, cancel := context.WithCancel(context.Background())
	events := mailbox.New[desk.Event](0)
	d.mu.Lock()
	d.events = events
	d.mu.Unlock()
	go func() {
		for ctx.Err() == nil {
			batch, _ := events.Next(ctx)
			for _, e := range batch {
				hear(e)
			}
		}
	}()
	return cancel, nil
}

func (d *fakeDesk) Tasks() (tasks []desk.Task) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range d.turns {
		if t.State == desk.Running {
			tasks = append(tasks, t.task)
		}
	}
	return tasks
}

func (d *fakeDesk) Commands() []feature.Command {
	return []feature.Command{{Name: "task-type", Doc: "Set the type."}, {Name: "new", Doc: "Begin anew."}, {Name: "exit", Doc: "Leave."}}
}

func (d *fakeDesk) Projects() []string {
	return []string{"/home/o/shop", "/home/o/blog", "/srv/old/blog"}
}

func (d *fakeDesk) Caller(p desk.Party) (*feature.Caller, error) {
	c, err := d.life.w.caller.Refreshed()
	if err != nil {
		return nil, err
	}
	return &feature.Caller{Project: project.Project{Root: p.Project}, Settings: c.Settings}, nil
}

package tui

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/models/chat"
	"github.com/oa/oa/senses/talk"
)

// A rig runs a model on fake time, and is its host and its daemon.
type rig struct {
	*testing.T
	events chan api.Watched

	// mu guards the rest.
	mu               sync.Mutex
	m                *model
	updates, fetches int
	watches          int
	down, quit       bool
	said             []api.Submit
	watched          []api.Watch
	lines            []string
	receipts         []api.Receipt
	voice            talk.State
	answers          []agent.Answer
	vitals           agent.Vitals
	reply            func(context.Context, api.Submit) (api.Reply, error)
}

func withRig(t *testing.T, session string, test func(*rig)) {
	file := t.TempDir() + "/history"
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		r := &rig{T: t, events: make(chan api.Watched), vitals: agent.Vitals{Approval: "auto"}}
		r.reply = func(_ context.Context, request api.Submit) (api.Reply, error) {
			if request.Text == "/context" {
				return api.Reply{Choices: []feature.Choice{{Label: "Restore all"}, {Label: "Fix the parser"}, {Label: "Add a flag"}}}, nil
			}
			return api.Reply{Session: request.Session}, nil
		}
		r.m = newModel(ctx, Options{
			Host: r, Session: session, HistoryFile: func(root string) string { return file + filepath.Base(root) }, Project: project.Project{Root: "/project"},
			Place:    api.Place{Flags: map[string]string{"approval": "auto"}},
			Commands: []feature.Command{{Name: "plan", Usage: "TASK"}, {Name: "status"}, {Name: "style", Usage: "[concise | verbose] [--local]", Doc: "Set the style."}, {Name: "model", Usage: "[NAME]"}},
		})
		r.run(r.m.Init())
		r.wait(time.Second)
		test(r)
		cancel()
		time.Sleep(time.Minute)
	})
}

func (r *rig) run(cmd tea.Cmd) {
	if cmd != nil {
		go func() { r.update(cmd()) }()
	}
}

func (r *rig) update(msg tea.Msg) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			r.run(cmd)
		}
	} else if _, ok := msg.(tea.QuitMsg); ok {
		r.quit = true
	} else if r.m.ctx.Err() == nil && !r.quit {
		r.updates++
		_, cmd := r.m.Update(msg)
		r.m.View()
		r.run(cmd)
	}
}

func (r *rig) wait(d time.Duration) {
	r.handOver()
	time.Sleep(d)
	synctest.Wait()
	r.handOver()
}

// handOver orders the test's use of the fields, between its waits, with the model's during them.
func (r *rig) handOver() {
	r.mu.Lock()
	defer r.mu.Unlock()
}

func (r *rig) press(codes ...rune) {
	for _, code := range codes {
		r.update(tea.KeyPressMsg{Code: code})
		r.wait(100 * time.Millisecond)
	}
}

func (r *rig) types(text string) {
	for _, c := range text {
		r.update(tea.KeyPressMsg{Code: c, Text: string(c)})
		r.wait(100 * time.Millisecond)
	}
}

func (r *rig) emit(e agent.Event) {
	e.Session, e.Time = "s", time.Now()
	r.events <- api.Watched{Event: e}
	r.wait(50 * time.Millisecond)
}

func (r *rig) screen() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return ansi.Strip(r.m.View().Content)
}

func (r *rig) sees(parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(r.screen(), part) {
			r.Errorf("%q is missing from:\n%s", part, r.screen())
		}
	}
}

func (r *rig) sent(want ...string) {
	r.Helper()
	var texts []string
	for _, request := range r.said {
		texts = append(texts, request.Text)
	}
	if !slices.Equal(texts, want) {
		r.Errorf("sent %q, want %q", texts, want)
	}
}

func (r *rig) Call(_ context.Context, _ bool, request func(Daemon) error) error { return request(r) }
func (*rig) Trust(string) error                                                 { return nil }
func (*rig) Setup(context.Context, string) error                                { return nil }
func (*rig) ReadImage(path string) (chat.Image, error) {
	return chat.Image{}, errors.New(path + ": no such file")
}

func (r *rig) Say(ctx context.Context, request api.Submit) (api.Reply, error) {
	r.mu.Lock()
	r.said = append(r.said, request)
	reply := r.reply
	r.mu.Unlock()
	return reply(ctx, request)
}

func (r *rig) Watch(ctx context.Context, request api.Watch, onEvent func(api.Watched)) error {
	r.mu.Lock()
	r.watches++
	r.watched = append(r.watched, request)
	if r.voice.Seat.Terminal == request.Terminal {
		r.voice.Seat.Session = request.Session
	}
	down, state := r.down, r.voice
	r.mu.Unlock()
	if down {
		return api.ErrLost
	}
	onEvent(api.Watched{Event: agent.Event{Type: agent.EventAttached}})
	onEvent(spoken(talk.Update{State: state}))
	for {
		select {
		case e := <-r.events:
			if e.Type == "" {
				return api.ErrLost
			}
			onEvent(e)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *rig) Vitals(context.Context, api.SessionQuery) (agent.Vitals, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fetches++
	return r.vitals, nil
}

func (*rig) Sessions(context.Context, api.SessionQuery) ([]history.Session, error) {
	return []history.Session{{ID: "old", Origin: string(policy.Terminal), Title: "Fix the parser", Status: history.Stopped, Offer: history.Continue}}, nil
}

func (*rig) Arguments(_ context.Context, query api.ArgumentQuery) ([]feature.Argument, error) {
	time.Sleep(time.Second)
	return map[string][]feature.Argument{"model": {{Value: "big"}, {Value: "tiny"}}}[query.Command], nil
}

func (r *rig) Answer(_ context.Context, answer api.Answer) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers = append(r.answers, answer.Answer)
	return nil
}

var (
	running  = agent.Event{Type: agent.EventState, Status: history.Running}
	done     = agent.Event{Type: agent.EventDone, Status: history.Complete}
	approval = agent.Event{Type: agent.EventApproval, ID: "q", Name: "shell", Args: []byte(`{"command":"make"}`), Folder: "/project", Rules: []string{"shell(make)"}}
)

func TestNothingTicksUnlessWorkGoesOn(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		still := func(when string) {
			r.wait(10 * time.Second)
			before := r.updates
			if r.wait(time.Hour); r.updates != before || strings.Contains(r.screen(), "Tip:") {
				r.Errorf("%s: %d updates in an hour\n%s", when, r.updates-before, r.screen())
			}
		}
		still("at the start")
		r.emit(running)
		r.wait(5 * time.Second)
		r.sees("Working… 5s", "Tip:", braille(time.Now().UnixMilli()/frameTime.Milliseconds()))
		r.emit(approval)
		still("at an approval")
		r.emit(agent.Event{Type: agent.EventSettled, ID: "q"})
		r.emit(agent.Event{Type: agent.EventState, Status: history.Paused})
		still("when paused")
		r.emit(done)
		still("after a task")
	})
}

func TestVitalsAreFetchedInBatchesAndOnceWhenStale(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.vitals.Stale, r.fetches = time.Now().Add(time.Minute), 0
		for range 500 {
			r.events <- api.Watched{Event: agent.Event{Type: agent.EventUsage, Session: "s"}}
		}
		r.wait(time.Second)
		burst := r.fetches
		if r.wait(time.Hour); burst == 0 || burst > 2 || r.fetches != burst+1 {
			r.Errorf("%d fetches for the burst, %d after it", burst, r.fetches-burst)
		}
	})
}

func TestKeysInFlightDoNotAnswerACard(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.emit(running)
		r.emit(approval)
		r.types("y")
		r.press(tea.KeyEnter, tea.KeyEnter)
		r.types("2 more")
		r.wait(time.Minute)
		r.types("1")
		r.press(tea.KeyEnter, tea.KeyEnter)
		r.sent("y", "2 more1")
		if len(r.answers) > 0 {
			r.Fatalf("answered %q", r.answers)
		}
		r.wait(stillness)
		r.sees("make", "in /project", "Always allow shell(make)")
		r.types("always")
		r.press(tea.KeyEnter)
		if !slices.Equal(r.answers, []agent.Answer{agent.Always}) {
			r.Errorf("answered %q", r.answers)
		}
	})
}

func TestEscCancelsALongCommandAndNothingIsLost(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.reply = func(ctx context.Context, _ api.Submit) (api.Reply, error) {
			<-ctx.Done()
			return api.Reply{}, ctx.Err()
		}
		r.types("/compact")
		r.press(tea.KeyEnter)
		r.types("then this")
		r.press(tea.KeyEnter)
		r.sees("Running /compact…", "1 queued")
		r.press(tea.KeyEscape)
		r.sees("Cancelled.", "❯ then this")
		r.sent("/compact")
	})
}

func TestQuickMessagesJoinTheConversationThatTheFirstBegan(t *testing.T) {
	withRig(t, "", func(r *rig) {
		r.sees("“Fix the parser” was stopped", "/sessions old opens it, and /resume goes on", "2 earlier tasks")
		r.reply = func(context.Context, api.Submit) (api.Reply, error) {
			time.Sleep(time.Second)
			return api.Reply{Session: "s", Working: true}, nil
		}
		r.types("a")
		r.press(tea.KeyEnter)
		r.types("b")
		r.press(tea.KeyEnter)
		r.wait(5 * time.Second)
		for _, request := range r.said[2:] {
			if request.Session != "s" {
				r.Errorf("%q went to conversation %q", request.Text, request.Session)
			}
		}
		r.sent("/context", "a", "b")
	})
}

func TestOtherConversations(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		for _, e := range []api.Watched{
			{Event: agent.Event{Text: new("from the timer")}, Origin: "schedule", Project: "/other"},
			{Event: agent.Event{Text: new("from next door")}, Origin: policy.Terminal, Project: "/project"},
			{Event: agent.Event{Text: new("from far away")}, Origin: policy.Terminal, Project: "/other"},
		} {
			e.Type, e.Session = agent.EventUser, e.Said()
			r.events <- e
			e.Event = approval
			e.Session = "other"
			r.events <- e
		}
		r.wait(time.Second)
		r.sees("from the timer", "from next door")
		if strings.Contains(r.screen(), "far away") || r.m.card != nil {
			r.Errorf("too much is shown:\n%s", r.screen())
		}
	})
}

func TestReconnectingEndsAndTheNextMessageTriesAgain(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.down = true
		r.events <- api.Watched{}
		r.wait(time.Second)
		r.sees("Reconnecting")
		if r.wait(time.Hour); r.watches != 1+maxFailures {
			r.Errorf("%d watches", r.watches)
		}
		r.down = false
		r.types("hi")
		r.press(tea.KeyEnter)
		r.sent("hi")
	})
}

func TestCommandCompletion(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.types("/sty")
		if r.sees("[concise | verbose] [--local]"); strings.Count(r.screen(), "Set the style.") != 1 {
			r.Errorf("the help is not shown once:\n%s", r.screen())
		}
		r.press(tea.KeyTab)
		r.types("v")
		r.press(tea.KeyTab)
		r.types("--")
		r.press(tea.KeyTab, tea.KeyEnter)
		r.types("/sta")
		r.press(tea.KeyEnter)
		// A near miss is the daemon's to name, and a command that needs words waits for them.
		r.types("/sts")
		r.press(tea.KeyEnter)
		r.types("/pl")
		r.press(tea.KeyEnter)
		r.sees("❯ /plan")
		r.sent("/style verbose --local", "/status", "/sts")
	})
}

func TestShiftTabOutranksTheFlag(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		// The rig's mode never changes, so no answer may come between the two presses.
		r.reply = func(context.Context, api.Submit) (api.Reply, error) {
			time.Sleep(time.Millisecond)
			return api.Reply{}, nil
		}
		for range 2 {
			r.update(tea.KeyPressMsg{Code: tea.KeyTab, Mod: tea.ModShift})
		}
		r.wait(time.Second)
		if r.sent("/approvals ask", "/approvals readonly"); len(r.said[0].Flags)+len(r.m.Place.Flags) > 0 {
			r.Errorf("the flag is still sent: %v", r.m.Place.Flags)
		}
	})
}

func TestDropOfAMissingImageLeavesItsPath(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.update(tea.PasteMsg{Content: "/nowhere/a.png"})
		r.wait(time.Second)
		r.sees("Not attached", "❯ /nowhere/a.png")
	})
}

func TestEveryScreenFitsEverySize(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		for _, arrange := range []func(){
			func() { r.emit(running) },
			func() { r.emit(approval); r.wait(time.Second) },
			func() { r.types("/") },
			func() { r.update(tea.PasteMsg{Content: strings.Repeat("日本語 wide\n", 9)}); r.press(tea.KeyEnter) },
			func() { r.types("?") },
			func() { r.update(tea.KeyPressMsg{Code: 'r', Mod: tea.ModCtrl}) },
		} {
			arrange()
			for _, width := range []int{1, 2, 3, 5, 9, 20, 60, 200} {
				for _, height := range []int{1, 2, 3, 6, 9, 24} {
					r.update(tea.WindowSizeMsg{Width: width, Height: height})
					lines := strings.Split(r.screen(), "\n")
					if len(lines) != height || slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > width }) {
						r.Fatalf("%d by %d:\n%s", width, height, r.screen())
					}
				}
			}
		}
	})
}

package daemon

import (
	"context"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/desk"
)

func (d chatDesk) Listen(hear func(desk.Event)) (func(), error) {
	watch, err := d.agent.WatchAll()
	if err != nil {
		return nil, desk.ErrClosing
	}
	d.listeners.Add(1)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		l := listener{hear: hear, mood: d.mood.Of, working: map[string]agent.Mood{}}
		for ctx.Err() == nil {
			sightings, err := watch.Next(ctx)
			if err != nil {
				return
			}
			for _, s := range sightings {
				l.pass(s)
			}
		}
	}()
	return sync.OnceFunc(func() {
		d.listeners.Add(-1)
		watch.Close()
		cancel()
		<-ended
	}), nil
}

// afar is agent.Setup.Afar.
func (d *daemon) afar(c *feature.Caller) time.Duration {
	if d.listeners.Load() == 0 && c.Chat == "" {
		return 0
	}
	if now, err := c.Current(); err == nil {
		return chatPatience.Get(now)
	}
	return chatPatience.Get(c.Settings)
}

// A listener turns what the agent's watch sees into the bridge's events.
type listener struct {
	hear func(desk.Event)
	mood func(session string) (agent.Mood, bool)
	// working holds the conversations that are in a turn, each with the mood that was told last.
	working map[string]agent.Mood
}

func taskIn(s agent.Sighting) desk.Task {
	return desk.Task{Session: s.Session, Project: s.Project, Title: s.Title, Chat: s.Chat}
}

func (l *listener) pass(s agent.Sighting) {
	e := desk.Event{Task: taskIn(s), Job: s.Origin == policy.Schedule, Time: s.Time, Text: s.Said(), ID: s.ID, Name: s.Name, Args: s.Args}
	switch s.Type {
	case agent.EventState:
		// The end of a pause has the same event.
		if _, begun := l.working[s.Session]; !begun && s.Status == history.Running {
			e.Step, l.working[s.Session] = desk.Began, agent.Mood{}
		}
	case agent.EventUser:
		e.Step = desk.Told
	case agent.EventText:
		e.Step = desk.Wrote
	case agent.EventRetry:
		if e.Step, e.Text = desk.Retried, chatWords(e.Text); s.Origin.Lesser() {
			e.Text = ""
		}
	case agent.EventNotice:
		if !s.Origin.Lesser() {
			e.Step, e.Text = desk.Noted, chatWords(e.Text)
		}
	case agent.EventToolCall:
		e.Step = desk.Called
	case agent.EventToolResult:
		e.Step, e.Text, e.Failed = desk.Returned, *s.Output, !*s.OK
		defer l.feel(s)
	case agent.EventApproval:
		e.Step, e.Folder, e.Rules, e.Diff = desk.Asked, s.Folder, s.Rules, s.Diff
		if e.Text = originWords(e.Text); s.Output != nil && s.Diff == "" {
			// It says what a diff cannot, such as that the call would fail.
			e.Text += ". " + *s.Output
		}
	case agent.EventSettled:
		e.Step, e.Answer = desk.Settled, desk.Answer(s.Answer)
	case agent.EventUsage:
		e.Step, e.Tokens = desk.Spent, s.Usage.Prompt+s.Usage.Output
	case agent.EventDone:
		l.feel(s)
		delete(l.working, s.Session)
		e.Step, e.State, e.Error = desk.Ended, desk.State(s.Status), chatWords(s.Error)
	default:
	}
	if e.Step != 0 {
		l.hear(e)
	}
}

func (l *listener) feel(s agent.Sighting) {
	if mood, moved := l.mood(s.Session); moved && mood != l.working[s.Session] {
		l.working[s.Session] = mood
		l.hear(desk.Event{Task: taskIn(s), Step: desk.Felt, Time: s.Time, Text: mood.Word, Valence: mood.Valence, Arousal: mood.Arousal})
	}
}

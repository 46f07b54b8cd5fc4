// Package mood follows how the work of each conversation is going. It has one effect
// on that work: under stress the agent is told, once, to slow down and re-read.
package mood

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

var enabled = config.Bool("mood", true, "Keep a mood, show it, and tell the agent to slow down under stress.")

// A Keeper is the feature's state in a daemon.
type Keeper struct {
	// OnStress, when set before the first turn, hears once of each spell of stress, on a goroutine of its own.
	OnStress func(agent.Occasion, agent.Mood)

	ask func(context.Context, *feature.Caller, feature.Question) (string, error)
	// ctx ends with the daemon, which waits for background.
	ctx        context.Context
	background sync.WaitGroup

	mu    sync.Mutex
	moods map[string]*state
}

// A state is a conversation's mood.
type state struct {
	feeling
	naming
	// strained is set from the onset of stress until the work goes well again, and told once the agent has heard.
	strained, told bool
}

// Feature returns its place in oa.
func (k *Keeper) Feature() feature.Feature {
	return feature.Feature{
		Name: "mood", Settings: []config.Setting{enabled}, Start: k.start,
		Commands: []feature.Command{{Name: "mood", Usage: "[on | off] [--local]", Doc: "Switch the mood on or off; alone, show it.", Run: k.command}},
	}
}

func (k *Keeper) start(host feature.Host) (feature.Parts, error) {
	ctx, stop := context.WithCancel(context.Background())
	k.ctx, k.ask, k.moods = ctx, host.Ask, map[string]*state{}
	return feature.Parts{Close: func() {
		k.mu.Lock()
		stop()
		k.mu.Unlock()
		k.background.Wait()
	}}, nil
}

// forgetAfter is how long a mood that nothing moves is kept.
const forgetAfter = time.Hour

// Join follows a turn.
func (k *Keeper) Join(o agent.Occasion) agent.Companion {
	if !enabled.Get(o.Caller.Settings) {
		return agent.Companion{}
	}
	k.mu.Lock()
	maps.DeleteFunc(k.moods, func(_ string, s *state) bool { return time.Since(s.at) > forgetAfter })
	if s := k.moods[o.Caller.Session]; s != nil && s.when(time.Now()).label() != stressed {
		s.strained, s.told = false, false
	}
	k.mu.Unlock()
	return agent.Companion{
		Observe: func(e agent.Event) {
			if e.Type == agent.EventToolResult && e.OK != nil && !e.Declined {
				k.move(o, func(s *state, now time.Time) { s.result(now, *e.OK) })
			} else if e.Type == agent.EventDone {
				k.move(o, func(s *state, now time.Time) { s.end(now, e.Status) })
			}
		},
		Advise: func(fill agent.Fill) (note string) {
			k.move(o, func(s *state, now time.Time) {
				if s.press(now, fill); !s.told && s.when(now).label() == stressed {
					s.told, note = true, assets.Prompt("mood-stress")
				}
			})
			return note
		},
	}
}

// move changes a conversation's mood, and notes where stress begins and ends.
func (k *Keeper) move(o agent.Occasion, change func(*state, time.Time)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s, now := k.moods[o.Caller.Session], time.Now()
	if s == nil {
		s = new(state)
		k.moods[o.Caller.Session] = s
	}
	change(s, now)
	switch tense := s.when(now).label() == stressed; {
	case tense && !s.strained:
		if s.strained = true; k.OnStress != nil {
			go k.OnStress(o, s.shown(now))
		}
	case !tense && s.run >= successRun:
		s.strained, s.told = false, false
	}
}

func (s *state) shown(now time.Time) agent.Mood {
	p := s.when(now)
	l, renamed := s.chosen[p.label()]
	if !renamed {
		l = p.label()
	}
	return agent.Mood{Valence: p.valence, Arousal: p.arousal, Word: l.word, Emoji: l.emoji}
}

// Of returns a conversation's mood, and false if nothing has moved it. It asks no model.
func (k *Keeper) Of(session string) (agent.Mood, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.stateOf(session).shown(time.Now()), k.moods[session] != nil
}

// stateOf returns a conversation's state, or one at rest that is not kept.
func (k *Keeper) stateOf(session string) *state {
	if s := k.moods[session]; s != nil {
		return s
	}
	return new(state)
}

// Gauge fills in the mood. Someone is looking, so this is also when a model may be asked for its word.
func (k *Keeper) Gauge(c *feature.Caller, v *agent.Vitals) {
	if !enabled.Get(c.Settings) {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	s, now := k.stateOf(c.Session), time.Now()
	k.name(c, s, now)
	v.Mood = new(s.shown(now))
	stale := s.nextChange(now)
	if soon := now.Add(lookAgain); s.asking && stale.After(soon) {
		stale = soon
	}
	if !stale.IsZero() && (v.Stale.IsZero() || stale.Before(v.Stale)) {
		v.Stale = stale
	}
}

// Package ledger counts what conversations use: tokens, money, tool calls and time.
// A turn's figures are written when it ends, and seldom before, so a crash loses half a minute of them.
package ledger

import (
	"log"
	"maps"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/models/chat"
)

// A Pricer returns the cost of some requests that together used u, and where the price is from, which is "" if there is none.
type Pricer func(settings *config.Values, host, model string, u chat.Usage, requests int) (dollars float64, source string)

// A Ledger is the feature's state in a daemon.
type Ledger struct {
	// Price must be set before the feature starts.
	Price Pricer

	db *store.DB
	// mu also covers reading and writing the store, so that no figure is seen twice or not at all.
	mu sync.Mutex
	// turns holds the running turn of each conversation.
	turns map[string]*turn
}

// A Request is one that a model worked on.
type Request struct {
	// Host is "" for oa's own engine.
	Host, Model string
	Usage       chat.Usage
	// Estimated is set when Usage is not the server's count.
	Estimated bool
	// Aside is set for a question that is no step of the task.
	Aside bool
}

// Feature returns its place in oa.
func (l *Ledger) Feature() feature.Feature {
	return feature.Feature{Name: "ledger", Tables: []store.Tables{tables}, Commands: l.commands(), Start: l.start}
}

func (l *Ledger) start(host feature.Host) (feature.Parts, error) {
	l.db, l.turns = host.DB, map[string]*turn{}
	return feature.Parts{Close: l.saveAll}, nil
}

// Record counts a request for the caller's conversation.
func (l *Ledger) Record(c *feature.Caller, r Request) {
	line := spending{requests: 1, input: r.Usage.Prompt, cached: r.Usage.Cached, output: r.Usage.Output, last: time.Now().UnixNano()}
	line.host, line.model, line.counted = r.Host, r.Model, r.Usage.Prompt > 0
	line.cost, line.source = l.Price(c.Settings, r.Host, r.Model, r.Usage, 1)
	if r.Estimated {
		line.estimated = 1
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.turns[c.Session]
	if t == nil {
		l.save(c.Session, &account{spent: []spending{line}})
		return
	}
	t.unsaved.spend(line)
	t.replied = t.replied || !r.Aside
}

// saveEvery bounds what a crash loses of a long turn.
const saveEvery = 30 * time.Second

// Join follows a turn.
func (l *Ledger) Join(o agent.Occasion) agent.Companion {
	session, now := o.Caller.Session, time.Now()
	t := &turn{seen: now, saved: now}
	l.mu.Lock()
	defer l.mu.Unlock()
	// A turn that could not start has no last event.
	maps.DeleteFunc(l.turns, func(_ string, t *turn) bool { return !t.begun && now.Sub(t.seen) > time.Hour })
	l.turns[session] = t
	return agent.Companion{Observe: func(e agent.Event) {
		if e.Type == agent.EventText || e.Type == agent.EventReasoning {
			return
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		t.observe(e)
		if e.Type == agent.EventDone || e.Time.Sub(t.saved) >= saveEvery {
			t.saved = e.Time
			l.save(session, &t.unsaved)
		}
		// The next turn may have joined before this one's last event.
		if e.Type == agent.EventDone && l.turns[session] == t {
			delete(l.turns, session)
		}
	}}
}

func (l *Ledger) saveAll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for session, t := range l.turns {
		l.save(session, &t.unsaved)
	}
}

// save empties a into the store. A task is not failed over its bookkeeping.
func (l *Ledger) save(session string, a *account) {
	if err := write(l.db, session, a); err != nil {
		log.Printf("save the usage of conversation %s: %v", session, err)
		return
	}
	*a = account{}
}

// account returns the figures of the caller's conversation, or of all.
func (l *Ledger) account(c *feature.Caller, all bool) (account, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a, err := read(l.db, c.Session, all)
	for session, t := range l.turns {
		if all || session == c.Session {
			a.add(t.unsaved)
		}
	}
	// A price that was set since counts for what had none.
	for i := range a.spent {
		if s := &a.spent[i]; s.source == "" {
			s.cost, s.source = l.Price(c.Settings, s.host, s.model, chat.Usage{Prompt: s.input, Cached: s.cached, Output: s.output}, s.requests)
		}
	}
	return a, err
}

// Gauge fills in its share of the status bar, with the model that the conversation used last.
func (l *Ledger) Gauge(c *feature.Caller, v *agent.Vitals) {
	if c.Session == "" {
		v.Cost = new(0.0)
		return
	}
	a, err := l.account(c, false)
	if err != nil {
		return
	}
	sum := total(a.spent)
	v.In, v.Out, v.Model = sum.input, sum.output, sum.model
	if sum.unpriced == 0 {
		v.Cost = &sum.cost
	}
	if exp, ok := a.exp(); ok {
		v.Exp = &exp
	}
}

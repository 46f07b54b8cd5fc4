package daemon

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/team"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/feature"
)

func (f *features) addTeam() {
	f.team = new(team.Service)
	f.all = append(f.all, f.team.Feature())
}

// A delegation ties a sub-agent's gate to its starter's. It follows every change of the starter's rights.
type delegation struct {
	starter *gate
	depth   int
	read    *exposure.State
	// worktree is nil for one that works where its starter does.
	worktree *overnight
}

func (g *gate) self() *gate { return g }

func (l *delegation) gate(c *feature.Caller) *gate {
	s := l.starter
	g := &gate{
		delegation: l, caller: c, grants: s.grants, allowed: s.allowed, allowedAs: s.allowedAs, job: s.job,
		forTask: s.forTask, forConversation: s.forConversation,
	}
	g.spokenTo.Store(s.spokenTo.Load())
	g.party.Store(s.party.Load())
	g.reload()
	return g
}

func (l *delegation) standing() *policy.Rights {
	return l.worktree.narrow(l.starter.standing().Delegated(l.read))
}

func (l *delegation) place(env *tool.Env) {
	if l != nil {
		l.worktree.place(env)
	}
}

func newDelegation(starter *gate, w team.Work) (*delegation, error) {
	l := &delegation{starter: starter, depth: 1, read: exposure.New()}
	if starter.delegation != nil {
		l.depth += starter.delegation.depth
	}
	if l.depth > w.MaxDepth {
		return nil, fmt.Errorf("sub-agents may be only %d deep (subAgent.maxDepth); do the task yourself", w.MaxDepth)
	}
	l.read.Restore(starter.rights.Load().Exposure.Summary())
	if w.Tree != nil {
		at := starter.caller.Project
		bounds := policy.Bounds{Origin: policy.Lucid, Root: w.Tree.Dir, Dir: w.Tree.Dir, Confine: w.Tree.Dir, WebEnabled: true}
		if sub, err := filepath.Rel(at.Root, at.Dir); err == nil {
			// A working folder that is ignored is missing there, or a link.
			if dir, err := filepath.EvalSymlinks(filepath.Join(w.Tree.Dir, sub)); err == nil && tool.Within(w.Tree.Dir, dir) {
				bounds.Dir = dir
			}
		}
		l.worktree = &overnight{bounds: bounds, linked: w.Tree.Linked()}
	}
	return l, nil
}

// showingCalls tells the starter's followers of each call, before any question that it brings.
func showingCalls(starter *agent.Starter) agent.Companion {
	return agent.Companion{Observe: func(e agent.Event) {
		if e.Type == agent.EventToolCall {
			starter.Notify(strings.TrimSpace("sub-agent: " + e.Name + " " + history.Title(display.Gist(e.Args))))
		}
	}}
}

// delegate is team.Service.Run.
func (d *daemon) delegate(ctx context.Context, w team.Work) (team.Report, error) {
	gated, ok := agent.GateOf(ctx).(interface{ self() *gate })
	if !ok {
		return team.Report{}, errors.New("no tool is running")
	}
	from, starter := gated.self(), agent.StarterOf(ctx)
	l, err := newDelegation(from, w)
	if err != nil {
		return team.Report{}, err
	}
	c, inherited := *from.caller, l.read.Summary()
	c.Tab = new(feature.Tab)
	defer func() { from.caller.Tab.Add(c.Tab.Total()) }()
	budget := &agent.Budget{Time: w.Time, Tokens: w.Tokens, Money: w.Money, Spent: c.Tab.Total}
	starter.Narrow(budget)
	starter.Yield()
	feed, err := d.agent.Submit(agent.Message{
		Project: c.Project.Root, Origin: policy.Delegate, Text: w.Task, Inherited: inherited,
		Prepare: func(id string, _ bool) (*agent.Setup, error) {
			setup, err := d.prepareTurn(ctx, order{caller: &c, job: from.job}, grant{session: id, origin: policy.Delegate, job: from.job, delegation: l}, false)
			if err == nil {
				setup.Budget, setup.Starter, setup.Afar = budget, starter, nil
				setup.Companions = append(setup.Companions, showingCalls(starter))
			}
			return setup, err
		},
	})
	if err != nil {
		return team.Report{}, err
	}
	defer d.forget(feed.Session)
	defer feed.Close()
	defer context.AfterFunc(ctx, feed.StopTurn)()
	for {
		// The turn always ends with a done event, also when ctx has stopped it.
		events, err := feed.Next(context.WithoutCancel(ctx))
		if err != nil {
			feed.StopTurn()
			return team.Report{}, err
		}
		for _, e := range events {
			if e.Type == agent.EventDone {
				report := team.Report{Session: feed.Session, Status: string(e.Status), Error: e.Error, Answer: e.Said(), Changed: feed.Changed()}
				if inherited.Source == "" {
					report.Untrusted = l.read.Source()
				}
				return report, nil
			}
		}
	}
}

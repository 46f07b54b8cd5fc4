// Package desktest is a scripted desk, for the unit tests of unattended work.
package desktest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// A Desk does what its fields say, and records what it was asked. It enforces no right. The fields are set before its first use.
type Desk struct {
	// Maker is what MakerOf returns, and Values what Settings does.
	Maker  desk.Maker
	Values *config.Values
	// Size is what Model returns. A zero Window is 32,768.
	Size desk.Model
	// OnRun plays a turn. Without it, or with no State in its result, the turn is Complete.
	OnRun func(ctx context.Context, t desk.Turn) (desk.Result, error)
	// OnAsk answers a question. Without it, Ask fails.
	OnAsk func(ctx context.Context, q feature.Question) (desk.Answer, error)
	// OnExec plays a command. Without it, the command is given to Shell.
	OnExec func(ctx context.Context, c desk.Command) (desk.Exit, error)
	// Refusal is what MayRun returns.
	Refusal error
	// History is what Talks chooses from.
	History []desk.Talk

	mu        sync.Mutex
	turns     []desk.Turn
	questions []feature.Question
	commands  []desk.Command
	notices   []desk.Notice
	fates     map[string]desk.Result
	facts     []desk.Fact
	// replaced holds, for each source, the facts that it merged away.
	replaced  map[string][]desk.Fact
	active    time.Time
	listeners []*func(project string)
	battery   bool
}

var _ desk.Desk = (*Desk)(nil)

// New returns a desk whose maker works in project.
func New(project string) *Desk {
	return &Desk{Maker: desk.Maker{Origin: "terminal", Project: project, Via: "terminal"}}
}

func record[T any](d *Desk, list *[]T, item T) {
	d.mu.Lock()
	defer d.mu.Unlock()
	*list = append(*list, item)
}

func recorded[T any](d *Desk, list *[]T) []T {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(*list)
}

// Turns returns what Run was given.
func (d *Desk) Turns() []desk.Turn { return recorded(d, &d.turns) }

// Questions returns what Ask was given.
func (d *Desk) Questions() []feature.Question { return recorded(d, &d.questions) }

// Commands returns what Exec was given.
func (d *Desk) Commands() []desk.Command { return recorded(d, &d.commands) }

// Notices returns what was told.
func (d *Desk) Notices() []desk.Notice { return recorded(d, &d.notices) }

// Run implements desk.Worker.
func (d *Desk) Run(ctx context.Context, t desk.Turn) (result desk.Result, err error) {
	if err := context.Cause(ctx); err != nil {
		return result, err
	}
	record(d, &d.turns, t)
	if d.OnRun != nil {
		result, err = d.OnRun(ctx, t)
	}
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, desk.ErrClosing):
		result.State = desk.Interrupted
	case cause != nil:
		result.State = desk.Stopped
	case err != nil:
		return desk.Result{}, err
	}
	result.State = cmp.Or(result.State, desk.Complete)
	d.SetFate(t.Key, result)
	return result, nil
}

// SetFate makes it seem that a turn has run.
func (d *Desk) SetFate(key string, result desk.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.fates == nil {
		d.fates = map[string]desk.Result{}
	}
	d.fates[key] = result
}

// Fate implements desk.Worker.
func (d *Desk) Fate(key string) (desk.Result, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.fates[key], nil
}

// Ask implements desk.Worker.
func (d *Desk) Ask(ctx context.Context, _ desk.Maker, q feature.Question) (desk.Answer, error) {
	if err := context.Cause(ctx); err != nil {
		return desk.Answer{}, err
	}
	if record(d, &d.questions, q); d.OnAsk == nil {
		return desk.Answer{}, errors.New("the test has no answer")
	}
	return d.OnAsk(ctx, q)
}

// Model implements desk.Worker.
func (d *Desk) Model(context.Context, desk.Maker) (desk.Model, error) {
	return desk.Model{Window: cmp.Or(d.Size.Window, 32768), Guided: d.Size.Guided}, nil
}

// Exec implements desk.Worker.
func (d *Desk) Exec(ctx context.Context, c desk.Command) (desk.Exit, error) {
	if record(d, &d.commands, c); d.OnExec != nil {
		return d.OnExec(ctx, c)
	}
	return Shell(ctx, c)
}

// Shell really runs a command, with no sandbox.
func Shell(ctx context.Context, c desk.Command) (desk.Exit, error) {
	limited, cancel := context.WithTimeout(ctx, cmp.Or(c.Timeout, 10*time.Minute))
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(limited, "bash", "-c", c.Text)
	cmd.Dir, cmd.Env, cmd.Stdin = cmp.Or(c.Dir, c.Maker.Project), append(os.Environ(), c.Env...), bytes.NewReader(c.Stdin)
	if cmd.Stdout, cmd.Stderr = &stdout, &stderr; c.Stdout != nil {
		cmd.Stdout = io.MultiWriter(&stdout, c.Stdout)
	}
	cmd.WaitDelay = time.Second
	began := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		return desk.Exit{}, cmp.Or(context.Cause(ctx), err)
	}
	exit := desk.Exit{Status: cmd.ProcessState.ExitCode(), Output: stdout.String() + stderr.String(), Took: time.Since(began)}
	if limited.Err() != nil {
		exit.Status = desk.TimedOut
	}
	return exit, nil
}

// MayRun implements desk.Worker.
func (d *Desk) MayRun(desk.Place) error { return d.Refusal }

// Facts implements desk.Memory.
func (d *Desk) Facts(desk.Maker) ([]desk.Fact, error) { return recorded(d, &d.facts), nil }

// Remember implements desk.Memory. With no source, the fact is the owner's.
func (d *Desk) Remember(m desk.Maker, f desk.Fact, source string) error {
	return d.Merge(m, nil, f, source)
}

// Merge implements desk.Memory.
func (d *Desk) Merge(_ desk.Maker, topics []string, into desk.Fact, source string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	var merged, kept []desk.Fact
	for _, f := range d.facts {
		if slices.Contains(topics, f.Topic) {
			merged = append(merged, f)
		} else {
			kept = append(kept, f)
		}
	}
	if len(merged) < len(topics) {
		return fmt.Errorf("not all of %v are remembered", topics)
	}
	for topic, number := into.Topic, 2; has(kept, into.Topic); number++ {
		into.Topic = fmt.Sprintf("%s-%d", topic, number)
	}
	if d.replaced == nil {
		d.replaced = map[string][]desk.Fact{}
	}
	if into.Source = source; into.Changed.IsZero() {
		into.Changed = time.Now()
	}
	kept = append(kept, into)
	d.facts, d.replaced[source] = kept, append(d.replaced[source], merged...)
	return nil
}

func has(facts []desk.Fact, topic string) bool {
	return slices.ContainsFunc(facts, func(f desk.Fact) bool { return f.Topic == topic })
}

// Undo implements desk.Memory.
func (d *Desk) Undo(_ desk.Maker, source string) (topics []string, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.facts = slices.DeleteFunc(d.facts, func(f desk.Fact) bool {
		if f.Source == source {
			topics = append(topics, f.Topic)
		}
		return f.Source == source
	})
	for _, f := range d.replaced[source] {
		if f.Source != source && !has(d.facts, f.Topic) {
			d.facts, topics = append(d.facts, f), append(topics, f.Topic)
		}
	}
	delete(d.replaced, source)
	slices.Sort(topics)
	return slices.Compact(topics), nil
}

// Talks implements desk.Memory.
func (d *Desk) Talks(_ desk.Maker, after time.Time) ([]desk.Talk, error) {
	return slices.DeleteFunc(recorded(d, &d.History), func(t desk.Talk) bool { return !t.Last.After(after) }), nil
}

// MakerOf implements desk.Owner.
func (d *Desk) MakerOf(context.Context) (desk.Maker, error) { return d.Maker, nil }

// Settings implements desk.Owner.
func (d *Desk) Settings(desk.Maker) (*config.Values, error) {
	if d.Values == nil {
		return nil, errors.New("the test has set no Values")
	}
	return d.Values, nil
}

// Tell implements desk.Owner.
func (d *Desk) Tell(n desk.Notice) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.ContainsFunc(d.notices, func(told desk.Notice) bool { return told.Key == n.Key }) {
		d.notices = append(d.notices, n)
	}
	return nil
}

// Act plays the owner, who does something in a project now.
func (d *Desk) Act(project string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.active = time.Now()
	for _, moved := range d.listeners {
		(*moved)(project)
	}
}

// LastActive implements desk.Owner.
func (d *Desk) LastActive() time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.active
}

// OnActive implements desk.Owner.
func (d *Desk) OnActive(moved func(project string)) (stop func()) {
	record(d, &d.listeners, &moved)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.listeners = slices.DeleteFunc(d.listeners, func(other *func(string)) bool { return other == &moved })
	}
}

// SetBattery changes what OnBattery returns.
func (d *Desk) SetBattery(on bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.battery = on
}

// OnBattery implements desk.Owner.
func (d *Desk) OnBattery() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.battery
}

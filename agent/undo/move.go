package undo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/store"
)

type direction bool

const (
	backward direction = false
	forward  direction = true
)

func (d direction) command() string {
	if d == forward {
		return "/redo"
	}
	return "/undo"
}

// ErrBusy means that a call is changing the project right now.
var ErrBusy = errors.New("a tool call is still running in this project; wait for it or stop it, then try again")

func (j *Journal) move(ctx context.Context, root string, d direction, options []Option) (Report, error) {
	p := j.acquire(root)
	defer j.letGo(p)
	p.mu.Lock()
	defer p.mu.Unlock()
	report := Report{Project: root, Redo: d == forward}
	if len(p.running) > 0 {
		return report, ErrBusy
	}
	err := p.open(ctx)
	if err == nil {
		err = p.move(ctx, d, options, &report)
	}
	return report, j.explain(err)
}

func (p *project) move(ctx context.Context, d direction, options []Option, report *Report) error {
	s, net, passed, err := p.nextStep(d, options, report)
	if err != nil || s == nil {
		return err
	}
	report.Found, report.Label = true, s.label
	plan, err := p.plan(ctx, report.note(net), d)
	if err != nil {
		return err
	}
	if report.Conflicts = plan.conflicts; len(plan.conflicts) > 0 && !slices.Contains(options, Rest) {
		return &ConflictError{Project: p.root, Label: s.label, Redo: d == forward, Conflicts: plan.conflicts}
	}
	// What is about to be replaced has been saved by the plan, and must outlast a power cut.
	if err := p.pack.sync(); err != nil {
		return err
	}
	if err := p.restore(plan.edits, report); err != nil {
		return fmt.Errorf("%s stopped part-way: %w; mend that and run it again to finish", d.command(), err)
	}
	// A file that was left alone is no longer the turn's, in either direction.
	net.Changes = slices.DeleteFunc(net.Changes, func(ch change) bool { return plan.left[ch.Path] })
	return p.db.Write(store.Synced, func(tx *sql.Tx) (err error) {
		exec := func(statement string, args ...any) {
			if err == nil {
				_, err = tx.Exec(statement, args...)
			}
		}
		for _, id := range passed {
			exec(`DELETE FROM undo_steps WHERE id = ?`, id)
		}
		exec(`UPDATE undo_steps SET undone = ? WHERE id = ?`, d == backward, s.id)
		exec(`DELETE FROM undo_records WHERE step = ?`, s.id)
		exec(`INSERT INTO undo_records (step, data) VALUES (?, ?)`, s.id, encode(net))
		return err
	})
}

// within returns the steps that a move may take.
func within(steps []step, options []Option) []step {
	for _, option := range options {
		prefix, given := strings.CutPrefix(string(option), ofPrefix)
		own := slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return !strings.HasPrefix(s.turn, prefix) })
		if given && slices.ContainsFunc(own, step.isApart) {
			return own
		}
	}
	return slices.DeleteFunc(steps, step.isApart)
}

// nextStep finds the turn to move. Going back, it passes over the turns that
// changed only ignored paths or nothing in sum, and reports what they touched.
func (p *project) nextStep(d direction, options []Option, report *Report) (next *step, net record, passed []int64, err error) {
	steps, err := p.steps()
	if err != nil {
		return nil, net, nil, err
	}
	if steps = within(steps, options); d == forward {
		slices.Reverse(steps)
	}
	for _, s := range steps {
		if s.undone != (d == forward) {
			continue
		}
		if net, err = p.net(s); err != nil {
			return nil, net, nil, err
		}
		if s.undone || net.Untracked || slices.ContainsFunc(net.Changes, func(ch change) bool { return !ch.isIgnored() }) {
			return &s, net, passed, nil
		}
		report.note(record{Changes: net.Changes})
		passed = append(passed, s.id)
	}
	return nil, record{}, nil, nil
}

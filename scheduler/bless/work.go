package bless

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed" // for the prompt
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/reminders"
)

// itemPrompt is the task of a run.
//
//go:embed prompts/item.md
var itemPrompt string

// A run is one conversation about one edition of an item.
type run struct {
	key     string
	item    int64
	edition int
	started time.Time
}

var errDropped = errors.New("the owner has dealt with the item")

// work makes one run and stores what became of it.
func (m *Mode) work(ctx context.Context, b *blessing, t reminders.Task, budget desk.Budget) error {
	r := run{key: "bless/" + rand.Text(), item: t.ID, edition: t.Edition, started: m.c.Clock.Now()}
	w, err := m.prepare(b, t)
	if err != nil {
		return m.finish(r, desk.Result{State: desk.Failed, Error: err.Error()})
	}
	w.Key, w.Budget = r.key, budget

	running, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	defer context.AfterFunc(ctx, func() { stop(desk.ErrClosing) })()
	if !m.take(b, &hand{t.Item, stop}) {
		return nil
	}
	defer m.release()
	if err := m.c.DB.Exec(store.Synced, `INSERT INTO blessed_runs (key, item, edition, started, state) VALUES (?, ?, ?, ?, 'running')`,
		r.key, r.item, r.edition, r.started.UnixMilli()); err != nil {
		return err
	}
	var watching aside
	defer watching.end()
	watching.begin(running, func(ctx context.Context) { m.watch(ctx, t.ID, stop) })
	result, err := m.c.Desk.Run(running, w)
	watching.end()

	cause := context.Cause(running)
	_, noModel := errors.AsType[*desk.NoModelError](err)
	switch {
	case errors.Is(err, desk.ErrClosing):
		// The daemon is about to end this service, and may be waiting for it not to be busy.
		err := m.forget(r)
		m.release()
		sleep(ctx, firstPause)
		return err
	case err != nil && cause != nil:
		return m.forget(r)
	case noModel:
		return errors.Join(m.forget(r), m.holdOff(b, "Blessed mode cannot reach the model", err.Error()))
	case err != nil:
		return m.finish(r, desk.Result{State: desk.Failed, Error: err.Error()})
	case len(result.Changed) > 0:
		return m.finish(r, result)
	case result.Unready, result.State == desk.Failed && result.Tokens == 0:
		// The model never answered, as when its key is refused, so the fault is not the item's.
		return errors.Join(m.putBack(r, result), m.holdOff(b, "Blessed mode cannot reach the model", result.Error))
	case cause != nil && (result.State == desk.Stopped || result.State == desk.Interrupted):
		return m.putBack(r, result)
	}
	return m.finishOrRetry(r, result)
}

// prepare words the task, and gives it no right that the blesser or a writer of its words lacks.
func (m *Mode) prepare(b *blessing, t reminders.Task) (desk.Work, error) {
	maker := t.Writers[0]
	for _, limit := range slices.Concat(t.Writers[1:], []desk.Maker{b.by}) {
		var err error
		if maker, err = m.c.Desk.Within(maker, limit); err != nil {
			return desk.Work{}, err
		}
	}
	prompt, err := template.New("item").Parse(itemPrompt)
	if err != nil {
		return desk.Work{}, err
	}
	var task strings.Builder
	err = prompt.Execute(&task, struct {
		reminders.Item
		Delegated bool
	}{t.Item, t.HasTag(delegatedTag)})
	// A number that is no job's marks the run as unattended, and what it sets as its own.
	return desk.Work{Maker: maker, Job: -t.ID, Label: fmt.Sprintf("blessed item %d", t.ID), Task: task.String()}, err
}

// take makes h the run in hand, unless b has ended meanwhile.
func (m *Mode) take(b *blessing, h *hand) bool {
	defer m.changed()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.blessing == b {
		m.hand = h
	}
	return m.blessing == b
}

func (m *Mode) release() {
	defer m.changed()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hand = nil
}

// watch stops the run when the owner completes, snoozes, deletes or claims its item.
func (m *Mode) watch(ctx context.Context, id int64, stop context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.bell:
		}
		it, err := m.c.Reminders.Get(id)
		if errors.Is(err, reminders.ErrNoItem) || err == nil && (it.State == reminders.Waiting || it.State == reminders.Done || it.HasTag(ownersTag)) {
			stop(errDropped)
		}
	}
}

// toldAfter is the number of failures in a row at which the owner hears of an outage. A model that is only loading takes fewer.
const toldAfter = 3

// holdOff pauses the queue after a failure that is no item's fault.
func (m *Mode) holdOff(b *blessing, title, cause string) error {
	now := m.c.Clock.Now()
	o := outage{since: now}
	m.mu.Lock()
	if m.unready != nil {
		o = *m.unready
	}
	o.failures++
	o.again, o.cause = now.Add(pauseAfter(o.failures)), cause
	m.unready = &o
	m.mu.Unlock()
	if o.failures != toldAfter {
		return nil
	}
	return m.tell(b, fmt.Sprintf("bless/unready/%d", o.since.UnixMilli()), title, cause+"\n\nIts items stay queued, and it keeps trying.")
}

// settleCutOff deals with the runs whose end the last daemon did not store.
func (m *Mode) settleCutOff() error {
	var runs []run
	err := m.c.DB.Each(func(rows *sql.Rows) error {
		var r run
		var started int64
		err := rows.Scan(&r.key, &r.item, &r.edition, &started)
		r.started = time.UnixMilli(started)
		runs = append(runs, r)
		return err
	}, `SELECT key, item, edition, started FROM blessed_runs WHERE state = 'running'`)
	if err != nil {
		return err
	}
	for _, r := range runs {
		result, err := m.c.Desk.Fate(r.key)
		switch {
		case err != nil:
		case result.State == desk.Unsent:
			err = m.forget(r)
		case result.State == desk.Running:
			// Only this service was restarted, and nothing waits for that run any more.
			err = m.finish(r, desk.Result{State: desk.Failed, Session: result.Session, Error: "oa lost track of the run"})
		default:
			err = m.finishOrRetry(r, result)
		}
		if err != nil {
			return fmt.Errorf("find what became of the run on item %d: %w", r.item, err)
		}
	}
	return nil
}

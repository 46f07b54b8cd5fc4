package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/noreply"
	"github.com/oa/oa/models/provider"
	"github.com/oa/oa/scheduler/desk"
)

func (d jobDesk) Run(ctx context.Context, w desk.Work) (desk.Result, error) {
	return d.run(ctx, w, d.openJob)
}

func (d jobDesk) run(ctx context.Context, w desk.Work, open func(desk.Work) (*job, error)) (desk.Result, error) {
	release, alive := d.life.hold()
	defer release()
	if !alive {
		return desk.Result{}, desk.ErrClosing
	}
	j, feed, err := d.begin(ctx, w, open)
	switch {
	case err == nil:
	case errors.Is(err, agent.ErrClosed), errors.Is(context.Cause(ctx), desk.ErrClosing):
		return desk.Result{}, desk.ErrClosing
	default:
		return desk.Result{}, err
	}
	// While a feed is open, a terminal that looks in and leaves does not refuse the run's question.
	defer feed.Close()
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), desk.ErrClosing) {
			feed.Interrupt()
		} else {
			feed.StopTurn()
		}
	})()
	done := d.follow(ctx, j, feed)
	result, err := d.resultOf(w.Key)
	if logError(err); err != nil || result.State == desk.Unsent || result.State == desk.Running {
		result = unrecorded(ctx, feed.Session, done)
	} else {
		result.Unready = result.State == desk.Failed && provider.Unready(feed.Failure())
	}
	result.Tokens, result.Money = j.caller.Tab.Total()
	return result, nil
}

// unrecorded is the result of a run for which the store has failed. What it did and read is not known,
// so it must not be taken for one that can be made again, nor its answer for trusted text.
func unrecorded(ctx context.Context, session string, done agent.Event) desk.Result {
	result := desk.Result{State: desk.State(done.Status), Session: session, Answer: done.Said(), Error: done.Error, Untrusted: "a run whose record was lost"}
	// The last event calls a shutdown a stop, of which the owner would not be told.
	if result.State != desk.Complete && errors.Is(context.Cause(ctx), desk.ErrClosing) {
		result.State = desk.Running
	}
	return result
}

func (d jobDesk) begin(ctx context.Context, w desk.Work, open func(desk.Work) (*job, error)) (*job, *agent.Feed, error) {
	j, err := open(w)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, nil, err
	}
	o := order{Submit: api.Submit{Place: placeOf(j.caller), CanAsk: true, Regardless: true}, caller: j.caller, key: w.Key, job: j}
	if strings.TrimSpace(w.Input) != "" {
		o.untrusted = "what came with the job's task"
	}
	m := agent.Message{Text: task.WithInput(strings.TrimSpace(w.Task), w.Input), Label: plainName(w.Label), Inherited: j.kept.Charter.Exposure}
	r, err := d.startTurn(ctx, o, history.Session{}, m)
	return j, r.feed, err
}

// equip makes a turn's setup that of a run.
func (j *job) equip(setup *agent.Setup) {
	budget := j.work.Budget
	setup.Budget = &agent.Budget{Time: budget.Time, Tokens: budget.Tokens, Money: budget.Money, Spent: j.caller.Tab.Total}
	setup.Patience = jobPatience.Get(j.caller.Settings)
	if j.overnight != nil {
		j.overnight.equip(setup)
		return
	}
	note := assets.Prompt("unattended", "time", time.Now().Format("Monday 2006-01-02 15:04 MST"))
	setup.Companions = append(setup.Companions, agent.Companion{Brief: func(b agent.Briefing) string {
		// A guided model would answer no_reply to everything.
		if b.Guided || b.Holds(note) {
			return ""
		}
		return note
	}})
	if j.work.Parked != nil {
		setup.Companions = append(setup.Companions, agent.Companion{Observe: func(e agent.Event) {
			if e.Type == agent.EventApproval || e.Type == agent.EventSettled {
				j.work.Parked(e.Type == agent.EventApproval)
			}
		}})
	}
}

// follow returns a run's last event, and tells the owner of each question before that.
func (d jobDesk) follow(ctx context.Context, j *job, feed *agent.Feed) agent.Event {
	var telling sync.WaitGroup
	defer telling.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for {
		// The turn always ends with a done event, also when ctx has stopped it.
		events, err := feed.Next(context.WithoutCancel(ctx))
		if err != nil {
			return agent.Event{Status: history.Failed, Error: err.Error()}
		}
		for _, e := range events {
			if e.Type == agent.EventDone {
				return e
			}
			if e.Type == agent.EventApproval && !j.overnight.followed() {
				telling.Go(func() { d.tellParked(ctx, j, e) })
			}
		}
	}
}

// tellParked gives the notice again whenever a way to the owner opens, until it is seen or the question is no longer open.
func (d jobDesk) tellParked(ctx context.Context, j *job, asked agent.Event) {
	opened := newWakeUp()
	defer d.Reachable(opened.ring)()
	for d.agent.Awaits(asked.Session, asked.ID) {
		seen, err := d.Deliver(ctx, parkedNotice(j, asked))
		if ctx.Err() != nil || seen {
			return
		}
		logError(err)
		select {
		case <-opened:
		case <-ctx.Done():
			return
		}
	}
}

func parkedNotice(j *job, asked agent.Event) desk.Notice {
	var args struct{ Command, Path, URL string }
	_ = json.Unmarshal(asked.Args, &args)
	call := strings.TrimSpace(asked.Name + " " + history.Title(cmp.Or(args.Command, args.Path, args.URL)))
	until := asked.Time.Add(jobPatience.Get(j.caller.Settings))
	return desk.Notice{
		Key: "approval/" + asked.Session + "/" + asked.ID, To: j.work.Maker, At: asked.Time,
		Title: plainName(j.work.Label) + " is waiting for your approval",
		Text: fmt.Sprintf("It wants to call `%s`, and %s. To answer: `oa --session %s`. With no answer by %s, that is a no.",
			strings.ReplaceAll(call, "`", "'"), asked.Said(), asked.Session, until.Format("15:04 MST")),
		Actions: []feature.Choice{{Label: "Open", Command: "/sessions " + asked.Session}},
	}
}

func (d jobDesk) Fate(key string) (desk.Result, error) {
	result, err := d.resultOf(key)
	if err == nil && result.Session != "" {
		var vitals agent.Vitals
		d.ledger.Gauge(&feature.Caller{Session: result.Session, Settings: d.settings()}, &vitals)
		result.Tokens, result.Money = vitals.In+vitals.Out, *cmp.Or(vitals.Cost, new(0.0))
	}
	return result, err
}

func (d jobDesk) resultOf(key string) (desk.Result, error) {
	fate, err := d.history.Fate(key)
	if err != nil || fate.Status == "" {
		return desk.Result{}, err
	}
	result := desk.Result{State: desk.State(fate.Status), Session: fate.Session, Error: fate.Error, Changed: slices.Compact(fate.Changed)}
	if len(fate.Answers) > 0 {
		result.Answer = noreply.Without(fate.Answers[len(fate.Answers)-1])
		result.Quiet = result.State == desk.Complete && result.Answer == ""
	}
	switch fate.Status {
	case history.Stopped:
		result.Error = "it was stopped"
	case history.Interrupted:
		result.Error = "oa stopped in the middle of it"
	default:
	}
	result.Untrusted, err = d.history.ExposedTo(fate.Session)
	return result, err
}

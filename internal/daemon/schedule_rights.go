package daemon

import (
	"context"
	"errors"
	"fmt"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
	chats "github.com/oa/oa/telegram/desk"
)

// A job is some work with its maker found.
type job struct {
	work   desk.Work
	kept   keptMaker
	caller *feature.Caller
	// answered holds the "always" answers to its own questions.
	answered policy.Grants
	// lapsed says why its maker has no rights any more, if they have none.
	lapsed func() error
	// overnight is set for the work of a dream, a loop or an experiment.
	overnight *overnight
}

func (d *daemon) openJob(w desk.Work) (*job, error) {
	kept, err := keptOf(w.Maker)
	if err != nil {
		return nil, err
	}
	c, err := d.makerCaller(w.Maker)
	if err != nil {
		return nil, err
	}
	c.Allow, c.Tab = kept.Charter.Given, new(feature.Tab)
	return &job{
		work: w, kept: kept, caller: c, answered: policy.GrantsFor(d.home, kept.Seat.Project).OfJob(kept.ID),
		lapsed: func() error { return d.lapsed(c, kept) },
	}, d.returnTo(c, kept)
}

func (d *daemon) lapsed(c *feature.Caller, kept keptMaker) error {
	if err := d.admit(c); err != nil {
		if untrusted, ok := errors.AsType[*api.Error](err); ok {
			untrusted.Message = c.Project.Root + " is not trusted, so no job runs there; run `oa trust` in it"
		}
		return err
	}
	if kept.Admin == 0 {
		return nil
	}
	admin, err := d.telegramAdmin()
	if err == nil && admin != kept.Admin {
		return fmt.Errorf("the job was made by Telegram user %d, who is no longer the admin; delete it, and make it again if you want it", kept.Admin)
	}
	return err
}

func (j *job) grant(session string) grant {
	return grant{session: session, origin: policy.Schedule, allow: j.kept.Charter.Given, job: j}
}

// bind narrows what the files allow now to what the job's maker had.
func (j *job) bind(now policy.Rights) *policy.Rights {
	answered, err := j.answered.List()
	if now.Rules.Broken == nil {
		now.Rules.Broken = err
	}
	return j.overnight.narrow(j.kept.Charter.Bind(now, answered))
}

// party returns the chat that the job's files go to, or nil.
func (j *job) party() *chats.Party {
	if j == nil || j.work.Maker.Via != desk.Telegram {
		return nil
	}
	return &chats.Party{Rank: chats.Admin, Chat: j.work.Maker.Chat, Project: j.kept.Seat.Project}
}

// presentCharter returns what a maker's work may do now, or what it could at first if it cannot run.
func (d *daemon) presentCharter(m desk.Maker) (policy.Charter, error) {
	if j, err := d.openJob(desk.Work{Maker: m}); err == nil {
		if g, err := d.newGate(j.caller, j.grant("")); err == nil {
			return g.actor().charter()
		}
	}
	kept, err := keptOf(m)
	return kept.Charter, err
}

func (d jobDesk) MayManage(ctx context.Context, m desk.Maker, command string) error {
	a, err := d.actorOf(ctx)
	if err != nil || a.own {
		return err
	}
	mine, err := a.charter()
	if err != nil {
		return err
	}
	theirs, err := d.presentCharter(m)
	if err == nil {
		err = a.covers(mine, theirs, m.Project)
	}
	if err == nil && command != "" {
		err = d.mayTrigger(a, m, command)
	}
	if err != nil {
		return feature.Usagef("that job has wider rights than this work: %v. The user can type /schedule to change or run it", err)
	}
	return nil
}

func (a actor) covers(mine, theirs policy.Charter, project string) error {
	if a.job != nil {
		if project != a.caller.Project.Root {
			return errors.New("it works in another project")
		}
		return mine.Covers(theirs)
	}
	// The owner is there, wherever they ask from, and the gate asks them after untrusted text. So only what they chose for the one or the other counts.
	chosen := mine
	chosen.Mode, chosen.Given, chosen.Blocked, chosen.Allowlist = theirs.Mode, theirs.Given, theirs.Blocked, theirs.Allowlist
	return mine.Covers(chosen)
}

// mayTrigger refuses a job's command to one who could not run it unasked. The owner may have vouched for it.
func (d *daemon) mayTrigger(a actor, m desk.Maker, command string) error {
	kept, err := keptOf(m)
	if err != nil {
		return err
	}
	call, _, err := d.commandCall(command)
	if err != nil {
		return err
	}
	if decision := (commandGate{a.gate}).Check(call.Spec, call.Access); kept.Typed && decision.Verdict != policy.Allow {
		return errors.New("its command would not run for this work unasked, as " + decision.Reason)
	}
	return nil
}

package chats

import (
	"cmp"
	"context"
	"log"
	"slices"
	"time"

	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/outbox"
)

// A turn is a conversation's work that a chat waits for. Its jobs may prove to belong to two of the Desk's turns, when one was
// submitted as the first was ending: Fate.Keys tells them apart. A turn that the chat only follows has no jobs.
type turn struct {
	chat    *chat
	session string
	rank    desk.Rank
	jobs    []*job
	began   time.Time

	// shown is the key of the message that grows, view its text, and grown is set when that has yet to be shown.
	shown string
	view  live.Turn
	grown bool
	// question is the approval that it waits for, and paused is set from /pause until it is told to go on.
	question string
	paused   bool

	// ended is set when Fate is to be asked how it ended, not before notBefore. last is the event that said so, if one did.
	ended     bool
	last      *desk.Event
	notBefore time.Time
	// cut is set while it waits to be taken up again, and resuming while that is being done.
	cut, resuming bool
	// aside is set when it has to make way for the admin, and dismissed when a followed turn is to stop.
	aside, dismissed bool
	// stopping is set while the Desk is asked to stop it, and stopAsked from then on.
	stopping, stopAsked bool
	// moved is set when it has made a call since its senders' rights were last checked, and revoked when the chat may see no more of it.
	moved, revoked bool
	checked        time.Time
	// overdrawn is set once its senders have no tokens left.
	overdrawn bool
}

// ending returns how the turn is to be stopped for good, if it is.
func (t *turn) ending() desk.State {
	for _, j := range t.jobs {
		if j.Ending != "" {
			return j.Ending
		}
	}
	return ""
}

func (t *turn) halting() bool { return t.aside || t.dismissed || t.ending() != "" }

// join moves a job from the queue to the turn of a conversation.
func (ch *chat) join(j *job, session string) *turn {
	t := ch.turnIn(session)
	if t == nil {
		t = &turn{chat: ch, session: session, rank: j.Rank, began: time.Now(), shown: cmp.Or(j.Shown, j.letterKey("turn"))}
		ch.turns = append(ch.turns, t)
	}
	if t.shown == ch.Watching {
		ch.Watching = ""
	}
	ch.remove(j)
	t.jobs, t.paused = append(t.jobs, j), false
	j.stage, j.Session, j.Shown, j.message = working, session, t.shown, nil
	return t
}

// attach records that a turn has taken a job.
func (e *engine) attach(j *job, session string) {
	ch := j.chat
	if ch.Offer != "" && !j.isTask() {
		offer := ch.Offer
		_ = e.insist(func() error { return e.Remote.Retract(offer, "Settled by "+j.Command.name()+".") })
	}
	ch.Offer = ""
	e.retractPlan(ch)
	ch.join(j, session)
	e.save(ch, j)
}

// tend stops or concludes a turn, if that is due.
func (e *engine) tend(t *turn) {
	if t.moved || t.grown || t.ended {
		e.checkRights(t)
	}
	switch {
	case t.stopping:
		// The Desk stops a conversation, not a turn, so the next one must not begin before it has.
	case t.resuming || !e.reached(t.notBefore):
	case t.cut && t.halting():
		t.cut, t.ended, e.stirred = false, true, true
	case t.ended && !t.chat.doing(submitting):
		e.guardTurn(t, func() { e.conclude(t) })
	case t.halting():
		e.halt(t)
	}
}

// halt has the Desk stop a turn, once.
func (e *engine) halt(t *turn) {
	if t.cut || t.ended {
		e.stirred = e.stirred || t.cut
		return
	}
	if t.stopAsked || t.resuming || !e.reached(t.notBefore) {
		return
	}
	t.stopping, t.stopAsked = true, true
	session := t.session
	e.spawn(func(ctx context.Context) error { return e.Desk.Stop(ctx, session) }, func(err error) {
		if t.stopping = false; err != nil && e.ctx.Err() == nil {
			log.Printf("telegram: stop the turn of conversation %s: %v", session, err)
			t.stopAsked, t.notBefore = false, time.Now().Add(busyPause)
		}
	})
}

func (e *engine) running(session string) bool {
	return slices.ContainsFunc(e.Desk.Tasks(), func(task desk.Task) bool { return task.Session == session })
}

// show brings the admin's growing message up to date. Nobody else gets one.
func (e *engine) show(t *turn) {
	if !t.grown || t.ended || t.revoked || e.ctx.Err() != nil {
		return
	}
	t.grown = false
	if text := t.view.Text(); text != "" {
		e.Outbox.Draft(outbox.Letter{To: t.chat.place, Key: t.shown, Text: text})
	}
}

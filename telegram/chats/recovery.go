package chats

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/outbox"
)

func (e *engine) fate(j *job) (fate desk.Fate, err error) {
	key := j.deskKey()
	err = survive(func() (err error) {
		fate, err = e.Desk.Fate(key)
		return err
	})
	return fate, err
}

// settleDoubts finds out what became of the jobs that may have reached the Desk, oldest first.
func (e *engine) settleDoubts(ch *chat) {
	for _, j := range ch.queue {
		if !j.doubtful {
			continue
		}
		if !e.reached(j.lookAgain) {
			return
		}
		fate, err := e.fate(j)
		if err != nil {
			log.Printf("telegram: look up message %s: %v", j.deskKey(), err)
			j.lookAgain = e.later(unreadablePause)
			return
		}
		j.doubtful, e.stirred = false, true
		switch {
		case fate.State != desk.Unsent:
			if j.stage == begun {
				e.enterSession(ch, j.Session, fate.Session)
			}
			ch.join(j, fate.Session).ended = true
			e.save(ch, j)
		case !j.isTask() && j.Command.ofMedia() && !j.suspect() && j.Ending == "":
			// It changes nothing, and its files are sent in the commit that ends it.
			j.stage = waiting
		case !j.isTask():
			e.reply(j, outbox.Letter{To: ch.place, Key: j.Shown}, j.pointing(fmt.Sprintf(
				"⚠️ oa stopped while %s ran, so it may or may not have taken effect. It was not run again.", j.Command.name())))
		case j.Ending != "":
			e.reply(j, j.letter(stopped))
		}
	}
}

// salvage deals with a turn that was cut short. It goes on by itself only if it had changed nothing.
// After a long downtime the admin's is an old order like any other.
func (e *engine) salvage(t *turn, fate desk.Fate, taken, rest []*job) {
	stale := t.rank == desk.Admin && time.Since(taken[0].Active) > staleAfter
	switch {
	case (len(fate.Changed) > 0 || stale) && !taken[0].Approved:
		e.offerToContinue(t, fate, taken, rest)
	case slices.ContainsFunc(taken, func(j *job) bool { return j.Crashes >= crashLimit }):
		e.giveUp(t, fate, taken, rest)
	case len(rest) > 0:
		// Only a conversation's last turn can be resumed.
		e.putBack(t, fate, taken, rest, "")
	default:
		t.ended, t.last, t.cut = false, nil, true
	}
}

// takeUp resumes a turn that was cut short, once it may.
func (e *engine) takeUp(t *turn) {
	if !t.cut || t.halting() {
		return
	}
	ch, first := t.chat, t.jobs[0]
	if first.yields() {
		t.aside, e.stirred = true, true
		return
	}
	if !e.reached(first.notBefore) || !e.hasRoom(first) || !e.mayFly(first) {
		return
	}
	if !e.checkRights(t) {
		e.putOff(first, unreadablePause)
		if t.revoked {
			t.cut, t.ended, e.stirred = false, true, true
		}
		return
	}
	for _, j := range t.jobs {
		j.Approved = false
		j.takeOff()
	}
	t.cut, t.resuming, t.view = false, true, live.Turn{}
	e.save(ch, t.jobs...)
	party := ch.party(t.rank, t.session)
	var outcome desk.Outcome
	e.spawn(func(ctx context.Context) (err error) {
		outcome, err = e.Desk.Resume(ctx, party)
		return err
	}, func(err error) {
		t.resuming = false
		if e.ctx.Err() == nil && (err != nil || !outcome.Working) {
			e.notResumed(t, err)
		}
	})
}

// notResumed says the messages anew when the Desk will not resume their turn, as after the owner went on in that conversation.
func (e *engine) notResumed(t *turn, err error) {
	first := t.jobs[0]
	if errors.Is(err, desk.ErrBusy) || errors.Is(err, desk.ErrClosing) || e.storeStalls(first) {
		t.ended = true
		e.putOff(first, busyPause)
		return
	}
	fate, unknown := e.fate(first)
	if unknown != nil || fate.State == desk.Running || fate.State == desk.Complete {
		t.ended = true
		e.putOff(first, busyPause)
		return
	}
	e.putBack(t, fate, t.jobs, nil, "")
}

// putBack returns a turn's messages to the queue, to be said anew. The answers that it had finished are sent.
func (e *engine) putBack(t *turn, fate desk.Fate, taken, rest []*job, preface string) {
	ch := t.chat
	letters := t.answersSoFar(fate, taken)
	t.release(taken, rest)
	if len(fate.Changed) > 0 {
		preface = strings.TrimSpace(preface + " " + fmt.Sprintf("(These calls have already run for it and must not be repeated: %s.)", listCalls(fate.Changed)))
	}
	for _, j := range unanswered(fate, taken) {
		if answered(fate, j) {
			continue
		}
		if j.isTask() {
			j.sayAnew(preface)
			ch.add(j)
		} else {
			letters = append(letters, j.cannotGoOn())
		}
	}
	e.post(ch, slices.Concat(taken, rest), letters...)
}

func (j *job) cannotGoOn() outbox.Letter {
	return j.pointing("⚠️ The task of " + j.Command.name() + " was interrupted, and cannot be taken up. Send it again.")
}

// unanswered leaves out the jobs that an unfinished turn has surely answered: one for each answer, but never the last.
func unanswered(fate desk.Fate, taken []*job) []*job {
	for len(taken) > 1 && answered(fate, taken[0]) {
		taken = taken[1:]
	}
	return taken
}

func answered(fate desk.Fate, j *job) bool {
	at := slices.Index(fate.Keys, j.deskKey())
	return at >= 0 && at < len(fate.Answers)
}

func (j *job) sayAnew(preface string) {
	j.stage, j.Preface, j.Shown, j.Flying, j.Approved, j.failures = waiting, preface, "", false, false, 0
	j.Round, j.Active = j.Round+1, time.Now()
}

// answersSoFar also takes the place of the growing message, which is deleted if there are none.
func (t *turn) answersSoFar(fate desk.Fate, taken []*job) []outbox.Letter {
	fate = t.chat.untold(fate)
	fate.State = desk.Running
	return t.letters(fate, taken)
}

// listCalls names each tool once, with how often it ran.
func listCalls(calls []string) string {
	const most = 12
	var names []string
	counts := map[string]int{}
	for _, call := range calls {
		if counts[call]++; counts[call] == 1 {
			names = append(names, call)
		}
	}
	var parts []string
	for _, name := range names[:min(len(names), most)] {
		part := live.Line(name, 100)
		if counts[name] > 1 {
			part += fmt.Sprintf(" ×%d", counts[name])
		}
		parts = append(parts, part)
	}
	if len(names) > most {
		parts = append(parts, fmt.Sprintf("%d more", len(names)-most))
	}
	return strings.Join(parts, ", ")
}

package chats

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
	"github.com/oa/oa/telegram/outbox"
)

const (
	// tries is how often a message is handed to a reader or a Desk that fails on it, with a working store.
	tries = 2
	// busyPause is the wait for a conversation that is in a turn which the bridge did not begin.
	busyPause = 2 * time.Second
)

// runTasks takes the next step for the oldest task of each rank, and for a turn that a crash cut short.
func (e *engine) runTasks(ch *chat) {
	if slices.ContainsFunc(ch.queue, func(j *job) bool { return j.doubtful }) {
		return
	}
	for _, t := range ch.turns {
		e.takeUp(t)
	}
	for _, rank := range []desk.Rank{desk.Admin, desk.AdminInGroup, desk.Public} {
		j := ch.head(rank)
		switch {
		case j == nil || j.activity != idle || !e.reached(j.notBefore) || !e.inOrder(j):
		case j.message == nil:
			e.guard(j, func() { e.begin(j) })
		case e.assentsToCard(j):
			e.reply(j, j.letter(pressOnce))
		case e.makeWay(j) && e.served(j):
			e.submit(j)
		}
	}
}

// yields reports whether a job of the public has to wait for the admin's in its group.
func (j *job) yields() bool {
	return j.Rank == desk.Public && slices.ContainsFunc(j.chat.allJobs(), func(other *job) bool {
		return other.Rank == desk.AdminInGroup && other.isTask()
	})
}

func (e *engine) begin(j *job) {
	ch := j.chat
	if !j.Accepted && !e.gather(j) || j.yields() {
		return
	}
	if j.Crashes >= crashLimit {
		e.reply(j, j.pointing(gaveUp))
		return
	}
	if t := ch.turnIn(ch.current()); t != nil && t.rank == j.Rank && !e.steerable(t, j) {
		return
	}
	if !e.hasRoom(j) || !e.mayFly(j) || !e.served(j) || e.askIfStale(j) || !e.affords(j) {
		return
	}
	j.stage, j.Accepted, j.Session = begun, true, ch.current()
	j.takeOff()
	e.save(ch, j)
	var (
		message  desk.Message
		read     media.Reading
		readable bool
	)
	party, pieces, messages := ch.party(j.Rank, ch.current()), j.Pieces, j.messages()
	e.perform(j, reading, func(ctx context.Context) error {
		read = e.Media.Read(ctx, party, messages)
		message, readable = compose(pieces, read, e.Bot.ID)
		return ctx.Err()
	}, func(err error) {
		switch {
		case j.stage == done:
		case err != nil:
			e.failed(j, err)
		case !readable && len(read.Notes) == 0:
			e.reply(j, j.letter("I cannot read this kind of message. Send text, a picture, a recording or a file."))
		case !readable:
			e.reply(j, j.pointing(strings.Join(read.Notes, "\n")))
		default:
			j.message, j.Spoken = &message, read.Spoken
			e.tellWhatWasRead(j, read)
		}
	})
}

func (e *engine) tellWhatWasRead(j *job, read media.Reading) {
	var letters []outbox.Letter
	if read.Words != "" && !j.chat.group() {
		heard := j.pointing("🎤 " + read.Words)
		heard.Form, heard.Silent = outbox.Plain, true
		letters = append(letters, heard)
	}
	if len(read.Notes) > 0 {
		letters = append(letters, j.pointing(strings.Join(read.Notes, "\n")))
	}
	if len(letters) > 0 && !j.Noted {
		j.Noted = true
		e.post(j.chat, []*job{j}, letters...)
	}
}

// makeWay reports whether a job that has been read can be submitted. The admin's puts a turn of the public aside.
func (e *engine) makeWay(j *job) bool {
	ch := j.chat
	if j.yields() || ch.doing(submitting) {
		return false
	}
	free := true
	for _, t := range ch.turns {
		switch {
		case ch.admin && t.session != ch.current():
		case t.rank == desk.Public && j.Rank == desk.AdminInGroup:
			t.aside, free = true, false
			e.halt(t)
		case t.rank != j.Rank || !e.steerable(t, j):
			free = false
		}
	}
	return free
}

// steerable keeps a message that may bring oa down apart from the others, so that each is judged alone.
// A turn that is overdrawn would take the message down with it.
func (e *engine) steerable(t *turn, j *job) bool {
	if t.ended || t.cut || t.resuming || t.halting() || t.overdrawn || j.suspect() {
		return false
	}
	return !slices.ContainsFunc(t.jobs, e.onTrial)
}

func (e *engine) submit(j *job) {
	ch, message := j.chat, *j.message
	message.Party, message.Key = ch.party(j.Rank, ch.current()), j.deskKey()
	if j.Preface != "" {
		message.Text = j.Preface + "\n\n" + message.Text
	}
	if j.Session != message.Session {
		j.Session = message.Session
		e.save(ch, j)
	}
	var outcome desk.Outcome
	e.perform(j, submitting, func(ctx context.Context) (err error) {
		outcome, err = e.Desk.Submit(ctx, message)
		return err
	}, func(err error) {
		if err != nil {
			e.failed(j, err)
			return
		}
		e.enterSession(ch, message.Session, outcome.Session)
		if outcome.Working {
			e.attach(j, outcome.Session)
			return
		}
		// The Desk had the key already, and Fate knows the rest.
		j.doubtful = true
		if j.failures++; j.failures > tries {
			e.reply(j, j.output(outcome.Text))
		}
	})
}

// enterSession notes where the Desk has taken a chat, unless something else has moved it meanwhile.
func (e *engine) enterSession(ch *chat, from, to string) {
	if from != to && ch.current() == from {
		e.unfollow(ch)
		ch.Session, ch.Offer = to, ""
	}
}

// failed tries a task again or tells its sender. Neither a busy Desk nor a full disk is the message's fault.
func (e *engine) failed(j *job, err error) {
	switch {
	case j.Ending != "":
	case errors.Is(err, desk.ErrBusy), errors.Is(err, desk.ErrClosing):
		e.putOff(j, busyPause)
	case e.storeStalls(j):
	default:
		if j.failures++; j.failures >= tries {
			e.reply(j, j.pointing(failure(err)))
			return
		}
	}
	j.doubtful = true
}

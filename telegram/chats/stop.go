package chats

import (
	"slices"

	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

const stopped = "⏹ Stopped."

// end marks a turn to be stopped for good. Once its jobs are saved, no crash takes it up again.
func (e *engine) end(t *turn, how desk.State) {
	t.dismissed, e.stirred = true, true
	for _, j := range t.jobs {
		j.Ending = how
	}
}

// commands reports whether an order may end a turn: one of its own rank, and among the public one that its sender has a part in.
func (j *job) commands(t *turn) bool {
	return t.rank == j.Rank && (j.Rank != desk.Public || slices.ContainsFunc(t.jobs, func(other *job) bool { return other.Sender == j.Sender }))
}

// endTurns marks the turns that an order commands, and returns their jobs.
func (e *engine) endTurns(order *job) (jobs []*job, found bool) {
	for _, t := range order.chat.turns {
		if order.commands(t) {
			e.end(t, desk.Stopped)
			jobs, found = append(jobs, t.jobs...), true
		}
	}
	return jobs, found
}

// stop ends what runs for the sender, and drops what the sender has waiting. What is stopped says so itself.
// It reports false if the admin has nothing of the kind, as the Desk may still have background commands to end.
func (e *engine) stop(order *job) bool {
	changed, speaks := e.endTurns(order)
	dropped := 0
	for _, j := range order.chat.queue {
		if j.seq >= order.seq || j.Sender != order.Sender || !j.isTask() && j.activity == idle {
			continue
		}
		if j.activity != idle {
			j.cancel()
		}
		if j.activity == submitting || j.activity == commanding || j.doubtful {
			j.Ending, speaks = desk.Stopped, true
		} else {
			j.finish()
			dropped++
		}
		changed = append(changed, j)
	}
	var letters []outbox.Letter
	switch {
	case dropped > 0 && speaks:
		letters = append(letters, order.letter("I dropped the "+count(dropped, "message")+" that waited."))
	case dropped > 0:
		letters = append(letters, order.letter(stopped+" I dropped the "+count(dropped, "message")+" that I had not answered."))
	case !speaks && order.Rank == desk.Admin:
		return e.askIfStale(order)
	case !speaks:
		letters = append(letters, order.letter("Nothing of yours is running."))
	}
	if order.Rank == desk.Admin && e.AdminStopped != nil {
		if also := e.AdminStopped(); also != "" {
			letters = append(letters, order.letter(also))
		}
	}
	order.finish()
	e.post(order.chat, append(changed, order), letters...)
	return true
}

// renew is /new for the lesser ranks.
func (e *engine) renew(order *job) {
	ch := order.chat
	if order.yields() || order.Rank == desk.Public && slices.ContainsFunc(ch.turns, func(t *turn) bool { return !order.commands(t) }) {
		e.reply(order, order.letter("I am in the middle of answering someone else. Send /new again after that."))
		return
	}
	changed, _ := e.endTurns(order)
	for _, t := range ch.turns {
		t.aside = t.aside || !order.commands(t)
	}
	ch.Session, ch.Offer = "", ""
	letter := order.letter("This is a new conversation.")
	if order.Command.Args == "" {
		order.finish()
	} else {
		order.Pieces[0].Text, order.Command = order.Command.Args, nil
	}
	e.post(ch, append(changed, order), letter)
}

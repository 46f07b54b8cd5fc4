package remote

import (
	"errors"
	"slices"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// cardLife only bounds how long a card's row is kept. How long it can be answered is the desk's affair.
const cardLife = 7 * 24 * time.Hour

const approvalKey = "approval:"

func cardKey(e desk.Event) string { return approvalKey + e.Session + ":" + e.ID }

// asked shows an approval where its turn is watched. One at the desk first waits for whoever sits there.
func (r *Remote) asked(e desk.Event, watcher botapi.Place) error {
	if watcher == (botapi.Place{}) && e.Chat != "" {
		// Only the admin's turns can ask, so their private chat will do for a chat that is not known yet.
		watcher.Chat = r.cfg.Admin()
	}
	same := func(w desk.Event) bool { return cardKey(w) == cardKey(e) }
	if watcher != (botapi.Place{}) {
		r.waiting = slices.DeleteFunc(r.waiting, same)
		return r.showCard(e, watcher)
	}
	if !slices.ContainsFunc(r.waiting, same) {
		r.waiting = append(r.waiting, e)
	}
	return nil
}

// watched shows at once what waits in a conversation.
func (r *Remote) watched(session string, watcher botapi.Place) (err error) {
	for _, e := range slices.Clone(r.waiting) {
		if e.Session == session {
			err = errors.Join(err, r.asked(e, watcher))
		}
	}
	return err
}

// showWaiting sends the desk's approvals whose grace is over or that are a job's, and returns when the next one's is.
func (r *Remote) showWaiting(now time.Time, admin botapi.Place, grace time.Duration) (next time.Time) {
	r.waiting = slices.DeleteFunc(r.waiting, func(e desk.Event) bool {
		due := e.Time.Add(grace)
		if e.Job || !due.After(now) {
			err := r.showCard(e, admin)
			if report(err); err == nil {
				return true
			}
			due = now.Add(lookAgain)
		}
		next = earlier(next, due)
		return false
	})
	return next
}

func (r *Remote) showCard(e desk.Event, to botapi.Place) error {
	text, options := card(e)
	return r.present(nil, keyboard{Key: cardKey(e), Kind: cardKind, To: to, Text: text, Options: options, Session: e.Session, Ref: e.ID}, cardLife)
}

// Asking reports whether a card is open at a place.
func (r *Remote) Asking(at botapi.Place) bool {
	cards, err := r.load(`state = 'open' AND kind = ?`, cardKind)
	report(err)
	return slices.ContainsFunc(cards, func(k keyboard) bool { return k.To == at })
}

// answer gives the desk a card's chosen answer. A crash before the card is closed takes the turn with it, and the card lapses.
func (r *Remote) answer(k keyboard) (toast string, err error) {
	answer := desk.Answer(k.Options[k.Chosen].Value)
	if r.cfg.Desk.Answer(k.Session, k.Ref, answer) != nil {
		return "Too late: this is no longer open.", r.shut(k, closed, settledElsewhere)
	}
	mark, outcome := outcomeOf(answer)
	// The answer has been given, so the press must not be reported as lost.
	report(r.shut(k, closed, mark+" **"+outcome+"**"))
	return outcome, nil
}

func outcomeOf(answer desk.Answer) (mark, outcome string) {
	switch answer {
	case desk.Once:
		return "✅", "Allowed once."
	case desk.ForTask:
		return "✅", "Allowed for this task."
	case desk.Always:
		return "✅", "Always allowed."
	default:
		return "🚫", "Refused."
	}
}

const settledElsewhere = "⌛ **Closed:** it was answered elsewhere, its time ran out, or the task was stopped."

func (r *Remote) settled(e desk.Event) error {
	r.waiting = slices.DeleteFunc(r.waiting, func(w desk.Event) bool { return cardKey(w) == cardKey(e) })
	mark, outcome := outcomeOf(e.Answer)
	line := mark + " **" + outcome + "** It was answered elsewhere."
	switch e.Answer {
	case "":
		line = "⌛ **Closed, and not run:** its time ran out, or the task was stopped."
	case desk.Instead:
		line = "💬 **Not run:** a message came in place of an answer."
	default:
	}
	return r.shutOpen(closed, line, `key = ?`, cardKey(e))
}

func (r *Remote) ended(session string) error {
	r.waiting = slices.DeleteFunc(r.waiting, func(w desk.Event) bool { return w.Session == session })
	return r.shutOpen(closed, "⌛ **Closed:** the task has ended.", `kind = ? AND session = ?`, cardKind, session)
}

func (r *Remote) lapseCards() error {
	return r.shutOpen(lapsed, "⌛ **Lapsed:** oa restarted, so this can no longer be answered.", `kind = ?`, cardKind)
}

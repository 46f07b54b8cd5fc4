package chats

import (
	"cmp"
	"context"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/noreply"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/outbox"
)

// longTurn is when the admin has put the phone away, and has to be called back by a new message.
const longTurn = time.Minute

// conclude acts on how a turn has ended. Fate is the truth: an event may be that of an earlier turn, and a crash leaves none.
func (e *engine) conclude(t *turn) {
	running := e.running(t.session)
	fate, err := e.fateOf(t)
	if err != nil {
		log.Printf("telegram: look up the turn of conversation %s: %v", t.session, err)
		t.notBefore = e.later(unreadablePause)
		return
	}
	e.stirred = true
	if fate.State == desk.Running && running {
		t.ended, t.last, t.view, t.stopAsked = false, nil, live.Turn{}, false
		return
	}
	taken, rest := t.split(fate)
	if len(taken) > 0 && e.cutShort(t, fate) {
		fate.State = desk.Interrupted
	}
	unfinished := fate.State == desk.Interrupted || fate.State == desk.Stopped
	switch {
	case t.revoked:
		t.release(taken, rest)
		e.post(t.chat, slices.Concat(taken, rest), t.withdrawal())
	case unfinished && t.ending() != "":
		fate.State, fate.Error = t.ending(), ""
		e.deliver(t, fate, taken, rest)
	case unfinished && t.aside:
		// The admin's turn finds the public's messages unanswered in the conversation, and a model is apt to answer all that it sees.
		if j := t.chat.head(desk.AdminInGroup); j != nil && j.Preface == "" {
			j.Preface = "(Answer only this message. Any unanswered ones before it get their own answer later.)"
		}
		e.putBack(t, fate, taken, rest, "(This message was put aside for another. If you have answered it above, say only no_reply.)")
	case fate.State == desk.Interrupted && len(taken) > 0:
		e.salvage(t, fate, taken, rest)
	default:
		e.deliver(t, fate, taken, rest)
	}
}

func (e *engine) fateOf(t *turn) (fate desk.Fate, err error) {
	if len(t.jobs) > 0 {
		if fate, err = e.fate(t.jobs[0]); err != nil || fate.State != desk.Unsent {
			return fate, err
		}
	}
	// A followed turn has no key.
	if t.last == nil || !t.chat.admin {
		return desk.Fate{State: desk.Interrupted}, nil
	}
	return desk.Fate{State: t.last.State, Answers: []string{t.last.Text}, Error: t.last.Error}, nil
}

// cutShort reports whether a turn ended through no fault or wish of its own: its ending could not be stored, it failed with the
// store, or it was stopped while the bridge was not there, as every turn is when the daemon shuts down.
func (e *engine) cutShort(t *turn, fate desk.Fate) bool {
	switch fate.State {
	case desk.Running:
		if t.last != nil {
			t.jobs[0].Crashes++
		}
		return true
	case desk.Stopped:
		return t.last == nil
	case desk.Failed:
		return e.storeStalls(t.jobs[0])
	}
	return false
}

// split parts the jobs that the Desk's turn took from those of the next.
func (t *turn) split(fate desk.Fate) (taken, rest []*job) {
	for i, j := range t.jobs {
		if i == 0 || slices.Contains(fate.Keys, j.deskKey()) {
			taken = append(taken, j)
		} else {
			rest = append(rest, j)
		}
	}
	return taken, rest
}

// release ends a turn and the jobs that it took. The rest become a turn of their own, with a message of its own.
func (t *turn) release(taken, rest []*job) {
	ch := t.chat
	ch.drop(t)
	if ch.Watching == t.shown {
		ch.Watching = ""
	}
	for _, j := range taken {
		j.finish()
	}
	for _, j := range rest {
		if j.Shown == t.shown {
			j.Shown = ""
		}
		ch.join(j, t.session).ended = t.last == nil
	}
}

func (t *turn) withdrawal() outbox.Letter { return outbox.Letter{To: t.chat.place, Key: t.shown} }

func (e *engine) deliver(t *turn, fate desk.Fate, taken, rest []*job) {
	fate = t.chat.untold(fate)
	letters := t.letters(fate, taken)
	t.release(taken, rest)
	e.post(t.chat, slices.Concat(taken, rest), letters...)
	if fate.Planned && len(taken) > 0 && len(rest) == 0 && t.session == t.chat.current() {
		e.offerPlan(taken[0])
	}
	if fate.State == desk.Complete && len(fate.Answers) > 0 && len(taken) > 0 {
		e.speak(t, fate.Answers[len(fate.Answers)-1], slices.ContainsFunc(taken, func(j *job) bool { return j.Spoken }))
	}
}

// untold leaves out the answers that were sent before a turn was taken up again, and notes that the others are sent now.
func (ch *chat) untold(fate desk.Fate) desk.Fate {
	if len(fate.Keys) == 0 {
		return fate
	}
	all := len(fate.Answers)
	if fate.Keys[0] == ch.ToldOf {
		fate.Answers = fate.Answers[min(ch.Told, all):]
	}
	if fate.State != desk.Complete && all > 0 {
		ch.Told, ch.ToldOf = all, fate.Keys[0]
	}
	return fate
}

// letters words a turn's end. A Fate that is Running gives its answers alone.
func (t *turn) letters(fate desk.Fate, taken []*job) (letters []outbox.Letter) {
	if t.chat.admin {
		letter := t.withdrawal()
		if letter.Text = live.Ending(fate); fate.State != desk.Running {
			letter.Text = cmp.Or(t.view.Final(fate), "Done.")
		}
		if letter.Arrive = outbox.Below; time.Since(t.began) >= longTurn {
			letter.Arrive = outbox.Anew
		}
		return []outbox.Letter{letter}
	}
	last := taken[len(taken)-1]
	for i, answer := range fate.Answers {
		// Only a turn that completed has answered its last message.
		to := last
		if i < len(fate.Answers)-1 || fate.State != desk.Complete {
			to = taken[min(i, len(taken)-1)]
		}
		if answer = t.chat.sayable(answer); answer != "" {
			letters = append(letters, to.markdown(answer))
		}
	}
	notices := tokenNotices(taken)
	if len(notices) == 0 || t.ending() != desk.Limit {
		fate.Answers = nil
		if verdict := live.Ending(fate); verdict != "" {
			letters = append(letters, last.markdown(verdict))
		}
	}
	if len(letters) == 0 && fate.State == desk.Complete && !t.chat.group() {
		letters = append(letters, last.letter("I have no answer to that."))
	}
	return append(letters, notices...)
}

// sayable returns "" for an answer that is not to be sent. A model may say no_reply in a private chat too, unasked.
func (ch *chat) sayable(answer string) string {
	if !ch.admin {
		return noreply.Without(answer)
	}
	return strings.TrimSpace(answer)
}

// speak follows an answer with its voice note, if one is wanted. A crash meanwhile costs only that.
func (e *engine) speak(t *turn, answer string, spoken bool) {
	if answer = t.chat.sayable(answer); answer == "" {
		return
	}
	party, place := t.chat.party(t.rank, t.session), t.chat.place
	e.spawn(func(ctx context.Context) error {
		if spoken {
			defer e.Outbox.Typing(place)()
		}
		if letters := e.Media.Speak(ctx, party, place, answer, spoken); len(letters) > 0 && ctx.Err() == nil {
			return e.Outbox.Post(nil, letters...)
		}
		return nil
	}, func(err error) {
		if err != nil {
			log.Printf("telegram: send a voice note: %v", err)
		}
	})
}

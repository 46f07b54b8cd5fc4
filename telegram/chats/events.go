package chats

import (
	"slices"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// hear passes an event to the chats that it concerns, and to the remote.
func (e *engine) hear(event desk.Event) {
	var watcher botapi.Place
	for _, ch := range e.chats {
		if !ch.concerns(event) {
			continue
		}
		// The remote shows the watcher what an approval is for. Pieces of text are too many to read the settings for, and need none.
		if ch.admin && event.Step != desk.Wrote && (watcher == botapi.Place{} || event.Chat == ch.name) && e.Access.Admin() == ch.place.Chat {
			watcher = ch.place
		}
		e.route(ch, event)
	}
	e.noteCall(event)
	e.Remote.Hear(event, watcher)
}

// concerns keeps from a lesser chat all that it did not begin, such as what the owner does in its conversation at the desk.
func (ch *chat) concerns(event desk.Event) bool {
	if event.Chat == ch.name {
		return true
	}
	return ch.admin && (ch.turnIn(event.Session) != nil || event.Session == ch.Follows || event.Session == ch.Session && ch.doing(submitting))
}

// route holds an event back while it is not known whose it is: a turn's first ones come before Submit has named its conversation.
func (e *engine) route(ch *chat, event desk.Event) {
	t := ch.turnIn(event.Session)
	switch {
	case slices.ContainsFunc(ch.held, func(held desk.Event) bool { return held.Session == event.Session }),
		t != nil && (t.ended || t.resuming),
		t == nil && (ch.doing(submitting) || ch.doing(commanding) || slices.ContainsFunc(ch.queue, func(j *job) bool { return j.doubtful })):
		ch.held = append(ch.held, event)
		return
	case t == nil && event.Session == ch.Follows:
		t = e.watch(ch)
	}
	if t != nil && !t.cut {
		e.apply(t, event)
	}
}

func (e *engine) replay(ch *chat) {
	held := ch.held
	ch.held = nil
	for _, event := range held {
		e.route(ch, event)
	}
}

func (e *engine) apply(t *turn, event desk.Event) {
	if t.chat.admin && t.view.Add(event) {
		t.grown = true
		e.stirred = e.stirred || time.Since(t.checked) >= recheckPause
	}
	e.noteActivity(t)
	switch event.Step {
	case desk.Asked:
		t.question = event.ID
	case desk.Settled:
		t.question = ""
	case desk.Spent, desk.Called:
		t.moved, e.stirred = true, true
		e.meter(t, event)
	case desk.Ended:
		t.ended, t.last, t.question, e.stirred = true, &event, "", true
	}
}

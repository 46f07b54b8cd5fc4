package outbox

import (
	"context"
	"sync"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

const (
	// typingEvery is within the five seconds for which Telegram shows the action.
	typingEvery = 4 * time.Second
	// typingPatience bounds how long a letter can wait behind an action.
	typingPatience = 2 * time.Second
)

// A typist stands for all who want a topic to show typing.
type typist struct {
	callers int
	due     time.Time
}

// Typing shows the bot as typing, at once and every four seconds until stop is called. It does not block.
func (o *Outbox) Typing(at botapi.Place) (stop func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	at = o.readdress(Letter{To: at}).To
	l := o.lane(at.Chat)
	t := l.typists[at.Topic]
	if t == nil {
		t = &typist{due: l.mutedUntil[at.Topic]}
		l.typists[at.Topic] = t
		o.wake(l)
	}
	t.callers++
	return sync.OnceFunc(func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		l := o.lane(o.current(at.Chat))
		if t.callers--; t.callers == 0 && l.typists[at.Topic] == t {
			delete(l.typists, at.Topic)
			o.wake(l)
		}
	})
}

// nextTypist returns the topic whose action is due first, or a nil typist.
func (l *lane) nextTypist() (topic int64, first *typist) {
	for candidate, t := range l.typists {
		if first == nil || t.due.Before(first.due) {
			topic, first = candidate, t
		}
	}
	return topic, first
}

// stepTyping sends the action that is due, if any, and returns when the next is. Actions take turns with the
// chat's other requests, so that none can slip past a 429 or arrive after the answer and linger below it.
func (o *Outbox) stepTyping(s *serving, l *lane) time.Time {
	o.mu.Lock()
	topic, t := l.nextTypist()
	due := t != nil && !t.due.After(time.Now())
	if due {
		t.due = time.Now().Add(typingEvery)
	}
	o.mu.Unlock()
	if due {
		at := botapi.Place{Chat: l.chat, Topic: topic}
		ctx, cancel := context.WithTimeout(s.ctx, typingPatience)
		o.heed(l, at, o.client.ChatAction(ctx, at, botapi.Typing))
		cancel()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, t = l.nextTypist(); t == nil {
		return time.Time{}
	}
	return later(t.due, time.Now())
}

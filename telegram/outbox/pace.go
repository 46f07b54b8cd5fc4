package outbox

import (
	"errors"
	"sync"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

// Telegram's published rates, and how they are shared out.
const (
	chatGap   = time.Second
	chatBurst = 3
	editGap   = time.Second

	groupPerMinute = 20
	// groupDraftsPerMinute leaves the rest of a group's minute to letters.
	groupDraftsPerMinute = 12

	overallPerSecond = 30
	urgentPerSecond  = 5
)

// A window holds the times of the latest requests, oldest first.
type window []time.Time

// opens returns from when one more request leaves no more than limit of them in any span.
func (w window) opens(limit int, span time.Duration) time.Time {
	if len(w) < limit {
		return time.Time{}
	}
	return w[len(w)-limit].Add(span)
}

func (w *window) add(t time.Time, keep int) {
	*w = append((*w)[max(0, len(*w)-keep+1):], t)
}

// A chatPace counts a request from its answer, because the server saw it at some time before that.
type chatPace struct {
	group bool
	// rested is when the chat has its whole burst again.
	rested   time.Time
	lastEdit time.Time
	minute   window
}

func (p *chatPace) opens(v verb, sparingly bool) time.Time {
	if v == remove {
		return time.Time{}
	}
	at := p.rested.Add(-(chatBurst - 1) * chatGap)
	if v == edit || v == empty {
		at = later(at, p.lastEdit.Add(editGap))
	}
	if sparingly {
		return later(at, p.minute.opens(groupDraftsPerMinute, time.Minute))
	}
	return later(at, p.minute.opens(groupPerMinute, time.Minute))
}

func (p *chatPace) count(v verb) {
	if v == remove {
		return
	}
	now := time.Now()
	p.rested = later(p.rested, now).Add(chatGap)
	if v == edit || v == empty {
		p.lastEdit = now
	}
	if p.group {
		p.minute.add(now, groupPerMinute)
	}
}

// An overallPace keeps a share of the bot's rate for urgent chats, so that no queue can form before them.
type overallPace struct {
	mu           sync.Mutex
	urgent, rest window
}

// reserve returns when the caller may make one request. Turns are given in the order of asking.
func (p *overallPace) reserve(urgent bool) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	w, limit := &p.rest, overallPerSecond-urgentPerSecond
	if urgent {
		w, limit = &p.urgent, urgentPerSecond
	}
	at := later(time.Now(), w.opens(limit, time.Second))
	w.add(at, limit)
	return at
}

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 30 * time.Second
	// refusedRetry is for a token that the server turns down. A new one comes with a new outbox, which sends at once.
	refusedRetry = 5 * time.Minute
)

// A backoff is a run of failures.
type backoff struct {
	failures int
	at       time.Time
	cause    error
}

func (b *backoff) fail(cause error) time.Time {
	wait := min(firstRetry<<min(b.failures, 10), lastRetry)
	switch {
	case errors.Is(cause, botapi.ErrUnauthorized):
		wait = refusedRetry
	case errors.Is(cause, botapi.ErrRateLimited):
		// The lane is held for as long as Telegram said.
		wait = firstRetry
	}
	*b = backoff{b.failures + 1, time.Now().Add(wait), cause}
	return b.at
}

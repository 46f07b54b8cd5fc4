package outbox

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

// A Status is how delivery stands.
type Status struct {
	// Waiting counts the stored letters, and Oldest is when the first of them was posted.
	Waiting int
	Oldest  time.Time
	// Delay says why a chat is being held back now, or is empty.
	Delay string
	// Undelivered counts the refusals for good since New. LastError is the latest, with its repair.
	Undelivered int
	LastError   string
	LastErrorAt time.Time
}

type refusals struct {
	count int
	last  string
	at    time.Time
}

// Status is for `oa status`.
func (o *Outbox) Status() Status {
	waiting, oldest, err := o.tables.waiting()
	o.mu.Lock()
	defer o.mu.Unlock()
	status := Status{Waiting: waiting, Oldest: oldest, Undelivered: o.refusals.count, LastError: o.refusals.last, LastErrorAt: o.refusals.at}
	if err != nil {
		status.Delay = err.Error()
	}
	for _, chat := range slices.Sorted(maps.Keys(o.lanes)) {
		if status.Delay == "" {
			status.Delay = o.lanes[chat].delay()
		}
	}
	return status
}

func (l *lane) delay() string {
	switch left := time.Until(l.heldUntil); {
	case left > 0:
		return fmt.Sprintf("Telegram's rate limit holds chat %d for %s more", l.chat, max(left.Round(time.Second), time.Second))
	case errors.Is(l.retry.cause, botapi.ErrUnauthorized):
		return "Telegram refuses the token; the replies are kept until `/telegram --key TOKEN` gives a new one for this bot"
	case l.retry.cause != nil:
		return fmt.Sprintf("chat %d: %v; trying again", l.chat, l.retry.cause)
	}
	return ""
}

func (o *Outbox) undelivered(letter Letter, cause error) {
	text := fmt.Sprintf("a reply to chat %d was not delivered: %s", letter.To.Chat, explain(cause))
	slog.Warn("telegram: " + text)
	o.mu.Lock()
	o.refusals = refusals{o.refusals.count + 1, text, time.Now()}
	o.mu.Unlock()
	if o.hooks.Undelivered != nil {
		o.hooks.Undelivered(letter, cause)
	}
}

func explain(cause error) string {
	for kind, repair := range map[error]string{
		botapi.ErrBlocked:   "they can unblock it in the chat's menu",
		botapi.ErrKicked:    "add it again",
		botapi.ErrForbidden: "a person must write to it first, and a group must let it send messages",
		botapi.ErrChatGone:  "check the id, and write to the bot from that chat once",
		botapi.ErrTopicGone: "reopen it, or ask again in another",
	} {
		if errors.Is(cause, kind) {
			return kind.Error() + "; " + repair
		}
	}
	return cause.Error()
}

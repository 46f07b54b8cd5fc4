package botapi

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// The kinds of failure, for errors.Is. A refusal of no known kind is an *Error that matches none of them.
var (
	// ErrUnavailable is a 5xx, a cut or silent connection, or an answer that is not Telegram's. The request may have been carried out.
	ErrUnavailable  = errors.New("no answer from Telegram")
	ErrUnauthorized = errors.New("the token is wrong or revoked")
	ErrOtherPoller  = errors.New("another program polls with this token")
	ErrWebhook      = errors.New("a webhook is set for this bot")
	ErrUnsupported  = errors.New("the server does not have this method")
	// ErrRateLimited comes with Error.RetryAfter.
	ErrRateLimited = errors.New("too many requests")
	// ErrMigrated comes with Error.MigrateTo.
	ErrMigrated = errors.New("the group became a supergroup")

	ErrNotModified = errors.New("the edit changes nothing")
	ErrBadMarkup   = errors.New("the markup was refused")
	ErrTooLong     = errors.New("the text is too long")
	ErrMessageGone = errors.New("the message was deleted")
	ErrReplyGone   = errors.New("the message to reply to was deleted")
	ErrFileTooBig  = errors.New("the file is too big")
	ErrQueryTooOld = errors.New("the press is too old to answer")

	ErrBlocked   = errors.New("the user blocked the bot")
	ErrKicked    = errors.New("the bot was removed from the chat")
	ErrForbidden = errors.New("the bot may not write to the chat")
	ErrChatGone  = errors.New("the chat does not exist for the bot")
	ErrTopicGone = errors.New("the topic is closed or deleted")
)

// An Error is a request that failed, other than by the end of its context.
type Error struct {
	Method string
	// Code is Telegram's error code or the HTTP status, and 0 when no answer came.
	Code        int
	Description string
	// Kind is one of the Err values, or nil.
	Kind       error
	RetryAfter time.Duration
	MigrateTo  int64
}

func (e *Error) Error() string {
	if e.Code == 0 {
		return fmt.Sprintf("%s: %s", e.Method, e.Description)
	}
	return fmt.Sprintf("%s: %s (%d)", e.Method, e.Description, e.Code)
}

// Unwrap returns the kind and never the transport's error, which holds the URL and so the token.
func (e *Error) Unwrap() error { return e.Kind }

// RetryAfter returns the wait that a 429 asks for, and 0 for any other error.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.RetryAfter
	}
	return 0
}

// Unreachable reports whether err says that nothing can be sent to the place until a person changes something.
func Unreachable(err error) bool {
	for _, kind := range []error{ErrBlocked, ErrKicked, ErrForbidden, ErrChatGone, ErrTopicGone} {
		if errors.Is(err, kind) {
			return true
		}
	}
	return false
}

// kindOf sorts an answer of the Bot API itself.
func kindOf(code int, description string) error {
	description = strings.ToLower(description)
	says := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(description, phrase) {
				return true
			}
		}
		return false
	}
	switch {
	case code == http.StatusTooManyRequests:
		return ErrRateLimited
	case says("method not found"):
		return ErrUnsupported
	case code < 400 || code >= 500 || code == http.StatusRequestTimeout:
		return ErrUnavailable
	case code == http.StatusUnauthorized || code == http.StatusNotFound:
		return ErrUnauthorized
	case code == http.StatusConflict && says("webhook"):
		return ErrWebhook
	case code == http.StatusConflict:
		return ErrOtherPoller
	case code == http.StatusRequestEntityTooLarge || says("file is too big"):
		return ErrFileTooBig
	case says("message is not modified"):
		return ErrNotModified
	case says("can't parse entities"):
		return ErrBadMarkup
	case says("message is too long", "text is too long", "caption is too long", "message_too_long", "caption_too_long", "entities_too_long"):
		return ErrTooLong
	case says("message to edit not found", "message to delete not found", "message_id_invalid"):
		return ErrMessageGone
	case says("message to be replied not found"):
		return ErrReplyGone
	case says("query is too old"):
		return ErrQueryTooOld
	case says("message thread not found", "topic_closed", "topic_deleted"):
		return ErrTopicGone
	case says("bot was blocked"):
		return ErrBlocked
	case says("bot was kicked", "bot is not a member"):
		return ErrKicked
	case says("chat not found", "user is deactivated", "chat was deleted", "chat was deactivated", "peer_id_invalid"):
		return ErrChatGone
	case code == http.StatusForbidden || says("rights to send text messages", "no rights to send a message", "chat_write_forbidden", "chat_restricted"):
		return ErrForbidden
	}
	return nil
}

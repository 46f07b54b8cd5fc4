package when

import (
	"errors"
	"fmt"
)

// The kinds of refusal, for errors.Is. The error's own text names the cause and the repair.
var (
	// ErrNoSchedule is for words that do not make a schedule.
	ErrNoSchedule = errors.New("no schedule")
	// ErrPast is for a moment that has gone by.
	ErrPast = errors.New("in the past")
	// ErrNever is for a date or time that does not exist.
	ErrNever = errors.New("never comes")
	// ErrAmbiguous is for a text with two readings.
	ErrAmbiguous = errors.New("ambiguous")
)

const forms = `write it like "in 30m", "at 14:30", "tomorrow 9am", "2030-03-25 09:00", "every 2 hours", "weekdays at 8:15" or cron, "0 9 * * 1"`

type refusal struct {
	kind error
	text string
}

func (r *refusal) Error() string { return r.text }
func (r *refusal) Unwrap() error { return r.kind }

func refuse(kind error, format string, args ...any) error {
	return &refusal{kind, fmt.Sprintf(format, args...)}
}

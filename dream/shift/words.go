package shift

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/when"
)

// Name is what a person calls it, such as "Ralph loop 3".
func (s Shift) Name() string { return fmt.Sprintf("%s %d", s.Title, s.ID) }

// Headline says in one line how it stands.
func (s Shift) Headline() string {
	switch {
	case s.State == Running && s.Doing != "":
		return s.Name() + " is running: " + s.Doing
	case s.State == Running:
		return s.Name() + " is running"
	}
	verb := map[State]string{Done: "is done", Failed: "failed", Limit: "reached a limit", Stopped: "was stopped", Paused: "is paused"}[s.State]
	return s.Name() + " " + verb + ": " + s.Reason
}

// Usage sets what it has spent against its budget.
func (s Shift) Usage() string {
	spent := Span(s.Spent.Time)
	if s.Budget.Time > 0 {
		spent += " of " + Span(s.Budget.Time)
	}
	if !s.Budget.Until.IsZero() {
		spent += " (until " + s.Budget.Until.Format("Mon 15:04") + ")"
	}
	return fmt.Sprintf("%s, %s of %s tokens, $%.2f of $%.2f", spent,
		humanize.Comma(int64(s.Spent.Tokens)), humanize.Comma(int64(s.Budget.Tokens)), s.Spent.Money, s.Budget.Money)
}

// Span words a length of time: 8h, 1h5m, 2m10s.
func Span(d time.Duration) string {
	switch {
	case d >= time.Hour:
		d = d.Round(time.Minute)
	case d >= time.Second:
		d = d.Round(time.Second)
	default:
		d = d.Round(time.Millisecond)
	}
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// OneLine makes any text fit for a terminal or a list: no control character, and no more than most letters.
func OneLine(text string, most int) string {
	letters := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
	if len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return string(letters)
}

// Until reads the value of --until, such as 07:00, in the caller's zone.
func (e *Engine) Until(c *feature.Caller, text string) (time.Time, error) {
	name := strings.TrimPrefix(c.Getenv("TZ"), ":")
	// The scheduler declares this setting, and no feature imports another.
	if item, err := c.Settings.Lookup("timeZone"); err == nil && item.Value != "" {
		name = item.Value
	}
	zone, err := when.Zone(name)
	if err != nil {
		zone = time.Local
	}
	until, err := when.ParseMoment(text, e.c.Clock.Now(), zone)
	if err != nil {
		return until, feature.Usagef("--until: %v", err)
	}
	return until.In(zone), nil
}

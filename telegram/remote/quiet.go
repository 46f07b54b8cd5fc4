package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/oa/oa/telegram/desk"
)

// hours are a span of each day, in minutes of the wall clock. The zero value is no span.
type hours struct {
	from, to int
	// zone is nil for the owner's.
	zone *time.Location
}

func checkHours(text string) error {
	_, err := parseHours(text)
	return err
}

func parseHours(text string) (h hours, err error) {
	if text = strings.TrimSpace(text); text == "" || strings.EqualFold(text, "off") {
		return hours{}, nil
	}
	span := text
	if at := strings.LastIndexByte(text, ' '); at > 0 && unicode.IsUpper(rune(text[at+1])) && len(text)-at > len(" PM") {
		span = text[:at]
		if h.zone, err = time.LoadLocation(text[at+1:]); err != nil {
			return hours{}, fmt.Errorf("this computer knows no time zone %q; name one such as Europe/Rome, or leave it out for the computer's own", text[at+1:])
		}
	}
	from, to, _ := strings.Cut(strings.ReplaceAll(span, "–", "-"), "-")
	h.from, h.to = minuteOf(from), minuteOf(to)
	switch {
	case h.from < 0 || h.to < 0:
		return hours{}, fmt.Errorf("wants two times of a 24-hour clock, such as 22:00-07:00, or off; not %q", text)
	case h.from == h.to:
		return hours{}, fmt.Errorf("%q ends when it begins; for no messages at all, switch off telegram.notify.tasks, .approvals and .mood", text)
	}
	return h, nil
}

// minuteOf reads 7, 07:00 or 24:00, and gives -1 for what is no time.
func minuteOf(clock string) int {
	if clock = strings.TrimSpace(clock); !strings.Contains(clock, ":") {
		clock += ":00"
	}
	if clock == "24:00" {
		return 0
	}
	t, err := time.Parse("15:04", clock)
	if err != nil {
		return -1
	}
	return 60*t.Hour() + t.Minute()
}

func (h hours) contain(t time.Time) bool {
	minute := 60*t.Hour() + t.Minute()
	if h.from <= h.to {
		return h.from <= minute && minute < h.to
	}
	return minute >= h.from || minute < h.to
}

// quiet reports whether now is in the quiet hours.
func (r *Remote) quiet(h hours, now time.Time) bool {
	return h.from != h.to && h.contain(now.In(r.zone(h)))
}

// zone returns the one that the setting names, else the owner's choice, else that of their TZ, else the computer's.
func (r *Remote) zone(h hours) *time.Location {
	if h.zone != nil {
		return h.zone
	}
	if r.cfg.Zone != nil {
		if chosen := r.cfg.Zone(r.cfg.Settings()); chosen != nil {
			return chosen
		}
	}
	// time.Local is read once, and a laptop travels while the daemon runs.
	name := "/etc/localtime"
	if c, err := r.cfg.Desk.Caller(desk.Party{Rank: desk.Admin}); err == nil && c.Getenv("TZ") != "" {
		name = strings.TrimPrefix(c.Getenv("TZ"), ":")
	}
	if zone, err := loadZone(name); err == nil {
		return zone
	}
	return time.Local
}

func loadZone(name string) (*time.Location, error) {
	if !filepath.IsAbs(name) {
		return time.LoadLocation(name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return time.LoadLocationFromTZData(name, data)
}

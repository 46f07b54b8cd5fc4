package when

import (
	"fmt"
	"strings"
	"time"
)

// Parse reads a schedule. A zone named in the text wins over the given one.
func Parse(text string, now time.Time, zone *time.Location) (Schedule, error) {
	head, rest, _ := strings.Cut(text, " ")
	s := Schedule{Cron: text}
	if d, err := time.ParseDuration(rest); err == nil && head == "in" {
		s = Schedule{At: stamp(now.Add(d).In(zone))}
	} else if err == nil && head == "every" {
		s = Schedule{Seconds: int64(d.Seconds()), Start: stamp(now.Add(d).In(zone))}
	}
	if _, ok := s.Next(now, zone); !ok {
		return Schedule{}, fmt.Errorf("%q names no time to come", text)
	}
	return s, nil
}

// ParseMoment reads one moment.
func ParseMoment(text string, now time.Time, zone *time.Location) (time.Time, error) {
	s, err := Parse(text, now, zone)
	t, _ := s.Next(now, zone)
	return t, err
}

// Split finds the schedule at the start or the end of a line, and returns its text and the rest.
func Split(line string, now time.Time, zone *time.Location) (schedule, rest string, err error) {
	words := strings.Fields(line)
	for n := len(words); n > 0; n-- {
		if _, err = Parse(strings.Join(words[:n], " "), now, zone); err == nil {
			return strings.Join(words[:n], " "), strings.Join(words[n:], " "), nil
		}
	}
	return "", line, err
}

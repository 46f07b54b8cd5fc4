package when

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
)

// maxWords is the most that Split takes for a schedule.
const maxWords = 24

// Split finds the schedule at the start or the end of a line, and returns its text, for Parse or ParseMoment, and the rest.
// A schedule in quotes at the start is taken as it stands. One that is there but cannot be used, such as a past one, is an error;
// with none at all the error is ErrNoSchedule.
func Split(line string, now time.Time, zone *time.Location) (schedule, rest string, err error) {
	line = strings.TrimSpace(line)
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}} {
		inside, opened := strings.CutPrefix(line, quotes[0])
		if schedule, rest, closed := strings.Cut(inside, quotes[1]); opened && closed {
			if _, err := Parse(schedule, now, zone); !errors.Is(err, ErrNoSchedule) {
				return schedule, trimJoint(rest), err
			}
		}
	}
	q := request{now: now, zone: zone, wary: true}
	head := q.edge(line, false)
	if head.found() && head.exact() {
		return head.text, head.rest, cmp.Or(head.err, q.cutShort(line, head.rest))
	}
	// "Tomorrow call mum at 5pm" has a half at each end, and "today" alone may be past when "today at 5pm" is not.
	if tail := q.edge(head.rest, true); head.found() && tail.found() {
		both := head.text + " " + tail.text
		if _, p, err := q.parse(both); err == nil && tail.exact() && p.has("time") {
			return both, tail.rest, nil
		}
	}
	if tail := q.edge(line, true); tail.found() && (tail.exact() || !head.found()) {
		return tail.text, tail.rest, tail.err
	} else if head.found() {
		return head.text, head.rest, cmp.Or(head.err, q.cutShort(line, head.rest))
	}
	return "", line, refuse(ErrNoSchedule, "no time stands at the start or the end of that; %s", forms)
}

// A piece is a schedule at one edge of a line.
type piece struct {
	text, rest string
	phrase     *phrase
	err        error
}

func (p piece) found() bool { return p.text != "" }

// exact reports whether the piece leaves no time of day open. Cron has no clauses.
func (p piece) exact() bool {
	if p.phrase == nil {
		return !errors.Is(p.err, ErrPast)
	}
	return p.phrase.said == nil || p.phrase.has("time", "part") || p.phrase.interval.seconds != 0 || p.phrase.delay.seconds != 0
}

// edge finds the longest schedule at the start or the end.
func (q request) edge(line string, atEnd bool) piece {
	cuts := []int{0}
	blank := false
	for i, c := range line {
		if blank && !unicode.IsSpace(c) {
			cuts = append(cuts, i)
		}
		blank = unicode.IsSpace(c)
	}
	cuts = append(cuts, len(line))
	if atEnd {
		slices.Reverse(cuts)
	}
	var fault piece
	for n := min(maxWords, len(cuts)-1); n > 0; n-- {
		text, rest := line[:cuts[n]], line[cuts[n]:]
		if atEnd {
			text, rest = rest, text
		}
		// A colon or a line's end closes the schedule.
		if text = strings.TrimSpace(text); strings.Contains(text, "\n") || strings.Contains(strings.TrimPrefix(text, "cron: "), ": ") {
			continue
		}
		_, p, err := q.parse(text)
		switch {
		case err == nil && !fault.found():
			return piece{text: strings.TrimRight(text, ":,"), rest: trimJoint(rest), phrase: p}
		case err == nil:
			return fault
		case !errors.Is(err, ErrNoSchedule) && (!fault.found() || fault.err.Error() == err.Error() && !atEnd):
			// A bad token stops the reader, so longer texts fail alike: the shortest is the schedule.
			fault = piece{text: text, rest: trimJoint(rest), err: err}
		}
	}
	return cmp.Or(fault, piece{rest: line})
}

// cutShort refuses a rest that goes on with the schedule in words that were not understood, as in "daily except holidays".
func (q request) cutShort(line, rest string) error {
	words := append(strings.Fields(strings.ToLower(rest)), "", "")
	if strings.HasSuffix(strings.TrimSpace(strings.TrimSuffix(line, rest)), ":") {
		return nil
	}
	goesOn := slices.Contains([]string{"except", "excluding", "until", "till", "every"}, words[0]) ||
		slices.Contains([]string{"at", "and", "from", "between"}, words[0]) && (isWeekday(words[1]) || strings.IndexAny(words[1], "0123456789") == 0)
	if !goesOn {
		return nil
	}
	return refuse(ErrNoSchedule, "cannot read %q as part of the schedule; if the schedule ends before it, put a colon there", strings.TrimSpace(words[0]+" "+words[1]))
}

// trimJoint drops the punctuation that stood between the schedule and the rest.
func trimJoint(rest string) string {
	rest = strings.TrimSpace(rest)
	for _, joint := range []string{":", ",", "-", "–", "—", "|"} {
		rest = strings.TrimSuffix(strings.TrimPrefix(rest, joint+" "), " "+joint)
	}
	return strings.TrimSpace(strings.TrimSuffix(rest, ","))
}

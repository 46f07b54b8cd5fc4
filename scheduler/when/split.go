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

// Split finds the schedule at the start or the end of a line, or else inside it, and returns its text, for Parse or ParseMoment, and the rest.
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
	switch schedule, rest, err = q.split(line); {
	case err == nil:
		err = cmp.Or(q.misspelt(line, schedule), q.secondTime(line, schedule))
	case errors.Is(err, ErrNoSchedule):
		err = cmp.Or(q.misspelt(line, schedule), err)
	}
	return schedule, rest, err
}

func (q request) split(line string) (schedule, rest string, err error) {
	head := q.edge(line, false)
	if head.found() && head.exact() {
		return head.text, head.rest, cmp.Or(head.err, q.cutShort(line, head.rest))
	}
	if both := q.withTime(head); both.found() {
		return both.text, both.rest, cmp.Or(both.err, q.cutShort(line, head.rest))
	}
	tail := q.edge(line, true)
	if both := q.withTime(tail); both.found() {
		return both.text, both.rest, both.err
	}
	switch {
	case tail.found() && (tail.exact() || !head.found()):
		return tail.text, tail.rest, cmp.Or(tail.err, begunBefore(strings.TrimSuffix(line, tail.text), tail.text))
	case head.found():
		return head.text, head.rest, cmp.Or(head.err, q.cutShort(line, head.rest))
	}
	if middle := q.middle(line); middle.found() {
		return middle.text, middle.rest, middle.err
	}
	return "", line, refuse(ErrNoSchedule, "no time stands at the start or the end of that; %s", forms)
}

// withTime completes a day with a time from elsewhere in the line, as in "tomorrow call mum at 5pm".
func (q request) withTime(day piece) piece {
	if !day.found() || day.exact() {
		return piece{}
	}
	other := q.edge(day.rest, true)
	if !other.found() && (day.phrase == nil || !day.phrase.repeats) {
		other = q.middle(day.rest)
	}
	both := day.text + " " + other.text
	if _, p, err := q.parse(both); err != nil || !other.found() || !p.has("time") {
		return piece{}
	}
	before, _, _ := strings.Cut(day.rest, other.text)
	return piece{text: both, rest: other.rest, err: begunBefore(before, other.text)}
}

// middle finds a schedule inside a sentence, as in "call Sam at 5 about the lease". It must begin with a word that leads to one.
func (q request) middle(line string) piece {
	starts := wordStarts(line)
	for _, at := range starts[:min(len(starts), 2*maxWords)] {
		word, _, _ := strings.Cut(strings.ToLower(line[at:]), " ")
		if !slices.Contains([]string{"at", "in", "on", "every", "next", "today", "tonight", "tomorrow"}, word) {
			continue
		}
		if p := q.edge(line[at:], false); p.found() {
			p.err = cmp.Or(p.err, begunBefore(line[:at], p.text), q.cutShort(line[at:], p.rest))
			p.rest = strings.TrimSpace(line[:at] + p.rest)
			return p
		}
	}
	return piece{}
}

func wordStarts(line string) []int {
	starts := []int{0}
	blank := false
	for i, c := range line {
		if blank && !unicode.IsSpace(c) {
			starts = append(starts, i)
		}
		blank = unicode.IsSpace(c)
	}
	return starts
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
	cuts := append(wordStarts(line), len(line))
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
	goesOn := slices.Contains([]string{"except", "excluding", "until", "till", "every", "twice"}, words[0]) ||
		slices.Contains([]string{"at", "and", "or", "from", "between"}, words[0]) && (isWeekday(words[1]) || strings.IndexAny(words[1], "0123456789") == 0) ||
		// "3 days before the party" is not in 3 days.
		(words[0] == "before" || words[0] == "after") && isLength(strings.TrimSuffix(line, rest))
	if !goesOn {
		return nil
	}
	return refuse(ErrNoSchedule, "cannot read %q as part of the schedule; if the schedule ends before it, put a colon there", strings.TrimSpace(words[0]+" "+words[1]))
}

func isLength(text string) bool {
	r := reader{tokens: lex(text)}
	_, ok := r.stretch()
	return ok && r.at == len(r.tokens)
}

// begunBefore refuses a schedule whose meaning the word before it would change, as in "except at night" and "second to last day of the month".
func begunBefore(before, schedule string) error {
	words := strings.Fields(strings.ToLower(before))
	if len(words) == 0 {
		return nil
	}
	word := words[len(words)-1]
	if !slices.Contains([]string{"before", "after", "except", "excluding", "not", "and", "or", "until", "till", "twice", "other", "every"}, word) &&
		(word != "for" || !isLength(schedule)) && (word != "to" || !strings.HasPrefix(strings.ToLower(schedule), "last")) {
		return nil
	}
	return refuse(ErrNoSchedule, "cannot read %q as part of the schedule %q; name the time itself, or put it first with a colon after it", word, schedule)
}

// trimJoint drops the punctuation that stood between the schedule and the rest.
func trimJoint(rest string) string {
	rest = strings.TrimSpace(rest)
	for _, joint := range []string{":", ",", "-", "–", "—", "|"} {
		rest = strings.TrimSuffix(strings.TrimPrefix(rest, joint+" "), " "+joint)
	}
	return strings.TrimSpace(strings.TrimSuffix(rest, ","))
}

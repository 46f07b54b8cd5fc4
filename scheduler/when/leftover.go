package when

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/suggest"
)

const markTheEnd = "put the time first with a colon after it"

// leadsToATime reports whether a text begins as a time does. "Morning" in "morning briefing" does not.
func leadsToATime(text string) bool {
	word, _, _ := strings.Cut(strings.ToLower(text), " ")
	return slices.Contains([]string{"at", "in", "on", "after", "every", "next", "this", "today", "tonight", "tomorrow"}, word)
}

func (p piece) isTime() bool {
	return p.found() && leadsToATime(p.text) && (p.err == nil || errors.Is(p.err, ErrPast))
}

// secondTime refuses a time that opens the line or stands right beside the schedule, as in "in 2 hours after lunch",
// and a day far from its hour, as in "at 5pm call Bob tomorrow".
func (q request) secondTime(line, schedule string) error {
	before, after, whole := strings.Cut(line, schedule)
	if !whole || strings.HasPrefix(after, ":") || strings.HasPrefix(strings.TrimLeft(after, " "), "\n") {
		return nil
	}
	before, after = trimJoint(before), strings.TrimLeft(trimJoint(after), ", ")
	for _, other := range []piece{q.timeAtEnd(before), q.edge(before, false), q.edge(after, false), q.dayOf(schedule, after)} {
		if other.isTime() {
			return refuse(ErrAmbiguous, "that names two times, %q and %q; write them as one, or %s", schedule, other.text, markTheEnd)
		}
	}
	return nil
}

// timeAtEnd finds a time at the end of a text, unless the word before makes it part of that text.
func (q request) timeAtEnd(text string) piece {
	if p := q.edge(text, true); p.found() && !endsInPreposition(p.rest) {
		return p
	}
	return piece{}
}

// endsInPreposition spots that the time which follows is a thing's, as in "pack for tomorrow".
func endsInPreposition(text string) bool {
	words := strings.Fields(strings.ToLower(text))
	return len(words) > 0 && slices.Contains([]string{"for", "about", "of", "from", "since", "until", "till", "by", "before", "due"}, words[len(words)-1])
}

// dayOf finds a day at the end of the rest that would move a bare time of day. In "at 8pm watch the game tonight" it does not.
func (q request) dayOf(schedule, rest string) piece {
	alone, p, err := q.parse(schedule)
	if err != nil || len(p.said) != 1 || !p.has("time") || p.recurs() {
		return piece{}
	}
	day := q.timeAtEnd(rest)
	if !day.isTime() || day.phrase != nil && day.phrase.has("time", "delay") {
		return piece{}
	}
	if both, _, err := q.parse(schedule + " " + day.text); err == nil && both.At == alone.At {
		return piece{}
	}
	return day
}

var (
	// keyWords decide on which days a schedule runs, so one that is misspelt must not pass for a word of the task.
	keyWords = strings.Fields("every hourly daily weekly monthly weekday weekdays weekend weekends today tonight tomorrow " +
		"monday tuesday wednesday thursday friday saturday sunday")
	// lookAlikes are words in their own right that are one slip from a key word.
	lookAlikes = strings.Fields("dairy daisy dally doily gaily emery frida meekly weakly sundae sundry toady toddy")
)

// misspelt refuses a line whose schedule would be longer with one word put right, as in "evry monday at 9".
func (q request) misspelt(line, schedule string) error {
	starts := wordStarts(line)
	for i, at := range starts {
		if i >= maxWords && i < len(starts)-maxWords {
			continue
		}
		written := line[at : at+strings.IndexFunc(line[at:]+" ", func(r rune) bool { return !unicode.IsLetter(r) })]
		word := strings.ToLower(written)
		// A capital inside a sentence is more likely a name's.
		if word != written && at > 0 && len(word) < len("mondays") || slices.Contains(lookAlikes, word) ||
			slices.Contains(keyWords, word) || slices.Contains(keyWords, strings.TrimSuffix(word, "s")) {
			continue
		}
		meant := suggest.Slip(word, keyWords)
		if meant == "" {
			continue
		}
		longer, _, err := q.split(line[:at] + meant + line[at+len(written):])
		if err == nil && strings.Contains(longer, meant) && len(strings.Fields(longer)) > len(strings.Fields(schedule)) {
			return refuse(ErrAmbiguous, "cannot read %q; did you mean %q? If it is no part of the time, %s", written, longer, markTheEnd)
		}
	}
	return nil
}

package hear

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// An ending is what the words before a pause say about the speaker's being done.
type ending int

const (
	unfinished ending = iota
	// A statement is whole, but is often the preamble to a request. It is also what
	// the recogniser makes of most sentences that break off, by adding a full stop.
	statement
	// A narration is a statement by someone who has already paused in this turn, and gone on.
	narration
	// A request is a question, an order or a short reply.
	request
	// held follows "hold on".
	held
)

// wait is the silence that ends the turn, where pause is that for an unfinished sentence.
func (e ending) wait(pause time.Duration) time.Duration {
	switch e {
	case request:
		return 0
	case statement:
		return pause / 2
	case narration:
		return pause * 3 / 4
	case held:
		return 10 * pause
	}
	return pause
}

const (
	questionMarks = "?？؟"
	fullStops     = ".!。！।"
	clauseMarks   = questionMarks + fullStops + ",;:-–—…"
)

// endingOf goes by punctuation, and in English by the words too.
func endingOf(text, language string) ending {
	text = strings.TrimRight(text, ` "'”’»)」`)
	mark, _ := utf8.DecodeLastRuneInString(text)
	closing := unfinished
	switch {
	case strings.HasSuffix(text, ".."):
		return unfinished
	case strings.ContainsRune(questionMarks, mark):
		closing = request
	case strings.ContainsRune(fullStops, mark):
		closing = statement
	case strings.ContainsRune(clauseMarks, mark):
		return unfinished
	}
	if language != "en" {
		return closing
	}
	return english().ending(text, closing)
}

func (l *lexicon) ending(text string, closing ending) ending {
	if l.replies.has(split(text)...) {
		return request
	}
	sentence := lastSentence(text)
	words := l.openers.skip(split(sentence))
	if len(words) == 0 {
		return unfinished
	}
	last := words[len(words)-1]
	// "Plan A" ends on a letter, not on the article.
	letter := sentence[last.start:last.end] == "A"
	asks := slices.ContainsFunc(words[:len(words)-1], func(w word) bool { return l.asking.has(w) })
	if closing == unfinished || l.never.has(last) && !letter || l.seldom.has(last) && !asks {
		return unfinished
	}
	for n := 1; n <= min(3, len(words)); n++ {
		switch rest := spell(words[n:], " "); {
		case !l.requests.has(words[:n]...):
		case (rest == "" || rest == "me") && !l.replies.has(words...):
			return unfinished
		default:
			return request
		}
	}
	return closing
}

func lastSentence(text string) string {
	start := 0
	for _, mark := range []string{". ", "? ", "! "} {
		if i := strings.LastIndex(text, mark); i >= 0 {
			start = max(start, i+len(mark))
		}
	}
	return text[start:]
}

// cutHold takes "hold on" and its like from the end of text. They count as a clause of their
// own, or as all that was added to before, the text at the last pause; "tell him to hold on" stays.
func cutHold(text, before string) (rest string, found bool) {
	words := split(text)
	for i, w := range words {
		if len(words)-i > 4 || !english().holds.has(words[i:]...) {
			continue
		}
		rest = strings.TrimSpace(text[:w.start])
		mark, _ := utf8.DecodeLastRuneInString(rest)
		if i > len(split(before)) && !strings.ContainsRune(clauseMarks, mark) {
			continue
		}
		rest, _ = cutHold(rest, before)
		if len(english().openers.skip(split(rest))) == 0 {
			return "", true
		}
		return strings.TrimRight(strings.TrimSuffix(rest, "..."), " ,;:-–—…"), true
	}
	return text, false
}

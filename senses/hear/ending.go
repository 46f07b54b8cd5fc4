package hear

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oa/oa/senses/intent"
)

// An ending is what the words before a pause say about the speaker's being done.
type ending int

const (
	unfinished ending = iota
	// A statement is whole, but is often the preamble to a request. It is also what
	// the recogniser makes of most sentences that break off, by adding a full stop.
	statement
	// A narration is a statement that is long, or by someone who has already paused in this turn and gone on.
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

// These are words.
const (
	// fewWords do not show their language.
	fewWords = 2
	// briefWords make a question with no question's form: "Any errors in the log?"
	briefWords = 6
	// manyWords are said with stops for breath, which add to a pause for thought.
	manyWords = 8
)

// endingOf goes by punctuation, and in English by the words too. What controls oa counts in any language.
func endingOf(text, language string) ending {
	text = strings.TrimRight(text, ` "'”’»)」`)
	mark, _ := utf8.DecodeLastRuneInString(text)
	how, trailsOff := unfinished, false
	switch {
	case strings.HasSuffix(text, ".."):
		trailsOff = true
	case strings.ContainsRune(questionMarks, mark):
		how = request
	case strings.ContainsRune(fullStops, mark):
		how = statement
	default:
		trailsOff = strings.ContainsRune(clauseMarks, mark)
	}
	if control, found := english().control(text, trailsOff); found {
		return control
	}
	count := len(split(text))
	if language == "en" {
		how = english().ending(text, how)
	} else if count <= fewWords && english().ending(text, how) == request {
		how = request
	}
	if how == statement && count >= manyWords {
		return narration
	}
	return how
}

// control knows the spoken orders and the short replies, which need no closing mark.
func (l *lexicon) control(text string, trailsOff bool) (_ ending, found bool) {
	all := split(text)
	words := l.openers.skip(all)
	if len(words) > 1 && words[0].plain == "spell" && words[1].plain != "check" {
		// People pause between letters.
		return statement, true
	}
	switch intent.Parse(text, nil).Kind {
	case intent.Words:
		return request, !trailsOff && (l.replies.has(all...) || l.replies.has(words...) || intent.Answer(text) != intent.Unclear)
	case intent.Spell:
		return statement, true
	case intent.Replace, intent.Switch, intent.Slash:
		return request, !trailsOff && len(words) > 0 && !l.dangles(text, words)
	}
	return request, true
}

// ending corrects what the closing mark says.
func (l *lexicon) ending(text string, closing ending) ending {
	sentence := lastSentence(text)
	words := l.openers.skip(split(sentence))
	switch {
	case closing == unfinished || len(words) == 0:
		return unfinished
	case l.replies.has(words...):
		return request
	case endsInSpelling(sentence, words) && closing != request:
		return statement
	case l.dangles(sentence, words):
		return unfinished
	}
	clauses := l.clauses(sentence, words)
	if closing == request && (len(words) <= briefWords || slices.ContainsFunc(clauses, l.asks)) {
		return l.question(words)
	}
	// One clause may lead up to an order: "If it fails, run it again." After more, a verb is likelier part of a tale.
	for _, clause := range clauses[:min(2, len(clauses))] {
		if how, found := l.order(clause); found {
			return how
		}
	}
	// The recogniser also puts a question mark where the voice rises before a pause.
	return statement
}

// question knows the first words at which people stall. The recogniser gives them a question mark all the same.
func (l *lexicon) question(words []word) ending {
	switch {
	case len(words) == 1 && l.asking.has(words[0]):
		return statement
	case len(words) == 2 && l.helping.has(words[0]) && l.requests.has(words...):
		return unfinished
	}
	return request
}

// dangles reports whether the last of the words of text needs another after it.
func (l *lexicon) dangles(text string, words []word) bool {
	last := words[len(words)-1]
	// "Plan A" ends on a letter, not on the article.
	if l.never.has(last) {
		return text[last.start:last.end] != "A"
	}
	return l.seldom.has(last) && !slices.ContainsFunc(words[:len(words)-1], func(w word) bool { return l.asking.has(w) }) &&
		!l.closers.has(words[max(0, len(words)-2):]...) && !l.closers.has(words[max(0, len(words)-3):]...)
}

func endsInSpelling(text string, words []word) bool {
	return slices.ContainsFunc(words, func(w word) bool {
		return w.plain == "spell" && intent.Parse(text[w.start:], nil).Kind == intent.Spell
	})
}

// clauses returns the words from the start of each clause to the end of the sentence.
func (l *lexicon) clauses(sentence string, words []word) (clauses [][]word) {
	for i, w := range words {
		if i > 0 && !strings.ContainsAny(sentence[words[i-1].end:w.start], ",;:–—") {
			continue
		}
		if clause := l.openers.skip(words[i:]); len(clause) > 0 {
			clauses = append(clauses, clause)
		}
	}
	return clauses
}

// asks reports whether a clause has a question's form, or is a tag such as "right".
func (l *lexicon) asks(clause []word) bool {
	if len(clause) == 1 || l.helping.has(clause[0]) || l.asking.has(clause[0]) {
		return true
	}
	// A preposition may come first: "in which commit".
	return len(clause) > 2 && l.asking.has(clause[1]) && !l.helping.has(clause[2])
}

// order judges a clause that asks for something without a question mark.
func (l *lexicon) order(clause []word) (_ ending, found bool) {
	for n := min(3, len(clause)); n > 0; n-- {
		if !l.requests.has(clause[:n]...) {
			continue
		}
		switch rest := spell(clause[n:], " "); {
		case (rest == "" || rest == "me") && !l.replies.has(clause...):
			return unfinished, true
		case clause[0].plain == "replace" && !strings.Contains(rest, " with ") && !strings.Contains(rest, " by "):
			return statement, true
		}
		return request, true
	}
	if len(clause) < 2 {
		return unfinished, false
	}
	first, second := clause[0], clause[1]
	question := l.asking.has(first) && l.helping.has(second)
	// The particle of "spin up a server" comes before the object.
	object := l.objects.has(second) || len(clause) > 2 && l.particles.has(second) && l.objects.has(clause[2])
	return request, question || l.mayBeVerb(first) && object || clause[len(clause)-1].plain == "please"
}

// mayBeVerb lets an order begin with a verb that is in no list, as "Memoise the result" does.
func (l *lexicon) mayBeVerb(w word) bool {
	inflected := slices.ContainsFunc([]string{"ed", "ing", "ly", "s"}, func(suffix string) bool { return strings.HasSuffix(w.plain, suffix) })
	return (!inflected || strings.HasSuffix(w.plain, "ss")) &&
		!slices.ContainsFunc([]list{l.nonverbs, l.objects, l.never, l.seldom, l.asking, l.helping}, func(words list) bool { return words.has(w) })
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

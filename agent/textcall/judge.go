package textcall

import (
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/models/chat"
)

type verdict int

const (
	// noCall: nothing like a call begins here.
	noCall verdict = iota
	// data: JSON that is no call.
	data
	// example: a call that is quoted or explained.
	example
	realCall
)

// How much prose on each side of a call is read.
const (
	lookBehind = 600
	lookAhead  = 240
)

// judge decides what a series is, with the cursor just after it. A marked call
// is real unless the prose says otherwise. An unmarked one is real only when it
// stands alone or the prose announces it.
func (f *Filter) judge(c *cursor, found series) verdict {
	before := f.prose.String()[f.introAt:]
	before = before[max(0, len(before)-lookBehind):]
	unknown := func(call chat.Call) bool { return !f.known(call.Name) }
	switch {
	case !found.marked && (found.doubtful || len(found.calls) == 0 && !found.unfinished || slices.ContainsFunc(found.calls, unknown)):
		return data
	case f.quoting.endQuote != "":
		return example
	case found.marked && !found.fenced:
		if f.introducesExample(before) || explainsMarked(c) {
			return example
		}
	case f.explaining || f.quoting.midLine || !announces(before, lastSentence(before)):
		return example
	default:
		if after := c.ahead(lookAhead); !announces(after, firstSentence(after)) {
			return example
		}
	}
	return realCall
}

// announces reports whether prose is absent, or says that the model is acting and explains nothing.
func announces(prose, nearest string) bool {
	if strings.TrimSpace(prose) == "" {
		return true
	}
	all, near := phrase(prose), phrase(nearest)
	if all.hasAny(hypothetical) || near.hasAny(teaching) || !near.hasAny(intent) && near.hasAny(showing) {
		return false
	}
	return near.hasAny(intent) || near.startsWithAny(acting) && !all.hasAny(showing)
}

func explainsMarked(c *cursor) bool {
	after := phrase(firstSentence(c.ahead(lookAhead)))
	return after.startsWithAny("is|are|would|means") || !after.hasAny(intent) && after.hasAny(lookingBack)
}

// The cues, each a list of phrases.
const (
	// hypothetical marks a call that nobody means to make now.
	hypothetical = aside + "|" + unmeant
	aside        = "for example|for instance|e.g"
	unmeant      = "an example of|example call|as an example|you would|you'd|you could|you might|" +
		"would write|would look|would send|would emit|would call|would use|would output|would run|would be called|" +
		"show you how|show how|show you what|demonstrate the format|illustrate|hypothetically|" +
		"do not run|don't run|never run|not run this|not run it|won't run|will not run|not execute|won't execute"
	// showing leads in to something that is put on view.
	showing = "example|examples|sample|contains|contain|contained|contents|says|said|reads|shows|showed|returned|printed|holds|found|" +
		"looks like|look like|such as|format|syntax|template|written as|quote|as follows"
	// teaching speaks to the reader about calls.
	teaching = "you can|you should|you must|you need|you write|let me know|how to|here's how|here is how|explain|this would|that would"
	// lookingBack points at the call before it.
	lookingBack = "an example|this example|that example|the example above|is how|that's how|the format|the syntax|is what|that's what|" +
		"this would|that would|you would|do not run|don't run|not run it|won't run"
	// intent is the model speaking of its own next act.
	intent = "i'll|i will|let me|let's|i need to|i'm going to|i am going to|i should|i must|i have to|we'll|we need to|i'm calling|i am calling"
	// acting opens a terse announcement.
	acting = "sure|ok|okay|now|first|next|then|calling|reading|writing|running|checking|searching|looking|listing|creating|editing|updating|fixing"
)

// A wording is lower-case words with one space around each.
type wording string

// phrase keeps punctuation inside a word, so that example.txt is not "example".
func phrase(prose string) wording {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(prose, "’", "'")))
	for i, word := range words {
		words[i] = strings.TrimFunc(word, func(r rune) bool { return unicode.IsPunct(r) && r != '/' })
	}
	return wording(" " + strings.Join(words, " ") + " ")
}

func (w wording) hasAny(cues string) bool        { return w.matches(cues, strings.Contains) }
func (w wording) startsWithAny(cues string) bool { return w.matches(cues, strings.HasPrefix) }
func (w wording) endsWithAny(cues string) bool   { return w.matches(cues, strings.HasSuffix) }

func (w wording) matches(cues string, match func(s, part string) bool) bool {
	if len(w) <= 2 {
		return false
	}
	for cue := range strings.SplitSeq(cues, "|") {
		if len(cue) < len(w) && match(string(w), " "+cue+" ") {
			return true
		}
	}
	return false
}

// endsSentence reports whether the space at i follows a sentence.
func endsSentence(prose string, i int) bool {
	return prose[i] == '\n' || prose[i] == ' ' && i > 0 && strings.IndexByte(".!?", prose[i-1]) >= 0 && !strings.HasSuffix(prose[:i], "e.g.")
}

func lastSentence(prose string) string {
	prose = strings.TrimSpace(prose)
	for i := len(prose) - 1; i > 0; i-- {
		if endsSentence(prose, i) {
			return prose[i+1:]
		}
	}
	return prose
}

func firstSentence(prose string) string {
	prose = strings.TrimSpace(prose)
	for i := range len(prose) {
		if endsSentence(prose, i) {
			return prose[:i]
		}
	}
	return prose
}

package proposal

import (
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// Terms are the stems of a text's words, without those that say nothing.
type Terms map[string]bool

// TermsOf also splits names such as parseFile and parse_file. Scripts that have no spaces count by the letter.
func TermsOf(text string) Terms {
	var spaced strings.Builder
	var last rune
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(last) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	terms := Terms{}
	for word := range strings.FieldsFuncSeq(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > 1 && !english.IsStopWord(word) {
			terms[english.Stem(word, false)] = true
		}
	}
	return terms
}

// Shared counts the terms that both have.
func (t Terms) Shared(other Terms) (shared int) {
	for term := range t {
		if other[term] {
			shared++
		}
	}
	return shared
}

// Likeness runs from 0, for nothing in common, to 1.
func (t Terms) Likeness(other Terms) float64 {
	return 2 * float64(t.Shared(other)) / float64(max(len(t)+len(other), 1))
}

// Terms are those of all that it says.
func (i Idea) Terms() Terms { return TermsOf(i.Title + " " + i.Problem + " " + i.Change) }

// Cites reports whether its first citation, which is where the change belongs, is that line, wherever in its file that has moved.
func (i Idea) Cites(c Citation) bool {
	// A short line, such as "return nil", may stand in many places.
	const telling = 24
	if len(i.Evidence) == 0 {
		return false
	}
	own := i.Evidence[0]
	return own.Path == c.Path && own.Quote == c.Quote && (len(c.Quote) >= telling || max(own.Line-c.Line, c.Line-own.Line) <= 5)
}

// Repeats reports whether an idea says what another did: of the same line in any words, or in much the same words.
func (i Idea) Repeats(other Idea) bool {
	titles, texts := TermsOf(i.Title).Likeness(TermsOf(other.Title)), i.Terms().Likeness(other.Terms())
	switch {
	case len(i.Evidence) == 0 || len(other.Evidence) == 0:
		return titles >= 0.7 || texts >= 0.6
	case i.Cites(other.Evidence[0]):
		return true
	case i.Evidence[0].Path == other.Evidence[0].Path:
		return titles >= 0.8 || texts >= 0.6
	}
	return titles >= 0.9 || texts >= 0.75
}

// Repeated returns the first of earlier that an idea repeats. An idea needs no more than a Title for this.
func Repeated(idea Idea, earlier []Proposal) (Proposal, bool) {
	for _, p := range earlier {
		if idea.Repeats(p.Idea) {
			return p, true
		}
	}
	return Proposal{}, false
}

package aim

import (
	"slices"
	"strings"
)

// A Term is a word as this package reads it, for a matcher that has more to go by than boxes.
type Term struct {
	// Text has no case or accents, and Stem no plural or possessive either.
	Text, Stem string
	Capital    bool
	// Aside is set for what may be left out when a name is said: an article, a shortcut, a count in brackets.
	Aside bool
	// After is what stands between it and the next word.
	After string
}

// Terms cuts a text into words. Ornaments are left out.
func Terms(text string) []Term {
	words := slices.DeleteFunc(readName(text, false).all, func(w word) bool { return w.symbol && w.aside })
	terms := make([]Term, len(words))
	for i, w := range words {
		end, last := len(text), i == len(words)-1
		if !last {
			end = words[i+1].from
		}
		terms[i] = Term{Text: w.text, Stem: w.stem, Capital: w.capital, Aside: w.aside || w.light && !last, After: text[w.to:end]}
	}
	return terms
}

// Synonymous reports whether two stems name one thing.
func Synonymous(a, b string) bool { return synonyms().together(a, b) }

// SlipFor reports whether t may be a slip of the hand for meant.
func (t Term) SlipFor(meant Term) bool {
	return mistyped(t.Text, meant.Text) && !known(word{text: t.Text, stem: t.Stem})
}

// RolesCalled returns the roles that words such as "check box" name, and those that people take for them.
func RolesCalled(words ...string) (is, like []Role) {
	entry := strings.Join(words, "-")
	for _, k := range kinds {
		if k.words.has(entry) {
			return k.is, k.like
		}
	}
	return nil, nil
}

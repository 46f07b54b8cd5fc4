package jargon

import (
	"strings"
	"unicode"
)

// A token is what the recogniser wrote between two spaces, less the marks of the sentence.
type token struct {
	text       string
	start, end int
	// letters and sound leave out a spoken underscore or dash, as those of a name do.
	letters, sound string
	class          class
	// joined shows a spoken or written underscore or a hump, and dotted a dot or a slash.
	joined, dotted bool
	// stop says that a comma or the like follows, and last that it ends the sentence.
	stop, last bool
}

const clitic = "'s"

func tokensOf(text string) (tokens []token) {
	at := 0
	for field := range strings.FieldsSeq(text) {
		at += strings.Index(text[at:], field)
		if n := len(tokens); n > 0 && unicode.IsLower(rune(field[0])) {
			// Lower case shows that the full stop before it ended nothing.
			tokens[n-1].last = false
		}
		bare := strings.TrimLeftFunc(field, func(r rune) bool { return !isWordRune(r) && r != '.' && r != '_' && r != '-' })
		t := token{start: at + len(field) - len(bare)}
		t.text = strings.TrimRightFunc(bare, func(r rune) bool { return !isWordRune(r) && r != '_' })
		// The recogniser likes a comma in "who calls, get user".
		t.stop, t.last = len(t.text) < len(bare) && bare != "calls,", strings.ContainsAny(bare[len(t.text):], ".?!")
		t.end, at = t.start+len(t.text), at+len(field)
		// An 's may end a name, follow one, or stand for "is".
		if owner := strings.TrimSuffix(strings.TrimSuffix(t.text, "'s"), "’s"); owner != t.text {
			tokens = append(tokens, token{text: owner, start: t.start, end: t.start + len(owner)}.read())
			t.text, t.start, t.letters, t.sound, t.class = clitic, t.start+len(owner), "s", "s", everyday|slot
		} else {
			t = t.read()
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func (t token) read() token {
	all := parts(t.text)
	// The dots of "T.S" are not said.
	if bare := strings.ReplaceAll(t.text, ".", ""); len(bare) > 1 && len(all) == 2*len(bare)-1 && bare == strings.ToUpper(bare) {
		all = parts(bare)
	}
	for _, part := range all {
		word := plain(part)
		switch {
		case word == "underscore" || word == "dash" || word == "hyphen":
			t.joined = true
			continue
		case len(word) <= 4 && !strings.ContainsFunc(part, unicode.IsLower) && classOf(word) == 0:
			t.sound += spell(word)
		default:
			t.sound += soundOf(word)
		}
		t.letters += word
		t.dotted = t.dotted || word == "dot" || word == "slash"
	}
	switch {
	case strings.ContainsAny(t.text, "'’") && isEveryday(t.text[:strings.IndexAny(t.text, "'’")]):
		t.class = pronoun | everyday
	case len(all) == 1:
		t.class = classOf(t.letters)
	case isEveryday(t.text):
		t.class = everyday
	}
	t.joined = t.joined || strings.Contains(t.text, "_") || !strings.ContainsAny(t.text, "-0123456789") && len(all) > 1 && isCompound(t.text)
	return t
}

func (t token) is(c class) bool { return t.class&c != 0 }

// A span is the tokens of a sentence from first up to end.
type span struct {
	tokens     []token
	first, end int
}

func (s span) words() []token { return s.tokens[s.first:s.end] }

// before returns the nth token before the span, or the zero token if the clause does not reach so far.
func (s span) before(n int) token {
	for i := s.first - 1; i >= 0 && !s.tokens[i].stop; i-- {
		if i == s.first-n {
			return s.tokens[i]
		}
	}
	return token{}
}

// after returns the next token, or the zero token at the end of a clause.
func (s span) after() token {
	if s.end == len(s.tokens) || s.tokens[s.end-1].stop {
		return token{}
	}
	return s.tokens[s.end]
}

func (s span) text() (text string) {
	for _, t := range s.words() {
		text += " " + t.text
	}
	return text
}

func (s span) letters() (letters string) {
	for _, t := range s.words() {
		letters += t.letters
	}
	return letters
}

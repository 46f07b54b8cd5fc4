// Package spoken turns Markdown, as it streams in, into clauses that can be said aloud.
//
// A clause is given as soon as no later text could change it, and the clauses are the
// same however the text was cut into pieces. Code blocks and tables are summarised and
// markup is dropped. In English, numbers, units, names from code and paths are put as a
// person would say them; other languages get no English word, and so no summaries.
package spoken

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Clause is something to say in one breath.
type Clause struct {
	// Text is plain words. It ends in punctuation unless its sentence runs straight on.
	Text string
	// Start and End are the bytes of the source that it stands for. Each clause starts where
	// the last one ended, so source[:End] is what a listener knows when it has been said.
	Start, End int
}

// A Splitter cuts one text into clauses.
type Splitter struct {
	english bool
	// partial is the start of a character whose other bytes are yet to come.
	partial string
	// at is the offset of the next character.
	at    int
	word  []byte
	line  line
	block block
	// inList and afterBlank decide whether an indented line is code.
	inList, afterBlank bool
	phrase             phrase
	// said is the End of the last clause.
	said  int
	ready []Clause
}

// New returns a splitter for a voice's language, such as en_US, en-gb or de.
func New(language string) *Splitter {
	family, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(language), "_", "-"), "-")
	return &Splitter{english: family == "en", afterBlank: true}
}

// Add takes the next piece of the text, and returns the clauses that it completes.
func (s *Splitter) Add(piece string) []Clause {
	text := s.partial + piece
	for utf8.FullRuneInString(text) {
		r, size := utf8.DecodeRuneInString(text)
		s.take(r, size)
		text = text[size:]
	}
	s.partial = text
	ready := s.ready
	s.ready = nil
	return ready
}

// End returns the clauses that are left when the text is over.
func (s *Splitter) End() []Clause {
	s.endWord()
	s.endLine()
	s.endBlock()
	s.endPhrase(".")
	return s.Add("")
}

// take sees one character at a time, which is why the cuts between pieces cannot matter.
func (s *Splitter) take(r rune, size int) {
	switch {
	case r == '\n':
		s.endWord()
		s.endLine()
	case unicode.IsSpace(r):
		s.endWord()
		s.line.space(r)
	case r == utf8.RuneError, r == '\uFEFF', unicode.IsControl(r) && r != '\x1b':
	default:
		s.word = utf8.AppendRune(s.word, r)
		s.line.width++
	}
	s.at += size
	// Some scripts have no spaces, and their stops need none after them.
	if r >= utf8.RuneSelf && (strings.ContainsRune(wideStops+widePauses, r) || len(s.word) > longestPhrase) {
		s.endWord()
	}
	// What grows this long is data in ASCII. Its ends are kept for the markup and punctuation in them.
	if len(s.word) > 3*longestPhrase {
		s.word = slices.Delete(s.word, 2*longestPhrase, len(s.word)-longestWord)
	}
}

func (s *Splitter) endWord() {
	if len(s.word) > 0 {
		word := string(s.word)
		s.word = s.word[:0]
		s.lineWord(word)
	}
}

func (s *Splitter) emit(text string, end int) {
	if strings.ContainsFunc(text, isAlphanumeric) {
		s.ready = append(s.ready, Clause{Text: text, Start: s.said, End: end})
		s.said = end
	}
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// only reports whether text is not empty and has no characters but those.
func only(text, characters string) bool { return text != "" && strings.Trim(text, characters) == "" }

// A set is a list of words.
type set map[string]bool

func setOf(words string) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

package spoken

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// The first clause ends at any comma, since the listener is waiting. Later ones
	// are made while another is heard, and sound better whole.
	wordsBeforeComma = 8
	// With no comma, the first clause ends before a conjunction once it has this many words, and a later one at three times that.
	wordsBeforeConjunction = 6
	// longestPhrase, in bytes, bounds the time and memory that one clause takes to synthesise.
	longestPhrase = 240

	wideStops  = "。！？"
	widePauses = "，、；："
	stops      = ".!?…।؟" + wideStops
	pauses     = ",;:،" + widePauses
	closers    = "*_~)]\"'”’»"
)

var (
	conjunctions = setOf("and but because which so while although unless until when where whereas")
	openers      = setOf("I It It's The This That There Then They We You He She If In But And So")
	// A dot after one of titles never ends a sentence. After one of endings it does, if a capital follows.
	titles  = setOf("mr. mrs. ms. dr. prof. st. sr. sra. mme. e.g. i.e. vs. cf. approx. fig. ca. z.b. bzw. d.h. nr.")
	endings = setOf("etc. inc. ltd. co. jr. al. usw. a.m. p.m. u.s. u.k.")
)

// A phrase is the words of the clause that is being read.
type phrase struct {
	words      []string
	bytes, end int
	// ticks is the length of the run of backticks that opened a span of code, if one is open.
	ticks int
	// closer ends the link's target, the tag or the comment that is open.
	closer string
	// mayEnd is set when the next word decides whether the last one ended the sentence.
	mayEnd bool
	// initial is set when the last word was a letter and a dot, which only one of openers shows to be an end.
	initial bool
}

func (p *phrase) stopped() bool {
	return len(p.words) > 0 && strings.ContainsRune(stops+pauses, lastMark(p.words[len(p.words)-1]))
}

// lastMark is the last character before any closing quotes, brackets and emphasis.
func lastMark(word string) rune {
	r, _ := utf8.DecodeLastRuneInString(strings.TrimRight(word, closers))
	return r
}

func (s *Splitter) addWord(word string) {
	p := &s.phrase
	enough := wordsBeforeConjunction
	if s.said > 0 {
		enough *= 3
	}
	if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(word, "*_(\"“")); p.mayEnd && unicode.IsUpper(first) || p.initial && openers[word] {
		s.endPhrase(".")
	} else if s.english && conjunctions[word] && len(p.words) >= enough && p.ticks == 0 && p.closer == "" && !unicode.IsDigit(lastMark(p.words[len(p.words)-1])) {
		s.endPhrase("")
	}
	p.words, p.bytes, p.end = append(p.words, word), p.bytes+len(word)+1, s.at
	p.mayEnd, p.initial = false, false
	p.follow(word)

	bare := strings.ToLower(strings.Trim(word, closers+"([“"))
	switch mark, open := lastMark(word), p.ticks > 0 || p.closer != ""; {
	case open && p.bytes < 4*longestPhrase:
	case p.bytes >= longestPhrase:
		s.endPhrase("")
	case titles[bare], s.line.piped, mark == ';' && entity.MatchString(word):
	case endings[bare]:
		p.mayEnd = true
	case mark == '.' && s.isInitialOrOrdinal(word):
		p.initial = true
	case strings.ContainsRune(stops, mark):
		s.endPhrase(".")
	case mark == ',' && only(bare, "0123456789,"):
		// A date or a list of numbers goes on.
	case strings.ContainsRune(pauses, mark) && (s.said == 0 || mark != ',' || len(p.words) >= wordsBeforeComma):
		s.endPhrase(",")
	}
}

// isInitialOrOrdinal knows "J." in a name from "C." at the end of a sentence by the word before, and "3." in "am 3. Mai".
func (s *Splitter) isInitialOrOrdinal(word string) bool {
	stem := strings.TrimSuffix(word, ".")
	if !s.english && len(stem) <= 2 && only(stem, "0123456789") {
		return true
	}
	words := s.phrase.words
	letter, size := utf8.DecodeRuneInString(stem)
	before, _ := utf8.DecodeRuneInString(words[max(0, len(words)-2)])
	return size == len(stem) && unicode.IsUpper(letter) && (unicode.IsUpper(before) || len(words) > 1 && words[len(words)-2] == "by")
}

// follow keeps track of the markup in which punctuation ends nothing.
func (p *phrase) follow(word string) {
	for rest := word; rest != ""; {
		step := 1
		switch run := len(rest) - len(strings.TrimLeft(rest, "`")); {
		case p.closer != "":
			if p.closer[0] == ')' && rest[0] == '(' {
				_, after, _ := strings.Cut(rest, ")")
				step = len(rest) - len(after)
			} else if strings.HasPrefix(rest, p.closer) {
				p.closer = ""
			}
		case run > 0:
			if step = run; p.ticks == 0 {
				p.ticks = run
			} else if p.ticks == run {
				p.ticks = 0
			}
		case p.ticks > 0:
		case strings.HasPrefix(rest, "]("):
			p.closer, step = ")", 2
		case strings.HasPrefix(rest, "<!--"):
			p.closer = "-->"
		case rest[0] == '<' && elements[rest[1:]]:
			p.closer = ">"
		}
		rest = rest[step:]
	}
}

// endPhrase gives the clause that has been read, with mark at its end if it has none of its own.
func (s *Splitter) endPhrase(mark string) {
	p := s.phrase
	s.phrase = phrase{}
	if len(p.words) == 0 {
		return
	}
	text := s.render(strings.Join(p.words, " "))
	if last, _ := utf8.DecodeLastRuneInString(text); !strings.ContainsRune(stops+pauses, last) {
		text += mark
	}
	s.emit(text, p.end)
}

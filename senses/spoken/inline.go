package spoken

import (
	"html"
	"regexp"
	"strings"
	"unicode"
)

// elements are the tags that are dropped. Any other word in angle brackets is more likely a placeholder or a type.
var elements = setOf(`a b i u p s em strong br hr img div span code pre kbd sub sup ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr td th
	details summary blockquote del ins mark small center`)

var (
	// unsaid is a terminal's colour code, a comment, a link's target or reference, a footnote, or the mark of a picture.
	unsaid  = regexp.MustCompile(`\x1b(\[[0-9;?]*[A-Za-z])?|<!--.*?(-->|$)|\]\((?:[^()]|\([^()]*\))*\)|\]\[[^\]]*\]|\[\^[^\]]*\]:?|!\[`)
	tag     = regexp.MustCompile(`</?([a-zA-Z][a-zA-Z0-9]*)(\s[^<>]*)?/?>`)
	entity  = regexp.MustCompile(`&#?\w+;`)
	escaped = regexp.MustCompile(`\\([*_#|.!()\[\]<>~$-])`)
	address = regexp.MustCompile(`^(?:[a-zA-Z][a-zA-Z0-9+]*://(?:[^/@]*@)?(?:www\.)?|www\.)([\pL\d.-]*)`)
	// loose is punctuation that has lost its word.
	loose = regexp.MustCompile(`(?: +[,;:])* +([.,;:!?])( |$)`)
	piled = regexp.MustCompile(`[,;:]+([.,;:!?])`)
)

// Code of more words than this is not worth hearing.
const longestCode = 8

// A token is a word, apart from the punctuation after it.
type token struct {
	text, mark string
	code       bool
}

// render turns a clause of Markdown into plain words.
func (s *Splitter) render(source string) string {
	tokens := s.tokenise(source)
	if s.english {
		sayInEnglish(tokens)
	}
	var words []string
	for _, t := range tokens {
		if !s.english {
			t.text = sayPlainly(t.text)
		}
		words = append(words, strings.Fields(t.text+t.mark)...)
	}
	text := piled.ReplaceAllString(loose.ReplaceAllString(strings.Join(words, " "), "$1$2"), "$1")
	return strings.TrimLeft(text, " "+pauses)
}

// Spans of code are swapped for this while the markup around them is removed. The splitter lets no control character in.
const placeholder = "\x00"

func (s *Splitter) tokenise(source string) (tokens []token) {
	text, spans := liftCode(source)
	// What is dropped leaves its placeholders, so that they and the spans stay in step.
	drop := func(markup string) string { return strings.Repeat(placeholder, strings.Count(markup, placeholder)) }
	text = unsaid.ReplaceAllStringFunc(text, drop)
	text = tag.ReplaceAllStringFunc(text, func(markup string) string {
		if elements[strings.ToLower(tag.FindStringSubmatch(markup)[1])] {
			return " " + drop(markup)
		}
		return markup
	})
	text = entity.ReplaceAllStringFunc(escaped.ReplaceAllString(text, "$1"), html.UnescapeString)
	text = strings.NewReplacer("—", ", ", " – ", ", ", " - ", ", ", " -- ", ", ", " (", ", (", "’", "'", placeholder, " "+placeholder+" ").Replace(text)
	for word := range strings.FieldsSeq(text) {
		if word != placeholder {
			tokens = append(tokens, proseToken(word))
			continue
		}
		code := strings.Fields(strings.ReplaceAll(spans[0], "\x1b", ""))
		if spans = spans[1:]; len(code) > longestCode {
			if s.english {
				tokens = append(tokens, token{text: "some"}, token{text: "code"})
			}
			continue
		}
		for _, word := range code {
			tokens = append(tokens, token{text: word, code: true})
		}
	}
	return tokens
}

func liftCode(source string) (text string, spans []string) {
	for {
		start := strings.IndexByte(source, '`')
		if start < 0 {
			return text + source, spans
		}
		rest := strings.TrimLeft(source[start:], "`")
		code, after, closed := strings.Cut(rest, source[start:len(source)-len(rest)])
		if text, source = text+source[:start], rest; closed {
			text, spans, source = text+placeholder, append(spans, code), after
		}
	}
}

func proseToken(word string) token {
	if operators[word] != "" {
		return token{text: word}
	}
	const wrapping = "*_\"'“”„‘«»()[]<>"
	text := strings.TrimRight(word, wrapping+"~"+stops+pauses)
	var mark string
	for _, r := range word[len(text):] {
		if strings.ContainsRune(stops+pauses, r) {
			mark = string(r)
		} else if r == ')' && mark == "" && !strings.Contains(strings.TrimLeft(text, wrapping), "(") && !strings.Contains(word, "()") {
			mark = ","
		}
	}
	return token{text: strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text, wrapping), "~~"), wrapping), mark: mark}
}

// sayPlainly leaves numbers and signs to the voice's own language.
func sayPlainly(word string) string {
	if m := address.FindStringSubmatch(word); m != nil {
		return m[1]
	}
	if len(word) > longestWord && isASCII(word) {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) || unicode.IsMark(r) || unicode.Is(unicode.Sc, r) || strings.ContainsRune("'-%+=/°&@\u200c"+stops+pauses, r) {
			return r
		}
		return ' '
	}, hump.ReplaceAllString(word, "$1 $2"))
}

func isASCII(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
}

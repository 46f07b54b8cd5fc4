package aim

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A word is a run of letters and digits, or of symbols, without case or accents.
type word struct {
	text, stem string
	// from and to are its bytes in what it was cut from.
	from, to int
	// light is set for what adds nothing to a name, such as an article.
	light bool
	// aside is set for what may be left out when the name is said: a shortcut, a count in brackets, an arrow.
	aside              bool
	symbol, capital    bool
	quoted, possessive bool
	// pause is set when punctuation follows.
	pause bool
}

const quoteMarks = "\"'`‘’“”„«»「」"

// split cuts a name or a phrase into words.
func split(source string) []word {
	words := make([]word, 0, strings.Count(source, " ")+1)
	for at := 0; at < len(source); {
		end := len(source)
		if i := strings.IndexFunc(source[at:], unicode.IsSpace); i >= 0 {
			end = at + i
		}
		if end == at {
			_, size := utf8.DecodeRuneInString(source[at:])
			at += size
			continue
		}
		if strings.ContainsFunc(source[at:end], alphanumeric) {
			words = appendWords(words, source, at, end)
		} else {
			words = appendSymbols(words, source, at, end)
		}
		at = end
	}
	return words
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// ideographic reports whether r is of a script that leaves no spaces, or one whose letters are whole syllables.
func ideographic(r rune) bool { return r >= 0x1100 && r < 0x1200 || r >= 0x2e80 && r < 0xfb00 }

// appendSymbols takes a chunk with no letter or digit as one word.
func appendSymbols(words []word, source string, from, to int) []word {
	chunk := source[from:to]
	if len(chunk) > 1 {
		chunk = strings.TrimSuffix(chunk, ",")
	}
	if inner := strings.Trim(chunk, quoteMarks); inner != "" {
		from += strings.Index(chunk, inner)
		chunk = inner
	}
	w := word{text: fold(chunk), from: from, to: from + len(chunk), symbol: true, aside: true}
	w.stem, w.light = w.text, separators.has(w.text)
	if w.text == "" {
		return words
	}
	return append(words, w)
}

func appendWords(words []word, source string, at, end int) []word {
	for first := len(words); at < end; {
		r, size := utf8.DecodeRuneInString(source[at:])
		stop := at + size
		switch {
		case alphanumeric(r):
			stop = wordEnd(source[:end], at)
			words = append(words, newWord(source, at, stop))
		case r == '#' || r == '%' || unicode.IsSymbol(r) && r != '`', r == '-' && len(words) == first && stop < end && isDigit(source[stop]):
			// The signs of C++, C#, 50% and -5 belong to the name.
			text := fold(source[at:stop])
			words = append(words, word{text: text, stem: text, from: at, to: stop, symbol: true, aside: r != '-' && (len(words) == first || !strings.ContainsRune("+#%", r))})
		case len(words) > first && strings.ContainsRune(",:;.!?…", r):
			words[len(words)-1].pause = !strings.ContainsFunc(source[stop:end], alphanumeric)
		}
		at = stop
	}
	return words
}

func wordEnd(source string, from int) int {
	first, _ := utf8.DecodeRuneInString(source[from:])
	for i, r := range source[from:] {
		at := from + i
		switch {
		case alphanumeric(r) && ideographic(r) == ideographic(first), r >= utf8.RuneSelf && unicode.IsMark(r):
		case r == '.' && isDigit(source[at-1]) && at+1 < len(source) && isDigit(source[at+1]):
		case (r == '\'' || r == '’') && strings.IndexFunc(source[at+utf8.RuneLen(r):], unicode.IsLetter) == 0:
		default:
			return at
		}
	}
	return len(source)
}

func newWord(source string, from, to int) word {
	raw := source[from:to]
	first, _ := utf8.DecodeRuneInString(raw)
	w := word{text: fold(raw), from: from, to: to, capital: unicode.IsUpper(first)}
	if strings.Contains(w.text, "'") {
		w.possessive = strings.HasSuffix(w.text, "'s")
		w.text = strings.ReplaceAll(w.text, "'", "")
	}
	if w.stem = singular(w.text); w.possessive {
		w.stem = singular(strings.TrimSuffix(w.text, "s"))
	}
	switch w.text {
	case "a", "an", "the", "and", "my", "your", "this":
		w.light = true
	}
	return w
}

// fold removes case, accents and the differences between forms of one character.
func fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	plain := strings.Map(func(r rune) rune {
		const from, to = "øłđıς’−–", "oldiσ'--"
		if r >= 0x300 && r < 0x370 || r == 0xfe0f || unicode.Is(unicode.Cf, r) {
			return -1
		}
		r = unicode.ToLower(r)
		if i := strings.IndexRune(from, r); i >= 0 {
			return []rune(to)[utf8.RuneCountInString(from[:i])]
		}
		return r
	}, norm.NFKD.String(s))
	return strings.ReplaceAll(plain, "ß", "ss")
}

// singular need not give a real word, only the same one for both numbers.
func singular(s string) string {
	switch {
	case len(s) < 4 || s[len(s)-1] != 's' || s == "news" || s == "https" || strings.HasSuffix(s, "ss") || strings.HasSuffix(s, "us"):
		return s
	case len(s) > 4 && strings.HasSuffix(s, "ies") && s != "cookies" && s != "movies":
		return s[:len(s)-3] + "y"
	case strings.HasSuffix(s, "xes"), strings.HasSuffix(s, "sses"), strings.HasSuffix(s, "shes"), strings.HasSuffix(s, "ches") && s != "caches":
		return s[:len(s)-2]
	}
	return s[:len(s)-1]
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// glue joins words without spaces, so that "log in" is "login". Digits stay apart: "1 2" is not "12".
func glue(words []word, form func(word) string) string {
	if len(words) == 1 {
		return form(words[0])
	}
	var buffer [64]byte
	joined := buffer[:0]
	for _, w := range words {
		s := form(w)
		if len(joined) > 0 && s != "" && isDigit(joined[len(joined)-1]) && isDigit(s[0]) {
			joined = append(joined, ' ')
		}
		joined = append(joined, s...)
	}
	return string(joined)
}

func textOf(w word) string { return w.text }
func stemOf(w word) string { return w.stem }

// spaced returns the words with a space between.
func spaced(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// A wordList is entries with white space between. A hyphen stands for a space inside one.
type wordList string

func (l wordList) has(entry string) bool {
	for rest := string(l); entry != ""; {
		i := strings.Index(rest, entry)
		if i < 0 {
			break
		}
		start := len(l) - len(rest) + i
		if end := start + len(entry); (start == 0 || l[start-1] <= ' ') && (end == len(l) || l[end] <= ' ') {
			return true
		}
		rest = rest[i+1:]
	}
	return false
}

// holds reports whether the words are an entry. Quoted words are never grammar.
func (l wordList) holds(words []word) bool {
	var buffer [64]byte
	entry := buffer[:0]
	for _, w := range words {
		if w.quoted || w.text == "-" {
			return false
		}
		entry = append(append(entry, '-'), w.text...)
	}
	return len(entry) > 0 && l.has(string(entry[1:]))
}

const longestEntry = 5

// prefix returns how many words the longest entry has that they begin with.
func (l wordList) prefix(words []word) int {
	n := min(len(words), longestEntry)
	for n > 0 && !l.holds(words[:n]) {
		n--
	}
	return n
}

// suffix returns how many words the longest entry has that they end with.
func (l wordList) suffix(words []word) int {
	n := min(len(words), longestEntry)
	for n > 0 && !l.holds(words[len(words)-n:]) {
		n--
	}
	return n
}

package when

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A token is a word, a number or a sign.
type token struct {
	// text is in lower case, with number words as digits. raw is as it was written.
	text, raw string
	// listed is set after a comma, and spelled on a number that was a word. gap is what was skipped before the token.
	listed, spelled bool
	gap             string
}

// written gives tokens back as they were written.
func written(tokens []token) string {
	return strings.TrimLeft(strings.Join(each(tokens, func(t token) string { return t.gap + t.raw }), ""), stray)
}

// stray is punctuation that means nothing at the edge of a text.
const stray = "\"'`“”‘’«».,;:!()[]{}<> \t\r\n"

type patterns struct{ token, moment, span, date, clock *regexp.Regexp }

// shapes are compiled on first use, for most runs of the program read no schedule.
var shapes = sync.OnceValue(func() patterns {
	const span = `p(?:(\d+)y)?(?:(\d+)m)?(?:(\d+)w)?(?:(\d+)d)?(?:t(?:([\d.]+)h)?(?:([\d.]+)m)?(?:([\d.]+)s)?)?`
	const date = `\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?/\d\d?(?:/\d{4}|/\d\d)?|\d\d?[-.]\d\d?[-.]\d{4}`
	return patterns{
		token: regexp.MustCompile(`(?i)^(?:` + date + `|(?:utc|gmt) ?[+-]\d[\d:]*|[a-z]+(?:/[a-z][\w+-]*)+|[ap]\.m\b\.?|o['’ ]?clock|` +
			`pt?\d[\d.ymwdths]*[ymwdhs]|\d{0,2}:\d\d(?::\d\d)?|\d+(?:st|nd|rd|th)\b|\d*\.\d+|\d+|\pL[\pL_]*|(?s:.))`),
		moment: regexp.MustCompile(`(?i)^(\d{4}-\d\d-\d\d)[t _](\d\d?:\d\d(?::\d\d)?)(?:\.\d+)?(?:(z|\+\d\d(?::?\d\d)?|-\d\d(?::?\d\d)?)\b)?`),
		span:   regexp.MustCompile(`^` + span + `$`),
		date:   regexp.MustCompile(`^(?:` + date + `)$`),
		clock:  regexp.MustCompile(`^(\d\d?)(?:[:.](\d\d)(?::(\d\d))?)?$`),
	}
})

var synonyms = map[string]string{
	"&": "and", "–": "-", "—": "-", "−": "-", "@": "at", "each": "every", "through": "to", "thru": "to", "till": "until", "til": "until",
	"a.m": "am", "a.m.": "am", "p.m": "pm", "p.m.": "pm", "o'clock": "oclock", "o’clock": "oclock", "o clock": "oclock", "midday": "noon",
	"tmr": "tomorrow", "tmrw": "tomorrow", "tonite": "tonight",
	"tomorow": "tomorrow", "tommorow": "tomorrow", "tommorrow": "tomorrow", //nolint:misspell // People write these.
	"workday": "weekday", "workdays": "weekdays", "an": "a", "everyday": "daily", "annually": "yearly", "beginning": "starting",
}

var (
	numberNames = names(0, "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
		"thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
	tensNames = names(2, "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
	// The second is left a word, for it is also a unit.
	ordinalNames = names(1, "first", "", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth",
		"thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth", "twentieth")
)

func lex(text string) (tokens []token) {
	listed, gap := false, ""
	add := func(text, raw string) {
		tokens, listed, gap = append(tokens, token{text: text, raw: raw, listed: listed, gap: gap}), false, ""
	}
	for text != "" {
		if m := shapes().moment.FindStringSubmatch(text); m != nil {
			add(m[1], m[1])
			gap = " "
			add(m[2], m[2])
			if m[3] != "" {
				add("utc"+strings.Trim(m[3], "zZ"), m[3])
			}
			text = text[len(m[0]):]
			continue
		}
		raw := shapes().token.FindString(text)
		word := strings.ToLower(raw)
		if first, _, ok := strings.Cut(word, "/"); ok && isWeekday(first) {
			raw, word = raw[:strings.IndexByte(raw, '/')], first
		}
		text = text[len(raw):]
		switch {
		case word == "," || word == ";" || word == "/" && len(tokens) > 0 && isWeekday(tokens[len(tokens)-1].text):
			listed, gap = true, gap+raw
		case strings.Trim(word, stray+"?") == "":
			gap += raw
		case synonyms[word] != "":
			add(synonyms[word], raw)
		default:
			add(strings.ReplaceAll(word, " ", ""), raw)
		}
	}
	return joinNumbers(tokens)
}

func isWeekday(word string) bool {
	_, ok := weekdayNames[word]
	return ok
}

// joinNumbers turns number words into digits, and "business day" into "weekday".
func joinNumbers(tokens []token) (joined []token) {
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		j := i + 1
		if j < len(tokens) && tokens[j].text == "-" {
			j++
		}
		var next string
		if j < len(tokens) && !tokens[j].listed {
			next = tokens[j].text
		}
		ones, isNumber := numberNames[t.text]
		switch tens := 10 * tensNames[t.text]; {
		case tens > 0 && numberNames[next] > 0 && numberNames[next] < 10:
			t.text, t.spelled, i = strconv.Itoa(tens+numberNames[next]), true, j
		case tens > 0 && ordinalNames[next] > 0 && ordinalNames[next] < 10:
			t.text, i = ordinal(tens+ordinalNames[next]), j
		case tens > 0 || isNumber:
			t.text, t.spelled = strconv.Itoa(tens+ones), true
		case ordinalNames[t.text] > 0:
			t.text = ordinal(ordinalNames[t.text])
		case (t.text == "business" || t.text == "working" || t.text == "work") && (next == "day" || next == "days"):
			t.text, i = "week"+next, j
		}
		joined = append(joined, t)
	}
	return joined
}

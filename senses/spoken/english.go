package spoken

import (
	"strings"
)

var abbreviations = map[string]string{
	"e.g": "for example", "i.e": "that is", "vs": "versus", "cf": "compare", "approx": "about", "etc": "et cetera",
	"mr": "mister", "mrs": "missus", "dr": "doctor", "prof": "professor", "fig": "figure", "jr": "junior",
	"a.m": "eigh M", "p.m": "PM", "u.s": "U.S", "u.k": "UK", "st": "St", "ms": "miz",
}

// operators are said when they stand alone.
var operators = map[string]string{
	"=": "equals", "==": "equals", "===": "equals", ":=": "equals", "!=": "is not", "!==": "is not", "≠": "is not", "≈": "about",
	"<": "less than", ">": "greater than", "<=": "at most", "≤": "at most", ">=": "at least", "≥": "at least",
	"+": "plus", "+=": "plus equals", "-=": "minus equals", "*": "times", "×": "times", "÷": "divided by", "±": "plus or minus",
	"&": "and", "&&": "and", "||": "or", "->": "to", "=>": "to", "→": "to", "/": "slash", "@": "at", "%": "percent",
}

// sayInEnglish rewrites each token. Some depend on their neighbours, as a unit does on its number.
func sayInEnglish(tokens []token) {
	var before token
	for i := range tokens {
		t, written := &tokens[i], tokens[i]
		if before.mark != "" {
			before = token{}
		}
		lower := strings.ToLower(t.text)
		unit, isUnit := sayUnit(t.text, before.text == "1")
		switch {
		case isUnit && plainNumber.MatchString(before.text):
			t.text = unit
		case lower == "am" && clock.MatchString(before.text):
			t.text = spell(lower)
		case abbreviations[lower] != "" && !t.code && (t.mark == "." && i+1 < len(tokens) || strings.Contains(lower, ".") || lower == "etc" || lower == "vs"):
			if t.text = abbreviations[lower]; t.mark == "." {
				t.mark = ""
			}
		case scales[lower] && money.MatchString(before.text):
			// The currency moves to the end: 5 million dollars.
			m := money.FindStringSubmatch(before.text)
			tokens[i-1].text, t.text = m[2], lower+" "+currencies[m[1]].many
		case beforeYears[strings.ToLower(before.text)] && year.MatchString(t.text):
			t.text = sayYear(t.text)
		case len(t.text) == 1 && t.text != lower && t.mark == "." && i+1 < len(tokens):
			t.mark = ""
		default:
			t.text = sayWord(t.text, t.code)
		}
		before = written
	}
}

func sayWord(word string, code bool) string {
	if m := address.FindStringSubmatch(word); m != nil {
		if m[1] == "" {
			return "a link"
		}
		return "a link to " + sayWord(m[1], true)
	}
	if said := operators[word]; said != "" {
		return said
	}
	if code && codeSigns[word] != "" {
		return codeSigns[word]
	}
	if said, ok := sayNumeric(word); ok {
		return said
	}
	return sayName(word, code)
}

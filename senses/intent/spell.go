package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const spells phrases = "spell, spelled, spelt"

// letterNames has, for each character, the words that stand for it.
const letterNames = `a alpha alfa ay eh|b bravo bee be|c charlie see sea cee|d delta dee|e echo ee|f foxtrot ef eff|g golf gee|h hotel aitch|` +
	`i india eye|j juliet juliett juliette jay|k kilo kay|l lima el ell|m mike em|n november en|o oscar oh|p papa pee pea|` +
	`q quebec cue queue|r romeo are ar|s sierra es ess|t tango tee tea|u uniform you|v victor vee|w whiskey whisky|x xray ex|` +
	`y yankee why|z zulu zed zee|9 niner|_ underscore|- dash hyphen minus|. dot period point|/ slash`

func letterOf(plain string) string {
	for names := range strings.SplitSeq(letterNames, "|") {
		if slices.Contains(strings.Fields(names), plain) {
			return names[:1]
		}
	}
	return ""
}

// characters reads what the first words stand for, and says how many it took: none if they are no spelling.
func characters(text string, words []word) (spelt string, used int) {
	w := words[0]
	if digits, n := number(words); n > 0 {
		return digits, n
	}
	if len(words) > 1 {
		switch w.plain + " " + words[1].plain {
		case "x ray":
			return "x", 2
		case "under score":
			return "_", 2
		case "fox trot":
			return "f", 2
		case "double you":
			return "w", 2
		}
	}
	if letter := letterOf(w.plain) + soundsLike(w.plain); letter != "" {
		return letter, 1
	}
	// The recogniser runs letters together in capitals.
	written := text[w.start:w.end]
	if !strings.ContainsFunc(written, func(r rune) bool { return !unicode.IsUpper(r) && !unicode.IsDigit(r) }) || utf8.RuneCountInString(written) == 1 {
		return w.plain, 1
	}
	return "", 0
}

// spelling reads words that are all letters and their like.
func spelling(text string, words []word) (string, bool) {
	var spelt strings.Builder
	capital, times := false, 1
	for len(words) > 0 {
		part, used := characters(text, words)
		switch modifier := phrases("capital, capitol, upper case").prefix(words); {
		case used > 0:
			first, size := utf8.DecodeRuneInString(part)
			if capital {
				first = unicode.ToUpper(first)
			}
			spelt.WriteString(strings.Repeat(string(first), times) + part[size:])
			capital, times = false, 1
		case modifier > 0:
			capital, used = true, modifier
		case words[0].plain == "double":
			times, used = 2, 1
		default:
			return "", false
		}
		if used < len(words) && text[words[used-1].end:words[used].start] == "_" {
			spelt.WriteByte('_')
		}
		words = words[used:]
	}
	return spelt.String(), spelt.Len() > 0 && !capital && times == 1
}

// resolveSpelling puts the word in place of a spelling that ends the text.
func resolveSpelling(text string) string {
	words := split(text)
	for i, w := range slices.Backward(words) {
		if w.plain != "spell" {
			continue
		}
		// "How do you spell API?" is about spelling.
		about := i > 0 && phrases("you, i, we, they, not, dont, cant, a, the").has(words[i-1]) || i > 1 && join(words[i-2:i]) == "howto"
		if spelt, ok := spelling(text, words[i+1:]); ok && !about {
			return text[:w.start] + spelt
		}
		break
	}
	return text
}

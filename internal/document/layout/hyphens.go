package layout

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

const softHyphen = '\u00ad'

// isBroken is true of text that ends in the first part of a word.
func isBroken(text string) bool {
	last := lastRune(text)
	return (last == '-' || last == '\u2010' || last == softHyphen) && unicode.IsLetter(lastRune(strings.TrimSuffix(text, string(last))))
}

// join puts together two lines of one sentence.
func (p *page) join(text, next string) string {
	last := lastRune(text)
	switch {
	case isBroken(text):
		stem := strings.TrimSuffix(text, string(last))
		tail, _, _ := strings.Cut(next, " ")
		if last != softHyphen && isLiteral(lastWord(stem)+tail) {
			return text + next
		}
		head := bare(lastWord(stem))
		if last == softHyphen || bare(tail) != "" && p.spelt[head+bare(tail)] || startsLower(tail) && !p.isCompound(head, bare(tail)) {
			return stem + next
		}
		return text + next
	case isUnspaced(last) && isUnspaced(firstRune(next)), (last == '-' || last == '—') && lastWord(text) != string(last), isSign(text, next):
		return text + next
	}
	return text + " " + next
}

func lastWord(text string) string { return text[strings.LastIndexAny(text, " \n")+1:] }

// isLiteral is true of an address, a path or a name in a program. Those are broken at a hyphen of their own, and never given one.
func isLiteral(word string) bool {
	word = strings.TrimFunc(word, unicode.IsPunct)
	ending := strings.TrimPrefix(path.Ext(word), ".")
	return strings.ContainsAny(word, `@_\=`) || strings.Count(word, "/") > 1 || len(ending) > 1 && startsLower(ending) && ending == strings.ToLower(ending)
}

// isSign reports whether text ends in the minus of the number that begins next. A hyphen that stands alone is more often
// a dash, as in "10 - 20" and "Rope - 9.50", but not after a word that calls for a value.
func isSign(text, next string) bool {
	sign := lastWord(text)
	if sign != "-" && sign != "−" || !unicode.IsDigit(firstRune(strings.TrimLeft(next, "$€£¥."))) {
		return false
	}
	before := lastWord(strings.TrimSpace(strings.TrimSuffix(text, sign)))
	if sign == "−" && !isNumeric(before) {
		return true
	}
	return before == "" || strings.ContainsRune(":=($€£¥", lastRune(before)) ||
		slices.Contains(strings.Fields("is are was were be of to by at from and or than about equals ist von auf um est de es"), before)
}

// isCompound judges whether a hyphen at a line's end belongs to the word. The page's own spelling counts first.
func (p *page) isCompound(head, tail string) bool {
	if p.spelt[head+"-"+tail] || strings.Contains(head+tail, "-") || len(head) == 1 {
		return true
	}
	// Closed up, these are other words. What the page shows is the safer reading.
	if head == "re" && slices.ContainsFunc(strings.Fields("sign sent cover creat form count collect press lay pair treat"), func(stem string) bool {
		ending, found := strings.CutPrefix(tail, stem)
		return found && slices.Contains([]string{"", "e", "s", "es", "ed", "ing"}, ending)
	}) {
		return true
	}
	if slices.Contains([]string{"re", "pre", "de", "anti", "semi", "multi"}, head) && lastRune(head) == firstRune(tail) {
		return true
	}
	const usualHeads = " well self non long short high low full half third cross real so "
	return len(tail) > 4 && strings.Contains(usualHeads, " "+head+" ")
}

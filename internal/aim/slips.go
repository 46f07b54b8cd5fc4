package aim

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// mistyped reports whether typed is meant with one slip of the kind that seldom makes another word.
// "Cancle" is "Cancel", but "Paint" is not "Print", nor "Unlock" "Lock".
func mistyped(typed, meant string) bool {
	if len(typed) < 4 || len(meant) < 5 || len(typed) > len(meant)+2 || len(meant) > len(typed)+2 || typed[0] != meant[0] {
		return false
	}
	a, b := []rune(typed), []rune(meant)
	if len(b) < 5 || ideographic(a[0]) || hasDigit(typed) || hasDigit(meant) {
		return false
	}
	start, extra, missing := difference(a, b)
	inside := start > 0 && start+len(missing) < len(b)
	switch {
	case len(extra) == 2 && len(missing) == 2:
		return extra[0] == missing[1] && extra[1] == missing[0]
	case len(extra)+len(missing) == 1:
		letter := slices.Concat(extra, missing)[0]
		return start > 0 && b[start-1] == letter || inside && len(b) >= 6
	case len(extra) == 1 && len(missing) == 1:
		return inside && len(b) >= 7 && (vowel(extra[0]) && vowel(missing[0]) || neighbouringKeys(extra[0], missing[0]))
	}
	return false
}

// difference returns what is left of each without their common start and end.
func difference(a, b []rune) (start int, restA, restB []rune) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b, start = a[1:], b[1:], start+1
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return start, a, b
}

func vowel(r rune) bool { return strings.ContainsRune("aeiouy", r) }

func neighbouringKeys(a, b rune) bool {
	const rows = "qwertyuiop asdfghjkl zxcvbnm"
	return strings.Contains(rows, string([]rune{a, b})) || strings.Contains(rows, string([]rune{b, a}))
}

// misread reports whether OCR may have read written as read. One digit is never another.
func misread(written, read string) bool {
	if len(written) < 2 || len(read) > len(written)+2 || len(written) > len(read)+2 {
		return false
	}
	if shape(written) == shape(read) {
		return true
	}
	if len(written) < 5 || hasDigit(written) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(written)
	start, lost, found := difference([]rune(written), []rune(read))
	if len(lost) > 1 || len(found) > 1 || ideographic(first) || len(lost) == 0 && hasDigit(string(found)) {
		return false
	}
	if len(lost) == 1 && len(found) == 1 && len(written) < 8 {
		pair := func(letters string) bool {
			return strings.ContainsRune(letters, lost[0]) && strings.ContainsRune(letters, found[0])
		}
		// Maria and Mario differ in their last letter on purpose.
		return start < utf8.RuneCountInString(written)-1 && slices.ContainsFunc([]string{"aceos", "fijlrt", "hnb", "mn", "uvy", "gqy9"}, pair)
	}
	return len(written) >= 6
}

// shape gives one form to the characters that look the same in small type.
func shape(s string) string {
	s = strings.Map(func(r rune) rune {
		if i := strings.IndexRune("1i|05", r); i >= 0 {
			return rune("lllos"[i])
		}
		return r
	}, s)
	return strings.ReplaceAll(strings.ReplaceAll(s, "rn", "m"), "vv", "w")
}

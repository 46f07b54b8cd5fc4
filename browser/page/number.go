package page

import (
	"regexp"
	"strings"
	"sync"
)

var (
	plainNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`) })
	// notations find the sign, the whole part and the fraction.
	notations = sync.OnceValue(func() []*regexp.Regexp {
		return []*regexp.Regexp{
			// Groups of two are India's.
			regexp.MustCompile(`^(-?)([1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`),
			regexp.MustCompile(`^(-?)(\d+|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d+))?$`),
		}
	})
)

// spellNumber writes a number as a number field takes it. It returns "" for a text that is none, or that is two, as 1,200 is.
func spellNumber(text string) (number string) {
	text = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "’", "'", "−", "-").Replace(strings.TrimPrefix(strings.TrimSpace(text), "+"))
	if plainNumber().MatchString(text) {
		return text
	}
	for _, pattern := range notations() {
		if parts := pattern.FindStringSubmatch(text); parts != nil {
			reading := strings.TrimSuffix(parts[1]+gist(parts[2])+"."+parts[3], ".")
			if number != "" && number != reading {
				return ""
			}
			number = reading
		}
	}
	return number
}

// forNumberField returns the keys for a text. Chrome drops those that it does not expect, which would make 1250 of 12,50.
func (a *action) forNumberField(s spot, text string, appends bool) (string, error) {
	number := spellNumber(text)
	switch {
	case text == "":
	case number == "" || appends && number != text:
		return "", fail(nil, "%s takes only a number, and %s is not clearly one. Write it as in 1200.5", a.page.Brief(s.Node), quote(text))
	case number != text:
		a.note("%s was typed as %s.", quote(text), number)
	}
	return number, nil
}

// otherNumber reports whether a field has made another number of one, as by dropping its point or its sign.
func otherNumber(value, text string) bool {
	got, wanted := readNumber(spellNumber(value)), readNumber(spellNumber(text))
	// A mask may put in a point of its own, to group digits.
	return got != "" && wanted != "" && got != wanted && gist(text) != strings.TrimSpace(text)
}

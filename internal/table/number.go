package table

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// parseNumber reads an amount as people write it: 1,234.50, 1.234,50, 1 234, (12), 12-, $5, 5 %, 1e3.
func parseNumber(text string) (r reading) {
	if isDigits(text) && len(text) <= exactDigits {
		whole, _ := strconv.Atoi(text)
		return certain(float64(whole))
	}
	if first, _ := utf8.DecodeRuneInString(text); unicode.IsLetter(first) {
		return r
	}
	if strings.ContainsFunc(text, func(c rune) bool { return c >= '\uff00' }) {
		text = width.Narrow.String(text)
	}
	text, negative := cutSign(text)
	text, r.unit = cutUnit(text)
	if r.unit != "" && !negative {
		text, negative = cutSign(text)
	}
	exponent := 0
	if at := strings.LastIndexAny(text, "eE"); at > 0 {
		var err error
		if exponent, err = strconv.Atoi(text[at+1:]); err != nil {
			return reading{}
		}
		text = text[:at]
	}
	for convention, mark := range [...]string{decimalPoint: ".", decimalComma: ","} {
		whole, fraction, marked := strings.Cut(text, mark)
		digits := ungroup(whole)
		if marked && !isDigits(fraction) || digits == "" && (whole != "" || !marked) {
			continue
		}
		literal := digits + "." + fraction
		if exponent != 0 {
			literal += "e" + strconv.Itoa(exponent)
		}
		value, err := strconv.ParseFloat(literal, 64)
		if negative && value != 0 {
			value = -value
		}
		r.values[convention], r.decimals[convention], r.ok[convention] = value, max(0, len(fraction)-exponent), err == nil
	}
	return r
}

func cutSign(text string) (rest string, negative bool) {
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		return text[1 : len(text)-1], true
	}
	for _, minus := range []string{"-", "−"} {
		if rest, ok := strings.CutPrefix(text, minus); ok {
			return rest, true
		}
	}
	if rest, ok := strings.CutSuffix(text, "-"); ok {
		return rest, true
	}
	return strings.TrimPrefix(text, "+"), false
}

func cutUnit(text string) (rest, unit string) {
	if r, size := utf8.DecodeRuneInString(text); unicode.Is(unicode.Sc, r) {
		return strings.TrimSpace(text[size:]), text[:size]
	}
	if r, size := utf8.DecodeLastRuneInString(text); r == '%' || unicode.Is(unicode.Sc, r) {
		return strings.TrimSpace(text[:len(text)-size]), text[len(text)-size:]
	}
	return text, ""
}

// ungroup returns the digits of a whole number that may be in thousands or lakhs, or "".
func ungroup(whole string) string {
	at := strings.IndexFunc(whole, func(r rune) bool { return r < '0' || r > '9' })
	if at < 0 {
		return whole
	}
	mark, _ := utf8.DecodeRuneInString(whole[at:])
	if at == 0 || at > 3 || whole[0] == '0' || !strings.ContainsRune(".,' ’\u00a0\u202f\u2009", mark) {
		return ""
	}
	groups := strings.Split(whole, string(mark))
	for i, group := range groups[1:] {
		if lakh := mark == ',' && len(group) == 2 && i+2 < len(groups); !isDigits(group) || len(group) != 3 && !lakh {
			return ""
		}
	}
	return strings.Join(groups, "")
}

// formatNumber shows the digits that a spreadsheet would, so that 0.1+0.2 is 0.3.
func formatNumber(value float64) string {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'e', exactDigits-1, 64), 64)
	switch size := math.Abs(rounded); {
	case value == 0:
		return "0"
	case err != nil || size >= 1e21 || size < 1e-9:
		return strconv.FormatFloat(value, 'g', exactDigits, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

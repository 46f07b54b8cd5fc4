package table

import (
	"strconv"
	"strings"
)

// A kind is what a cell looks like.
type kind int

const (
	emptyKind kind = iota
	// missingKind stands where a value should: n/a, or a spreadsheet's error.
	missingKind
	textKind
	booleanKind
	// codeKind is digits that are no amount: with a leading zero, or too many for a spreadsheet.
	codeKind
	dateKind
	// yearKind is a number that can also head a column.
	yearKind
	numberKind
	kindCount
)

// exactDigits is the precision of a spreadsheet's numbers.
const exactDigits = 15

func (k kind) typed() bool { return k > textKind }

// A reading is the value of a cell by either of two conventions: a decimal point or comma, the day or the month first.
type reading struct {
	values [2]float64
	ok     [2]bool
	// decimals are the digits after the decimal mark.
	decimals [2]int
	// unit is a currency or per cent sign.
	unit string
}

const (
	decimalPoint, decimalComma = 0, 1
	dayFirst, monthFirst       = 0, 1
)

func certain(value float64) reading {
	return reading{values: [2]float64{value, value}, ok: [2]bool{true, true}}
}

func (r reading) valid() bool { return r.ok[0] || r.ok[1] }

func kindOf(c cell) kind {
	k, _ := classify(c)
	return k
}

func kindsOf(r record) []kind {
	kinds := make([]kind, len(r.cells))
	for i, c := range r.cells {
		kinds[i] = kindOf(c)
	}
	return kinds
}

func classify(c cell) (kind, reading) {
	text := strings.TrimSpace(c.text)
	switch {
	case text == "":
		return emptyKind, reading{}
	case len(text) > 40:
		return textKind, reading{}
	case isCode(strings.TrimSuffix(text, ".0")):
		return codeKind, reading{}
	case isMissing(text):
		return missingKind, reading{}
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		return booleanKind, reading{}
	case !strings.ContainsFunc(text, func(r rune) bool { return r >= '0' && r <= '9' || r >= '０' && r <= '９' }):
		return textKind, reading{}
	}
	if r := parseDate(text); r.valid() {
		return dateKind, r
	}
	if r := parseNumber(text); r.valid() {
		if c.number {
			r.values[decimalComma], r.decimals[decimalComma], r.ok[decimalComma] = r.values[decimalPoint], r.decimals[decimalPoint], true
		}
		if year, _ := strconv.Atoi(text[:min(len(text), 4)]); len(text) == 4 && year >= 1900 && year <= 2100 {
			return yearKind, r
		}
		return numberKind, r
	}
	return textKind, reading{}
}

func isCode(text string) bool {
	return (len(text) > 1 && text[0] == '0' || len(text) > exactDigits) && isDigits(text)
}

func isDigits(text string) bool {
	for _, c := range []byte(text) {
		if c < '0' || c > '9' {
			return false
		}
	}
	return text != ""
}

func isMissing(text string) bool {
	switch text {
	case "-", "–", "—", "n/a", "N/A", "NA", "NaN", "nan", "null", "NULL", "None", `\N`,
		"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!":
		return true
	}
	return false
}

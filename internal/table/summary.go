package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/amount"
)

// A Summary describes all the cells of a column. Numbers are in decimal, and dates in ISO 8601.
type Summary struct {
	// Kind is that of most cells: number, date, boolean, code (digits that are no amount), text or empty.
	Kind  string `json:"kind"`
	Empty int    `json:"empty"`
	// Min to Mean are left out where the cells can be read in two ways.
	Min  string `json:"min,omitempty"`
	Max  string `json:"max,omitempty"`
	Sum  string `json:"sum,omitempty"`
	Mean string `json:"mean,omitempty"`
	Unit string `json:"unit,omitempty"`
	// Distinct is 0 for a column with too many values to count. Commonest then has lower bounds.
	Distinct  int         `json:"distinct,omitempty"`
	Commonest []Frequency `json:"commonest,omitempty"`
	// Remarks name what is ambiguous, how it was read, and the cells that the figures leave out.
	Remarks []string `json:"remarks,omitempty"`
}

// A Frequency is a value with the number of cells that hold it.
type Frequency struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

func (s Summary) String() string {
	parts := []string{strings.TrimSpace(s.Kind + " " + s.Unit)}
	if s.Min != "" {
		parts = append(parts, s.Min+" to "+s.Max)
	}
	if s.Sum != "" {
		parts = append(parts, "sum "+s.Sum, "mean "+s.Mean)
	}
	if s.Empty > 0 && s.Kind != "empty" {
		parts = append(parts, strconv.Itoa(s.Empty)+" empty")
	}
	times := " ×"
	if s.Distinct == 0 {
		times = " ×≥"
	} else if s.Sum == "" {
		parts = append(parts, strconv.Itoa(s.Distinct)+" distinct")
	}
	for _, f := range s.Commonest {
		parts = append(parts, strconv.Quote(f.Value)+times+strconv.Itoa(f.Count))
	}
	return strings.Join(append([]string{strings.Join(parts, ", ")}, s.Remarks...), "; ")
}

// decimalMarks reports which conventions the columns of a table prove to be in use.
func decimalMarks(tallies []*tally) (used [2]bool) {
	for _, t := range tallies {
		for convention, proof := range t.numbers.only {
			used[convention] = used[convention] || proof != "" && t.commonestKind() == numberKind
		}
	}
	return used
}

func (t *tally) commonestKind() kind {
	counts, commonest := t.counts, textKind
	// One postcode with a leading zero shows that the others are no amounts either.
	if counts[codeKind] > 0 && t.numbers.extents[0].decimals == 0 && t.numbers.extents[0].least >= 0 && t.numbers.only == [2]string{} {
		counts[codeKind], counts[numberKind] = counts[codeKind]+counts[numberKind], 0
	}
	for k := textKind; k < kindCount; k++ {
		if counts[k] > 0 && counts[k] >= counts[commonest] {
			commonest = k
		}
	}
	return commonest
}

func (t *tally) summary(name string, rows int, marks [2]bool) Summary {
	s := Summary{Kind: "empty", Empty: rows - t.filled}
	if t.filled == 0 {
		return s
	}
	usual := t.commonestKind()
	s.Kind = [kindCount]string{textKind: "text", booleanKind: "boolean", codeKind: "code", dateKind: "date", numberKind: "number"}[usual]
	if !t.overflowed {
		s.Distinct = len(t.values)
	}
	const fewValues = 5
	if usual < dateKind || s.Distinct > 0 && s.Distinct <= fewValues {
		s.Commonest = t.commonest(fewValues)
	}
	switch usual {
	case numberKind:
		s.describeNumbers(&t.numbers, marks)
		if e := t.numbers.extents[decimalPoint]; holdsSerialDays(name, e) {
			days := numberFormat{date: true}
			s.Remarks = append(s.Remarks, fmt.Sprintf("perhaps a spreadsheet's day numbers, for %s to %s", days.isoTime(e.least, false), days.isoTime(e.most, false)))
		}
	case dateKind:
		s.describeDates(&t.dates)
	default:
		return s
	}
	var first *example
	for k, e := range t.examples {
		if kind(k) != usual && e != nil && (first == nil || e.row < first.row) {
			first = e
		}
	}
	if first != nil {
		s.Remarks = append(s.Remarks, fmt.Sprintf("without %s of another kind, such as %s in row %d", amount.Of(t.filled-t.counts[usual], "cell"), first.text, first.row))
	}
	return s
}

// holdsSerialDays recognises dates that have lost their format.
func holdsSerialDays(name string, e extent) bool {
	const year1903, year2100 = 1100, 73_000
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return e.least > year1903 && e.most > 2200 && e.most < year2100 && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"date", "day", "datum", "fecha", "born", "birthday", "created"}, word)
	})
}

// commonest returns nothing where no value is repeated.
func (t *tally) commonest(most int) (found []Frequency) {
	values := slices.SortedFunc(maps.Keys(t.values), func(a, b string) int { return cmp.Or(*t.values[b]-*t.values[a], strings.Compare(a, b)) })
	// Among very many values, a low count is only that of the last few rows.
	least := 2
	if t.overflowed {
		least = max(2, t.filled/200)
	} else if len(values) <= most && *t.values[values[0]] > 1 {
		least = 1
	}
	for _, value := range values[:min(len(values), most)] {
		if count := *t.values[value]; count >= least {
			found = append(found, Frequency{clip(value, quotedBytes), count})
		}
	}
	return found
}

// convention returns the one that the values allow, or false.
func (s *spread) convention() (int, bool) {
	if s.only[0] == "" && s.only[1] != "" {
		return 1, true
	}
	return 0, s.only[1] == "" && (s.only[0] != "" || s.either == "")
}

func (s *Summary) describeNumbers(n *spread, marks [2]bool) {
	names := [...]string{decimalPoint: "a decimal point", decimalComma: "a decimal comma"}
	convention, known := n.convention()
	switch {
	case n.otherUnit != "":
		s.Remarks = append(s.Remarks, fmt.Sprintf("no sum, as it mixes %s and %s", n.unit, n.otherUnit))
		return
	case known && convention == decimalComma:
		s.Remarks = append(s.Remarks, "read with "+names[convention])
	case known:
	case n.only[0] != "":
		s.Remarks = append(s.Remarks, fmt.Sprintf("no sum, as %s has %s and %s %s", n.only[0], names[0], n.only[1], names[1]))
		return
	case marks[decimalPoint] != marks[decimalComma]:
		if marks[decimalComma] {
			convention = decimalComma
		}
		s.Remarks = append(s.Remarks, fmt.Sprintf("%s read with %s, like other columns", n.either, names[convention]))
	default:
		s.Remarks = append(s.Remarks, fmt.Sprintf("%s is ambiguous: the sum is %s with %s and %s with %s",
			n.either, formatNumber(n.extents[0].total()), names[0], formatNumber(n.extents[1].total()), names[1]))
		return
	}
	e := n.extents[convention]
	mean, _ := strconv.ParseFloat(strconv.FormatFloat(e.total()/float64(e.count), 'f', min(e.decimals, 340)+2, 64), 64)
	s.Min, s.Max, s.Sum, s.Mean, s.Unit = formatNumber(e.least), formatNumber(e.most), formatNumber(e.total()), formatNumber(mean), n.unit
}

func (s *Summary) describeDates(d *spread) {
	names := [...]string{dayFirst: "the day first", monthFirst: "the month first"}
	span := func(e extent) string { return formatDay(e.least) + " to " + formatDay(e.most) }
	switch convention, known := d.convention(); {
	case known:
		s.Min, s.Max = formatDay(d.extents[convention].least), formatDay(d.extents[convention].most)
		if d.only[convention] != "" {
			s.Remarks = append(s.Remarks, fmt.Sprintf("read with %s, as in %s", names[convention], d.only[convention]))
		}
	case d.only[0] != "":
		s.Remarks = append(s.Remarks, fmt.Sprintf("no range, as %s has %s and %s %s", d.only[0], names[0], d.only[1], names[1]))
	default:
		s.Remarks = append(s.Remarks, fmt.Sprintf("%s is ambiguous: %s with %s, %s with %s", d.either, span(d.extents[0]), names[0], span(d.extents[1]), names[1]))
	}
}

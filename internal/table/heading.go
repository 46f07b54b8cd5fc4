package table

import (
	"slices"
	"strings"
)

const (
	// The heading is sought in the first headingRows of a sample of sampleRows.
	headingRows = 60
	sampleRows  = 200
	sampleBytes = 4 << 20
)

// A sample is the start of a table without its empty rows, from which the heading is found.
type sample struct {
	records []record
	kinds   [][]kind
	fills   []int
	// full is how many cells a complete row has filled.
	full int
}

func newSample(records []record) *sample {
	s := &sample{records: records}
	for _, r := range records {
		s.kinds, s.fills = append(s.kinds, kindsOf(r)), append(s.fills, r.filled())
	}
	// The fullest row alone may have a separator too many.
	sorted := slices.Sorted(slices.Values(s.fills))
	if s.full = sorted[max(0, len(sorted)-2)]; s.full == 1 && len(sorted) > 1 && records[len(records)-1].afterGap {
		s.full = sorted[len(sorted)-1]
	}
	return s
}

// A profile has, for each column, the kind of most of its values.
type profile []kind

func (s *sample) profileBelow(row int) (p profile) {
	var counts [][kindCount]int
	for _, kinds := range s.kinds[row+1:] {
		if more := len(kinds) - len(counts); more > 0 {
			counts = append(counts, make([][kindCount]int, more)...)
		}
		for column, k := range kinds {
			counts[column][k]++
		}
	}
	for _, count := range counts {
		// Among other numbers, one that could be a year is not.
		if count[numberKind] > count[yearKind]/4 {
			count[numberKind], count[yearKind] = count[numberKind]+count[yearKind], 0
		}
		commonest := emptyKind
		count[emptyKind], count[missingKind] = 0, 0
		for k := range kindCount {
			if count[k] > 0 && count[k] >= count[commonest] {
				commonest = k
			}
		}
		p = append(p, commonest)
	}
	return p
}

// compare counts a row's cells that are of their column's type, and those that are names above such a column.
func (p profile) compare(kinds []kind) (alike, unlike int) {
	for column, k := range kinds[:min(len(kinds), len(p))] {
		switch usual := p[column]; {
		case !usual.typed() || k == emptyKind:
		case k == usual || k == missingKind || k == numberKind && usual == yearKind:
			alike++
		default:
			unlike++
		}
	}
	return alike, unlike
}

func (s *sample) looksLikeData(row int) bool {
	alike, unlike := s.profileBelow(row).compare(s.kinds[row])
	return alike > unlike
}

// namesTypedColumns reports whether a row has names, and nothing else, above the columns of numbers and dates.
func (s *sample) namesTypedColumns(row int) bool {
	alike, unlike := s.profileBelow(row).compare(s.kinds[row])
	return alike == 0 && unlike > 0
}

// fill counts the empty corner above a column of row names as filled.
func (s *sample) fill(row int) int {
	if from, to := s.records[row].span(); from > 0 && to-from == s.fills[row] && row+1 < len(s.records) && s.fills[row+1] == s.fills[row]+1 {
		if below, end := s.records[row+1].span(); below == from-1 && end <= to {
			return s.fills[row] + 1
		}
	}
	return s.fills[row]
}

// findHeading returns the first wide row, unless a later one shows that row to be a note.
func (s *sample) findHeading() int {
	if s.full == 1 && slices.Max(s.fills) == 1 {
		return s.findLoneHeading()
	}
	limit := min(len(s.records), headingRows)
	best := 0
	for best < limit && s.fill(best)*2 <= s.full {
		best++
	}
	if best == limit {
		return 0
	}
	if above := best - 1; above >= 0 && !s.records[best].afterGap && s.looksLikeData(best) && (s.fills[above] > 1 || len(s.records[above].cells) > 1) {
		return above
	}
	dataRows := 0
	for row := best + 1; row < limit && dataRows < 3; row++ {
		if s.displaces(row, best) {
			best, dataRows = row, 0
		} else if s.fills[row] > 2 && s.looksLikeData(row) {
			dataRows++
		}
	}
	return best
}

// findLoneHeading is for one column, where a title is as wide as the data. Only its wording and a gap tell it apart.
func (s *sample) findLoneHeading() (row int) {
	for row+2 < len(s.records) && strings.HasPrefix(s.records[row].firstText(), "# ") && strings.Contains(s.records[row].firstText(), ":") {
		row++
	}
	next := row + 1
	if next+1 >= len(s.records) || s.records[next].line == s.records[row].line+countLineEnds(s.records[row].source)+1 || s.looksLikeData(next) {
		return row
	}
	if s.namesTypedColumns(next) || s.records[next].afterGap && strings.Contains(s.records[row].firstText(), " ") {
		return next
	}
	return row
}

// displaces reports whether row is a likelier heading than the earlier one, best.
func (s *sample) displaces(row, best int) bool {
	below := s.fills[row+1:]
	switch fill, afterGap := s.fill(row), s.records[row].afterGap; {
	case fill < s.fill(best) || fill < slices.Max(s.fills[:row]):
		return false
	case fill == s.fill(best):
		if s.areTitles(best, row) {
			return true
		}
		// Details such as "Account,123" above a table of two columns.
		if !s.namesTypedColumns(row) {
			return false
		}
		alike, unlike := s.fitBetween(best, row)
		return s.records[best].isLabelled() && alike == 0 ||
			afterGap && fill == 2 && (row <= len(below) && (alike < 2 || alike <= 2*unlike) || !s.namesAboveGap(best, row))
	case !afterGap && (slices.Contains(s.kinds[row], numberKind) || s.spansMostRows(best)):
		// It is a row of data with a separator too many.
		return false
	case s.namesTypedColumns(row):
		return true
	case s.looksLikeData(row) || len(below) == 0 || s.goesOnAsWide(best, row):
		return false
	default:
		asFull := 0
		for _, other := range below {
			if other >= fill {
				asFull++
			}
		}
		_, reach := s.records[best].span()
		_, further := s.records[row].span()
		return afterGap || s.records[best].remark || row > 1 && further > reach && asFull*5 >= len(below)*4
	}
}

// areTitles reports whether the rows from first up to one of names, row, are titles though they are as wide as the table.
// It takes two signs, as a heading and an odd first row can show any one.
func (s *sample) areTitles(first, row int) bool {
	names := s.records[row]
	if row+1 == len(s.records) || names.isLabelled() || slices.ContainsFunc(s.kinds[row], kind.typed) {
		return false
	}
	if !slices.ContainsFunc(s.records[first:row], func(r record) bool { return !r.isLabelled() || !strings.Contains(r.firstText(), ":") }) {
		return names.afterGap || row == first+1 && slices.ContainsFunc(s.kinds[first], kind.typed)
	}
	if row > first+1 || !s.namesTypedColumns(row) {
		return false
	}
	// A year may well name a column of numbers, but hardly one of words.
	p := s.profileBelow(row)
	for column, k := range s.kinds[first][:min(len(s.kinds[first]), len(p))] {
		if k.typed() && p[column] == textKind && names.afterGap {
			return true
		}
	}
	title := s.records[first]
	return title.isProseAbove(names) && (names.afterGap || strings.Contains(title.firstText(), " ") && hasDigit(title.source))
}

// fitBetween compares the rows between first and end, but for the labelled ones, with those below end.
// If they fit, end lies in the middle of a table.
func (s *sample) fitBetween(first, end int) (alike, unlike int) {
	p := s.profileBelow(end)
	for row := first + 1; row < end; row++ {
		if !s.records[row].isLabelled() {
			a, u := p.compare(s.kinds[row])
			alike, unlike = alike+a, unlike+u
		}
	}
	return alike, unlike
}

// goesOnAsWide reports whether most lines below a longer one, row, have the cells of best again.
func (s *sample) goesOnAsWide(best, row int) bool {
	width, same := len(s.records[best].cells), 0
	for _, r := range s.records[row+1:] {
		if len(r.cells) == width {
			same++
		}
	}
	return s.records[row].source != "" && len(s.records[row].cells) > width && same*2 > len(s.records)-row-1
}

// spansMostRows reports whether a row has a name for every cell of most rows below it.
func (s *sample) spansMostRows(row int) bool {
	from, to := s.records[row].span()
	within := 0
	for _, r := range s.records[row+1:] {
		if first, end := r.span(); first >= from && end <= to && (r.source == "" || len(r.cells) <= len(s.kinds[row])) {
			within++
		}
	}
	return s.fills[row] == to-from && !s.records[row].remark && within*2 > len(s.records)-row-1
}

// namesAboveGap reports whether the rows from first up to end are a table of their own.
func (s *sample) namesAboveGap(first, end int) bool {
	return (&sample{kinds: s.kinds[:end]}).namesTypedColumns(first)
}

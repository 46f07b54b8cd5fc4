package table

import (
	"slices"
	"strings"
)

// mostLevels is how many rows of names a pivot table is taken to have.
const mostLevels = 4

// A stack is a heading of several rows, from first to last.
type stack struct {
	first, last int
	// indexed is set when the last row names only the leading columns, as pandas writes it.
	indexed bool
}

// findStack returns the heading that row is part of, which may be that row alone.
func (s *sample) findStack(row int) stack {
	for last := min(row+mostLevels-1, len(s.records)-2); last >= row; last-- {
		if s.fills[last] < 2 || !s.namesTypedColumns(last) {
			continue
		}
		indexed := s.namesIndex(last + 1)
		if first := s.firstLevel(last, indexed); first <= row && first < last {
			if indexed {
				last++
			}
			return stack{first, last, indexed}
		}
	}
	if upper, ok := s.splitHeading(row); ok {
		return stack{first: upper, last: upper + 1}
	}
	return stack{first: row, last: row}
}

// firstLevel goes up from last over the rows whose groups tell repeated names apart. Above an index's names, an empty corner is enough.
func (s *sample) firstLevel(last int, indexed bool) int {
	first, p := last, s.profileBelow(last)
	for first > max(0, last-mostLevels+1) && !s.records[first].afterGap {
		above, names := s.records[first-1], s.names(stack{first: first, last: last})
		parts := countDistinct(headingNames(above, recordOf(names))) > countDistinct(names)
		if !p.isGrouped(above, names) || !parts && (!indexed || !above.at(0).blank()) {
			break
		}
		first--
	}
	return first
}

// isGrouped reports whether a name in groups stands for two different ones over columns of values, by a gap or by being repeated.
func (p profile) isGrouped(groups record, names []string) bool {
	for column := 1; column < min(len(p), len(names)); column++ {
		group, next := groups.at(column-1), groups.at(column)
		if p[column-1].typed() && p[column].typed() && names[column-1] != names[column] && !group.blank() && (next.blank() || next == group) {
			return true
		}
	}
	return false
}

// namesIndex reports whether a row has words in its leading cells only. Titles of sections do too, but there are several.
func (s *sample) namesIndex(row int) bool {
	from, to := s.records[row].span()
	return from == 0 && to == s.fills[row] && to+2 <= s.full && !s.records[row].afterGap && !slices.ContainsFunc(s.kinds[row], kind.typed) &&
		row+1 < len(s.records) && slices.Min(s.fills[row+1:]) > to
}

func (s *sample) names(h stack) []string {
	if h.indexed {
		names, index := s.names(stack{first: h.first, last: h.last - 1}), headingNames(record{}, s.records[h.last])
		for column, name := range index[:min(len(index), len(names))] {
			if name != "" {
				names[column] = name
			}
		}
		return names
	}
	names := headingNames(record{}, s.records[h.last])
	for row := h.last - 1; row >= h.first; row-- {
		names = headingNames(s.records[row], recordOf(names))
	}
	return names
}

func recordOf(texts []string) (r record) {
	for _, text := range texts {
		r.cells = append(r.cells, cell{text: text})
	}
	return r
}

func countDistinct(names []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(names))))
}

// splitHeading returns the upper row of a heading in two, such as "Name" and "Sales" above "Q1" and "Q2", if row is either of them.
func (s *sample) splitHeading(row int) (upper int, ok bool) {
	for _, upper := range []int{row, row - 1} {
		lower := upper + 1
		if upper < 0 || lower >= len(s.records) || s.records[lower].afterGap || s.fills[upper] < 2 || s.fills[lower] < 2 || !s.namesTypedColumns(lower) {
			continue
		}
		// One name stands for both rows, and a group reaches on over a column of values. Data with a gap shows only the first.
		alone, reaches, inGroup, p := false, false, false, s.profileBelow(lower)
		for column := range max(len(s.kinds[upper]), len(s.kinds[lower])) {
			above, below := !s.records[upper].at(column).blank(), !s.records[lower].at(column).blank()
			inGroup = below && (above || inGroup)
			alone, reaches = alone || above && !below, reaches || inGroup && !above && column < len(p) && p[column].typed()
		}
		if alone && reaches {
			return upper, true
		}
	}
	return 0, false
}

// headingNames joins each name to that of the group above it, which reaches to the next group.
func headingNames(groups, heading record) []string {
	names, group := make([]string, max(len(groups.cells), len(heading.cells))), ""
	for column := range names {
		name := strings.TrimSpace(heading.at(column).text)
		if c := groups.at(column); !c.blank() || name == "" {
			group = strings.TrimSpace(c.text)
		}
		names[column] = strings.Clone(strings.TrimSpace(group + " " + name))
	}
	return names
}

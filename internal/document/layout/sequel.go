package layout

import (
	"math"
	"slices"
)

// A Grid is where the columns of a page's last table stand, for the page on which it may go on.
type Grid []Box

// headLines is how many lines of a running head may stand above the rest of a table.
const headLines = 8

// A sequel links a page's tables to those of its neighbours.
type sequel struct {
	// before returns the Grid of the page before. It may be slow, or nil.
	before func() Grid
	last   Grid
	// lines counts those that are written.
	lines int
}

// withColumnsBefore gives a table that goes on from the page before the columns that are empty on this one.
// above counts the lines above it in its region.
func (p *page) withColumnsBefore(columns []column, cells [][]*phrase, above int) (all []column, added bool) {
	if p.before != nil && p.lines+above <= headLines && len(columns) >= 2 && len(columns)+len(cells) > 3 && !p.hasHeading(columns, cells) {
		grid := p.before()
		// Facing pages may have different margins.
		for _, shifted := range []bool{false, true} {
			if len(grid) > len(columns) && !added && (!shifted || len(columns) > 2) {
				columns, added = grid.fill(columns, shifted, 0.5*p.size)
			}
		}
	}
	if len(columns) > 2 && (added || len(cells) > 1) {
		p.last = nil
		for _, c := range columns {
			p.last = append(p.last, c.Box)
		}
	}
	return columns, added
}

// hasHeading is true if the first line has words in every column, and some of those hold numbers.
func (p *page) hasHeading(columns []column, cells [][]*phrase) bool {
	return len(cells[0]) == len(columns) && slices.ContainsFunc(columns, func(c column) bool { return 2*c.numbers >= len(c.lines) }) &&
		!slices.ContainsFunc(cells[0], func(ph *phrase) bool { return isNumeric(p.spell(ph.words)) })
}

// fill adds its columns to the given ones, if each of those is in line with one of its own by an edge or the middle.
func (g Grid) fill(columns []column, shifted bool, slack float64) ([]column, bool) {
	shift := 0.0
	if shifted {
		shift = columns[0].Left - g[0].Left
	}
	var all []column
	rest := columns
	for _, b := range g {
		b.Left, b.Right = b.Left+shift, b.Right+shift
		if len(rest) == 0 || rest[0].shareX(b) <= 0 {
			if len(all) > 0 && all[len(all)-1].shareX(b) > 0 {
				return columns, false
			}
			all = append(all, column{Box: b})
			continue
		}
		left, right := rest[0].Left-b.Left, rest[0].Right-b.Right
		if min(math.Abs(left), math.Abs(right), math.Abs(left+right)/2) > slack {
			return columns, false
		}
		all, rest = append(all, rest[0]), rest[1:]
	}
	if len(rest) > 0 {
		return columns, false
	}
	return all, true
}

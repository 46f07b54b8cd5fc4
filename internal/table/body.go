package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/amount"
)

// A body takes the rows of data: it keeps those that were asked for, and tallies all.
type body struct {
	profile    profile
	rows       [][]string
	keptWeight int
	tallies    []*tally
	tallied    int
	// last is tallied only when it is known not to hold the totals.
	last                                              record
	long, short, swallowing, headings, labelledTotals occurrences
	// nextTable is the first line that looks like the heading of another table.
	nextTable int
}

func (b *builder) accept(r record) {
	if b.table.Count > 0 {
		b.body.tally(b.body.last, len(b.names))
	}
	b.table.Count++
	b.body.last = r
	b.noticeOddities(r)
	if b.table.Count <= b.opts.Offset || len(b.body.rows) == b.opts.Limit || b.body.keptWeight > maxKeptBytes {
		return
	}
	// A copy lets go of the buffer that a cell is part of.
	cells := make([]string, len(r.cells))
	for i, c := range r.cells {
		cells[i] = strings.Clone(c.text)
	}
	b.body.rows, b.body.keptWeight = append(b.body.rows, cells), b.body.keptWeight+r.weight()+2*cellOverhead
}

func (d *body) tally(r record, width int) {
	d.tallied++
	for len(d.tallies) < len(r.cells) {
		d.tallies = append(d.tallies, new(tally))
	}
	room := roomForValues(max(width, len(d.tallies)))
	for column, c := range r.cells {
		d.tallies[column].add(c, d.tallied, room)
	}
	if isTotalsLabel(r.firstText()) {
		d.labelledTotals.add("Row %d", d.tallied)
	}
}

func (b *builder) noticeOddities(r record) {
	d, width := &b.body, len(b.heading.cells)
	switch _, reach := r.span(); {
	case r.source == "" || width == 0:
	case reach > width:
		d.long.add("Line %d", r.line)
	case len(r.cells) < len(b.names) && b.names[len(r.cells)] != "":
		d.short.add("Line %d", r.line)
	}
	if b.repeatsHeading(r) {
		d.headings.add("Row %d", b.table.Count)
	} else if r.afterGap && d.nextTable == 0 && b.table.Count > 1 && r.filled() > 1 {
		if alike, unlike := d.profile.compare(kindsOf(r)); alike == 0 && unlike > 0 {
			d.nextTable = r.line
		}
	}
	if b.table.Count == 1 && d.holdsLabels(r) {
		b.note(Note{Text: "Row 1 may hold units or names, and is counted as data", Override: fmt.Sprintf("heading=%d makes it the heading", r.line)})
	} else if b.table.Count == 1 && b.opts.Heading == 0 && b.mayBeTitleAbove(r) {
		b.note(Note{
			Text:     fmt.Sprintf("The heading, %s, may be a title", b.place(b.heading.line)),
			Override: fmt.Sprintf("heading=%d takes the next row for it", r.line),
		})
	}
	if width > 2 && swallowsLines(r, string(b.table.Separator), width) {
		d.swallowing.add("Line %d", r.line)
	}
}

// mayBeTitleAbove reports whether the first row could name every column, and it or the heading shows a sign of that.
func (b *builder) mayBeTitleAbove(first record) bool {
	kinds := kindsOf(first)
	if b.heading.filled() < 2 || first.filled() != b.heading.filled() || b.heading.at(0).blank() != first.at(0).blank() || slices.ContainsFunc(kinds, kind.typed) {
		return false
	}
	alike, unlike := b.body.profile.compare(kinds)
	dated := slices.ContainsFunc(b.heading.cells, func(c cell) bool {
		words := strings.Fields(c.text)
		return kindOf(c) == dateKind || len(words) > 0 && kindOf(cell{text: words[len(words)-1]}) == yearKind
	})
	return alike == 0 && (unlike > 0 || first.afterGap || dated || b.heading.isProseAbove(first))
}

// holdsLabels reports whether a row has words and no values in the columns of numbers and dates: in several, or with nothing else.
func (d *body) holdsLabels(r record) bool {
	kinds := kindsOf(r)
	_, unlike := d.profile.compare(kinds)
	return !slices.ContainsFunc(kinds, kind.typed) && (unlike > 1 || unlike == 1 && r.filled() == 1)
}

// swallowsLines reports whether each line of a record would be a row by itself, as between two stray quotes.
func swallowsLines(r record, separator string, width int) bool {
	if !strings.Contains(r.source, "\n") {
		return false
	}
	for line := range strings.Lines(r.source) {
		if strings.Count(line, separator) != width-1 {
			return false
		}
	}
	return true
}

func (b *builder) finishBody() {
	d := &b.body
	known, possible := d.judgeLast()
	if b.table.EndsInTotals = known; known {
		b.note(Note{Text: fmt.Sprintf("The last row holds the totals of the %s above it, and is not taken as data", amount.Of(d.tallied, "row"))})
	} else if b.table.Count > 0 {
		d.tally(d.last, len(b.names))
	}
	if possible && d.labelledTotals.count == 0 {
		d.labelledTotals.add("Row %d", d.tallied)
	}
	if d.long.count > 0 {
		b.note(Note{Risky: true, Text: fmt.Sprintf("%s has more cells than the heading's %d, so cells may have shifted: one that holds %q needs quotes",
			&d.long, len(b.heading.cells), b.table.Separator)})
	}
	if d.swallowing.count > 0 {
		b.note(Note{Risky: true, Text: d.swallowing.String() + " opens a quoted cell that takes in what look like further rows; its quote may be a stray one"})
	}
	if d.short.count > 0 {
		b.note(Note{Text: d.short.String() + " has fewer cells than the heading; the last columns were left empty"})
	}
	if d.headings.count > 0 {
		b.note(Note{Risky: true, Text: d.headings.String() + " repeats the heading and is counted as data"})
	}
	if d.labelledTotals.count > 0 {
		b.note(Note{Text: d.labelledTotals.String() + " may hold totals and is counted as data"})
	}
	if d.nextTable > 0 {
		b.note(Note{
			Text:     fmt.Sprintf("Another table seems to begin at %s, and its rows are counted with this one's", b.place(d.nextTable)),
			Override: fmt.Sprintf("heading=%d reads it alone", d.nextTable), Risky: true,
		})
	}
}

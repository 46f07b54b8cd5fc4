package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A builder makes a Table of the records that the reader of a format gives it.
// They wait in sample until the heading is known, then pass through footer and body.
type builder struct {
	ctx   context.Context
	opts  Options
	table Table

	// named is set once names holds the heading, and fixed when the format itself gives that.
	named, fixed bool
	names        []string
	heading      record
	sample       []record
	sampleWeight int
	// doubleSpaced is set for a file with an empty line after every row, where one means nothing.
	afterGap, doubleSpaced bool
	above                  excerpt
	footer                 footer
	body                   body
	work                   int64
}

func (b *builder) note(n Note) { b.table.Notes = append(b.table.Notes, n) }

// place names a line as the user of this format would.
func (b *builder) place(line int) string {
	switch b.table.Format {
	case XLSX:
		return "sheet row " + strconv.Itoa(line)
	case JSON, JSONLines:
		return "list " + strconv.Itoa(line)
	default:
		return "line " + strconv.Itoa(line)
	}
}

// name sets the columns of a format that has no heading to find. Every record is then a row.
func (b *builder) name(names []string) { b.names, b.named, b.fixed = names, true, true }

func (b *builder) add(r record) error {
	if b.work += int64(r.weight()); b.work > maxCellBytes {
		return errors.New("it is too large: its cells add up to gigabytes; split it")
	}
	switch {
	case b.ctx.Err() != nil:
		return context.Cause(b.ctx)
	case len(r.cells) > maxColumns:
		return fmt.Errorf("it has more than %d columns, which is too many for a table", maxColumns)
	case b.fixed:
		b.accept(r)
		return nil
	case r.filled() == 0:
		b.afterGap = b.afterGap || r.source != `""`
		return nil
	}
	r.afterGap, b.afterGap = b.afterGap && !b.doubleSpaced, false
	switch {
	case b.named:
		b.footer.add(r, b.accept)
	case r.line < b.opts.Heading:
		b.above.add(r)
	default:
		b.sample, b.sampleWeight = append(b.sample, r), b.sampleWeight+r.weight()
		if len(b.sample) == sampleRows || b.sampleWeight > sampleBytes {
			return b.settleHeading()
		}
	}
	return nil
}

func (b *builder) settleHeading() error {
	b.doubleSpaced = len(b.sample) > 2 && !slices.ContainsFunc(b.sample[1:], func(r record) bool { return !r.afterGap })
	for i := range b.sample {
		b.sample[i].afterGap = b.sample[i].afterGap && !b.doubleSpaced
	}
	s := newSample(b.sample)
	last := -1
	switch {
	case b.opts.Heading == 0:
		last = b.guessHeading(s)
	case b.opts.Heading == s.records[0].line:
		last, b.names = 0, headingNames(record{}, s.records[0])
	case b.opts.Heading != NoHeading:
		return fmt.Errorf("no heading begins at %s; the next row is %s", b.place(b.opts.Heading), b.place(s.records[0].line))
	}
	if last >= 0 {
		b.heading = s.records[last]
		// The last of several rows may name fewer columns than they all do.
		if more := len(b.names) - len(b.heading.cells); more > 0 {
			b.heading.cells = append(b.heading.cells, make([]cell, more)...)
		}
	}
	if b.above.count > 0 {
		b.note(Note{
			Text:     fmt.Sprintf("Left out above the heading in %s: %s", b.place(b.heading.line), &b.above),
			Override: "heading=N names another, heading=0 none",
		})
	}
	b.body.profile = s.profileBelow(last)
	b.footer = footer{profile: b.body.profile, full: s.full, keepAll: b.opts.Heading != 0}
	b.named, b.sample = true, nil
	for _, r := range s.records[last+1:] {
		b.footer.add(r, b.accept)
	}
	return nil
}

// guessHeading returns the index of the heading's last row.
func (b *builder) guessHeading(s *sample) int {
	h := s.findStack(s.findHeading())
	first, last := h.first, h.last
	if first < last {
		text := fmt.Sprintf("The names from %s to %s were joined into one heading", b.place(s.records[first].line), b.place(s.records[last].line))
		if corner := s.names(stack{first: first, last: last - 1})[0]; h.indexed && corner != "" {
			text += ", without its corner " + quote(corner)
		}
		b.note(Note{Text: text, Override: "heading=N takes one alone"})
	}
	for _, r := range s.records[:first] {
		b.above.add(r)
	}
	b.names = s.names(h)
	if s.looksLikeData(last) {
		b.note(Note{
			Text:     fmt.Sprintf("The heading, %s, looks like data and is not counted as a row", b.place(s.records[last].line)),
			Override: "heading=0 counts it",
		})
	}
	return last
}

func (b *builder) finish() (*Table, error) {
	switch {
	case b.named:
	case len(b.sample) > 0:
		if err := b.settleHeading(); err != nil {
			return nil, err
		}
	case b.above.count > 0:
		return nil, fmt.Errorf("no heading begins at %s; the last row is %s", b.place(b.opts.Heading), b.place(b.above.to))
	}
	if below := b.footer.finish(b.accept); below.count > 0 {
		b.note(Note{
			Text:     fmt.Sprintf("Left out as notes from %s on: %s", b.place(below.from), &below),
			Override: fmt.Sprintf("heading=%d keeps them", b.heading.line),
		})
	}
	if b.footer.doubtful.count > 0 {
		b.note(Note{Text: b.footer.doubtful.String() + " may be a note and is counted as data"})
	}
	b.finishBody()
	b.finishColumns()
	return &b.table, nil
}

// finishColumns drops those with neither a name nor a value, and gives every row the rest.
func (b *builder) finishColumns() {
	t, tallies := &b.table, b.body.tallies
	var kept []int
	var twice []string
	seen := map[string]int{}
	t.Columns, t.Rows = []string{}, [][]string{}
	marks := decimalMarks(tallies)
	for column := range max(len(b.names), len(tallies)) {
		name, values := "", new(tally)
		if column < len(b.names) {
			name = b.names[column]
		}
		if column < len(tallies) {
			values = tallies[column]
		}
		if name == "" && values.filled == 0 && b.body.last.at(column).blank() {
			continue
		}
		if name == "" {
			name = "column " + strconv.Itoa(len(kept)+1)
		}
		if seen[name]++; seen[name] == 2 {
			twice = append(twice, quote(name))
		}
		kept, t.Columns = append(kept, column), append(t.Columns, name)
		t.Summaries = append(t.Summaries, values.summary(name, b.body.tallied, marks))
	}
	if twice != nil {
		b.note(Note{Text: "Several columns are named " + listSome(twice, len(twice))})
	}
	rows := b.body.rows
	for i, cells := range rows[:min(len(rows), maxKeptBytes/cellOverhead/max(1, len(kept)))] {
		if len(cells) != len(kept) || len(kept) > 0 && kept[len(kept)-1] != len(kept)-1 {
			rows[i] = pick(cells, kept)
		}
		t.Rows = rows[:i+1]
	}
}

func pick(cells []string, columns []int) []string {
	picked := make([]string, len(columns))
	for i, column := range columns {
		if column < len(cells) {
			picked[i] = cells[column]
		}
	}
	return picked
}

func (b *builder) repeatsHeading(r record) bool {
	return len(b.heading.cells) > 1 && slices.EqualFunc(r.cells, b.heading.cells, func(a, b cell) bool { return strings.EqualFold(a.text, b.text) })
}

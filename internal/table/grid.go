package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/amount"
)

// A Grid is a table to be written. Each row has a Value for each column, nil where it has none.
type Grid struct {
	Columns []string
	Rows    [][]Value
	// Omitted are the keys that the chosen columns leave out.
	Omitted []string
}

// NewGrid arranges objects by their keys, and lists by position. Without columns,
// the keys name them in the order in which they first appear, or else the first list does.
func NewGrid(columns []string, items []Value) (*Grid, error) {
	if len(columns) == 0 && len(items) > 0 && items[0].isList() {
		for value := range items[0].parts() {
			columns = append(columns, value.String())
		}
		items = items[1:]
	}
	var keys keyIndex
	for _, name := range columns {
		keys.add(name)
	}
	g, used := new(Grid), map[int]bool{}
	for i, item := range items {
		row, err := arrange(&keys, item, len(columns))
		if err != nil {
			return nil, fmt.Errorf("row %d %w", i+1, err)
		}
		for column, value := range row {
			used[column] = used[column] || value != nil
		}
		g.Rows = append(g.Rows, row)
	}
	if g.Columns = keys.names; len(columns) > 0 {
		g.Columns, g.Omitted = columns, keys.names[len(columns):]
	}
	for column, name := range g.Columns {
		if !used[column] && len(g.Omitted) > 0 {
			return nil, fmt.Errorf("no row has the key %s, though they have %s; give columns exactly as the keys are, or the rows as lists",
				quote(name), listSome(g.Omitted, len(g.Omitted)))
		}
	}
	switch width := len(g.Columns); {
	case width == 0:
		return nil, errors.New("there are no columns; name them, or give rows that are objects")
	case width > maxColumns || width*len(g.Rows) > 50_000_000:
		return nil, fmt.Errorf("%d columns are too many; give every row the same keys", width)
	}
	for i, row := range g.Rows {
		g.Rows[i] = append(row, make([]Value, max(0, len(g.Columns)-len(row)))...)[:len(g.Columns)]
	}
	return g, nil
}

func arrange(keys *keyIndex, item Value, width int) ([]Value, error) {
	switch {
	case item.isObject():
		return keys.spread(nil, item), nil
	case item.isList():
		row := slices.Collect(item.parts())
		if len(row) > width {
			return nil, fmt.Errorf("has %s for %s; name every column", amount.Of(len(row), "cell"), amount.Of(width, "column"))
		}
		return row, nil
	case width == 1:
		return []Value{item}, nil
	}
	return nil, fmt.Errorf(`is %s; make each row an object such as {"name":"Ann"} or a list such as ["Ann"]`, clip(string(item), quotedBytes))
}

// Encode returns the file. sheet is for XLSX, and may be "".
func (g *Grid) Encode(format Format, sheet string) ([]byte, error) {
	switch format {
	case CSV:
		return g.delimited(','), nil
	case TSV:
		return g.delimited('\t'), nil
	case JSON, JSONLines:
		return g.json(format == JSONLines), nil
	case Markdown:
		return g.markdown(), nil
	case XLSX:
		return g.workbook(sheet)
	}
	return nil, fmt.Errorf("there is no format %q", format)
}

// withHeading returns the names and then the rows.
func (g *Grid) withHeading() [][]Value {
	heading := make([]Value, len(g.Columns))
	for i, name := range g.Columns {
		heading[i] = Text(name)
	}
	return append([][]Value{heading}, g.Rows...)
}

// Distinct returns names with a number after each repetition, as in "price (2)".
func Distinct(names []string) []string {
	names = slices.Clone(names)
	taken, repeats := map[string]bool{}, map[string]int{}
	for _, name := range names {
		taken[name] = true
	}
	for i, name := range names {
		if repeats[name]++; repeats[name] == 1 {
			continue
		}
		for number := repeats[name]; taken[names[i]]; number++ {
			names[i] = strings.TrimSpace(name + " (" + strconv.Itoa(number) + ")")
		}
		taken[names[i]] = true
	}
	return names
}

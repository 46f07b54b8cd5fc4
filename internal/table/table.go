// Package table reads a table of text from a file as people save it.
package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes bounds a file, which is held in memory whole.
const maxBytes = 64 << 20

// A Table has as many cells in each row as it has columns.
type Table struct {
	Columns []string
	Rows    [][]string
}

// Read takes CSV with a heading line. It finds the encoding and the separator, and drops rows that are blank.
func Read(path string) (Table, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return Table{}, err
	case !info.Mode().IsRegular():
		return Table{}, fmt.Errorf("%s is not a file", path)
	case info.Size() > maxBytes:
		return Table{}, fmt.Errorf("%s is larger than %d MB; split it", path, maxBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Table{}, err
	}
	t, err := parse(data)
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func decode(data []byte) (string, error) {
	fallback := charmap.Windows1252.NewDecoder()
	if utf8.Valid(data) {
		fallback = unicode.UTF8.NewDecoder()
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(fallback), data)
	if err != nil || bytes.ContainsRune(data, 0) {
		return "", errors.New("it is not CSV text; save the table as CSV")
	}
	if !bytes.ContainsRune(data, '\n') {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return string(data), nil
}

// separator goes by Excel's own "sep=" line, else by the heading's commonest outside quotes.
func separator(text string) (sep rune, rest string) {
	heading, below, _ := strings.Cut(strings.TrimLeft(text, "\r\n"), "\n")
	if named, ok := strings.CutPrefix(strings.TrimSuffix(heading, "\r"), "sep="); ok && len(named) == 1 {
		// The line feed keeps the line numbers right.
		return rune(named[0]), "\n" + below
	}
	counts, quoted := map[rune]int{}, false
	for _, r := range heading {
		if quoted = quoted != (r == '"'); !quoted {
			counts[r]++
		}
	}
	return slices.MaxFunc([]rune{',', ';', '\t', '|'}, func(a, b rune) int { return counts[a] - counts[b] }), text
}

func parse(data []byte) (t Table, err error) {
	text, err := decode(data)
	if err != nil {
		return t, err
	}
	sep, text := separator(text)
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = sep, -1, sep != '\t'
	blank := func(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
	for {
		cells, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && t.Columns == nil:
			return t, errors.New("it is empty; its first line must name the columns")
		case errors.Is(err, io.EOF):
			return t, nil
		case err != nil:
			return t, fmt.Errorf("%w; put a cell that holds a quote in quotes, and double that quote", err)
		case blank(cells):
		case t.Columns == nil:
			for _, name := range cells {
				t.Columns = append(t.Columns, strings.TrimSpace(name))
			}
		case len(cells) > len(t.Columns) && !blank(cells[len(t.Columns):]):
			line, _ := reader.FieldPos(0)
			return t, fmt.Errorf("line %d has %d cells for %d columns; put a cell that holds %q in quotes, and remove any title above the heading", line, len(cells), len(t.Columns), sep)
		default:
			t.Rows = append(t.Rows, append(cells, make([]string, len(t.Columns))...)[:len(t.Columns)])
		}
	}
}

package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/dustin/go-humanize"
)

// A Format is a way of saving a table.
type Format string

// The formats that are read and written.
const (
	CSV       Format = "CSV"
	TSV       Format = "TSV"
	JSON      Format = "JSON"
	JSONLines Format = "JSON Lines"
	Markdown  Format = "Markdown"
	XLSX      Format = "XLSX"
)

const (
	maxFileBytes = 2 << 30
	// maxRowBytes bounds what a parser holds at once.
	maxRowBytes = 8 << 20
	// maxColumns is that of a spreadsheet.
	maxColumns = 16_384
	// maxKeptBytes bounds Table.Rows, with cellOverhead counted for each cell.
	maxKeptBytes = 32 << 20
	cellOverhead = 16
	// maxCellBytes bounds the work on a small file that refers to one long text, or to a far column, millions of times.
	maxCellBytes = 8 << 30
)

// NoHeading is the Options.Heading that makes every row one of data.
const NoHeading = -1

// Options choose the rows to keep and override guesses. The zero value guesses all and keeps all that it can.
type Options struct {
	// Sheet is a name, or a number from 1: of a worksheet, a table in Markdown or a list in JSON.
	Sheet string
	// Offset rows are skipped and at most Limit kept. Every row is counted and summarised.
	Offset, Limit int
	// Heading is the line, or the sheet's row, that names the columns. With it, no row below is taken for a note.
	Heading   int
	Separator rune
	// Encoding is a name that browsers know, such as "shift_jis".
	Encoding string
}

// A Table has as many cells in each row as it has columns.
type Table struct {
	Format Format
	// Encoding and Separator are set for the formats that have one.
	Encoding  string
	Separator rune
	// Sheet is the one of Sheets that was read.
	Sheet  string
	Sheets []Sheet
	// Columns are as the file names them, twice if it does. One with no name is called "column 3".
	Columns []string
	// Rows are those that Options chose, as far as they fit in memory.
	Rows [][]string
	// Count is the number of rows in the whole table.
	Count int
	// EndsInTotals is set when the last row adds up the others. It is in Rows and Count, and not in Summaries.
	EndsInTotals bool
	// Summaries has one entry for each column.
	Summaries []Summary
	Notes     []Note
}

// A Sheet is one of the tables in a file.
type Sheet struct {
	Name   string `json:"name"`
	Hidden bool   `json:"hidden,omitempty"`
}

// A Note tells of something that was left out, guessed or odd.
type Note struct {
	Text string
	// Override names the option that reads the file another way.
	Override string
	// Risky is set when cells may be wrong or in the wrong columns.
	Risky bool
}

func (n Note) String() string {
	if n.Override == "" {
		return n.Text + "."
	}
	return n.Text + "; " + n.Override + "."
}

var errEmpty = errors.New("it is empty")

// Read reads a file to its end.
func Read(ctx context.Context, file io.ReaderAt, size int64, opts Options) (*Table, error) {
	if size > maxFileBytes {
		return nil, fmt.Errorf("it is too large: %s, where %s is the most; split it", humanize.IBytes(uint64(size)), humanize.IBytes(maxFileBytes))
	}
	if opts.Limit <= 0 {
		opts.Limit = math.MaxInt
	}
	b := &builder{ctx: ctx, opts: opts}
	if err := readByContent(b, io.NewSectionReader(file, 0, size)); err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, err
	}
	return b.finish()
}

// ReadAll returns every row of data in a file, for a caller that acts on them. So it
// leaves out a row of totals, and refuses a file whose cells may be in the wrong place.
func ReadAll(ctx context.Context, path string) (*Table, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	t, err := Read(ctx, file, info.Size(), Options{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, note := range t.Notes {
		if note.Risky {
			return nil, fmt.Errorf("%s: %s; correct the file, or save it as XLSX", path, note.Text)
		}
	}
	if len(t.Rows) < t.Count {
		return nil, fmt.Errorf("%s has more rows than fit in memory; split it", path)
	}
	if t.EndsInTotals {
		t.Rows = t.Rows[:len(t.Rows)-1]
	}
	return t, nil
}

package tables

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/internal/table"
)

const (
	// With no limit, a script gets all the rows of a file of up to modestBytes, and firstRows of a larger one.
	modestBytes = 8 << 20
	firstRows   = 1000
)

type readArgs struct {
	Path      string   `json:"path"`
	Sheet     string   `json:"sheet,omitempty" alias:"sheet_name,worksheet,tab,table"`
	Offset    int      `json:"offset,omitempty" desc:"Rows to skip" alias:"skip_rows,start"`
	Limit     int      `json:"limit,omitempty" alias:"max_rows,rows,nrows,count,head"`
	Columns   []string `json:"columns,omitempty" alias:"column,cols,fields,usecols"`
	Heading   *int     `json:"heading,omitempty" alias:"header_row,heading_row,header_line"`
	Separator string   `json:"separator,omitempty" alias:"delimiter,sep"`
	Encoding  string   `json:"encoding,omitempty" alias:"charset"`
	// Resume is the byte of the first row's line to go on from, for a row that no one result holds.
	Resume int `json:"resume,omitempty"`
	judged place.Judged
}

func (a *readArgs) Access(env *tool.Env) (tool.Access, error) { return a.judged.Reading(env, a.Path) }

// ReadData is the result of read_structured_file for a script.
type ReadData struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
	// TotalRows counts the whole table. NextOffset is set when rows follow those given.
	TotalRows  int `json:"total_rows"`
	NextOffset int `json:"next_offset,omitempty"`
	// EndsInTotals is set when the table's last row adds up the others, so that a script can leave it out.
	EndsInTotals bool          `json:"ends_in_totals,omitempty"`
	Format       table.Format  `json:"format"`
	Sheet        string        `json:"sheet,omitempty"`
	Sheets       []table.Sheet `json:"sheets,omitempty"`
	// Summaries has one entry for each column.
	Summaries []table.Summary `json:"summaries,omitempty"`
	Notes     []string        `json:"notes,omitempty"`
}

func read(ctx context.Context, env *tool.Env, args readArgs) (tool.Result, error) {
	opts, err := args.options()
	if err != nil {
		return tool.Result{}, err
	}
	path := args.judged[args.Path]
	file, info, err := place.Open(env, path)
	if err != nil {
		return tool.Result{}, place.Explain(ctx, env, path, err)
	}
	defer file.Close()

	result := tool.Result{Untrusted: filepath.Base(path)}
	t, offset, err := readWindow(ctx, file, info.Size(), opts)
	var numbers []int
	if err == nil {
		numbers, err = keepColumns(t, args.Columns)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", env.Display(path), err)
	}
	v := view{Table: t, name: env.Display(path), numbers: numbers, offset: offset, resume: max(0, args.Resume), first: args.Offset <= 0 && args.Resume <= 0}
	data := ReadData{Columns: t.Columns, Rows: t.Rows, TotalRows: t.Count, Format: t.Format, Sheet: t.Sheet, Sheets: t.Sheets, Summaries: t.Summaries}
	data.EndsInTotals = t.EndsInTotals
	if next := offset + len(t.Rows); next < t.Count {
		data.NextOffset = next
	}
	for _, note := range t.Notes {
		data.Notes = append(data.Notes, note.String())
	}
	result.Output, result.Data = v.render(env.Limit), data
	return result, nil
}

// readWindow counts a negative offset from the end, and returns the offset that it used.
func readWindow(ctx context.Context, file io.ReaderAt, size int64, opts table.Options) (*table.Table, int, error) {
	if opts.Offset < 0 {
		counting := opts
		counting.Offset, counting.Limit = 0, 1
		t, err := table.Read(ctx, file, size, counting)
		if err != nil {
			return nil, 0, err
		}
		opts.Offset = max(0, t.Count+opts.Offset)
	}
	if opts.Limit <= 0 && size > modestBytes {
		opts.Limit = firstRows
	}
	t, err := table.Read(ctx, file, size, opts)
	if err == nil && opts.Limit <= 0 && opts.Offset+len(t.Rows) < t.Count {
		t.Rows = slices.Clone(t.Rows[:min(len(t.Rows), firstRows)])
	}
	return t, opts.Offset, err
}

func (a *readArgs) options() (table.Options, error) {
	opts := table.Options{Sheet: a.Sheet, Offset: a.Offset, Limit: a.Limit, Encoding: a.Encoding}
	if a.Heading != nil {
		if opts.Heading = *a.Heading; opts.Heading <= 0 {
			opts.Heading = table.NoHeading
		}
	}
	separator := a.Separator
	if named, ok := map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t", "pipe": "|", "space": " "}[strings.ToLower(separator)]; ok {
		separator = named
	}
	if separator == "" {
		return opts, nil
	}
	if utf8.RuneCountInString(separator) > 1 || strings.ContainsAny(separator, "\"\r\n") {
		return opts, fmt.Errorf(`separator is one character other than a quote, such as ";" or "\t", not %q`, separator)
	}
	opts.Separator, _ = utf8.DecodeRuneInString(separator)
	return opts, nil
}

// keepColumns narrows t to the wanted ones, and returns the number that each had.
func keepColumns(t *table.Table, wanted []string) (numbers []int, err error) {
	if len(wanted) == 0 {
		return numbersFrom(1, len(t.Columns)), nil
	}
	names := table.Distinct(t.Columns)
	for _, entry := range wanted {
		found, err := findColumns(names, entry)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, found...)
	}
	seen := map[int]bool{}
	numbers = slices.DeleteFunc(numbers, func(number int) (again bool) {
		again, seen[number] = seen[number], true
		return again
	})
	t.Columns, t.Summaries = pick(t.Columns, numbers), pick(t.Summaries, numbers)
	for i, row := range t.Rows {
		t.Rows[i] = pick(row, numbers)
	}
	return numbers, nil
}

// findColumns takes a name, a number from 1, a range such as 3-5, or several of them with commas.
func findColumns(names []string, entry string) ([]int, error) {
	i := slices.Index(names, entry)
	if entry = strings.TrimSpace(entry); i < 0 {
		i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, entry) })
	}
	if i >= 0 {
		return []int{i + 1}, nil
	}
	if first, rest, several := strings.Cut(entry, ","); several {
		found, err := findColumns(names, first)
		if err != nil {
			return nil, err
		}
		more, err := findColumns(names, rest)
		return append(found, more...), err
	}
	first, last, isRange := strings.Cut(entry, "-")
	from, _ := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	if !isRange {
		to = from
	}
	if from < 1 || from > min(to, len(names)) {
		return nil, fmt.Errorf("it has no column %q among %s%s", entry, textfile.Clip(strings.Join(names, ", "), 200), suggest.Hint(entry, names))
	}
	return numbersFrom(from, min(to, len(names))), nil
}

func numbersFrom(first, last int) (numbers []int) {
	for number := first; number <= last; number++ {
		numbers = append(numbers, number)
	}
	return numbers
}

func pick[T any](all []T, numbers []int) []T {
	picked := make([]T, len(numbers))
	for i, number := range numbers {
		picked[i] = all[number-1]
	}
	return picked
}

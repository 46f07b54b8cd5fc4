package table

import (
	"slices"
	"strconv"
	"strings"
)

// A cell is a value as a file gives it.
type cell struct {
	text string
	// number is set where the format says so. Then a point is a decimal one.
	number bool
}

func (c cell) blank() bool { return strings.TrimSpace(c.text) == "" }

// A record is a row before it is known whether it is a title, the heading, data or a note.
type record struct {
	// line is its number in the file or the sheet, from 1.
	line  int
	cells []cell
	// source is its text in a delimited file, where the number of cells means something too.
	source string
	// remark is set for a line that begins with # above all others, and afterGap for one below an empty row.
	remark, afterGap bool
}

func (r record) at(column int) cell {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return cell{}
}

func (r record) filled() (count int) {
	for _, c := range r.cells {
		if !c.blank() {
			count++
		}
	}
	return count
}

// span returns the first filled column and the one after the last.
func (r record) span() (from, to int) {
	from, to = slices.IndexFunc(r.cells, func(c cell) bool { return !c.blank() }), len(r.cells)
	for to > 0 && r.cells[to-1].blank() {
		to--
	}
	return from, to
}

func (r record) firstText() string {
	if from, _ := r.span(); from >= 0 {
		return strings.TrimSpace(r.cells[from].text)
	}
	return ""
}

// isLabelled reports whether a row is a comment or a detail such as "Owner:,Ann", and not a heading such as "#,Item" or "Name:,Age:".
func (r record) isLabelled() bool {
	_, end := r.span()
	first := r.firstText()
	return r.remark && first != "#" || strings.HasSuffix(first, ":") && !strings.HasSuffix(strings.TrimSpace(r.cells[end-1].text), ":")
}

// isProseAbove reports whether a line's commas have a space after them, as in a sentence, while those of the next have none.
func (r record) isProseAbove(next record) bool {
	return len(r.cells) > 1 && !strings.Contains(r.source, `"`) && strings.Count(r.source, ", ") == len(r.cells)-1 && !strings.Contains(next.source, ", ")
}

func (r record) weight() int {
	size := len(r.cells) * cellOverhead
	for _, c := range r.cells {
		size += len(c.text)
	}
	return size
}

// An excerpt quotes the start of rows that are left out.
type excerpt struct {
	count, from, to int
	texts           []string
}

func (e *excerpt) add(r record) {
	const rows, rowBytes = 8, 120
	if e.count, e.to = e.count+1, r.line; e.count == 1 {
		e.from = r.line
	}
	if e.count > rows {
		return
	}
	var texts []string
	for _, c := range r.cells {
		if !c.blank() {
			texts = append(texts, clip(c.text, rowBytes))
		}
	}
	e.texts = append(e.texts, strconv.Quote(clip(strings.Join(texts, " | "), rowBytes)))
}

func (e *excerpt) String() string { return listSome(e.texts, e.count) }

package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/table"
)

const (
	defaultLimit = 16_000
	// closingRoom holds the longest line that says how to go on.
	closingRoom = 72
)

// A view is a table as the model reads it.
type view struct {
	*table.Table
	name string
	// numbers are the places of Columns in the file.
	numbers        []int
	offset, resume int
	// first is set unless the call goes on from an earlier one.
	first bool
}

// render gives each part a share of what the earlier ones have left. The notes and
// the summary, which are of the whole file, come only with the first look at it.
func (v view) render(limit int) string {
	room := cmp.Or(limit, defaultLimit)
	title := shorten(v.title(), room/3) + "\n"
	room -= len(title) + closingRoom
	if len(v.Columns) == 0 {
		return title + strings.TrimSpace("It has no cells.\n"+v.notes(room))
	}
	var notes, summary string
	if v.first {
		notes = v.notes(room / 2)
		// Rows are sure of two fifths, unless they need less.
		summary = v.summary(room - len(notes) - v.rowsSize((room-len(notes))*2/5))
	}
	return title + notes + summary + v.rows(room-len(notes)-len(summary))
}

func (v view) title() string {
	facts := []string{string(v.Format)}
	if v.Format == table.CSV && v.Separator != ',' && v.Separator != 0 {
		facts[0] += " with " + strconv.QuoteRune(v.Separator)
	}
	if v.Encoding != "" && v.Encoding != "UTF-8" {
		facts = append(facts, v.Encoding)
	}
	title := fmt.Sprintf("%s: %s, %s (%s)", shortPath(v.name), amount.Of(v.Count, "row"), amount.Of(len(v.Columns), "column"), strings.Join(facts, ", "))
	var others []string
	for i, sheet := range v.Sheets {
		name := fmt.Sprintf("%d %q", i+1, sheet.Name)
		if sheet.Hidden {
			name += " (hidden)"
		}
		others = append(others, name)
	}
	switch {
	case len(others) > 1:
		title += fmt.Sprintf(" in sheet %q. sheet=N reads another of %d: %s", v.Sheet, len(others), strings.Join(others, ", "))
	case v.Sheet != "" && v.Format != table.Markdown:
		title += fmt.Sprintf(" in %q", v.Sheet)
	}
	return title
}

// shortPath keeps a long path from crowding out the counts.
func shortPath(path string) string {
	if len(path) <= 60 {
		return path
	}
	return shorten(path[strings.LastIndexAny(path, `/\`)+1:], 60)
}

// notes puts the risky ones first, then the guesses, and shortens a note's text before its override.
func (v view) notes(room int) string {
	const leastRoom = 70
	notes := slices.Clone(v.Notes)
	slices.SortStableFunc(notes, func(a, b table.Note) int { return cmp.Compare(rank(a), rank(b)) })
	var out strings.Builder
	for i, note := range notes {
		left := room - out.Len()
		share := max(left/(len(notes)-i), leastRoom)
		if size := len(fmt.Sprint(notes[i:])) + len("Note: ")*len(notes); size < left {
			share = left
		}
		if left < share {
			fmt.Fprintf(&out, "(%s did not fit.)\n", amount.Of(len(notes)-i, "note"))
			break
		}
		if note.Text = shorten(note.Text, max(share-len(note.Override)-10, share/2)); len(note.String())+7 > share {
			note.Override = ""
		}
		out.WriteString("Note: " + note.String() + "\n")
	}
	return out.String()
}

func rank(note table.Note) int {
	switch {
	case note.Risky:
		return 0
	case note.Override != "":
		return 1
	}
	return 2
}

func (v view) summary(room int) string {
	const restRoom = 48
	if v.Count < 2 {
		return ""
	}
	out := "Columns, over all rows:\n"
	for i, name := range table.Distinct(v.Columns) {
		s, left := v.Summaries[i], room-len(out)
		if i+1 < len(v.Columns) {
			left -= restRoom
		}
		line := func() string { return "- " + shorten(plain(name), 40) + ": " + s.String() + "\n" }
		if len(line()) > left/(len(v.Columns)-i) {
			s.Commonest = s.Commonest[:min(len(s.Commonest), 1)]
		}
		switch {
		case len(line()) <= left:
			out += line()
		case len(v.Columns) == 1:
			return out + shorten(line(), left-1) + "\n"
		case i == 0:
			return `columns=["1"] sums up a column.` + "\n"
		default:
			return out + fmt.Sprintf("columns=[\"%d-%d\"] sums up the rest.\n", v.numbers[i], slices.Max(v.numbers[i:]))
		}
	}
	return out
}

// rowsSize returns how much the rows need, up to most.
func (v view) rowsSize(most int) int {
	size := len(line(table.Distinct(v.Columns))) + 1
	for i := 0; i < len(v.Rows) && size < most; i++ {
		size += len(line(v.Rows[i])) + 1
	}
	return min(size, most)
}

// rows may use closingRoom beyond room.
func (v view) rows(room int) string {
	out := line(table.Distinct(v.Columns))
	if len(v.Rows) > 0 && len(out)+len(line(v.Rows[0]))+2 > room {
		out = shorten(out, room/2)
	}
	out = shorten(out, room-1) + "\n"
	shown := 0
	for ; shown < len(v.Rows); shown++ {
		text := line(v.Rows[shown])
		from := 0
		if shown == 0 {
			from = len(textfile.Clip(text, v.resume))
		}
		if text = text[from:]; len(out)+len(text) < room {
			out += text + "\n"
			continue
		}
		if shown > 0 {
			break
		}
		text = textfile.Clip(text, room-len(out)-1)
		return fmt.Sprintf("%s%s\nRow %d is cut; offset=%d, resume=%d goes on.", out, text, v.offset+1, v.offset, from+len(text))
	}
	switch end := v.offset + shown; {
	case shown == 0 && v.offset > 0:
		return out + fmt.Sprintf("No rows follow offset %d.", v.offset)
	case end < v.Count:
		return out + fmt.Sprintf("Rows %d-%d of %d; offset=%d goes on.", v.offset+1, end, v.Count, end)
	case v.offset > 0:
		return out + fmt.Sprintf("Rows %d-%d, the last.", v.offset+1, end)
	}
	return strings.TrimSuffix(out, "\n")
}

func line(cells []string) string {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		shown[i] = plain(cell)
	}
	return strings.Join(shown, " | ")
}

// plain puts a cell in quotes where it could pass for several, or would hide something.
func plain(cell string) string {
	if strings.ContainsFunc(cell, func(r rune) bool { return r == '|' || unicode.IsControl(r) }) || cell != strings.TrimSpace(cell) {
		return strconv.Quote(cell)
	}
	return cell
}

func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return textfile.Clip(text, size-len("…")) + "…"
}

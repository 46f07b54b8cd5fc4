package table

import (
	"bufio"
	"errors"
	"html"
	"io"
	"strconv"
	"strings"
)

// isMarkdown looks for the rule below a table's heading, but not inside the quoted cell of a CSV file.
func isMarkdown(head string) bool {
	trimmed := strings.TrimSpace(head)
	document := strings.HasPrefix(trimmed, "# ") || strings.HasPrefix(trimmed, "|")
	previous, quotes := "", 0
	for lines := scanLines(strings.NewReader(head)); lines.Scan(); {
		line := lines.Text()
		if beginsTable(previous, line) && (document || quotes%2 == 0) {
			return true
		}
		previous, quotes = line, quotes+strings.Count(line, `"`)
	}
	return false
}

func scanLines(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxRowBytes)
	lines.Split(splitLines)
	return lines
}

// isRule also knows those that psql and mysql draw.
func isRule(line string) bool {
	return strings.Trim(line, "-|:+ \t>") == "" && (strings.Contains(line, "--") && strings.ContainsAny(line, "|+") || strings.Contains(line, "-") && line[0] == '|')
}

func beginsTable(heading, rule string) bool {
	return isRule(rule) && strings.Contains(heading, "|") && !strings.HasPrefix(heading, "+-")
}

// A markdownWalk goes through a document's lines and knows which table each belongs to.
type markdownWalk struct {
	sheets []Sheet
	// prose has the lines outside tables.
	prose excerpt
	// visit, if set, is given a table's heading and then its rows.
	visit func(table int, isHeading bool, r record) error
}

func (w *markdownWalk) run(t *text) error {
	const mostTables = 1000
	var previous record
	title, inTable := "", false
	// depth is that of the block quote in which the last line outside a table lay.
	depth, drawn := 0, false
	lines := scanLines(t.open())
	for number := 1; lines.Scan(); number++ {
		line := lines.Text()
		r := record{line: number, source: strings.TrimLeft(line, "> \t")}
		var err error
		switch inTable = inTable && (strings.Contains(r.source, "|") || isRule(r.source)); {
		case inTable && isRule(r.source) && strings.Contains(r.source, "+-") && !strings.Contains(strings.TrimSpace(r.source), " "):
		case inTable:
			if r.source = unquoteLine(line, depth); drawn {
				r.source = "|" + r.source + " |"
			}
			err = w.give(false, r)
		case beginsTable(previous.source, r.source) && len(w.sheets) < mostTables:
			if title == "" {
				title = "table " + strconv.Itoa(len(w.sheets)+1)
			}
			// psql draws no outer bars, so a row that begins with one has an empty first cell.
			drawn = strings.Contains(r.source, "-+-") && !strings.HasPrefix(previous.source, "|")
			w.sheets, title, inTable = append(w.sheets, Sheet{Name: title}), "", true
			err, previous = w.give(true, previous), record{}
		default:
			w.addProse(previous)
			depth = strings.Count(line[:len(line)-len(r.source)], ">")
			if previous = r; strings.HasPrefix(r.source, "#") && !strings.Contains(r.source, "|") {
				title = clip(strings.Trim(r.source, "# "), 2*quotedBytes)
			}
		}
		if err != nil {
			return err
		}
	}
	if w.addProse(previous); errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errLongRow
	}
	return lines.Err()
}

// unquoteLine takes off the marks of a block quote, and no more: a cell may begin with > too.
func unquoteLine(line string, depth int) string {
	for range depth {
		line = strings.TrimPrefix(strings.TrimLeft(line, " \t"), ">")
	}
	return strings.TrimLeft(line, " \t")
}

func (w *markdownWalk) addProse(r record) {
	if strings.Trim(r.source, "+-` \t") != "" {
		r.cells = []cell{{text: r.source}}
		w.prose.add(r)
	}
}

func (w *markdownWalk) give(isHeading bool, r record) error {
	if w.visit == nil {
		return nil
	}
	return w.visit(len(w.sheets)-1, isHeading, r)
}

func readMarkdown(b *builder, t *text) error {
	var survey markdownWalk
	if err := survey.run(t); err != nil {
		return err
	}
	if len(survey.sheets) == 0 {
		return readDelimited(b, t)
	}
	b.table.Format, b.table.Separator, b.table.Sheets = Markdown, '|', survey.sheets
	chosen, err := b.findSheet()
	if err != nil && len(survey.sheets) > 1 {
		return err
	}
	chosen = max(chosen, 0)
	b.table.Sheet = survey.sheets[chosen].Name
	if survey.prose.count > 0 {
		b.note(Note{Text: "Left out as text outside tables: " + listSome(survey.prose.texts[:min(2, survey.prose.count)], survey.prose.count)})
	}
	walk := markdownWalk{visit: func(table int, isHeading bool, r record) error {
		if table != chosen {
			return nil
		}
		if r.cells = markdownCells(r.source); !isHeading || len(r.cells) > maxColumns {
			return b.add(r)
		}
		b.heading = r
		b.name(headingNames(record{}, r))
		return nil
	}}
	return walk.run(t)
}

// markdownCells undoes the escapes that keep a table's shape. Emphasis, links and code stay as they are written.
func markdownCells(line string) (cells []cell) {
	line = strings.TrimPrefix(strings.TrimRight(line, " \t"), "|")
	for start, i := 0, 0; start < len(line) && len(cells) <= maxColumns; i++ {
		if i+1 < len(line) && line[i] == '\\' {
			i++
		} else if i >= len(line) || line[i] == '|' {
			cells, start = append(cells, cell{text: unescapeMarkdown(strings.Trim(line[start:i], " \t"))}), i+1
		}
	}
	return cells
}

func unescapeMarkdown(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexAny(text, `\<&`)
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at])
		text = text[at:]
		plain, size := text[:1], 1
		switch end := strings.IndexAny(text[:min(len(text), 10)], ";>") + 1; {
		case text[0] == '\\' && len(text) > 1 && strings.ContainsAny(text[1:2], `\|<&`):
			plain, size = text[1:2], 2
		case text[0] == '<' && strings.EqualFold(strings.TrimRight(text[:end], " />"), "<br"):
			plain, size = "\n", end
		case text[0] == '&' && end > 2 && text[end-1] == ';' && !strings.ContainsAny(text[1:end], ` &\<`):
			plain, size = html.UnescapeString(text[:end]), end
		}
		out.WriteString(plain)
		text = text[size:]
	}
}

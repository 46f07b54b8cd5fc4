package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// needsGuard reports whether a spreadsheet that opens delimited text could take a cell for a formula.
// It holds for a guarded cell too, so that the reader takes off exactly the apostrophe that was added.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "'")
	start := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	first, size := utf8.DecodeRuneInString(start)
	if first == '-' && (len(start) == size || start[size] != '-' && parseNumber(start).valid() && !strings.Contains(start, " ")) {
		return false
	}
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

// Guarded counts the cells that get an apostrophe in CSV and TSV.
func (g *Grid) Guarded() (count int) {
	for _, row := range g.withHeading() {
		for _, value := range row {
			if value.isString() && needsGuard(value.String()) {
				count++
			}
		}
	}
	return count
}

// HasCodes reports whether a spreadsheet would spoil a cell of CSV or TSV, by dropping its leading zeros or last digits.
func (g *Grid) HasCodes() bool {
	for _, row := range g.Rows {
		for _, value := range row {
			if kindOf(value.cell()) == codeKind {
				return true
			}
		}
	}
	return false
}

func (g *Grid) delimited(separator byte) []byte {
	// Quotes round the other usual separators keep a reader from guessing one of them.
	special := "\"\r\n\t,;|"
	if separator == '\t' && len(g.Columns) > 1 {
		special = "\"\r\n\t"
	}
	var out bytes.Buffer
	for line, row := range g.withHeading() {
		for column, value := range row {
			text := value.String()
			quoted := strings.ContainsAny(text, special) || text != trimPadding(text) || text == "" && len(row) == 1 ||
				line == 0 && column == 0 && strings.ContainsAny(text[:min(len(text), 1)], "#[{<`/")
			if value.isString() {
				guarded := guard(text)
				text, quoted = guarded, quoted || guarded != text || hidesFormula(text)
			}
			if column > 0 {
				out.WriteByte(separator)
			}
			if quoted {
				text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			}
			out.WriteString(text)
		}
		out.WriteByte('\n')
	}
	return out.Bytes()
}

func guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

// hidesFormula reports whether a spreadsheet that also cuts at commas or semicolons would find a formula in text.
func hidesFormula(text string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' }), needsGuard)
}

func (g *Grid) json(lines bool) []byte {
	var keys []Value
	for _, name := range Distinct(g.Columns) {
		keys = append(keys, Text(name))
	}
	var objects [][]byte
	for _, row := range g.Rows {
		object := bytes.NewBufferString("{")
		for column, value := range row {
			if column > 0 {
				object.WriteString(", ")
			}
			if fmt.Fprintf(object, "%s: ", []byte(keys[column])); value == nil {
				value = Value("null")
			}
			_ = json.Compact(object, value) // It is valid.
		}
		objects = append(objects, append(object.Bytes(), '}'))
	}
	switch {
	case lines:
		return bytes.Join(append(objects, nil), []byte("\n"))
	case objects == nil:
		return []byte("[]\n")
	}
	return fmt.Appendf(nil, "[\n  %s\n]\n", bytes.Join(objects, []byte(",\n  ")))
}

func (g *Grid) markdown() []byte {
	var out bytes.Buffer
	for line, row := range g.withHeading() {
		for _, value := range row {
			out.WriteString("| " + escapeMarkdown(value.String()) + " ")
		}
		if out.WriteString("|\n"); line == 0 {
			out.WriteString(strings.Repeat("| --- ", len(row)) + "|\n")
		}
	}
	return out.Bytes()
}

func escapeMarkdown(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch atEdge := i == 0 || i == len(text)-1; {
		case r == '\n':
			out.WriteString("<br>")
		case r == '\r' || atEdge && (r == ' ' || r == '\t'):
			fmt.Fprintf(&out, "&#%d;", r)
		case r == '\\' || r == '|' || r == '<' || r == '&' && strings.Contains(text[i:min(len(text), i+10)], ";"):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A dialect is a separator with what it makes of the start of a file.
type dialect struct {
	// separator is 0 for a single column.
	separator rune
	// width is the commonest number of cells in a line that has several.
	width int
	// declaredAt is the number of Excel's "sep=" line, or 0.
	declaredAt int
	// score is 0 for a separator that the file does not use.
	score   float64
	records []record
}

// chooseDialect takes the separator that cuts the most lines into the same number of cells.
func chooseDialect(b *builder, head string) dialect {
	if declared, line := declaredSeparator(head); declared != 0 || b.opts.Separator != 0 {
		d := tryDialect(head, cmp.Or(b.opts.Separator, declared))
		d.declaredAt = line
		return d
	}
	// Of equals, the one that is rarer inside a cell wins.
	var all []dialect
	for _, separator := range "\t;|," {
		all = append(all, tryDialect(head, separator))
	}
	slices.SortStableFunc(all, func(a, b dialect) int { return cmp.Compare(b.score, a.score) })
	best, second := all[0], all[1]
	switch {
	case best.score == 0 || best.onlyCommasInValues() || best.onlyListsInValues():
		if spaced := tryDialect(head, ' '); spaced.cutsNumbersEvenly() {
			all = append(all, spaced)
		}
		if i := slices.IndexFunc(all, func(d dialect) bool { return d.width > 1 }); i >= 0 {
			b.note(Note{Text: fmt.Sprintf("Read as one column, though lines hold %q", all[i].separator), Override: overrideSeparator(all[i].separator)})
		}
		return dialect{width: 1}
	case second.score == best.score && best.separator != '\t':
		if second.width > best.width && second.cutsHeadingCleanly() {
			best, second = second, best
		}
		b.note(Note{
			Text:     fmt.Sprintf("Both %q and %q cut every line alike, and %[1]q was taken", best.separator, second.separator),
			Override: overrideSeparator(second.separator),
		})
	}
	return best
}

func overrideSeparator(separator rune) string {
	return fmt.Sprintf("separator=%q cuts there", string(separator))
}

func declaredSeparator(head string) (separator rune, line int) {
	text := strings.TrimLeft(head, "\r\n")
	first := text
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		first = text[:end]
	}
	first = strings.TrimPrefix(first, `"`)
	if len(first) < 5 || !strings.EqualFold(first[:4], "sep=") {
		return 0, 0
	}
	separator, width := utf8.DecodeRuneInString(first[4:])
	if unicode.IsLetter(separator) || unicode.IsDigit(separator) || strings.Trim(first[4+width:], `" `+string(separator)) != "" {
		return 0, 0
	}
	return separator, countLineEnds(head[:len(head)-len(text)]) + 1
}

func tryDialect(head string, separator rune) dialect {
	d := dialect{separator: separator, width: 1}
	s := &splitter{buffer: head, separator: separator}
	widths := map[int]int{}
	// cut counts the lines with several cells, and run those of them that follow each other.
	cut, run, longestRun := 0, 0, 0
	for len(d.records) < sampleRows {
		r, err := s.next()
		if err != nil {
			break
		}
		if len(r.cells) == 1 && r.filled() == 0 {
			continue
		}
		if d.records = append(d.records, r); len(r.cells) == 1 {
			run = 0
			continue
		}
		widths[len(r.cells)]++
		cut, run = cut+1, run+1
		longestRun = max(longestRun, run)
		if widths[len(r.cells)] > widths[d.width] {
			d.width = len(r.cells)
		}
	}
	lines := len(d.records)
	// A few lines that are cut may be a short table among notes, or the commas of one column.
	if cut > 0 && (len(d.records[0].cells) > 1 || cut*2 > lines || longestRun >= 2 && longestRun*2 > cut) {
		// Quotes that are out of place tell against a separator, and most of all where a cell begins with one.
		points := 8*(widths[d.width]-s.mended) + 4*cut - s.bareQuotes
		d.score = float64(max(points, 1)) / float64(lines)
	}
	return d
}

// onlyCommasInValues reports whether a heading with no comma stands right above amounts such as 1,5 or names such as "Doe, Jo".
func (d dialect) onlyCommasInValues() bool {
	if d.separator != ',' || len(d.records[0].cells) > 1 || d.records[1].line > d.records[0].line+1 {
		return false
	}
	amounts, phrases := true, true
	for _, r := range d.records[1:] {
		if len(r.cells) > 1 {
			amounts = amounts && parseNumber(r.source).valid()
			phrases = phrases && strings.Count(r.source, ",") == strings.Count(r.source, ", ") &&
				!slices.ContainsFunc(r.cells, func(c cell) bool { return kindOf(c).typed() })
		}
	}
	return amounts || phrases
}

// onlyListsInValues reports whether one column holds lists of words, such as "red;blue", and not a table below its title:
// a word of what would be the heading is a value by itself, or the lists differ in length and lone words lie between them.
func (d dialect) onlyListsInValues() bool {
	first := slices.IndexFunc(d.records, func(r record) bool { return len(r.cells) > 1 })
	if first == 0 || d.records[1].line > d.records[0].line+1 {
		return false
	}
	recurs, uneven, lone, between := false, false, false, false
	for i, r := range d.records[1:] {
		switch {
		case slices.ContainsFunc(kindsOf(r), kind.typed):
			return false
		case len(r.cells) == 1:
			recurs, lone = recurs || slices.Contains(d.records[first].cells, r.cells[0]), i >= first
		default:
			uneven, between = uneven || len(r.cells) > len(d.records[first].cells), between || lone
		}
	}
	return recurs || uneven && between
}

// cutsNumbersEvenly reports whether every line has the same number of cells, and the last a number among them.
func (d dialect) cutsNumbersEvenly() bool {
	return d.width > 1 && !slices.ContainsFunc(d.records, func(r record) bool { return len(r.cells) != d.width }) &&
		slices.Contains(kindsOf(d.records[len(d.records)-1]), numberKind)
}

// cutsHeadingCleanly reports whether the separator is no punctuation in the first line, as a comma before a space would be.
func (d dialect) cutsHeadingCleanly() bool {
	return !strings.Contains(d.records[0].source, string(d.separator)+" ")
}

package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

func readDelimited(b *builder, t *text) error {
	d := chooseDialect(b, t.head)
	if b.table.Format, b.table.Separator = CSV, d.separator; d.separator == '\t' {
		b.table.Format = TSV
	}
	s := &splitter{in: t.open(), separator: d.separator}
	for inPreamble := true; ; {
		r, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if r.line == d.declaredAt {
			continue
		}
		// A comment may hold the separator by chance.
		r.remark = inPreamble && strings.HasPrefix(r.source, "#")
		if r.remark && len(r.cells) != d.width {
			r.cells = []cell{{text: strings.TrimRight(r.source, " "+string(d.separator))}}
		}
		inPreamble = inPreamble && (r.remark || r.filled() == 0)
		if err := b.add(r); err != nil {
			return err
		}
	}
	if s.strays.count > 0 {
		b.note(Note{Text: s.strays.String() + " opens a quote that is not properly closed, which was read as part of the cell", Risky: d.separator != '\t'})
	}
	return nil
}

// A splitter cuts delimited text into records. Unlike encoding/csv it ends lines at a lone CR too, keeps
// the line ends and spaces inside quotes as they are, and never lets a stray quote swallow the lines below.
type splitter struct {
	// in is nil once all is in buffer.
	in     io.Reader
	buffer string
	// separator is 0 for a single column.
	separator rune
	lines     int
	// bareQuotes counts the records with a quote in a cell that is not quoted, mended those with a cell
	// that is quoted against the rules, and strays those where that cell may have been meant to span lines.
	bareQuotes, mended int
	strays             occurrences
	width              int
}

// A quoting is the way in which a cell was found to be quoted.
type quoting int

const (
	proper quoting = iota
	bareQuote
	mended
	stray
	unclosed
)

func (s *splitter) next() (record, error) {
	for {
		if s.in == nil && s.buffer == "" {
			return record{}, io.EOF
		}
		cells, size, worst := s.split()
		// A record that reaches the end of the buffer may go on, if only with the LF of a CRLF.
		if s.in != nil && (size == len(s.buffer) || worst == unclosed) && len(s.buffer) <= maxRowBytes {
			if err := s.fill(); err != nil {
				return record{}, err
			}
			continue
		}
		r := record{line: s.lines + 1, cells: cells}
		switch {
		case worst == unclosed && s.separator != '\t':
			return r, fmt.Errorf("line %d opens a quote that is never closed, so the file is damaged or cut short; close that quote or remove it", r.line)
		case size > maxRowBytes:
			return r, errLongRow
		case worst >= stray:
			s.strays.add("Line %d", r.line)
		}
		if worst == bareQuote {
			s.bareQuotes++
		} else if worst != proper {
			s.mended++
		}
		s.lines += countLineEnds(s.buffer[:size])
		r.source, s.buffer, s.width = strings.TrimRight(s.buffer[:size], "\r\n"), s.buffer[size:], len(cells)
		return r, nil
	}
}

func (s *splitter) fill() error {
	more := make([]byte, max(64<<10, len(s.buffer)))
	n, err := io.ReadFull(s.in, more)
	if s.buffer += string(more[:n]); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		s.in, err = nil, nil
	}
	return err
}

// split returns the buffer's first record, and its size with its line end.
func (s *splitter) split() (cells []cell, size int, worst quoting) {
	cells, rest := make([]cell, 0, s.width), s.buffer
	for len(cells) <= maxColumns {
		rest = skipSpaces(rest)
		text, length := "", 0
		if strings.HasPrefix(rest, `"`) {
			var how quoting
			text, length, how = s.quoted(rest)
			worst = max(worst, how)
		}
		if length == 0 {
			length = s.bareLength(rest)
			if text = trimPadding(rest[:length]); strings.Contains(text, `"`) {
				worst = max(worst, bareQuote)
			}
		}
		cells, rest = append(cells, cell{text: unwrap(text, rest != "" && rest[0] == '"')}), s.skipSpacesBeforeEnd(rest[length:])
		r, width := utf8.DecodeRuneInString(rest)
		if strings.HasPrefix(rest, "\r\n") {
			width = 2
		}
		if rest = rest[width:]; width == 0 || r == '\r' || r == '\n' {
			break
		}
	}
	return cells, len(s.buffer) - len(rest), worst
}

func skipSpaces(text string) string {
	for text != "" && text[0] == ' ' {
		text = text[1:]
	}
	return text
}

func (s *splitter) skipSpacesBeforeEnd(text string) string {
	if s.separator == ' ' {
		return text
	}
	return skipSpaces(text)
}

func (s *splitter) isEnd(r rune) bool { return r == '\n' || r == '\r' || r == s.separator && r != 0 }

func (s *splitter) bareLength(text string) int {
	for i, r := range text {
		if s.isEnd(r) {
			return i
		}
	}
	return len(text)
}

// endsCell reports whether a quote that text follows can be a closing one.
func (s *splitter) endsCell(text string) bool {
	r, width := utf8.DecodeRuneInString(s.skipSpacesBeforeEnd(text))
	return width == 0 || s.isEnd(r)
}

// quoted reads the cell whose opening quote begins text. A length of 0 means that the quote is only part of a bare cell.
func (s *splitter) quoted(text string) (content string, length int, how quoting) {
	for at := 1; ; at++ {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return "", 0, unclosed
		}
		if at += next + 1; strings.HasPrefix(text[at:], `"`) {
			continue
		}
		switch {
		case s.endsCell(text[at:]):
			return strings.ReplaceAll(text[1:at-1], `""`, `"`), at, proper
		case strings.ContainsAny(text[:at], "\r\n"):
			return "", 0, stray
		}
		content, length = s.looselyQuoted(text)
		return content, length, mended
	}
}

// looselyQuoted reads a cell on one line whose inner quotes are bare or follow a backslash.
func (s *splitter) looselyQuoted(text string) (content string, length int) {
	previous := '"'
	for i, r := range text[1:] {
		switch at := i + 2; {
		case r == '\r' || r == '\n' || r == '"' && previous == s.separator && s.separator != ' ':
			return "", 0
		case r == '"' && previous != '\\' && s.endsCell(text[at:]):
			return strings.ReplaceAll(text[1:at-1], `\"`, `"`), at
		}
		previous = r
	}
	return "", 0
}

// endOfFileMark is the Ctrl-Z with which old programs end a file.
const endOfFileMark = 0x1a

// trimPadding also removes the byte-order marks that joining files leaves.
func trimPadding(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return r == ' ' || r == '\t' || r == 0 || r == endOfFileMark || r == '\u00a0' || r == '\ufeff'
	})
}

// unwrap undoes the two ways of making a spreadsheet take a cell as text: ="007", and an apostrophe before a formula.
func unwrap(text string, quoted bool) string {
	if inner, ok := strings.CutPrefix(text, `="`); ok && inner != "" && strings.IndexByte(inner, '"') == len(inner)-1 {
		return inner[:len(inner)-1]
	}
	if guarded, ok := strings.CutPrefix(text, "'"); ok && quoted && needsGuard(guarded) {
		return guarded
	}
	return text
}

package table

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A sheetReader streams one worksheet into a builder.
type sheetReader struct {
	*workbook
	*part
	b   *builder
	row record
	// column is that of the last cell, from 1.
	column       int
	rowHidden    bool
	ended        bool
	hiddenRows   occurrences
	uncalculated occurrences
	// zeroResults are the formulas that gave 0, and otherResults is set if any gave something else.
	zeroResults   occurrences
	otherResults  bool
	hiddenColumns [][2]int
	merged        []string
	mergedCount   int
	width         int
}

func (w *workbook) readSheet(b *builder, index int) error {
	b.table.Sheet = w.sheets[index].Name
	if w.sheetParts[index] == "" {
		return nil
	}
	p, err := w.open(w.sheetParts[index])
	if err != nil {
		return err
	}
	defer p.Close()
	s := &sheetReader{workbook: w, part: p, b: b}
	// Reading to the very end has the checksum verified.
	for {
		token, err := p.RawToken()
		switch e := token.(type) {
		case xml.StartElement:
			err = s.start(e)
		case xml.EndElement:
			if s.ended = e.Name.Local == "worksheet"; e.Name.Local == "row" {
				if err := s.endRow(); err != nil {
					return err
				}
			}
		}
		if errors.Is(err, io.EOF) && s.ended {
			s.report()
			return nil
		}
		if err != nil {
			return damaged(err)
		}
	}
}

func (s *sheetReader) start(e xml.StartElement) error {
	const mostRemembered = 100
	switch e.Name.Local {
	case "c":
		return s.readCell(e)
	case "row":
		line, err := strconv.Atoi(attribute(e, "r"))
		if err != nil {
			line = s.row.line + 1
		}
		s.b.afterGap = s.b.afterGap || line > s.row.line+1
		s.row, s.column, s.rowHidden = record{line: line, cells: make([]cell, 0, len(s.row.cells))}, 0, isTrue(attribute(e, "hidden"))
	case "col":
		if isTrue(attribute(e, "hidden")) && len(s.hiddenColumns) < mostRemembered {
			from, _ := strconv.Atoi(attribute(e, "min"))
			to, _ := strconv.Atoi(attribute(e, "max"))
			s.hiddenColumns = append(s.hiddenColumns, [2]int{from, to})
		}
	case "mergeCell":
		if s.mergedCount++; s.mergedCount < mostRemembered {
			s.merged = append(s.merged, clip(attribute(e, "ref"), quotedBytes))
		}
		s.in.renew()
	case "hyperlink", "conditionalFormatting", "dataValidation":
		s.in.renew()
	}
	return nil
}

func (s *sheetReader) endRow() error {
	s.in.renew()
	if s.rowHidden && len(s.row.cells) > 0 {
		s.hiddenRows.add("Sheet row %d", s.row.line)
	}
	s.width = max(s.width, len(s.row.cells))
	return s.b.add(s.row)
}

func (s *sheetReader) readCell(start xml.StartElement) error {
	if s.column = cmp.Or(columnNumber(attribute(start, "r")), s.column+1); s.column > maxColumns {
		return errors.New("a cell lies beyond the last column")
	}
	stored, formula, err := s.cellContent()
	if err != nil {
		return err
	}
	if formula != nil && stored == "0" {
		s.zeroResults.add("Sheet row %d", s.row.line)
	} else if formula != nil && stored != "" {
		s.otherResults = true
	}
	var c cell
	switch kind := attribute(start, "t"); {
	case stored == "" && formula != nil && kind != "str":
		s.uncalculated.add("Sheet row %d", s.row.line)
		c.text = "=" + cmp.Or(*formula, "…")
	case stored == "":
	case kind == "s":
		c.text, err = s.texts.at(stored)
	case kind == "b":
		c.text = strconv.FormatBool(isTrue(strings.TrimSpace(stored)))
	case kind == "str":
		c.text = unescapeCell(stored)
	case kind == "d":
		c.text = strings.TrimSuffix(strings.TrimSuffix(stored, "Z"), "T00:00:00")
	case kind == "" || kind == "n":
		var format numberFormat
		if style, _ := strconv.Atoi(attribute(start, "s")); style >= 0 && style < len(s.styles) {
			format = s.styles[style]
		}
		c = format.show(strings.TrimSpace(stored), s.from1904)
	default:
		c.text = stored
	}
	if c.text != "" {
		if more := s.column - len(s.row.cells); more > 0 {
			s.row.cells = append(s.row.cells, make([]cell, more)...)
		}
		s.row.cells[s.column-1] = c
	}
	return err
}

func (s *sheetReader) cellContent() (stored string, formula *string, err error) {
	for err == nil {
		var token xml.Token
		token, err = s.RawToken()
		switch e := token.(type) {
		case xml.StartElement:
			switch e.Name.Local {
			case "v":
				stored, err = s.chars()
			case "is":
				stored, err = s.richText("is")
			case "f":
				formula = new(string)
				*formula, err = s.chars()
			}
		case xml.EndElement:
			if e.Name.Local == "c" {
				return stored, formula, nil
			}
		}
	}
	return "", nil, err
}

func (s *sheetReader) report() {
	if s.uncalculated.count > 0 {
		s.b.note(Note{Risky: true, Text: s.uncalculated.String() + " has a formula with no stored result, shown as it is written; saving the file in a spreadsheet calculates it"})
	}
	// XlsxWriter, and so pandas, stores 0 for every result.
	if s.stale && s.zeroResults.count > 0 && !s.otherResults {
		s.b.note(Note{Risky: true, Text: s.zeroResults.String() + " has a formula that was never calculated, so its 0 may be wrong; recalculate the file in a spreadsheet and save it"})
	}
	if s.hiddenRows.count > 0 {
		s.b.note(Note{Text: s.hiddenRows.String() + " is hidden or filtered out in the spreadsheet, and included here"})
	}
	var hidden []string
	for _, span := range s.hiddenColumns {
		for column := max(span[0], 1); column <= min(span[1], s.width); column++ {
			hidden = append(hidden, columnLetters(column))
		}
	}
	if hidden != nil {
		s.b.note(Note{Text: "Hidden in the spreadsheet, and included here: column " + listSome(hidden, len(hidden))})
	}
	if s.merged != nil {
		s.b.note(Note{Text: fmt.Sprintf("Merged cells (%s) have their value in the first, and the others read as empty", listSome(s.merged, s.mergedCount))})
	}
}

// columnNumber is 2 for "B7", and 0 without letters.
func columnNumber(address string) (number int) {
	for _, c := range []byte(address) {
		if c |= 'a' - 'A'; c < 'a' || c > 'z' || number > maxColumns {
			break
		}
		number = number*26 + int(c-'a') + 1
	}
	return number
}

func columnLetters(number int) (letters string) {
	for ; number > 0; number = (number - 1) / 26 {
		letters = string(rune('A'+(number-1)%26)) + letters
	}
	return letters
}

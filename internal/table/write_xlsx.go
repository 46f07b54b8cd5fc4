package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// The limits of a worksheet, beside maxColumns.
const (
	maxSheetRows = 1_048_576
	maxCellChars = 32_767
	maxSheetName = 31
)

const (
	mainSpace     = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationSpace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageSpace  = "http://schemas.openxmlformats.org/package/2006"
	contentPrefix = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// A style is an index into the cell formats of stylesPart.
type style int

const (
	plainStyle style = iota
	headingStyle
	// literalStyle keeps a cell text when someone edits it, though it looks like a number or a formula.
	literalStyle
	wrappedStyle
	// wholeStyle shows all the digits of a long number, where the plain one shows 1.23E+11.
	wholeStyle
	centsStyle
)

const stylesPart = `<styleSheet xmlns="` + mainSpace + `">` +
	`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
	`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
	`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
	`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="6">` +
	`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
	`<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>` +
	`<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" quotePrefix="1"/>` +
	`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" applyAlignment="1"><alignment wrapText="1"/></xf>` +
	`<xf numFmtId="1" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
	`<xf numFmtId="2" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
	`</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`

func (g *Grid) workbook(name string) ([]byte, error) {
	name = cmp.Or(name, "Sheet1")
	if cellChars(name) > maxSheetName || strings.ContainsAny(name, "[]:*?/\\\r\n\t") || name != strings.Trim(name, "'") {
		return nil, fmt.Errorf(`a sheet's name has at most %d characters, none of []:*?/\ and no apostrophe at an end; choose another than %s`, maxSheetName, quote(name))
	}
	if len(g.Rows) >= maxSheetRows {
		return nil, fmt.Errorf("a sheet holds %d rows below its heading, not %d; write CSV, or several files", maxSheetRows-1, len(g.Rows))
	}
	w := sheetWriter{indexes: map[string]int{}}
	if err := w.write(g); err != nil {
		return nil, err
	}
	relation := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id="%s" Type="%s/%s" Target="%s"/>`, id, relationSpace, kind, target)
	}
	override := func(name, kind string) string {
		return fmt.Sprintf(`<Override PartName="/xl/%s.xml" ContentType="%s%s+xml"/>`, name, contentPrefix, kind)
	}
	const relations = `<Relationships xmlns="` + packageSpace + `/relationships">`
	return zipParts([][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + packageSpace + `/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>` +
			override("workbook", "sheet.main") + override("worksheets/sheet1", "worksheet") + override("styles", "styles") + override("sharedStrings", "sharedStrings") + `</Types>`},
		{"_rels/.rels", relations + relation("rId1", "officeDocument", "xl/workbook.xml") + `</Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns="` + mainSpace + `" xmlns:r="` + relationSpace + `"><bookViews><workbookView/></bookViews>` +
			`<sheets><sheet name="` + escapeCell(name) + `" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relations + relation("rId1", "worksheet", "worksheets/sheet1.xml") +
			relation("rId2", "styles", "styles.xml") + relation("rId3", "sharedStrings", "sharedStrings.xml") + `</Relationships>`},
		{"xl/styles.xml", stylesPart},
		{"xl/sharedStrings.xml", `<sst xmlns="` + mainSpace + `">` + w.texts.String() + `</sst>`},
		{"xl/worksheets/sheet1.xml", w.sheet.String()},
	})
}

// zipParts takes names with their XML. The same parts always give the same bytes.
func zipParts(parts [][2]string) ([]byte, error) {
	var out bytes.Buffer
	zipped := zip.NewWriter(&out)
	for _, part := range parts {
		w, err := zipped.CreateHeader(&zip.FileHeader{Name: part[0], Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err == nil {
			_, err = w.Write([]byte(xml.Header + part[1]))
		}
		if err != nil {
			return nil, err
		}
	}
	err := zipped.Close()
	return out.Bytes(), err
}

type sheetWriter struct {
	sheet, texts strings.Builder
	// indexes has the place of each text in texts.
	indexes map[string]int
}

func (w *sheetWriter) write(g *Grid) error {
	rows := g.withHeading()
	fmt.Fprintf(&w.sheet, `<worksheet xmlns="%s"><dimension ref="A1:%s%d"/><sheetViews><sheetView workbookViewId="0">`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`, mainSpace, columnLetters(len(g.Columns)), len(rows))
	amounts := make([]bool, len(g.Columns))
	for column := range g.Columns {
		width := 8
		for _, row := range rows[:min(len(rows), sampleRows)] {
			width = max(width, min(60, utf8.RuneCountInString(row[column].String())))
		}
		fmt.Fprintf(&w.sheet, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, column+1, width+2)
		amounts[column] = g.holdsAmounts(column)
	}
	w.sheet.WriteString("</cols><sheetData>")
	for i, row := range rows {
		fmt.Fprintf(&w.sheet, `<row r="%d">`, i+1)
		for column, value := range row {
			if err := w.writeCell(columnLetters(column+1)+strconv.Itoa(i+1), value, i == 0, amounts[column]); err != nil {
				return err
			}
		}
		w.sheet.WriteString("</row>")
	}
	w.sheet.WriteString("</sheetData></worksheet>")
	return nil
}

func (w *sheetWriter) writeCell(address string, value Value, inHeading, amongAmounts bool) error {
	text := value.String()
	look := plainStyle
	switch _, fraction, _ := strings.Cut(text, "."); {
	case text == "":
		return nil
	case cellChars(text) > maxCellChars:
		return fmt.Errorf("cell %s would have %d characters, and XLSX holds %d; shorten it, or write CSV or JSON", address, cellChars(text), maxCellChars)
	case inHeading:
		look = headingStyle
	case value.isBool():
		fmt.Fprintf(&w.sheet, `<c r="%s" t="b"><v>%d</v></c>`, address, strings.Count(text, "true"))
		return nil
	case value.isNumber() && fitsSpreadsheet(text) || value.isString() && amongAmounts:
		if len(text) > 11 && isDigits(strings.TrimPrefix(text, "-")) {
			look = wholeStyle
		} else if len(fraction) == 2 && isDigits(fraction) && value.isString() {
			look = centsStyle
		}
		fmt.Fprintf(&w.sheet, `<c r="%s" s="%d"><v>%s</v></c>`, address, look, text)
		return nil
	case needsGuard(text) || kindOf(cell{text: text}).typed():
		look = literalStyle
	case strings.Contains(text, "\n"):
		look = wrappedStyle
	}
	index, known := w.indexes[text]
	if !known {
		index = len(w.indexes)
		w.indexes[text] = index
		w.texts.WriteString(`<si><t xml:space="preserve">` + escapeCell(text) + `</t></si>`)
	}
	fmt.Fprintf(&w.sheet, `<c r="%s" s="%d" t="s"><v>%d</v></c>`, address, look, index)
	return nil
}

// fitsSpreadsheet reports whether a JSON number keeps every digit before its point.
func fitsSpreadsheet(number string) bool {
	value, err := strconv.ParseFloat(number, 64)
	return err == nil && (math.Abs(value) < 1e15 || strings.ContainsAny(number, "eE"))
}

// holdsAmounts reports whether every string in a column is a number that a spreadsheet would show the same:
// a plain one, or in all of them a price such as 1.50. A table that was read as text then has its numbers again.
func (g *Grid) holdsAmounts(column int) bool {
	plain, prices := true, true
	for _, row := range g.Rows {
		if text := row[column].String(); row[column].isString() && text != "" {
			value, err := strconv.ParseFloat(text, 64)
			// A long run of digits is sooner a phone or account number.
			if err != nil || !(math.Abs(value) < 1e10) {
				return false
			}
			plain, prices = plain && formatNumber(value) == text, prices && strconv.FormatFloat(value, 'f', 2, 64) == text
		}
	}
	return plain || prices
}

func cellChars(text string) (count int) {
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

func escapeCell(text string) string {
	var safe, out strings.Builder
	for i, r := range text {
		// What follows may itself become an escape, so the closing underscore is not waited for.
		opensEscape := len(text)-i >= escapeSize-1 && r == '_'
		if opensEscape {
			_, opensEscape = escapedUnit(text[i:i+escapeSize-1] + "_")
		}
		if opensEscape || r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff {
			fmt.Fprintf(&safe, "_x%04X_", r)
		} else {
			safe.WriteRune(r)
		}
	}
	_ = xml.EscapeText(&out, []byte(safe.String())) // A Builder takes all.
	return out.String()
}

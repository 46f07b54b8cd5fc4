package table

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A workbook has what the cells of its sheets refer to.
type workbook struct {
	*archive
	sheets []Sheet
	// sheetParts has the part of each sheet, or "" for a chart.
	sheetParts []string
	from1904   bool
	// stale is set when the file asks to be calculated on opening.
	stale  bool
	styles []numberFormat
	texts  sharedTexts
}

func readWorkbook(b *builder, file *io.SectionReader) error {
	a, err := openArchive(b.ctx, file)
	if err != nil {
		return err
	}
	w := &workbook{archive: a}
	if err := w.load(); err != nil {
		return err
	}
	b.table.Format, b.table.Sheets = XLSX, w.sheets
	chosen, err := b.findSheet()
	if err != nil {
		return err
	}
	if chosen >= 0 {
		return w.readSheet(b, chosen)
	}
	return w.readFirstTable(b)
}

// readFirstTable passes over empty sheets, and takes a cover sheet or a hidden one only if there is no other.
func (w *workbook) readFirstTable(b *builder) error {
	fresh := *b
	var cover *builder
	for _, hidden := range []bool{false, true} {
		for i, sheet := range w.sheets {
			if sheet.Hidden != hidden || hidden && cover != nil {
				continue
			}
			*b = fresh
			switch err := w.readSheet(b, i); {
			case err != nil:
				return err
			case !b.named && len(b.sample) == 0 && b.above.count == 0:
			case b.named || !isCover(b.sample):
				if cover != nil {
					b.note(Note{Text: "The sheet " + quote(cover.table.Sheet) + " has only notes, and was passed over"})
				}
				return nil
			case cover == nil:
				cover = new(*b)
			}
		}
	}
	fresh.table.Sheet = w.sheets[0].Name
	*b = *cmp.Or(cover, &fresh)
	return nil
}

// isCover reports whether a whole sheet is a few lines of prose.
func isCover(rows []record) bool {
	sentences := 0
	for _, r := range rows {
		if r.filled() > 1 {
			return false
		}
		if strings.Count(r.firstText(), " ") >= 2 {
			sentences++
		}
	}
	return len(rows) <= 5 && sentences > 0 || len(rows) <= 20 && sentences*4 > len(rows)*3
}

func (w *workbook) findMainPart() (string, error) {
	switch {
	case w.has("content.xml") && w.has("mimetype"):
		return "", errors.New("it is an OpenDocument file (.ods); open it in a spreadsheet and save it as XLSX or CSV")
	case w.has("xl/workbook.bin"):
		return "", errors.New("it is a binary workbook (.xlsb); open it in a spreadsheet and save it as XLSX or CSV")
	case w.has("word/document.xml"):
		return "", errors.New("it is a Word document, not a table; read it with file_read")
	case w.has("xl/workbook.xml"):
		return "xl/workbook.xml", nil
	}
	relations, _ := w.relations("")
	for _, r := range relations {
		if r.kind == "officeDocument" && strings.Contains(strings.ToLower(r.target), "workbook") {
			return r.target, nil
		}
	}
	return "", errors.New("it is a zip archive and no workbook; unpack it, or save the table as XLSX or CSV")
}

func (w *workbook) load() error {
	main, err := w.findMainPart()
	if err != nil {
		return err
	}
	relations, err := w.relations(main)
	if err != nil {
		return err
	}
	sheetParts := map[string]string{}
	for _, r := range relations {
		switch {
		case r.kind == "worksheet":
			sheetParts[r.id] = r.target
		case r.kind == "styles" && w.has(r.target) && w.styles == nil:
			err = w.loadStyles(r.target)
		case r.kind == "sharedStrings" && w.has(r.target) && w.texts.blocks == nil:
			err = w.texts.load(w.archive, r.target)
		}
		if err != nil {
			return err
		}
	}
	err = w.each(main, func(parent string, e xml.StartElement) {
		switch parent + "/" + e.Name.Local {
		case "workbook/workbookPr":
			w.from1904 = isTrue(attribute(e, "date1904"))
		case "workbook/calcPr":
			w.stale = isTrue(attribute(e, "fullCalcOnLoad"))
		case "sheets/sheet":
			hidden := slices.Contains([]string{"hidden", "veryHidden"}, attribute(e, "state"))
			w.sheets = append(w.sheets, Sheet{Name: unescapeCell(attribute(e, "name")), Hidden: hidden})
			w.sheetParts = append(w.sheetParts, sheetParts[attribute(e, "id")])
		}
	})
	if err == nil && len(w.sheets) == 0 {
		return damaged(errors.New("it has no sheets"))
	}
	return err
}

func (w *workbook) loadStyles(name string) error {
	codes := map[int]string{}
	var ids []int
	err := w.each(name, func(parent string, e xml.StartElement) {
		switch id, _ := strconv.Atoi(attribute(e, "numFmtId")); parent + "/" + e.Name.Local {
		case "numFmts/numFmt":
			codes[id] = attribute(e, "formatCode")
		case "cellXfs/xf":
			ids = append(ids, id)
		}
	})
	for _, id := range ids {
		w.styles = append(w.styles, parseNumberFormat(cmp.Or(codes[id], builtInFormat(id))))
	}
	return err
}

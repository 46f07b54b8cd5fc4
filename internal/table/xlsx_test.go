package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A testBook has the XML inside each sheet. A name that ends in ! is hidden.
type testBook struct {
	sheets         [][2]string
	formats        []string
	texts, options string
}

func (b testBook) file(t *testing.T) string {
	var sheets, relations, formats, styles strings.Builder
	parts := [][2]string{{"xl/texts.xml", "<sst>" + b.texts + "</sst>"}}
	for i, sheet := range b.sheets {
		name, hidden := strings.CutSuffix(sheet[0], "!")
		fmt.Fprintf(&sheets, `<sheet name=%q r:id="s%d" state=%q/>`, name, i, map[bool]string{true: "hidden", false: "visible"}[hidden])
		fmt.Fprintf(&relations, `<Relationship Id="s%d" Type="x/worksheet" Target="/xl/S%[1]d.xml"/>`, i)
		parts = append(parts, [2]string{fmt.Sprintf("xl/s%d.xml", i), "<worksheet>" + sheet[1] + "</worksheet>\n"})
	}
	for i, code := range b.formats {
		fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, 200+i, escapeCell(code))
		fmt.Fprintf(&styles, `<xf numFmtId="%d"/>`, 200+i)
	}
	content, err := zipParts(append(parts,
		[2]string{"xl/workbook.xml", "<workbook><workbookPr " + b.options + "/><sheets>" + sheets.String() + "</sheets></workbook>"},
		[2]string{"xl/styles.xml", "<styleSheet><numFmts>" + formats.String() + "</numFmts><cellXfs>" + styles.String() + "</cellXfs></styleSheet>"},
		[2]string{"xl/_rels/workbook.xml.rels", "<Relationships>" + relations.String() +
			`<Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="texts.xml"/></Relationships>`}))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func textRow(cells ...string) string {
	return `<row><c t="inlineStr"><is><t>` + strings.Join(cells, `</t></is></c><c t="inlineStr"><is><t>`) + `</t></is></c></row>`
}

func TestNumberFormats(t *testing.T) {
	for _, c := range [][4]string{
		{"General", "0.30000000000000004", "0.3"},
		{"General", "1.1000000000000001E-3", "0.0011"},
		{"General", "12345678901234567", "12345678901234567"},
		{`#,##0.00\ "days";[Red]0`, "2.555", "2.555"},
		{"0.00E+00", "1500", "1500"},
		{"#,##0.00 USD", "1500.5", "1500.5"},
		{"0 km", "12", "12"},
		{"[<1]h:mm;yyyy", "0.5", "12:00:00"},
		{"00000", "123", "00123"},
		{"00000", "1234567", "1234567"},
		{`"INV-"000\-00`, "712", "INV-007-12"},
		{"[$-409]d mmm yy;@", "45322", "2024-01-31"},
		{"yyyy-mm-dd", "43860", "2024-01-31", `date1904="1"`},
		{"yyyy-mm-dd", "59", "1900-02-28"},
		{"yyyy-mm-dd", "61", "1900-03-01"},
		{"yyyy-mm-dd", "-4", "-4"},
		{"dd/mm/yyyy", "45322.5", "2024-01-31T12:00:00"},
		{"d/m/y h:mm", "45322.99999999999", "2024-02-01T00:00:00"},
		{"h:mm AM/PM", "0.3958333333333333", "09:30:00"},
		{"mm:ss.0", "0.000017361111", "00:00:01.5"},
		{"[h]:mm", "1.5104166666666667", "PT36H15M"},
	} {
		book := testBook{sheets: [][2]string{{"S", textRow("a") + `<row><c s="0"><v>` + c[1] + `</v></c></row>`}}, formats: c[:1], options: c[3]}
		checkCases(t, []readCase{{name: c[0], content: book.file(t), cells: "a / " + c[2]}})
	}
}

// XlsxWriter, and so pandas, stores 0 for every formula and asks the spreadsheet to calculate.
func TestZerosThatStandInForResultsAreNoted(t *testing.T) {
	book := func(second, options string) string {
		rows := textRow("a", "b") + `<row><c><f>1+1</f><v>0</v></c><c><f>2+2</f><v>` + second + `</v></c></row>`
		return testBook{sheets: [][2]string{{"S", rows}}, options: options}.file(t)
	}
	const recalculate = `/><calcPr fullCalcOnLoad="1"`
	checkCases(t, []readCase{
		{name: "stand-ins", content: book("0", recalculate), cells: "a|b / 0|0", note: "never calculated"},
		{name: "results", content: book("4", recalculate), cells: "a|b / 0|4"},
		{name: "true zeros", content: book("0", ""), cells: "a|b / 0|0"},
	})
}

func TestCellsOfEveryType(t *testing.T) {
	book := testBook{
		texts: `<si><r><t>東</t></r><r><rPr><b/></rPr><t>京_x000D_</t></r><rPh><t>トウキョウ</t></rPh></si>`,
		sheets: [][2]string{{"S", `<cols><col min="2" max="2" hidden="1"/></cols>` + textRow("a", "b", "c", "d", "e", "f") +
			`<row r="5" hidden="1"><c t="s"><v>0</v></c><c t="b"><v>1</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c><c><f>1+1</f><v>2</v></c>` +
			`<c r="F5"><f>D5*2</f><v/></c></row><mergeCells><mergeCell ref="D5:E5"/></mergeCells>`}},
	}
	for _, note := range []string{"Sheet row 5 is hidden", "column B", "no stored result", "D5:E5"} {
		checkCases(t, []readCase{{name: note, content: book.file(t), cells: "a|b|c|d|e|f / 東京\r|true|#DIV/0!|2||=D5*2", note: note}})
	}
}

func TestManySharedTexts(t *testing.T) {
	grid := &Grid{Columns: []string{"name"}}
	for i := range 3 * textsPerBlock {
		grid.Rows = append(grid.Rows, []Value{Text(fmt.Sprint("n", i))})
	}
	content, err := grid.Encode(XLSX, "")
	if err != nil {
		t.Fatal(err)
	}
	got, err := read(string(content), Options{})
	if err != nil || !slices.EqualFunc(got.Rows, grid.Rows, func(a []string, b []Value) bool { return a[0] == b[0].String() }) {
		t.Error(err, "or other rows than were written")
	}
}

func TestChoosingASheet(t *testing.T) {
	file := testBook{sheets: [][2]string{
		{"Lists!", textRow("h", "i")}, {"Blank", ""}, {"About", textRow("Made by us in May")}, {"Sales", textRow("s", "t")}, {"1", textRow("one")},
	}}.file(t)
	checkCases(t, []readCase{
		{name: "first table", content: file, cells: "s|t", note: `"About" has only notes`},
		{name: "name", content: file, opts: Options{Sheet: " lists"}, cells: "h|i"},
		{name: "number", content: file, opts: Options{Sheet: "3"}, cells: "Made by us in May"},
		{name: "name that is a number", content: file, opts: Options{Sheet: "1"}, cells: "one"},
		{name: "empty", content: file, opts: Options{Sheet: "Blank"}},
	})
	if _, err := read(file, Options{Sheet: "Sails"}); err == nil || !strings.Contains(err.Error(), `did you mean "Sales"`) {
		t.Error(err)
	}
}

func TestADamagedWorkbookIsNeverMisread(t *testing.T) {
	file := testBook{sheets: [][2]string{{"S", textRow("name", "town") + textRow("Ann", "Rome")}}}.file(t)
	for at := range len(file) {
		flipped := []byte(file)
		flipped[at] ^= 0x10
		if got, err := read(string(flipped), Options{}); err == nil && cellsOf(got) != "name|town / Ann|Rome" {
			t.Errorf("with byte %d changed: %q", at, cellsOf(got))
		}
		if _, err := read(file[:at], Options{}); err == nil && at >= 4 {
			t.Errorf("cut at %d, it was read", at)
		}
	}
}

func TestArchivesThatAreRefused(t *testing.T) {
	var ods bytes.Buffer
	w := zip.NewWriter(&ods)
	for _, name := range []string{"mimetype", "content.xml"} {
		if _, err := w.Create(name); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	sheet := func(xml string) string { return testBook{sheets: [][2]string{{"S", xml}}}.file(t) }
	for want, content := range map[string]string{
		".ods":            ods.String(),
		"would unpack to": sheet(strings.Repeat("<row/>", harmlessBytes/5)),
		"more than 8 MB":  sheet(textRow(strings.Repeat("x", 2*maxRowBytes))),
		"missing text":    sheet(`<row><c t="s"><v>7</v></c></row>`),
		"last column":     sheet(`<row><c r="ZZZZZZ1"><v>7</v></c></row>`),
	} {
		if _, err := read(content, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

package table

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Flags on the command line still win.
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func describe(t *Table, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s %q %q %s", t.Format, t.Columns, t.Rows, t.Notes)
}

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5), func(drawn []string) string { return strings.Join(drawn, "") })
}

// awkward has the characters that mean something to some format.
var awkward = joined("a", "é", "语", "😀", "0", "7", ".", " ", "\t", "\n", "\r", `"`, "'", ",", ";", "|", `\`, "=", "+", "-", "@", "#", "<br>", "&amp;", "&", "_x0041", "_", "[", "{", "\x00", "\u00a0", "sep=", "---")

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom([]Format{CSV, TSV, JSON, JSONLines, Markdown, XLSX}).Draw(t, "format")
		name := awkward.Filter(func(s string) bool { return s != "" && s == strings.TrimSpace(s) && !strings.HasPrefix(s, "sep=") })
		columns := rapid.SliceOfNDistinct(name, 1, 4, rapid.ID).Draw(t, "columns")
		// The first cell is filled, as an empty row is no row.
		rows := rapid.SliceOfN(rapid.SliceOfN(awkward, len(columns), len(columns)).Filter(func(row []string) bool {
			return strings.TrimSpace(row[0]) != ""
		}), 1, 5).Draw(t, "rows")
		grid := &Grid{Columns: columns}
		for _, row := range rows {
			var values []Value
			for _, text := range row {
				values = append(values, Text(text))
			}
			grid.Rows = append(grid.Rows, values)
		}
		content, err := grid.Encode(format, "")
		if err != nil {
			t.Fatal(err)
		}
		got, err := read(string(content), Options{})
		if err == nil && strings.Contains(fmt.Sprint(got.Notes), "Left out as notes") {
			got, err = read(string(content), Options{Heading: 1})
		}
		if err != nil || !slices.Equal(got.Columns, columns) || !reflect.DeepEqual(got.Rows, rows) {
			t.Fatalf("%q reads as %s", content, describe(got, err))
		}
	})
}

func TestNoTextBecomesAFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, separator := awkward.Draw(t, "text"), rapid.SampledFrom([]byte(",\t")).Draw(t, "separator")
		reader := csv.NewReader(strings.NewReader(string((&Grid{Columns: []string{text, "b"}, Rows: [][]Value{{Text(text), Text(text)}}}).delimited(separator))))
		reader.Comma = rune(separator)
		rows, err := reader.ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range slices.Concat(rows...) {
			cell = strings.TrimSpace(cell)
			if strings.IndexAny(cell, "=+@") == 0 || strings.HasPrefix(cell, "-") && strings.Trim(cell[1:], "0123456789.,'\u00a0") != "" {
				t.Fatalf("%q would be calculated", cell)
			}
		}
	})
}

// drawTable gives cells as people have them.
func drawTable(t *rapid.T) [][]string {
	words := rapid.SampledFrom([]string{"Ann", "Zoë Müller", "Rome, IT", `5" nail`, "a; b", "two\nlines", "€ sign", "O'Neil"})
	kinds := []*rapid.Generator[string]{
		words, rapid.StringMatching(`-?[1-9]\d{0,2}([.,]\d\d)?`), rapid.StringMatching(`0\d{4}`), rapid.StringMatching(`20[12]\d-0[1-9]-1\d`),
	}
	columns := rapid.SliceOfN(rapid.SampledFrom(kinds), 2, 6).Draw(t, "kinds")
	table := [][]string{[]string{"Name", "Größe", "Zip code", "Day", "Price (€)", "Notes"}[:len(columns)]}
	for range rapid.IntRange(2, 8).Draw(t, "rows") {
		var row []string
		for _, column := range columns {
			row = append(row, column.Draw(t, "cell"))
		}
		table = append(table, row)
	}
	return table
}

// drawSaving returns one of the ways in which a program may save table.
func drawSaving(t *rapid.T, table [][]string) string {
	chance := func(label string) bool { return rapid.Bool().Draw(t, label) }
	separator := rapid.SampledFrom([]string{",", ";", "\t", "|"}).Draw(t, "separator")
	end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
	quoteAll, padded, margin := chance("quote all"), chance("padded"), strings.Repeat(separator, rapid.IntRange(0, 1).Draw(t, "empty columns"))
	var lines []string
	aside := func(text string) {
		if padded {
			text += strings.Repeat(separator, len(table[0])-1+2*len(margin))
		}
		lines = append(lines, text)
	}
	if chance("sep line") {
		lines = append(lines, "sep="+separator)
	}
	if chance("title") {
		if aside("Members in May"); chance("gap") {
			aside("")
		}
	}
	gap := rapid.IntRange(1, 2*len(table)).Draw(t, "empty row")
	for i, row := range table {
		if i == gap {
			aside("")
		}
		cells := slices.Clone(row)
		for j, text := range cells {
			if quoteAll || strings.ContainsAny(text, "\"\n"+separator) {
				cells[j] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			}
		}
		lines = append(lines, margin+strings.Join(cells, separator)+margin)
	}
	if chance("note") {
		aside("")
		aside("Figures are not final")
	}
	content, err := rapid.SampledFrom([]encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	}).Draw(t, "encoding").NewEncoder().String(strings.Join(lines, end) + strings.Repeat(end, rapid.IntRange(0, 2).Draw(t, "last line ends")))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := drawTable(t)
		content := drawSaving(t, table)
		got, err := read(content, Options{})
		if err != nil || !reflect.DeepEqual(append([][]string{got.Columns}, got.Rows...), table) {
			t.Fatalf("%q reads as %s", content, describe(got, err))
		}
	})
}

// The splitter refills its buffer in the middle of quotes, of a CRLF and of a character.
func TestALongFileReadsLikeAShortOne(t *testing.T) {
	const row, want = "\"é \"\"x\"\"\r\ny\" ,12\r\n", "é \"x\"\r\ny|12"
	for shift := range len(row) {
		got, err := read("a,b"+strings.Repeat("b", shift)+"\r\n"+strings.Repeat(row, 8000), Options{})
		if err != nil || got.Count != 8000 || got.Notes != nil || slices.ContainsFunc(got.Rows, func(r []string) bool { return strings.Join(r, "|") != want }) {
			t.Fatalf("shifted by %d: %v", shift, err)
		}
	}
}

func TestAnyTextGivesATableOrAnError(t *testing.T) {
	pieces := joined(`{"a":`, "[", "]", "}", ",", ";", "\n", "\n\n", `"`, "1", "x y", "|", "|---|", "# ", "\\", "\t", "```", "/*", "\xff", "null", "&", "<")
	rapid.Check(t, func(t *rapid.T) {
		content := strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces"), "")
		got, err := read(content, Options{Heading: rapid.IntRange(NoHeading, 2).Draw(t, "heading")})
		if err == nil && (len(got.Summaries) != len(got.Columns) || slices.ContainsFunc(got.Rows, func(row []string) bool { return len(row) != len(got.Columns) })) {
			t.Fatalf("%q reads as %#v", content, got)
		}
	})
}

package table

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func read(content string, opts Options) (*Table, error) {
	return Read(context.Background(), strings.NewReader(content), int64(len(content)), opts)
}

// cellsOf joins cells with | and rows with /, the heading first.
func cellsOf(t *Table) string {
	lines := []string{strings.Join(t.Columns, "|")}
	for _, row := range t.Rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	return strings.Join(lines, " / ")
}

// A readCase has part of a note, or "" if there must be none.
type readCase struct {
	name, content string
	opts          Options
	cells, note   string
}

func checkCases(t *testing.T, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		got, err := read(c.content, c.opts)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		if cellsOf(got) != c.cells {
			t.Errorf("%s: got %q, want %q", c.name, cellsOf(got), c.cells)
		}
		if notes := fmt.Sprint(got.Notes); !strings.Contains(notes, c.note) || c.note == "" && got.Notes != nil {
			t.Errorf("%s: notes %s, want %q", c.name, notes, c.note)
		}
	}
}

func TestSeparatorsAndQuotes(t *testing.T) {
	checkCases(t, []readCase{
		{name: "decimal commas", content: "a;b\n1,5;2,5\n3,5;4,5\n", cells: "a|b / 1,5|2,5 / 3,5|4,5"},
		{name: "lists in a cell", content: "id,tags\n1,a;b;c\n2,d;e;f\n", cells: "id|tags / 1|a;b;c / 2|d;e;f"},
		{name: "two that fit", content: "name;price, EUR\nx;1,5\n", cells: "name|price, EUR / x|1,5", note: `Both ';' and ','`},
		{name: "overridden", content: "a;b,c\n1;2,3\n", opts: Options{Separator: ','}, cells: "a;b|c / 1;2|3"},
		{name: "aligned", content: "a   b\n 1  \"x y\"\n", opts: Options{Separator: ' '}, cells: "a|b / 1|x y"},
		{name: "aligned, not said", content: "a b\n1 2\n", cells: "a b / 1 2", note: `separator=" "`},
		{name: "declared", content: "\"sep=:\"\r\na:b,c\r\n1:2,3\r\n", cells: "a|b,c / 1|2,3"},
		{name: "one column of amounts", content: "amount\n1,5\n2,25\n", cells: "amount / 1,5 / 2,25", note: "one column"},
		{name: "one column of names", content: "Name\nDoe, Jo\nRoe, Al\nCher\n", cells: "Name / Doe, Jo / Roe, Al / Cher", note: "one column"},
		{name: "bare quotes", content: "a,b\n\"Big\" Bob,5\" nail\n\"A\" B,\"x\"\n", cells: `a|b / "Big" Bob|5" nail / "A" B|x`},
		{name: "quotes not doubled", content: "a,b\n\"say \"hi\" now\",\"a \\\"b\\\"\"\n", cells: `a|b / say "hi" now|a "b"`},
		{name: "stray quote", content: "a,b\n\"one,1\ntwo,2\n\"three\",3\n", cells: `a|b / "one|1 / two|2 / three|3`, note: "Line 2 opens a quote"},
		{name: "two stray quotes", content: "a,b,c\n1,\"x,2\n3,y\",4\n", cells: "a|b|c / 1|x,2\n3,y|4", note: "may be a stray one"},
		{name: "kept as text", content: "a,b\n=\"007\",\"=\"\"0012\"\"\"\n", cells: "a|b / 007|0012"},
		{name: "spaces", content: "a , b\n x , \" y \" \n", cells: "a|b / x| y "},
		{name: "long row", content: "a,b\n1,2\n1,2,3\n4,5\n", cells: "a|b|column 3 / 1|2| / 1|2|3 / 4|5|", note: "Line 3 has more cells"},
		{name: "shifted row", content: "name,age\nDoe, Jo,30\nAnn,20\n", cells: "name|age|column 3 / Doe|Jo|30 / Ann|20|", note: "Line 2 has more cells"},
		{name: "short row", content: "a,b,c\n1,2,3\n4,5", cells: "a|b|c / 1|2|3 / 4|5|", note: "Line 3 has fewer cells"},
		{name: "JSON in a cell", content: "id\tv\n1\t{\"a\":1,\"b\":2}\n", cells: `id|v / 1|{"a":1,"b":2}`},
		{name: "brackets", content: "[id],[name]\n1,x\n", cells: "[id]|[name] / 1|x"},
		{name: "Markdown in a cell", content: "id,text\n1,\"x\n| a |\n|---|\"\n", cells: "id|text / 1|x\n| a |\n|---|"},
		{name: "dashes between bars", content: "a|b\n1|2\n-|-\n", cells: "a|b / 1|2 / -|-"},
		{name: "fence", content: "```csv\na,b\n1,2\n```\n", cells: "a|b / 1|2"},
		{name: "Ctrl-Z", content: "a,b\r\n1,x\x00\r\n\x1a", cells: "a|b / 1|x"},
	})
}

func TestHeadingsTitlesAndNotes(t *testing.T) {
	checkCases(t, []readCase{
		{name: "title", content: "Report, May\n\nname;town;job\nAnn;Rome;cook\n", cells: "name|town|job / Ann|Rome|cook", note: `"Report, May"`},
		{name: "padded title", content: "Report,,\nregion,2022,2023\nnorth,5,6\n", cells: "region|2022|2023 / north|5|6", note: `line 2: "Report"`},
		{name: "details", content: "Account,123\nOwner,Ann\n\nday,sum\n2024-01-01,5\n2024-01-02,6\n", cells: "day|sum / 2024-01-01|5 / 2024-01-02|6", note: "Account | 123"},
		{name: "details above text", content: "By,Ann\nOn,Monday\na,b,c\nx,y,z\nu,v,w\n", cells: "a|b|c / x|y|z / u|v|w", note: "On | Monday"},
		{name: "comment", content: "# made by x, y\nname,n\na,1\n", cells: "name|n / a|1", note: "made by x"},
		{name: "number sign", content: "#,name\n1,a\n", cells: "#|name / 1|a"},
		{name: "one column", content: "May report\n\namount\n1\n2\n", cells: "amount / 1 / 2", note: "May report"},
		{name: "corner", content: ",value\nx,a\ny,b\n", cells: "column 1|value / x|a / y|b"},
		{name: "missing name", content: "a,,c\nx,y,z\nu,v,w\n", cells: "a|column 2|c / x|y|z / u|v|w"},
		{name: "same name", content: "a,a\n1,2\n", cells: "a|a / 1|2", note: `named "a"`},
		{name: "empty columns", content: ",,,\n,a,,b,\n,1,,2,\n,,,,\n", cells: "a|b / 1|2"},
		{name: "groups", content: "Name,Sales,\n,Q1,Q2\nAnn,1,2\nBo,3,4\n", cells: "Name|Sales Q1|Sales Q2 / Ann|1|2 / Bo|3|4", note: "joined"},
		{name: "no heading", content: "1,2\n3,4\n", cells: "1|2 / 3|4", note: "looks like data"},
		{name: "no heading, said", content: "1,2\n3,4\n", opts: Options{Heading: NoHeading}, cells: "column 1|column 2 / 1|2 / 3|4"},
		{name: "heading, said", content: "x,y\na,b\nc,d\n", opts: Options{Heading: 2}, cells: "a|b / c|d", note: `"x | y"`},
		{name: "units", content: "a,b\nkg,m\n1,2\n3,4\n", cells: "a|b / kg|m / 1|2 / 3|4", note: "units"},
		{name: "source", content: "a,b,c\nx,1,2\nSource: us,,\n", cells: "a|b|c / x|1|2", note: `line 3 on: "Source: us"`},
		{name: "note after a gap", content: "a,b\nx,1\n\nDraft\n", cells: "a|b / x|1", note: `"Draft"`},
		{name: "note, kept", content: "a,b\nx,1\n\nDraft,\n", opts: Options{Heading: 1}, cells: "a|b / x|1 / Draft|"},
		{name: "sparse last row", content: "a,b,c\nx,1,2\ny,,\n", cells: "a|b|c / x|1|2 / y||"},
		{name: "sparse row after a gap", content: "a,b,c\nx,1,2\n\ny,,\n", cells: "a|b|c / x|1|2 / y||"},
		{name: "count of rows", content: "a,b\nx,1\n(1 row)\n", cells: "a|b / x|1", note: "(1 row)"},
		{name: "double-spaced", content: "a,b,c\r\r\nx,1,2\r\r\ny,,\r\r\n", cells: "a|b|c / x|1|2 / y||"},
		{name: "joined files", content: "a,b\n1,2\n\ufeffa,b\n3,4\n", cells: "a|b / 1|2 / a|b / 3|4", note: "Row 2 repeats the heading"},
		{name: "second table", content: "a,b\nx,1\ny,2\nz,3\n\nc,d\nw,4\n", cells: "a|b / x|1 / y|2 / z|3 / c|d / w|4", note: "heading=6"},
	})
}

func TestEncodings(t *testing.T) {
	chinese, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String("姓名,所在城市\n张三丰,上海浦东新区\n")
	russian, _ := charmap.Windows1251.NewEncoder().String("имя,город\nИван,Тверь\n")
	late := "a,b\n" + strings.Repeat("x,1\n", 100_000)
	checkCases(t, []readCase{
		{name: "UTF-16 with little ASCII", content: chinese, cells: "姓名|所在城市 / 张三丰|上海浦东新区"},
		{name: "late byte", content: late + "caf\xe9,2\n", opts: Options{Offset: 100_000}, cells: "a|b / café|2"},
		{name: "mixed", content: "a\nZoë Müller\ncaf\xe9\n", cells: "a / Zoë Müller / café", note: "but for 1 byte"},
		{name: "other script", content: russian, cells: "èìÿ|ãîðîä / Èâàí|Òâåðü", note: "another script"},
		{name: "other script, said", content: russian, opts: Options{Encoding: "windows-1251"}, cells: "имя|город / Иван|Тверь"},
	})
}

func TestJSON(t *testing.T) {
	checkCases(t, []readCase{
		{name: "objects", content: `[{"z":12345678901234567890,"a":{"k": [1, "\u00e9"]}},{"b":null,"z":1.50,"z":true}]`,
			cells: `z|a|b|z / 12345678901234567890|{"k":[1,"é"]}|| / 1.50|||true`, note: `named "z"`},
		{name: "lists", content: `[["a","b"],[1,"x"]]`, cells: "a|b / 1|x"},
		{name: "values", content: `[1, 2]`, cells: "value / 1 / 2"},
		{name: "none", content: `[]`, cells: ""},
		{name: "wrapped", content: `{"next":"p2","r":{"few":[{"x":1}],"many":[{"a":1},{"a":2}]}}`, cells: "a / 1 / 2", note: `next="p2"`},
		{name: "wrapped, said", content: `{"few":[{"x":1}],"many":[{"a":1},{"a":2}]}`, opts: Options{Sheet: "few"}, cells: "x / 1"},
		{name: "named lists", content: `{"data":[[1,2],[3,4]],"columns":["a","b"]}`, cells: "a|b / 1|2 / 3|4"},
		{name: "columns", content: `{"a":[1,2],"b":["x"]}`, cells: "a|b / 1|x / 2|"},
		{name: "by key", content: `{"k1":{"a":1},"k2":{"a":2}}`, cells: "key|a / k1|1 / k2|2"},
		{name: "one record", content: `{"a":1,"tags":["x"]}`, cells: `a|tags / 1|["x"]`},
		{name: "lines", content: "{\"a\":1,\"l\":[{\"x\":1}]}\r\n\r\n{\"a\":2}\r\n", cells: `a|l / 1|[{"x":1}] / 2|`},
		{name: "lines of lists", content: "[\"a\",\"b\"]\n[1,2]\n", cells: "a|b / 1|2"},
		{name: "relaxed", content: "// note\n[{\"a\":NaN, /* x */ \"u\":\"http://h, ]\",},\n]", cells: "a|u / NaN|http://h, ]"},
	})
}

func TestMarkdown(t *testing.T) {
	const two = "# Fruit\n\n| a | b |\n|:--|--:|\n| x \\| y | 1<br>2 |\n| - | - |\n\n## Nuts\nc | d\n--- | ---\n3 | &amp;\n"
	checkCases(t, []readCase{
		{name: "first", content: two, cells: "a|b / x | y|1\n2 / -|-", note: `"# Fruit"`},
		{name: "by its title", content: two, opts: Options{Sheet: "nuts"}, cells: "c|d / 3|&", note: "outside"},
		{name: "mysql", content: "+---+---+\n| a | b |\n+---+---+\n| 1 | 2 |\n+---+---+\n", cells: "a|b / 1|2"},
	})
}

func TestFaultsNameTheirCause(t *testing.T) {
	for content, want := range map[string]string{
		"":                                 "empty",
		"a,b\n1,\"2\n3,4\n":                "line 2 opens a quote",
		"[{\"a\":1},\n{\"a\":2":            "cut short",
		"[{\"a\":1},\n{\"a\":2}":           "cut short",
		"{\"d\":[{\"a\":1}]":               "cut short",
		"{\"a\":1}\n{\"a\":2}\n{\"a\" 3}":  "line 3",
		"[\n{\"a\":1},\n{\"a\":\n\n'x'}]":  "line 5",
		"PK\x03\x04\x00\x00":               "damaged",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": ".xls",
		"\xd0\xcf\x11\xe0" + strings.Join(strings.Split("EncryptedPackage", ""), "\x00"): "password",
		"<html><table><tr><td>1</td></tr></table>":                                       "HTML",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00\x08\x06\x00\x00":            "neither text",
		"%PDF-1.7": "pdf_to_text",
		"a\n" + strings.Repeat("x", maxRowBytes+1):        "too large",
		`["` + strings.Repeat("x", 3*maxRowBytes) + `"]`:  "too large",
		strings.Repeat("a,", maxColumns+1) + "\n":         "columns",
		`{"a":` + strings.Repeat(`{"a":`, 20_000) + `1}}`: "nested too deeply",
	} {
		if _, err := read(content, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v, want %q", content, err, want)
		}
	}
	if _, err := Read(t.Context(), strings.NewReader(""), maxFileBytes+1, Options{}); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Error(err)
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, strings.NewReader("a\n1\n"), 4, Options{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestReadAllGivesOnlyRowsThatAreSafeToActOn(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\nx,1\ny,2\nTotal,3\n": "a|b / x|1 / y|2",
		"a,b\nBP,1\nTotal,3\n":     "a|b / BP|1 / Total|3",
		"a,b\n1,2\n1,2,3\n":        "Line 3 has more cells",
	} {
		path := filepath.Join(t.TempDir(), "rows")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadAll(t.Context(), path); err == nil && cellsOf(got) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, %v", content, got, err)
		}
	}
}

func TestSummaries(t *testing.T) {
	for cells, want := range map[string]string{
		"0.1;0.2;-0.3":           "number, -0.3 to 0.2, sum 0, mean 0",
		"1,234.50;(34.5);2-;−3":  "sum 1195,",
		"1.234,5;1 000;2.000":    "sum 4234.5, mean 1411.5; read with a decimal comma",
		"1.234;2.500":            `number, 2 distinct; "1.234" is ambiguous: the sum is 3.734 with a decimal point and 3734 with a decimal comma`,
		"1.5;2,5":                "no sum",
		"$5;-$2;$ 1e2":           "number $, -2 to 100, sum 103",
		"$5;2 €":                 "mixes $ and €",
		"1;n/a;;2;three;4":       `sum 7, mean 2.33, 1 empty; without 2 cells of another kind, such as "n/a" in row 2`,
		"01234;90210;90210":      `code, 2 distinct, "90210" ×2`,
		"01/02/2024;03/04/2024":  "ambiguous: 2024-02-01 to 2024-04-03 with the day first, 2024-01-02 to 2024-03-04 with the month first",
		"01/02/2024;13/04/2024":  "2024-02-01 to 2024-04-13",
		"1/13/24 9:30;2/1/24":    "2024-01-13 to 2024-02-01",
		"13/01/2024;01/13/2024":  "no range",
		"5 Jan 2024;May 6, 2023": "date, 2023-05-06 to 2024-01-05",
		"45000;45001":            "day numbers, for 2023-03-15 to 2023-03-16",
		"é;e\u0301;x":            `text, 2 distinct, "é" ×2`,
	} {
		got, err := read("date\tother\n"+strings.ReplaceAll(cells, ";", "\tx\n")+"\tx\n", Options{})
		if err != nil || !strings.Contains(got.Summaries[0].String(), want) {
			t.Errorf("%s: %v, %v", cells, got.Summaries[0], err)
		}
	}
}

func TestACommonValueIsFoundAmongTooManyToCount(t *testing.T) {
	var content strings.Builder
	content.WriteString("word\n")
	for i := range 30_000 {
		fmt.Fprintf(&content, "w%d\n", i)
	}
	got, err := read(content.String()+strings.Repeat("late\n", 3000), Options{Limit: 1})
	if err != nil {
		t.Fatal(err)
	}
	if s := got.Summaries[0]; got.Count != 33_000 || s.Distinct != 0 || len(s.Commonest) != 1 || s.Commonest[0].Value != "late" || s.Commonest[0].Count > 3000 {
		t.Error(got.Count, s)
	}
}

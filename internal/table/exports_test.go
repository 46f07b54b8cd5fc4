package table

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func TestATitleAsWideAsTheTable(t *testing.T) {
	checkCases(t, []readCase{
		{name: "a detail above words", content: "Exported:,2024-05-01\n\nname,city\nAnn,Rome\nBo,Oslo", cells: "name|city / Ann|Rome / Bo|Oslo", note: "Exported"},
		{name: "with no gap", content: "Exported:,2024-05-01\nname,city\nAnn,Rome\n", cells: "name|city / Ann|Rome", note: "Exported"},
		{name: "two details", content: "By:,Ann\nFor:,Bo\n\nname,city\nCy,Rome\nDi,Oslo\n", cells: "name|city / Cy|Rome / Di|Oslo", note: "For: | Bo"},
		{name: "a comma in a phrase", content: "Sales report, May 2024\nname,amount\nAnn,1\nBo,2", cells: "name|amount / Ann|1 / Bo|2", note: "Sales report"},
		{name: "a year above words", content: "Report,May,2024\n\nname,amount,city\nAnn,1,x\nBo,2,y", cells: "name|amount|city / Ann|1|x / Bo|2|y", note: "Report"},
		{name: "unsure, above numbers", content: "Report,May\nname,amount\nAnn,1\nBo,2\n", cells: "Report|May / name|amount / Ann|1 / Bo|2", note: "heading=2"},
		{name: "unsure, above a gap", content: "Staff,North\n\nname,city\nAnn,Rome\n", cells: "Staff|North / name|city / Ann|Rome", note: "heading=3"},
		{name: "unsure, dated", content: "Staff;May 2024\nname;city\nAnn;Rome\n", cells: "Staff|May 2024 / name|city / Ann|Rome", note: "heading=2"},
		{name: "said", content: "name,city\n\nAnn,Rome\nBo,Oslo\n", opts: Options{Heading: 1}, cells: "name|city / Ann|Rome / Bo|Oslo"},
		{name: "years as names", content: "land,2023,2024\n\nPeru,none yet,5\nChad,3,4\nMali,5,6\n", cells: "land|2023|2024 / Peru|none yet|5 / Chad|3|4 / Mali|5|6"},
		{name: "a form", content: "Name:,Ann\n\nTown:,Rome\nJob:,cook\n", opts: Options{Offset: 1}, cells: "Name:|Ann / Job:|cook", note: "may be a title"},
	})
}

func TestTheWaysInWhichPandasSavesJSON(t *testing.T) {
	const plain, labelled = "name|qty / Ann|1 / Bo|", "index|name|qty / a|Ann|1 / b|Bo|2"
	checkCases(t, []readCase{
		{name: "columns", content: `{"name":{"0":"Ann","1":"Bo"},"qty":{"0":1,"1":null}}`, cells: plain},
		{name: "one column", content: `{"qty":{"0":1,"1":2}}`, cells: "qty / 1 / 2"},
		{name: "filtered", content: `{"x":{"3":1,"7":2},"y":{"3":5,"7":6}}`, cells: "index|x|y / 3|1|5 / 7|2|6", note: "as a column"},
		{name: "by time", content: `{"x":{"1704067200000":1},"y":{"1704067200000":5}}`, cells: "index|x|y / 1704067200000|1|5", note: "as a column"},
		{name: "labelled columns", content: `{"name":{"a":"Ann","b":"Bo"},"qty":{"a":1,"b":2}}`, cells: labelled, note: "as a column"},
		{name: "either way", content: `{"x":{"a":1,"b":2},"y":{"a":3,"b":4}}`, cells: "key|a|b / x|1|2 / y|3|4", note: "swapped"},
		{name: "index", content: `{"0":{"x":1,"y":2},"1":{"x":3,"y":4}}`, cells: "key|x|y / 0|1|2 / 1|3|4"},
		{name: "labelled index", content: `{"a":{"name":"Ann","qty":1},"b":{"name":"Bo","qty":2}}`, cells: "key|name|qty / a|Ann|1 / b|Bo|2"},
		{name: "split", content: `{"columns":["name","qty"],"index":[0,1],"data":[["Ann",1],["Bo",null]]}`, cells: plain, note: "index"},
		{name: "labelled split", content: `{"columns":["name","qty"],"index":["a","b"],"data":[["Ann",1],["Bo",2]]}`, cells: labelled},
		{name: "split, two levels", content: `{"columns":["n"],"index":[["a",1]],"data":[[5]]}`, cells: `index|n / ["a",1]|5`},
		{name: "empty split", content: `{"columns":["name","qty"],"index":[],"data":[]}`, cells: "name|qty", note: "index"},
		{name: "table", content: `{"schema":{"fields":[{"name":"index"},{"name":"qty"}]},"data":[{"index":0,"qty":1}]}`, cells: "index|qty / 0|1"},
		{name: "series", content: `{"0":"Ann","1":"Bo"}`, cells: "key|value / 0|Ann / 1|Bo"},
	})
}

func TestAFrameOfManyRowsReadsOrNamesTheRepair(t *testing.T) {
	frame := func(rows int) string {
		var column strings.Builder
		for i := range rows {
			fmt.Fprintf(&column, `,"%d":2`, i)
		}
		return fmt.Sprintf(`{"a":{%s},"b":{%[1]s}}`, column.String()[1:])
	}
	if got, err := read(frame(20_000), Options{Limit: 1}); err != nil || got.Summaries[1].Sum != "40000" {
		t.Error(describe(got, err))
	}
	long := `"` + strings.Repeat("x", maxRowBytes/2) + `"`
	if _, err := read(`{"a":{"0":`+strings.Repeat(long+`,"1":`, 5)+`1}}`, Options{}); !errors.Is(err, errLargeFrame) {
		t.Error(err)
	}
}

func TestAnAnswerWithNoResultsHasNoRows(t *testing.T) {
	checkCases(t, []readCase{
		{name: "by its name", content: `{"data":[],"total":0}`, cells: "", note: `total="0"`},
		{name: "by its count", content: `{"users":[],"total_count":0}`, cells: "", note: "total_count"},
		{name: "nested", content: `{"ok":true,"page":{"items":[]}}`, cells: "", note: "ok="},
		{name: "a record", content: `{"name":"Ann","tags":[]}`, cells: "name|tags / Ann|[]"},
	})
}

func TestPivotTablesKeepTheirGroups(t *testing.T) {
	checkCases(t, []readCase{
		{name: "merged", content: ",v,,w,\nprod,a,b,a,b\nreg,,,,\nN,1,2,5,6\nS,3,4,7,8\n", cells: "reg|v a|v b|w a|w b / N|1|2|5|6 / S|3|4|7|8", note: `corner "prod"`},
		{name: "repeated", content: ",v,v\n,sum,max\nreg,,\nN,3,2\nS,7,4\n", cells: "reg|v sum|v max / N|3|2 / S|7|4", note: "joined"},
		{name: "years", content: "year,2023,,2024,\nreg,a,b,a,b\nN,1,2,5,6\nS,3,4,7,8\n", cells: "year reg|2023 a|2023 b|2024 a|2024 b / N|1|2|5|6 / S|3|4|7|8", note: "joined"},
		{name: "three levels", content: ",v,,,\n,x,,y,\n,a,b,a,b\nreg,,,,\nN,1,2,5,6\nS,3,4,7,8\n",
			cells: "reg|v x a|v x b|v y a|v y b / N|1|2|5|6 / S|3|4|7|8", note: "joined"},
		{name: "sections", content: ",v,,w,\n,a,b,a,b\nNorth,,,,\nAnn,1,2,5,6\nSouth,,,,\nBo,3,4,7,8\n",
			cells: "column 1|v a|v b|w a|w b / North|||| / Ann|1|2|5|6 / South|||| / Bo|3|4|7|8", note: "joined"},
		{name: "a row of words", content: "name,a,b\nAnn,absent,absent\nBo,1,2\nCy,3,4\n", cells: "name|a|b / Ann|absent|absent / Bo|1|2 / Cy|3|4", note: "Row 1"},
	})
	var rows strings.Builder
	for _, row := range []string{",v,,,w", "prod,a,b,All,a,b,All", "reg", "N,1,2,3,5,6,11", "S,3,4,7,7,8,15", "All,4,6,10,12,14,26"} {
		rows.WriteString(textRow(strings.Split(row, ",")...))
	}
	got, err := read(testBook{sheets: [][2]string{{"Pivot", rows.String()}}}.file(t), Options{})
	if err != nil || strings.Join(got.Columns, "|") != "reg|v a|v b|v All|w a|w b|w All" || !got.EndsInTotals || got.Summaries[1].Sum != "4" {
		t.Error(describe(got, err))
	}
}

func TestOtherLatinCodePagesAreReadOrNamed(t *testing.T) {
	saved := func(page *charmap.Charmap, text string) string {
		raw, err := page.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return raw
	}
	checkCases(t, []readCase{
		{name: "Mac", content: saved(charmap.Macintosh, "name,town\rRené,Zürich\r"), cells: "name|town / René|Zürich", note: "Mac Roman"},
		{name: "Mac, unsure", content: saved(charmap.Macintosh, "land\rEspaña\r"), cells: "land / Espa–a", note: `"España"`},
		{name: "DOS, said", content: saved(charmap.CodePage850, "a\nMüller\n"), opts: Options{Encoding: "cp850"}, cells: "a / Müller"},
	})
	for _, page := range otherCodePages() {
		words := []string{"Müller", "René"}
		if page.name == "windows-1250" {
			words = []string{"Łukasz", "Łódź", "Paweł", "Gdańsk", "Dvořák", "Město", "Černý", "Dąbrowa"}
		}
		for _, word := range words {
			got, err := read(saved(page.Charmap, "name,n\n"+word+",1\n"), Options{})
			if err != nil || len(got.Notes) != 1 || !got.Notes[0].Risky || !strings.Contains(got.Notes[0].Override, word) {
				t.Errorf("%s in %s: %s", word, page.name, describe(got, err))
			}
		}
	}
	for word := range strings.FieldsSeq("Zoë Müller São Muñoz Søren Ægir cœur où città crème Straße O’Neil d´accord m³ 20°C £5 US£ Nº ¿qué µm north–south „gut“ Acme™ ÉCOLE François price¹ Þór") {
		checkCases(t, []readCase{{name: word, content: saved(charmap.Windows1252, "a,n\n"+word+",1\n"), cells: "a|n / " + word + "|1"}})
	}
}

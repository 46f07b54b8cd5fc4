package table

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRowsOfDataAreNotTakenForAHeading(t *testing.T) {
	checkCases(t, []readCase{
		{name: "numbered", content: "#,item\n1,a\n2,b\n2a,c\n3,d\n", cells: "#|item / 1|a / 2|b / 2a|c / 3|d"},
		{name: "numbered, odd first", content: "#,item\nA,a\n2,b\n3,d\n", cells: "#|item / A|a / 2|b / 3|d", note: "may be a title"},
		{name: "commented heading", content: "#id,item\n1,a\n2a,c\n3,d\n", cells: "#id|item / 1|a / 2a|c / 3|d"},
		{name: "names with colons", content: "Name:,Age:\nBo,unknown\nAnn,30\nCy,40\n", cells: "Name:|Age: / Bo|unknown / Ann|30 / Cy|40", note: "may be a title"},
		{name: "groups of two columns", content: "name,score\nAnn,1\nBo,2\n\nCy,absent\nDi,3\nEd,4\nFay,5\n",
			cells: "name|score / Ann|1 / Bo|2 / Cy|absent / Di|3 / Ed|4 / Fay|5", note: "heading=5"},
		{name: "long row after a gap", content: "name,town\nAnn,Rome\nBo,Oslo\n\nDoe, Jo,Paris\nCy,Bern\n",
			cells: "name|town|column 3 / Ann|Rome| / Bo|Oslo| / Doe|Jo|Paris / Cy|Bern|", note: "Line 5 has more cells"},
		{name: "corner and a gap in row 1", content: ",name,score,remark\nA,Ann,absent,\nB,Bo,3,x\nC,Cy,4,y\n",
			cells: "column 1|name|score|remark / A|Ann|absent| / B|Bo|3|x / C|Cy|4|y"},
		{name: "tags in one column", content: "tags\nred\nblue\nred;blue\ngreen;blue\nblack\n", cells: "tags / red / blue / red;blue / green;blue / black", note: "one column"},
		{name: "tags in most rows", content: "tags\na;b\nc\nd;e;f\ng;h\n", cells: "tags / a;b / c / d;e;f / g;h", note: "one column"},
		{name: "a table among notes", content: "Report\nby Ann\nname;n\nx;1\nSource: us\n", cells: "name|n / x|1", note: "Report"},
		{name: "words with sections", content: "Staff\nname;town\nNorth\nAnn;Rome\nBo;Oslo\n", cells: "name|town / North| / Ann|Rome / Bo|Oslo", note: "Staff"},
		{name: "details with colons", content: "Owner:,Ann\nAccount:,12\nitem,sum\nx,5\ny,6\n", cells: "item|sum / x|5 / y|6", note: "Account: | 12"},
		{name: "two comments", content: "# by x, y\n# run, 7\nname,n\na,1\n", cells: "name|n / a|1", note: "run"},
	})
}

func TestRowsOfDataAreNotTakenForNotes(t *testing.T) {
	const wide = "name,age,town,job\nAnn,30,Rome,cook\nBo,40,Oslo,vet\n"
	const cells = "name|age|town|job / Ann|30|Rome|cook / Bo|40|Oslo|vet"
	checkCases(t, []readCase{
		{name: "a word for a number", content: wide + "Cy Lee,unknown,,\n", cells: cells + " / Cy Lee|unknown||", note: "Row 3 may be a note"},
		{name: "new kind of key", content: "id,name,town,job\n1,Ann,Rome,cook\n2,Bo,Oslo,vet\nA3,Cy,,\nA4,Di,,\n",
			cells: "id|name|town|job / 1|Ann|Rome|cook / 2|Bo|Oslo|vet / A3|Cy|| / A4|Di||", note: "may be a note"},
		{name: "groups", content: "name,phone\nAnn Lee,1\n\nAl Roe,2\n\nDi Fox,3\nEd Orr,4\n\nBo Chan,\n", cells: "name|phone / Ann Lee|1 / Al Roe|2 / Di Fox|3 / Ed Orr|4 / Bo Chan|", note: "Row 5 may be a note"},
		{name: "like those above, after a gap", content: "name,phone\nAnn Lee,1\nAl Roe,2\n\nBo Chan,\n", cells: "name|phone / Ann Lee|1 / Al Roe|2 / Bo Chan|", note: "Row 3 may be a note"},
		{name: "typed by hand", content: "task,due\nBuy milk and eggs,2024-01-01\nCall the bank today\n", cells: "task|due / Buy milk and eggs|2024-01-01 / Call the bank today|", note: "fewer cells"},
		{name: "a list of stars", content: "task,who\n* milk,Ann\n* eggs,\n", cells: "task|who / * milk|Ann / * eggs|"},
		{name: "sparse above a sentence", content: wide + "Cy,,,\nFigures are not final\n", cells: cells + " / Cy|||", note: "line 5 on"},
		{name: "a padded sentence", content: wide + "Figures are not final,,,\n", cells: cells + " / Figures are not final|||", note: "Row 3 may be a note"},
		{name: "a sentence", content: wide + "Figures are not final\n", cells: cells, note: "not final"},
		{name: "a detail", content: wide + "\nMade on,2024-01-01,,\n", cells: cells, note: "Made on"},
	})
}

// Below a full heading, no blank cell, stray word or empty row may cost a row.
func TestAnUntidyTableKeepsEveryRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kinds := [][]string{{"Ann Lee", "Bo", "Rome"}, {"1", "25", "3.5", "7", "2020", "unknown"}, {"2024-01-01", "2024-02-03", "not yet"}}
		columns := rapid.SliceOfN(rapid.SampledFrom(kinds), 2, 5).Draw(t, "kinds")
		table := [][]string{[]string{rapid.SampledFrom([]string{"#", "name"}).Draw(t, "corner"), "b", "c", "d", "e"}[:len(columns)]}
		content := strings.Join(table[0], ",") + "\n"
		for i := range rapid.IntRange(1, 8).Draw(t, "rows") {
			row := []string{rapid.SampledFrom([]string{"Cy Fox", "Di Orr"}).Draw(t, "key")}
			for _, values := range columns[1:] {
				row = append(row, rapid.SampledFrom(slices.Concat(values, []string{"", ""})).Draw(t, "cell"))
			}
			// Words after a gap, above values, are just what the heading below some details looks like.
			if i > 0 && (len(row) > 2 || row[1] == "" || row[1] == "7") && rapid.Bool().Draw(t, "gap") {
				content += "\n"
			}
			table, content = append(table, row), content+strings.Join(row, ",")+"\n"
		}
		if got, err := read(content, Options{}); err != nil || !reflect.DeepEqual(append([][]string{got.Columns}, got.Rows...), table) {
			t.Fatalf("%q reads as %s", content, describe(got, err))
		}
	})
}

func TestDrawnTablesKeepTheirCellsInPlace(t *testing.T) {
	checkCases(t, []readCase{
		{name: "psql", content: " band | n | x \n------+---+---\n >50  | 3 | a\n      | 4 | b\n      | 5 | \n +-1  | 6 | c\n", cells: "band|n|x / >50|3|a / |4|b / |5| / +-1|6|c"},
		{name: "bars on some rows", content: "a | b\n--|--\n| 1 | 2 |\n| 3 |\n", cells: "a|b / 1|2 / 3|", note: "fewer"},
		{name: "quoted", content: "> a | b\n> --|--\n> >1 | 2\n", cells: "a|b / >1|2"},
		{name: "Org", content: "| a | b |\n|---+---|\n| 1 | 2 |\n|---+---|\n| 3 | 4 |\n", cells: "a|b / 1|2 / 3|4"},
	})
}

func TestTotalsAreNotSilentlyAddedAgain(t *testing.T) {
	for rows, want := range map[string]struct {
		totals bool
		note   string
	}{
		"x,1,5\ny,2,6\nTotal (EUR),3,11\n":    {true, "holds the totals"},
		"x,1,5\ny,2,6\nGrand total 2024,3,\n": {true, "holds the totals"},
		"x,1,5\nTotal,1,5\n":                  {true, "holds the totals"},
		"x,1,5\ny,2,6\n,3,11\n":               {false, "Row 3 may hold totals"},
		"x,1,5\ny,2,6\nAll,3,11\n":            {true, "holds the totals"},
		"x,1,5\ny,2,6\nAll,1.5,5.5\n":         {false, "Row 3 may hold totals"},
		"x,1,5\ny,2,6\nBoth,3,11\n":           {false, "Row 3 may hold totals"},
		"x,1,5\ny,1,6\nTotal Recall,2,7\n":    {false, "Row 3 may hold totals"},
		"BP,1,5\nTotal,1,7\n":                 {false, "Row 2 may hold totals"},
		"x,1,5\ny,2,6\nz,3,7\n":               {false, "[]"},
	} {
		got, err := read("name,a,b\n"+rows, Options{})
		if err != nil || got.EndsInTotals != want.totals || !strings.Contains(fmt.Sprint(got.Notes), want.note) {
			t.Errorf("%q reads as %s", rows, describe(got, err))
		}
	}
}

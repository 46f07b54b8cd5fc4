package table

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
)

func encode(format Format, columns []string, data string) (string, error) {
	var items []Value
	if err := json.Unmarshal([]byte(data), &items); err != nil {
		return "", err
	}
	grid, err := NewGrid(columns, items)
	if err != nil {
		return "", err
	}
	content, err := grid.Encode(format, "")
	return string(content), err
}

func TestTextFormats(t *testing.T) {
	const data = `[{"z":"=1+1","a":-5,"id":"007"},{"z":"x|y, <b>","id":12345678901234567890,"n":{"k": 1}},{"z":" @x","a":"-1.5","id":"+49 30"}]`
	for format, want := range map[Format]string{
		CSV:      "z,a,id,n\n\"'=1+1\",-5,007,\n\"x|y, <b>\",,12345678901234567890,\"{\"\"k\"\":1}\"\n\"' @x\",-1.5,\"'+49 30\",\n",
		TSV:      "z\ta\tid\tn\n\"'=1+1\"\t-5\t007\t\nx|y, <b>\t\t12345678901234567890\t\"{\"\"k\"\":1}\"\n\"' @x\"\t-1.5\t\"'+49 30\"\t\n",
		Markdown: "| z | a | id | n |\n| --- | --- | --- | --- |\n| =1+1 | -5 | 007 |  |\n| x\\|y, \\<b> |  | 12345678901234567890 | {\"k\":1} |\n| &#32;@x | -1.5 | +49 30 |  |\n",
		JSON: `[
  {"z": "=1+1", "a": -5, "id": "007", "n": null},
  {"z": "x|y, <b>", "a": null, "id": 12345678901234567890, "n": {"k":1}},
  {"z": " @x", "a": "-1.5", "id": "+49 30", "n": null}
]
`,
	} {
		if got, err := encode(format, nil, data); got != want {
			t.Errorf("%s: %v\n%s", format, err, got)
		}
	}
}

func TestWorkbookCellsHaveTheirTypes(t *testing.T) {
	content, err := encode(XLSX, []string{"=a", "n", "zip", "price", "id", "ok"}, `[["=1+1",-2.5,"90210","1.50",12345678901234567890,true],["x",3,"01234","2.00",123456789012,null]]`)
	if err != nil {
		t.Fatal(err)
	}
	zipped, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	part, err := zipped.Open("xl/worksheets/sheet1.xml")
	if err != nil {
		t.Fatal(err)
	}
	sheet, _ := io.ReadAll(part)
	for _, want := range []string{
		`"A1" s="1" t="s"`, `"A2" s="2" t="s"`, `"B2" s="0"><v>-2.5<`, `"C2" s="2" t="s"`, `"D2" s="5"><v>1.50<`, `"E2" s="2" t="s"`, `"E3" s="4"><v>123456789012<`, `"F2" t="b"><v>1<`,
	} {
		if !bytes.Contains(sheet, []byte(want)) || bytes.Contains(sheet, []byte("<f")) {
			t.Errorf("no %s, or a formula, in %s", want, sheet)
		}
	}
}

func TestRowsThatCannotBeWritten(t *testing.T) {
	for _, c := range []struct {
		columns    []string
		data, want string
	}{
		{[]string{"a"}, `[[1],[1,2]]`, "row 2 has 2 cells for 1 column"},
		{[]string{"Name", "age"}, `[{"name":"Ann","age":3}]`, `no row has the key "Name"`},
		{nil, `["a,b"]`, "make each row an object"},
		{nil, `[]`, "no columns"},
		{nil, `[{"a":"` + strings.Repeat("😀", maxCellChars/2+1) + `"}]`, "cell A2 would have 32768 characters"},
	} {
		if _, err := encode(XLSX, c.columns, c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: %v", c.data, err)
		}
	}
	if _, err := (&Grid{Columns: []string{"a"}}).Encode(XLSX, "a/b"); err == nil || !strings.Contains(err.Error(), "a sheet's name") {
		t.Error(err)
	}
	if _, err := (&Grid{Columns: []string{"a"}, Rows: make([][]Value, maxSheetRows)}).Encode(XLSX, ""); err == nil || !strings.Contains(err.Error(), "1048575 rows") {
		t.Error(err)
	}
}

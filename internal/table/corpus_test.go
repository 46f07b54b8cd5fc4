package table

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// corpusFiles returns the files of OA_CORPUS that match pattern, by their names without an ending.
func corpusFiles(t *testing.T, pattern string) map[string]string {
	if os.Getenv("OA_CORPUS") == "" {
		t.Skip("OA_CORPUS names no folder of test data")
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("OA_CORPUS"), pattern))
	files := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))] = string(content)
	}
	if len(files) == 0 {
		t.Fatalf("OA_CORPUS has no %s", pattern)
	}
	return files
}

func TestCorpusCSV(t *testing.T) {
	expected := corpusFiles(t, "csv/json/*.json")
	// The set's SOURCE.md lists these two faults.
	expected["location_coordinates"] = "[" + strings.Replace(expected["location_coordinates"], "1234567890", "2095257564", 1) + "]"
	for name, content := range corpusFiles(t, "csv/csvs/*.csv") {
		var want []map[string]string
		if err := json.Unmarshal([]byte(expected[name]), &want); err != nil {
			t.Fatal(err)
		}
		got, err := read(content, Options{})
		if err != nil || got.Notes != nil || !slices.EqualFunc(got.Rows, want, func(row []string, want map[string]string) bool {
			cells := map[string]string{}
			for i, column := range got.Columns {
				cells[column] = row[i]
			}
			return maps.Equal(cells, want)
		}) {
			t.Errorf("%s: %#v, %v", name, got, err)
		}
	}
}

func TestCorpusXLSX(t *testing.T) {
	expected, compared := corpusFiles(t, "xlsx/expected/*.json"), 0
	for name, content := range corpusFiles(t, "xlsx/*.xlsx") {
		var sheets []struct {
			Sheet string
			Cells map[string]Value
		}
		if err := json.Unmarshal([]byte(expected[name]), &sheets); err != nil {
			t.Fatal(err)
		}
		for _, sheet := range sheets {
			want := compactGrid(sheet.Cells)
			got, err := read(content, Options{Sheet: sheet.Sheet, Heading: NoHeading})
			if err != nil || len(got.Sheets) != len(sheets) || !slices.EqualFunc(got.Rows, want, func(row []string, want []Value) bool {
				return slices.EqualFunc(row, want, sameCell)
			}) {
				t.Fatalf("%s, %s: %v\n%q\n%s", name, sheet.Sheet, err, got.Rows, want)
			}
			// Left to itself, it finds the same rows below a heading. Only one workbook has notes round them.
			rows := got.Rows[min(1, len(got.Rows)):]
			if name == "deaths" {
				rows = got.Rows[5:15]
			}
			if guessed, err := read(content, Options{Sheet: sheet.Sheet}); err != nil || !slices.EqualFunc(guessed.Rows, rows, slices.Equal) {
				t.Errorf("%s, %s: %#v, %v", name, sheet.Sheet, guessed, err)
			}
			compared += len(sheet.Cells)
		}
	}
	t.Logf("%d cells", compared)
}

// compactGrid arranges cells by their addresses, without the rows and columns that have none.
func compactGrid(cells map[string]Value) (grid [][]Value) {
	rows, columns := map[int]bool{}, map[int]bool{}
	for address := range cells {
		row, _ := strconv.Atoi(strings.TrimLeft(address, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		rows[row], columns[columnNumber(address)] = true, true
	}
	for _, row := range slices.Sorted(maps.Keys(rows)) {
		var values []Value
		for _, column := range slices.Sorted(maps.Keys(columns)) {
			values = append(values, cells[columnLetters(column)+strconv.Itoa(row)])
		}
		grid = append(grid, values)
	}
	return grid
}

func sameCell(got string, want Value) bool {
	var typed struct {
		Time    string
		Seconds float64
	}
	switch {
	case want.isNumber():
		a, err := strconv.ParseFloat(got, 64)
		b, _ := strconv.ParseFloat(string(want), 64)
		return err == nil && math.Abs(a-b) <= math.Abs(b)*1e-14
	case !want.isObject() || json.Unmarshal(want, &typed) != nil:
		return got == want.String()
	case typed.Time != "":
		return got == typed.Time || got+"T00:00:00" == typed.Time
	}
	seconds := int(typed.Seconds)
	return got == fmt.Sprintf("PT%dH%dM%dS", seconds/3600, seconds/60%60, seconds%60)
}

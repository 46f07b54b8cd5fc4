package guide

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/oa/oa/agent/task"
)

// tableSchema has a weak model give only the cells. It cannot be trusted with the commas and the quotes.
const tableSchema = `{"type":"object","properties":{"header":{"type":"array","items":{"type":"string"},"minItems":1},` +
	`"rows":{"type":"array","items":{"type":"array","items":{"type":["string","number"]}}}},"required":["header","rows"]}`

type table struct {
	Header []string
	Rows   [][]json.RawMessage
}

func readTable(reply string) (t table, err error) {
	if json.Unmarshal([]byte(reply), &t) != nil || len(t.Header) == 0 {
		return t, errors.New("that reply holds no table")
	}
	return t, nil
}

type workbookArgs struct {
	Format  string              `json:"format"`
	Path    string              `json:"path"`
	Columns []string            `json:"columns"`
	Data    [][]json.RawMessage `json:"data"`
}

// writeWorkbook makes the one kind of document that oa can write.
func (g *guide) writeWorkbook(file string) error {
	if !task.IsTable(file) {
		return giveUpf("oa cannot write %s; ask for a Markdown or HTML file", file)
	}
	if slices.Contains(g.Locate(file), file) && !g.order.Overwrites {
		return giveUpf("%s exists already; begin the task with \"Overwrite %s\" to replace it", file, file)
	}
	check := newFileCheck{file: strings.TrimSuffix(file, path.Ext(file)) + ".csv", order: g.text, asString: true}
	question := g.newFileQuestion(check, g.sources(file), 0, nil)
	question.Activity = activity("Writing", file, nil)
	reply, err := g.Ask(question)
	if err != nil {
		return err
	}
	written, err := readTable(reply)
	if err != nil {
		return giveUpf("the model wrote no table for %s; list its columns and rows in the task", file)
	}
	return g.apply("structured_file", encode(workbookArgs{"xlsx", file, written.Header, written.Rows}), "")
}

// tableOf writes a reply in tableSchema as a file's text.
func tableOf(reply string, separator rune) (string, error) {
	table, err := readTable(reply)
	if err != nil {
		return "", err
	}
	records := [][]string{table.Header}
	for _, row := range table.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			// A number keeps its digits as they were written.
			cells[i] = string(cell)
			_ = json.Unmarshal(cell, &cells[i])
		}
		if !slices.Equal(cells, table.Header) {
			records = append(records, cells)
		}
	}
	var text strings.Builder
	out := csv.NewWriter(&text)
	out.Comma = separator
	err = out.WriteAll(records)
	return text.String(), err
}

package guide

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// tableSchema has a weak model give only the cells. It cannot be trusted with the commas and the quotes.
const tableSchema = `{"type":"object","properties":{"header":{"type":"array","items":{"type":"string"},"minItems":1},` +
	`"rows":{"type":"array","items":{"type":"array","items":{"type":["string","number"]}}}},"required":["header","rows"]}`

// tableOf writes a reply in tableSchema as a file's text.
func tableOf(reply string, separator rune) (string, error) {
	var table struct {
		Header []string
		Rows   [][]json.RawMessage
	}
	if json.Unmarshal([]byte(reply), &table) != nil || len(table.Header) == 0 {
		return "", errors.New("that reply holds no table")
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
	err := out.WriteAll(records)
	return text.String(), err
}

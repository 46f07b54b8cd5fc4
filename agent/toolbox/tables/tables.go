// Package tables holds the tools that read and write tables: CSV, TSV, JSON, Markdown and XLSX.
//
// What the model reads fits its window and names the call that gives the rest.
// A file is written whole or not at all, and replaced only when that is asked for.
package tables

import (
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/feature"
)

// Feature returns the tools' place in oa. They need nothing installed and keep no state.
func Feature() feature.Feature {
	return feature.Feature{Name: "tables", Start: func(feature.Host) (feature.Parts, error) {
		return feature.Parts{Tools: Tools()}, nil
	}}
}

// Tools returns read_structured_file and structured_file.
func Tools() []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: "read_structured_file", Doc: "Read a CSV, JSON, Markdown or XLSX table, with each column's totals.", Group: tool.Documents, Effect: tool.Read,
			Keywords: "spreadsheet excel workbook sheet tsv jsonl rows columns data summarise sum average count open",
		}, read),
		tool.New(tool.Spec{
			Name: "structured_file", Doc: "Write a table as CSV, TSV, JSON, Markdown or XLSX.", Group: tool.Documents, Effect: tool.Write, Previews: true,
			Keywords: "spreadsheet excel workbook sheet rows columns create save export",
		}, write),
	}
}

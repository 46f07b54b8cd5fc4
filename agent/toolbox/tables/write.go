package tables

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/files"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/table"
)

type writeArgs struct {
	Format    string           `json:"format,omitempty" desc:"csv, tsv, json, markdown or xlsx" alias:"type,file_type,file_format"`
	Path      string           `json:"path" alias:"output,output_path,output_file"`
	Columns   []string         `json:"columns,omitempty" alias:"headers,header,heading,fields,cols"`
	Data      []json.Marshaler `json:"data" desc:"Rows, as objects or lists" alias:"rows,records,values,content,items"`
	Sheet     string           `json:"sheet,omitempty" alias:"sheet_name"`
	Overwrite bool             `json:"overwrite,omitempty" alias:"replace,force"`
	rows      []table.Value
	judged    place.Judged
}

// UnmarshalJSON puts data in rows. Data only declares it: a row has to be of an interface type for the schema to allow both shapes.
func (a *writeArgs) UnmarshalJSON(raw []byte) error {
	type declared writeArgs
	decoded := struct {
		*declared
		Data *[]table.Value `json:"data"`
	}{(*declared)(a), &a.rows}
	return json.Unmarshal(raw, &decoded)
}

func (a *writeArgs) Access(env *tool.Env) (tool.Access, error) {
	if strings.HasSuffix(a.Path, "/") {
		return tool.Access{}, fmt.Errorf("%s names a folder; give a file's path, and its folders are made", a.Path)
	}
	return a.judged.Writing(env, a.Path)
}

// WriteData is the result of structured_file for a script.
type WriteData struct {
	Path    string       `json:"path"`
	Format  table.Format `json:"format"`
	Columns []string     `json:"columns"`
	Rows    int          `json:"rows"`
	Bytes   int          `json:"bytes"`
}

func write(ctx context.Context, env *tool.Env, args writeArgs) (tool.Result, error) {
	format, err := args.format()
	if err != nil {
		return tool.Result{}, err
	}
	grid, content, err := args.encode(format)
	if err != nil {
		return tool.Result{}, fmt.Errorf("nothing was written: %w", err)
	}
	path := args.judged[args.Path]
	shown := env.Display(path)
	old, err := findExisting(env, path)
	if err != nil {
		return tool.Result{}, place.Explain(ctx, env, path, err)
	}
	result := tool.Result{Data: WriteData{shown, format, grid.Columns, len(grid.Rows), len(content)}}
	if old.info != nil && bytes.Equal(old.content, content) && old.info.Size() == int64(len(content)) {
		result.Output = shown + " already has this content; nothing changed."
		return result, nil
	}
	if !strings.HasPrefix(env.Session, tool.OwnerSession) {
		if err := args.checkLoss(shown, old); err != nil {
			return tool.Result{}, err
		}
	}
	verb := "Wrote"
	switch {
	case env.DryRun && old.info != nil:
		verb = "Replaces the existing"
	case env.DryRun:
		verb = "Creates"
	case ctx.Err() != nil:
		return tool.Result{}, context.Cause(ctx)
	default:
		if err := files.Replace(env, path, content); err != nil {
			return tool.Result{}, err
		}
		result.Changed = []string{path}
	}
	result.Output = fmt.Sprintf("%s %s: %s, %s (%s).%s", verb, shown, amount.Of(len(grid.Rows), "row"), amount.Of(len(grid.Columns), "column"), format, remarks(grid, format))
	result.Diff = diff(shown, old, content)
	return result, nil
}

func formatNamed(name string) table.Format {
	switch strings.ToLower(strings.Trim(name, ". ")) {
	case "csv":
		return table.CSV
	case "tsv", "tab":
		return table.TSV
	case "json":
		return table.JSON
	case "jsonl", "ndjson", "json lines", "jsonlines":
		return table.JSONLines
	case "markdown", "md":
		return table.Markdown
	case "xlsx", "excel":
		return table.XLSX
	}
	return ""
}

func (a *writeArgs) format() (table.Format, error) {
	extension := strings.ToLower(filepath.Ext(a.Path))
	format, usual := formatNamed(a.Format), formatNamed(extension)
	if a.Format == "" {
		format = usual
	}
	switch {
	case format == "":
		return "", fmt.Errorf("format is csv, tsv, json, jsonl, markdown or xlsx, not %q", a.Format)
	case extension == ".xls" || extension == ".ods" || extension == ".xlsm" || usual != "" && (usual == table.XLSX) != (format == table.XLSX):
		return "", fmt.Errorf("a spreadsheet would not open %s under the name %s; make the format and the ending agree, as xlsx and .xlsx do", format, a.Path)
	}
	return format, nil
}

func (a *writeArgs) encode(format table.Format) (*table.Grid, []byte, error) {
	grid, err := table.NewGrid(a.Columns, a.rows)
	if err != nil {
		return nil, nil, err
	}
	content, err := grid.Encode(format, a.Sheet)
	return grid, content, err
}

// checkLoss guards against a model that takes writing for appending, or has been shown only part of a file.
func (a *writeArgs) checkLoss(shown string, old existing) error {
	switch {
	case old.info == nil || old.info.Size() == 0:
		return nil
	case !a.Overwrite:
		return fmt.Errorf("%s exists, so nothing was written; choose another path, or add overwrite=true to replace all its rows and sheets", shown)
	}
	for _, row := range a.rows {
		if bytes.Contains(row, []byte(secrets.Placeholder)) && !bytes.Contains(old.content, []byte(secrets.Placeholder)) {
			return errors.New("nothing was written: " + secrets.Placeholder + " stands for a secret that you are not shown, and would replace the real value; choose another path")
		}
	}
	return nil
}

func remarks(grid *table.Grid, format table.Format) (text string) {
	if len(grid.Omitted) > 0 {
		text += " Left out, as columns does not name them: " + shorten(strings.Join(grid.Omitted, ", "), 100) + "."
	}
	if format != table.CSV && format != table.TSV {
		return text
	}
	if guarded := grid.Guarded(); guarded > 0 {
		text += fmt.Sprintf(" %s got a ' in front, so as not to run as a formula.", amount.Of(guarded, "cell"))
	}
	if grid.HasCodes() {
		text += " Excel drops leading zeros and long digits when it opens this; xlsx keeps them."
	}
	return text
}

// diff is "" where it could not show all that changes. The person who approves then sees the arguments.
func diff(shown string, old existing, content []byte) string {
	const mostBytes = 256 << 10
	if max(len(old.content), len(content)) > mostBytes || textfile.IsBinary(content) || strings.Contains(shown, "\n") {
		return ""
	}
	if old.info == nil {
		return udiff.Unified("/dev/null", "b/"+shown, "", string(content))
	}
	before, err := textfile.Parse(old.content)
	if err != nil {
		return ""
	}
	return udiff.Unified("a/"+shown, "b/"+shown, before.Verbatim(), string(content))
}

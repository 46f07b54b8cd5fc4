//go:build linux

package e2e

import (
	"fmt"
	"syscall"
	"testing"
)

func TestAWorkbookIsWrittenReadAndUndone(t *testing.T) {
	w := newWorld(t)
	w.model.queue(call("structured_file", "format", "xlsx", "path", "out.xlsx", "data", `[{"zip":"01234","note":"=1+1","sum":-2.5}]`))
	if got := w.task("save it as a spreadsheet")[0]; !got.ok {
		t.Fatal(got.output)
	}
	read := decode[struct {
		Data struct {
			Columns []string
			Rows    [][]string
		}
	}](w, w.oa("tool", "--json", "read_structured_file", `{"path":"out.xlsx"}`))
	if got := fmt.Sprint(read.Data); got != "{[zip note sum] [[01234 =1+1 -2.5]]}" {
		t.Error(got)
	}
	if w.oa("/undo"); w.exists("out.xlsx") {
		t.Error("/undo left the workbook")
	}
}

func TestTablesPassTheGate(t *testing.T) {
	w := newWorld(t)
	w.write("in.csv", "a,b\nx,1\n")
	w.must(syscall.Mkfifo(w.path("pipe.csv"), 0o600))
	w.model.queue(call("read_structured_file", "path", "in.csv"), call("read_structured_file", "path", "pipe.csv"),
		call("structured_file", "path", "out.csv", "data", `[{"a":1}]`))
	got := w.task("--approval", "readonly", "look at the table")
	w.holds(got[0].output, "Untrusted", "x | 1")
	w.holds(got[1].output, "it is a pipe")
	if got[2].ok || w.exists("out.csv") {
		t.Errorf("a read-only task wrote: %s", got[2].output)
	}
}

package files

import (
	"fmt"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/textfile"
)

// devNull is the name that a diff gives to a file that is not there.
const devNull = "/dev/null"

// binaryDiff starts the diff of a file that has no lines.
const binaryDiff = "Binary files "

// ChangeData is the result of the tools that change files.
type ChangeData struct {
	Files []FileChange `json:"files"`
	Diff  string       `json:"diff"`
}

// A FileChange is what happened to one file.
type FileChange struct {
	Path string `json:"path"`
	// Action is "created", "edited" or "deleted".
	Action string `json:"action"`
	// Line is the first line that differs.
	Line    int `json:"line,omitempty"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

func report(changes []*change) tool.Result {
	var result tool.Result
	var data ChangeData
	var lines []string
	for _, c := range changes {
		file, diff := c.describe()
		data.Files, data.Diff = append(data.Files, file), data.Diff+diff
		result.Changed = append(result.Changed, c.path)
		lines = append(lines, c.sentence(file))
	}
	result.Output, result.Data, result.Diff = strings.Join(lines, "\n"), data, data.Diff
	return result
}

func (c *change) describe() (FileChange, string) {
	file := FileChange{Path: c.shown, Action: "edited"}
	name := strings.TrimPrefix(c.shown, "/")
	from, to := "a/"+name, "b/"+name
	if c.info == nil {
		file.Action, from = "created", devNull
	} else if !c.exists {
		file.Action, to = "deleted", devNull
	}
	oldDoc, oldErr := textfile.Parse(c.before)
	newDoc, newErr := textfile.Parse(c.after)
	if oldErr != nil || newErr != nil {
		return file, fmt.Sprintf(binaryDiff+"%s and %s differ\n", from, to)
	}
	before := oldDoc.Verbatim()
	edits := udiff.Lines(before, newDoc.Verbatim())
	// The edits were computed from this very text, so they cannot be out of range.
	diff, _ := udiff.ToUnified(from, to, before, edits, udiff.DefaultContextLines)
	if before != oldDoc.Text && !strings.Contains(before, "\n") {
		// Lines that end in CR are one line to a diff, but not to file_read.
		before, edits = oldDoc.Text, udiff.Lines(oldDoc.Text, newDoc.Text)
	}
	for i, edit := range edits {
		if i == 0 {
			file.Line = 1 + strings.Count(before[:edit.Start], "\n")
		}
		file.Added += countLines(edit.New)
		file.Removed += countLines(before[edit.Start:edit.End])
	}
	return file, diff
}

func (c *change) sentence(file FileChange) string {
	switch {
	case c.info == nil && file.Added == 1:
		return fmt.Sprintf("Created %s (1 line).", c.shown)
	case c.info == nil:
		return fmt.Sprintf("Created %s (%d lines).", c.shown, file.Added)
	case !c.exists:
		return fmt.Sprintf("Deleted %s.", c.shown)
	case file.Line == 0:
		return fmt.Sprintf("Changed %s.", c.shown)
	}
	text := fmt.Sprintf("Edited %s at line %d (+%d -%d).", c.shown, file.Line, file.Added, file.Removed)
	if c.loose {
		text += " The match differed in white space."
	}
	if c.known == stale {
		text += " The file had changed since you read it; read it again before you rely on the rest."
	}
	return text
}

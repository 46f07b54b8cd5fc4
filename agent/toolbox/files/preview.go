package files

import (
	"fmt"
	"strings"

	"github.com/oa/oa/agent/tool"
)

// preview is report for changes that are yet to be approved. It gives no diff where one
// would leave out something that is written, so that the person is shown the arguments instead.
func preview(changes []*change) tool.Result {
	var lines []string
	var diffs strings.Builder
	whole := true
	for _, c := range changes {
		file, diff := c.describe()
		lines = append(lines, c.forecast(file))
		diffs.WriteString(diff)
		whole = whole && !strings.HasPrefix(diff, binaryDiff) && !strings.Contains(c.shown, "\n")
	}
	result := tool.Result{Output: strings.Join(lines, "\n")}
	if whole {
		result.Diff = diffs.String()
	}
	return result
}

func (c *change) forecast(file FileChange) string {
	text, wasExecutable := "Creates "+c.shown, false
	switch {
	case !c.exists:
		return "Deletes " + c.shown + "."
	case c.info != nil:
		text, wasExecutable = "Changes the existing "+c.shown, c.info.Mode()&0o100 != 0
	}
	if file.Line > 0 {
		text += fmt.Sprintf(" (+%d -%d)", file.Added, file.Removed)
	}
	switch executable := c.mode&0o100 != 0; {
	case executable && !wasExecutable:
		text += ", and makes it executable"
	case wasExecutable && !executable:
		text += ", and makes it not executable"
	}
	return text + "."
}

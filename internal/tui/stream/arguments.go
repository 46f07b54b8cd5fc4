package stream

import (
	"encoding/json"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/diff"
	"github.com/oa/oa/internal/tui/highlight"
	"github.com/oa/oa/internal/tui/theme"
)

// Call returns all that an approval covers, for its card: the diff that it would make, or else every
// argument whole. Characters that cannot be shown are spelt out.
func Call(t *theme.Theme, e agent.Event, width int) (rows []string) {
	var all stack
	if e.Output != nil {
		all = append(all, prose(theme.Bold, cells.Split(display.Reveal(*e.Output))))
	}
	if e.Diff != "" {
		all = append(all, diff.Parse(display.RevealDiff(e.Diff), display.Gist(e.Args)))
	} else {
		all = append(all, arguments(e.Args)...)
	}
	for i := range all.Len() {
		for _, row := range all.Rows(i, width) {
			rows = append(rows, row.Paint(t, width))
		}
	}
	return rows
}

// arguments goes by their names and not by the tool's, and shows what it does not know as it was written.
func arguments(args json.RawMessage) (all stack) {
	list := display.Arguments(args)
	var path string
	for _, arg := range list {
		if arg.Name == "path" {
			path = arg.Value
		}
	}
	for i := 0; i < len(list); i++ {
		name, value := display.Reveal(list[i].Name), display.Reveal(list[i].Value)
		var edits []json.RawMessage
		switch lines := cells.Split(value); {
		case name == "old_string" && i+1 < len(list) && list[i+1].Name == "new_string":
			i++
			all = append(all, diff.Between(value, display.Reveal(list[i].Value)))
		case name == "edits" && json.Unmarshal([]byte(list[i].Value), &edits) == nil && len(edits) > 0:
			for _, edit := range edits {
				all = append(all, arguments(edit)...)
			}
		case value == "":
			all = append(all, prose(theme.Faint, []string{name + ": (empty)"}))
		case name == "command":
			all = append(all, marked(theme.Faint, "$ ", code(highlight.For("sh"), lines)))
		case name == "patch":
			all = append(all, code(highlight.For("diff"), lines))
		case name == "content" || strings.Contains(value, "\n") || len(lines) > 1:
			all = append(all, prose(theme.Faint, []string{name + ":"}), marked(theme.Plain, "  ", code(highlight.For(path), lines)))
		default:
			all = append(all, items{1, func(_, width int) []cells.Line {
				return cells.Text(theme.Faint, name+": ").Add(theme.Plain, value).Continue(width)
			}})
		}
	}
	return all
}

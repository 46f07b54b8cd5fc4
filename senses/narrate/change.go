package narrate

import (
	"fmt"
	"slices"
	"strings"
)

// A change is what a call does to one file.
type change struct {
	path           string
	added, removed int
	// everywhere is set if the lines count for each of an unknown number of matches.
	everywhere, deleted bool
}

func changesOf(name string, a arguments) (changes []change) {
	switch name {
	case "file_edit":
		return addEdit(nil, a.Path, a.edit)
	case "batch_edit":
		for _, e := range a.Edits {
			changes = addEdit(changes, e.Path, e.edit)
		}
		return changes
	}
	return patchChanges(a.Patch, a.Path)
}

func addEdit(changes []change, path string, e edit) []change {
	i := slices.IndexFunc(changes, func(c change) bool { return c.path == path })
	if i < 0 {
		i, changes = len(changes), append(changes, change{path: path})
	}
	c := &changes[i]
	c.added, c.removed, c.everywhere = c.added+lines(e.New), c.removed+lines(e.Old), c.everywhere || e.All
	return changes
}

func patchChanges(patch, path string) (changes []change) {
	rows := rowsOf(patch)
	for i := 0; i < len(rows); i++ {
		row := rows[i]
		if isHeader(rows[i:]) {
			i++
			changes = append(changes, headed(row, rows[i]))
			continue
		}
		if row == "" || row[0] != '+' && row[0] != '-' {
			continue
		}
		if changes == nil {
			changes = []change{{path: path}}
		}
		if last := &changes[len(changes)-1]; row[0] == '+' {
			last.added++
		} else {
			last.removed++
		}
	}
	return changes
}

func rowsOf(patch string) []string {
	return strings.FieldsFunc(strings.TrimPrefix(patch, "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' })
}

func isHeader(rows []string) bool {
	return len(rows) > 1 && strings.HasPrefix(rows[0], "--- ") && strings.HasPrefix(rows[1], "+++ ")
}

// headed names the file of a header as file_patch does.
func headed(minus, plus string) change {
	const none = "/dev/null"
	name := func(row string) string {
		field, _, _ := strings.Cut(row[len("--- "):], "\t")
		return strings.TrimSpace(field)
	}
	from, to := name(minus), name(plus)
	a, hasA := strings.CutPrefix(from, "a/")
	b, hasB := strings.CutPrefix(to, "b/")
	if (hasA || from == none || from == b) && (hasB || to == none) {
		from, to = a, b
	}
	if to == none {
		return change{path: from, deleted: true}
	}
	return change{path: to}
}

// goesBeyondLines reports whether a patch does more than its changes tell: git's headers can
// rename a file, change its mode, or make or delete one with no line of it shown.
func goesBeyondLines(patch string) bool {
	rows := rowsOf(patch)
	var open, deleting bool
	for i, row := range rows {
		switch {
		case strings.HasPrefix(row, "rename "), strings.HasPrefix(row, "new mode "):
			return true
		case strings.HasPrefix(row, "diff --git "):
			if open {
				return true
			}
			open = true
		case strings.HasPrefix(row, "deleted file mode "):
			deleting = true
		case isHeader(rows[i:]):
			// Without a hunk after it, this may be two lines of the last one.
			if c := headed(row, rows[i+1]); !c.deleted && (deleting || i+2 == len(rows) || !strings.HasPrefix(rows[i+2], "@@")) {
				return true
			}
			open, deleting = false, false
		}
	}
	return open
}

func lines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprint(n, " ", thing, "s")
}

func (c change) size() (size string) {
	switch {
	case c.removed == 0:
		size = "adding " + count(c.added, "line")
	case c.added == 0:
		size = "removing " + count(c.removed, "line")
	default:
		size = "replacing " + count(c.removed, "line") + " with " + count(c.added, "line")
	}
	if c.everywhere {
		size += " at every match"
	}
	return size
}

package narrate

import (
	"cmp"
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
	rows := strings.Split(patch, "\n")
	for i := 0; i < len(rows); i++ {
		row := rows[i]
		if strings.HasPrefix(row, "--- ") && i+1 < len(rows) && strings.HasPrefix(rows[i+1], "+++ ") {
			i++
			from, to := headerPath(row, "a/"), headerPath(rows[i], "b/")
			if from != "" && to != "" && from != to {
				changes = append(changes, change{path: from, deleted: true})
			}
			changes = append(changes, change{path: cmp.Or(to, from), deleted: to == ""})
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

func headerPath(row, prefix string) string {
	name, _, _ := strings.Cut(row[len("--- "):], "\t")
	if name = strings.TrimSpace(name); name == "/dev/null" {
		return ""
	}
	return strings.TrimPrefix(name, prefix)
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

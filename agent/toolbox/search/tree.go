package search

import (
	"fmt"
	"path"
	"strings"

	"github.com/oa/oa/internal/walk"
)

// A tree is a folder, drawn with as much detail as there is room for.
type tree struct {
	name string
	// own holds the paths of the files directly inside, and total counts all below.
	own      []string
	total    int
	children []*tree
}

// growTree relies on the walk's order, in which a folder's content is adjacent.
func growTree(entries []walk.Entry) *tree {
	root := &tree{}
	for _, entry := range entries {
		t := root
		dir, _ := path.Split(entry.Path)
		for name := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
			if len(t.children) == 0 || t.children[len(t.children)-1].name != name {
				t.children = append(t.children, &tree{name: name})
			}
			t = t.children[len(t.children)-1]
			t.total++
		}
		t.own = append(t.own, entry.Path)
	}
	root.joinChains()
	return root
}

// joinChains draws src/main/java as one step.
func (t *tree) joinChains() {
	for _, child := range t.children {
		for len(child.own) == 0 && len(child.children) == 1 {
			only := child.children[0]
			child.name, child.own, child.children = child.name+"/"+only.name, only.own, only.children
		}
		child.joinChains()
	}
}

func (t *tree) withSymbols(symbols map[string][]string, room int) string {
	for _, most := range []int{100, 20, 10, 5, 3, 1} {
		if text := t.files(symbols, most); len(text) <= room {
			return text
		}
	}
	return t.files(nil, 0) + "[No room for symbols. For them, call codebase_map on a folder]"
}

// files draws every file: on a line of its own if it has symbols, else beside the others.
func (t *tree) files(symbols map[string][]string, most int) string {
	var out strings.Builder
	var draw func(t *tree, indent string)
	draw = func(t *tree, indent string) {
		var plain []string
		for _, file := range t.own {
			if names := symbols[file]; names != nil {
				fmt.Fprintf(&out, "%s%s: %s\n", indent, path.Base(file), firstOf(names, most))
			} else {
				plain = append(plain, path.Base(file))
			}
		}
		if plain != nil {
			out.WriteString(indent + strings.Join(plain, ", ") + "\n")
		}
		for _, child := range t.children {
			out.WriteString(indent + child.name + "/\n")
			draw(child, indent+"  ")
		}
	}
	draw(t, "")
	return out.String()
}

// folders draws the first files at the top, and opens folders level by level while they fit.
func (t *tree) folders(room int) string {
	const topFiles = 20
	var out strings.Builder
	if top := firstOf(t.own, topFiles); top != "" && len(top) < room/3 {
		out.WriteString(top + "\n")
	} else if top != "" {
		out.WriteString(fileCount(len(t.own)) + " at the top\n")
	}
	line := func(t *tree, depth int) string {
		return fmt.Sprintf("%s%s/ (%s)\n", strings.Repeat("  ", depth), t.name, fileCount(t.total))
	}
	open, left := map[*tree]bool{}, room-out.Len()
	for depth, level := 0, []*tree{t}; level != nil; depth++ {
		var next []*tree
		for _, folder := range level {
			cost := 0
			for _, child := range folder.children {
				cost += len(line(child, depth))
			}
			if cost <= left {
				open[folder], left, next = true, left-cost, append(next, folder.children...)
			}
		}
		level = next
	}
	var draw func(t *tree, depth int)
	draw = func(t *tree, depth int) {
		for i, child := range t.children {
			if out.Len()+len(line(child, depth)) > room {
				fmt.Fprintf(&out, "+%d folders\n", len(t.children)-i)
				return
			}
			if out.WriteString(line(child, depth)); open[child] {
				draw(child, depth+1)
			}
		}
	}
	draw(t, 0)
	return out.String()
}

// Package search holds the tools that find things in a project: text, names,
// a folder's entries and an outline of the whole.
//
// They honour .gitignore, follow no link, leave out what the environment hides
// and answer in a fixed order. A result fits the model's limit, and one that is
// cut says how much is left and how to get it.
package search

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/internal/walk"
)

// Tools returns grep_search, glob_find, list_directory and codebase_map.
func Tools() []tool.Tool {
	spec := func(name, doc, keywords string) tool.Spec {
		return tool.Spec{Name: name, Doc: doc, Keywords: keywords, Group: tool.Code, Effect: tool.Read}
	}
	return []tool.Tool{
		tool.New(spec("grep_search", "Find lines that match a regex.", "search text content code usage references definition where ripgrep files"), grep),
		tool.New(spec("glob_find", "Find files by name, such as *.py.", "search filename pattern wildcard locate extension"), find),
		tool.New(spec("list_directory", "List a folder.", "ls dir browse files entries size"), list),
		tool.New(spec("codebase_map", "Outline a project's files and symbols.", "tree overview structure repository layout languages functions classes"), outline),
	}
}

// walkFolder lists dir, with errors worded for the model.
func walkFolder(ctx context.Context, env *tool.Env, dir string, opts walk.Options) ([]walk.Entry, error) {
	root, err := openFolder(ctx, env, dir)
	if err != nil {
		return nil, err
	}
	root.Close()
	return place.Walk(ctx, env, dir, opts)
}

func openFolder(ctx context.Context, env *tool.Env, dir string) (*os.Root, error) {
	if info, err := os.Lstat(dir); err == nil && info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a file, not a folder; read it with file_read", env.Display(dir))
	}
	root, err := place.OpenDir(env, dir)
	if err != nil {
		return nil, place.Explain(ctx, env, dir, err)
	}
	return root, nil
}

// A page is the part of a list that fits one result.
type page struct {
	text     string
	from, to int
	// next is the offset of the following page, or 0.
	next int
}

// pageOf takes lines from offset on, and at least one, so that paging always advances.
func pageOf(env *tool.Env, total, offset int, line func(i int) string) (page, error) {
	if err := checkOffset(offset, total); err != nil {
		return page{}, err
	}
	var text strings.Builder
	p := page{from: offset, to: offset}
	for ; p.to < total; p.to++ {
		next := line(p.to)
		if p.to > offset && text.Len()+len(next) >= place.Room(env) {
			p.next = p.to
			fmt.Fprintf(&text, "[%d more. For them, call again with offset=%d]", total-p.to, p.to)
			break
		}
		text.WriteString(next + "\n")
	}
	p.text = strings.TrimSuffix(text.String(), "\n")
	return p, nil
}

func checkOffset(offset, total int) error {
	if offset < 0 || offset > 0 && offset >= total {
		return fmt.Errorf("offset %d is out of range; there are %d results", offset, total)
	}
	return nil
}

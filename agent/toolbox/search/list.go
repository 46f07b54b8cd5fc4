package search

import (
	"context"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
)

type listArgs struct {
	Path   string `json:"path,omitempty" alias:"dir,directory,folder"`
	Offset int    `json:"offset,omitempty"`
	judged place.Judged
}

func (a *listArgs) Access(env *tool.Env) (tool.Access, error) { return a.judged.Reading(env, a.Path) }

// ListData is the result of list_directory.
type ListData struct {
	Path       string  `json:"path"`
	Entries    []Entry `json:"entries"`
	Total      int     `json:"total"`
	NextOffset int     `json:"nextOffset,omitempty"`
}

// An Entry is one name in a folder.
type Entry struct {
	Name string `json:"name"`
	// Type is "file", "folder", "link", "pipe", "socket" or "device".
	Type   string `json:"type"`
	Bytes  int64  `json:"bytes,omitempty"`
	Target string `json:"target,omitempty"`
}

// list shows ignored entries too: it is how the model learns that they exist.
func list(ctx context.Context, env *tool.Env, args listArgs) (tool.Result, error) {
	dir := args.judged[args.Path]
	root, err := openFolder(ctx, env, dir)
	if err != nil {
		return tool.Result{}, err
	}
	defer root.Close()
	found, err := place.List(env, dir)
	if err != nil {
		return tool.Result{}, place.Explain(ctx, env, dir, err)
	}
	entries := []Entry{}
	p, err := pageOf(env, len(found), args.Offset, func(i int) string {
		entry, line := describe(root, found[i])
		entries = append(entries, entry)
		return line
	})
	if len(found) == 0 {
		p.text = env.Display(dir) + " is empty."
	}
	return tool.Result{Output: p.text, Data: ListData{env.Display(dir), entries[:p.to-p.from], len(found), p.next}}, err
}

func describe(dir *os.Root, item fs.DirEntry) (entry Entry, line string) {
	entry = Entry{Name: item.Name(), Type: place.Kind(item.Type())}
	switch {
	case item.IsDir():
		return entry, entry.Name + "/"
	case item.Type()&fs.ModeSymlink != 0:
		entry.Target, _ = dir.Readlink(entry.Name)
		return entry, entry.Name + " -> " + entry.Target
	case item.Type().IsRegular():
		if info, err := item.Info(); err == nil {
			entry.Bytes = info.Size()
			return entry, entry.Name + " (" + humanize.Bytes(uint64(entry.Bytes)) + ")"
		}
	}
	return entry, entry.Name + " (" + entry.Type + ")"
}

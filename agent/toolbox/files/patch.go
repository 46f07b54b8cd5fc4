package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
)

type patchArgs struct {
	Patch  string `json:"patch" alias:"diff,input,content"`
	Path   string `json:"path,omitempty" desc:"If the diff names no file" alias:"file_path,file"`
	judged place.Judged
}

func (a *patchArgs) Access(env *tool.Env) (tool.Access, error) {
	patches, err := parseDiff(a.Patch, a.Path)
	if err != nil {
		return tool.Access{}, err
	}
	var names []string
	for _, p := range patches {
		if p.from != p.to && p.from != devNull && isLink(env, p.from) {
			return tool.Access{}, fmt.Errorf("%s is a symbolic link; remove or rename it with shell", p.from)
		}
		names = append(names, p.from, p.to)
	}
	return a.judged.Writing(env, slices.DeleteFunc(names, func(name string) bool { return name == devNull })...)
}

// isLink matters because paths are resolved, so deleting a link would delete its target.
func isLink(env *tool.Env, name string) bool {
	dir, err := env.Resolve(filepath.Dir(name))
	if err != nil {
		return false
	}
	info, err := os.Lstat(filepath.Join(dir, filepath.Base(name)))
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

func (f *Files) patch(ctx context.Context, env *tool.Env, args patchArgs) (tool.Result, error) {
	patches, err := parseDiff(args.Patch, args.Path)
	if err != nil {
		return tool.Result{}, err
	}
	return f.transact(ctx, env, func(t *transaction) error {
		for _, p := range patches {
			if err := t.patch(ctx, p, args.judged); err != nil {
				return fmt.Errorf("no file was changed: %w", err)
			}
		}
		return nil
	})
}

func (t *transaction) patch(ctx context.Context, p *filePatch, paths place.Judged) error {
	name := p.from
	if name == devNull {
		name = p.to
	}
	if name == devNull {
		return fmt.Errorf("both sides of the patch are %s; name the file", devNull)
	}
	c, err := t.open(paths[name])
	if err != nil {
		return err
	}
	onlyAdds := len(p.hunks) == 1 && len(p.hunks[0].old()) == 0 && p.hunks[0].start <= 0
	switch {
	case p.from == devNull && len(c.after) > 0:
		return fmt.Errorf("the patch creates %s, which exists; patch its present text", c.shown)
	case p.from == devNull || onlyAdds && p.from == p.to:
		c.exists = true
	case !c.exists:
		return place.Explain(ctx, t.env, c.path, fs.ErrNotExist)
	}
	if len(p.hunks) > 0 {
		if err := t.applyHunks(ctx, c, p.hunks); err != nil {
			return err
		}
	}
	c.setExecutable(p.mode)
	switch {
	case p.to == devNull:
		return c.remove(len(p.hunks) > 0)
	case p.from != devNull && paths[p.from] != paths[p.to]:
		return t.rename(c, paths[p.to])
	}
	return nil
}

// setExecutable takes from a patch's mode the one bit that git records.
func (c *change) setExecutable(mode fs.FileMode) {
	switch {
	case mode&0o100 != 0 && c.mode == 0:
		c.mode = mode
	case mode&0o100 != 0:
		c.mode |= c.mode & 0o444 >> 2
	case mode != 0:
		c.mode &^= 0o111
	}
}

func (c *change) remove(listed bool) error {
	if doc, err := textfile.Parse(c.after); listed && err == nil && strings.TrimSpace(doc.Text) != "" {
		return fmt.Errorf("the patch deletes %s, which holds more than the patch lists; read it first", c.shown)
	}
	if !listed && c.known == stale {
		return staleError(c)
	}
	c.after, c.exists = nil, false
	return nil
}

func (t *transaction) rename(c *change, path string) error {
	target, err := t.open(path)
	if err != nil {
		return err
	}
	if target.exists {
		return fmt.Errorf("the patch renames %s to %s, which exists", c.shown, target.shown)
	}
	target.after, target.exists, target.mode, target.known = c.after, true, c.mode, c.known
	c.after, c.exists = nil, false
	return nil
}

func (t *transaction) applyHunks(ctx context.Context, c *change, hunks []hunk) error {
	doc, err := c.text(ctx, t.env)
	if err != nil {
		return err
	}
	s := splitSource(doc.Text)
	var edits []textfile.Edit
	drift := 0
	for i, h := range hunks {
		for j := range min(len(h.lines), 2) {
			h.lines[j].text = strings.TrimPrefix(h.lines[j].text, "\ufeff")
		}
		if unmarked := h.withUnmarkedContext(); len(s.findExact(h.old())) == 0 && len(s.findExact(unmarked.old())) > 0 {
			h = unmarked
		}
		m, loose, err := s.locate(h, drift)
		if c.known == stale && (loose || err == nil && len(s.findExact(h.old())) > 1) {
			return staleError(c)
		}
		if err != nil {
			return c.mismatch(fmt.Sprintf("hunk %d", i+1), err, place.Room(t.env))
		}
		if h.start > 0 && len(h.old()) > 0 {
			drift = m.first + 1 - h.start
		}
		edits, c.loose = append(edits, s.edits(h, m, loose)...), c.loose || loose
	}
	return c.apply(doc, edits...)
}

// withUnmarkedContext reads the hunk as if its kept lines had been written with
// no mark, so that the space taken for one was part of their indentation.
func (h hunk) withUnmarkedContext() hunk {
	h.lines = slices.Clone(h.lines)
	for i, line := range h.lines {
		if line.kind == kept && line.text != "" {
			h.lines[i].text = " " + line.text
		}
	}
	return h
}

// locate finds a hunk by its text. Its line number, moved by as much as the last
// hunk's was wrong, only chooses among equal places, and only by hitting one.
func (s *source) locate(h hunk, drift int) (m match, loose bool, err error) {
	want := h.old()
	if len(want) == 0 {
		if s.text != "" && (h.start < 0 || h.start+drift < 0 || h.start+drift > len(s.lines)) {
			return m, false, errors.New("has no place; add a kept line before or after the new ones")
		}
		return match{first: min(max(h.start+drift, 0), len(s.lines))}, false, nil
	}
	found := s.findExact(want)
	if loose = len(found) == 0; loose {
		found = s.findLoose(want)
	}
	switch len(found) {
	case 0:
		return m, false, s.notFound(want, "")
	case 1:
		return found[0], loose, nil
	}
	if i := slices.IndexFunc(found, func(m match) bool { return m.first+1 == h.start+drift }); i >= 0 && h.start > 0 && !loose {
		return found[i], false, nil
	}
	return m, false, ambiguousAmong(found)
}

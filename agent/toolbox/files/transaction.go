package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
)

// A change is one file as it was found and as a call wants it.
type change struct {
	path, shown string
	// info is nil when there was no file.
	info          fs.FileInfo
	before, after []byte
	exists        bool
	// mode is the mode to be. Zero leaves a new file's to the umask.
	mode  fs.FileMode
	known knowledge
	// loose is set once a match has disregarded white space.
	loose bool
}

func load(env *tool.Env, path string) (*change, error) {
	c := &change{path: path, shown: env.Display(path)}
	file, info, err := place.Open(env, path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err == nil {
		defer file.Close()
		c.before, err = readWhole(file, info)
	}
	if err != nil {
		return nil, place.Explain(context.Background(), env, path, err)
	}
	c.info, c.after, c.exists, c.mode = info, c.before, true, info.Mode()
	return c, nil
}

// text returns the file as the call has left it so far.
func (c *change) text(ctx context.Context, env *tool.Env) (*textfile.File, error) {
	if !c.exists {
		return nil, place.Explain(ctx, env, c.path, fs.ErrNotExist)
	}
	if err := documentError(c.shown, c.after); err != nil {
		return nil, err
	}
	doc, err := textfile.Parse(c.after)
	if err != nil {
		return nil, binaryError(c.shown, int64(len(c.after)))
	}
	return doc, nil
}

func (c *change) apply(doc *textfile.File, edits ...textfile.Edit) (err error) {
	if c.after, err = doc.Apply(edits...); err != nil {
		return fmt.Errorf("%s: %w", c.shown, err)
	}
	return nil
}

func (c *change) differs() bool {
	if c.info == nil || !c.exists {
		return c.exists != (c.info != nil)
	}
	return !bytes.Equal(c.before, c.after) || c.mode != c.info.Mode()
}

// A transaction gathers a call's changes in memory, so that all can be made or none.
type transaction struct {
	files   *Files
	env     *tool.Env
	changes []*change
	// idempotent is set for a call that has succeeded when the file is as it asks, changed or not.
	idempotent bool
}

func (t *transaction) open(path string) (*change, error) {
	if i := slices.IndexFunc(t.changes, func(c *change) bool { return c.path == path }); i >= 0 {
		return t.changes[i], nil
	}
	c, err := load(t.env, path)
	if err != nil {
		return nil, err
	}
	c.known = current
	if c.exists {
		c.known = t.files.knows(t.env, path, c.before)
		// Another spelling or a hard link: a second copy would drop the edits of the first.
		if i := slices.IndexFunc(t.changes, func(other *change) bool { return os.SameFile(other.info, c.info) }); i >= 0 {
			return nil, fmt.Errorf("%s and %s are the same file; use one name for it", t.changes[i].shown, c.shown)
		}
	}
	t.changes = append(t.changes, c)
	return c, nil
}

func (f *Files) transact(ctx context.Context, env *tool.Env, plan func(*transaction) error) (tool.Result, error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	t := &transaction{files: f, env: env}
	if err := plan(t); err != nil {
		return tool.Result{}, err
	}
	if ctx.Err() != nil {
		return tool.Result{}, context.Cause(ctx)
	}
	changed := slices.DeleteFunc(slices.Clone(t.changes), func(c *change) bool { return !c.differs() })
	if err := cmp.Or(checkDocuments(changed), checkPlaceholders(env, changed)); err != nil {
		return tool.Result{}, err
	}
	if !env.DryRun {
		if err := t.commit(changed); err != nil {
			return tool.Result{}, err
		}
	}
	switch {
	case len(changed) > 0 && env.DryRun:
		return preview(changed), nil
	case len(changed) > 0:
		return report(changed), nil
	case t.idempotent:
		return tool.Result{Output: t.changes[0].shown + " already has this content; nothing changed.", Data: ChangeData{Files: []FileChange{}}}, nil
	}
	return tool.Result{Output: "Nothing changed: the new text is the same as the old.", Data: ChangeData{Files: []FileChange{}}, Failed: true}, nil
}

func (t *transaction) commit(changed []*change) error {
	if err := save(t.env, changed); err != nil {
		return err
	}
	for _, c := range t.changes {
		// An edit shows nothing of the rest of a file, so one that was unread or stale stays so.
		if c.known == current {
			t.files.remember(t.env, c.path, c.after)
		}
	}
	return nil
}

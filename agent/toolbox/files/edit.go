package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
)

type editArgs struct {
	Path       string `json:"path" alias:"file_path,file,filename,filepath"`
	Old        string `json:"old_string" alias:"old,old_str,old_text,search,find"`
	New        string `json:"new_string" alias:"new,new_str,new_text,replace,replacement"`
	ReplaceAll bool   `json:"replace_all,omitempty" alias:"all"`
	judged     place.Judged
}

func (a *editArgs) Access(env *tool.Env) (tool.Access, error) { return a.judged.Writing(env, a.Path) }

type batchArgs struct {
	Edits []editArgs `json:"edits" alias:"changes,operations"`
}

func (a *batchArgs) Access(env *tool.Env) (tool.Access, error) {
	if len(a.Edits) == 0 {
		return tool.Access{}, errors.New("edits is empty; give a list of {path, old_string, new_string}")
	}
	var all tool.Access
	for i := range a.Edits {
		access, err := a.Edits[i].Access(env)
		if err != nil {
			return all, fmt.Errorf("edit %d: %w", i+1, err)
		}
		if !slices.Contains(all.Writes, access.Writes[0]) {
			all.Writes = append(all.Writes, access.Writes[0])
		}
	}
	return all, nil
}

func (f *Files) edit(ctx context.Context, env *tool.Env, args editArgs) (tool.Result, error) {
	return f.transact(ctx, env, func(t *transaction) error { return t.edit(ctx, args) })
}

func (f *Files) batch(ctx context.Context, env *tool.Env, args batchArgs) (tool.Result, error) {
	return f.transact(ctx, env, func(t *transaction) error {
		for i, edit := range args.Edits {
			if err := t.edit(ctx, edit); err != nil {
				return fmt.Errorf("no file was changed, as edit %d of %d failed: %w", i+1, len(args.Edits), err)
			}
		}
		return nil
	})
}

func (t *transaction) edit(ctx context.Context, args editArgs) error {
	c, err := t.open(args.judged[args.Path])
	if err != nil {
		return err
	}
	if args.Old == "" && len(c.after) == 0 {
		c.after, c.exists = []byte(args.New), true
		return nil
	}
	doc, err := c.text(ctx, t.env)
	if err != nil {
		return err
	}
	unmarked := func(text string) string { return doc.Normalize(strings.TrimPrefix(text, "\ufeff")) }
	old, replacement := unmarked(args.Old), unmarked(args.New)
	if old == "" {
		return fmt.Errorf("old_string is empty, but %s is not; to add text, put a line next to the place in both old_string and new_string", c.shown)
	}

	edits := exactEdits(doc.Text, old, replacement, args.ReplaceAll)
	if c.known == stale && (len(edits) == 0 || len(edits) > 1 && args.ReplaceAll) {
		return staleError(c)
	}
	switch {
	case len(edits) == 0:
		if edits, err = looseEdits(doc.Text, old, replacement); err != nil {
			return c.mismatch("old_string", err, place.Room(t.env))
		}
		c.loose = true
	case len(edits) > 1 && !args.ReplaceAll:
		return fmt.Errorf("%w, or set replace_all", c.mismatch("old_string", ambiguousAt(doc.Text, edits), 0))
	}
	return c.apply(doc, edits...)
}

// exactEdits returns an edit for each place that holds old. Unless all are to be
// replaced, places that overlap count too, as either could be the one meant.
func exactEdits(text, old, replacement string, all bool) (edits []textfile.Edit) {
	for from := 0; ; {
		i := strings.Index(text[from:], old)
		if i < 0 {
			return edits
		}
		edit := textfile.Edit{Start: from + i, End: from + i + len(old), New: replacement}
		if edit.End == len(text) && dropsFinalNewline(old, replacement) {
			edit.End--
		}
		edits = append(edits, edit)
		if from += i + 1; all {
			from += len(old) - 1
		}
	}
}

// dropsFinalNewline reports whether a replacement loses old's newline by the way, and not as its purpose.
func dropsFinalNewline(old, replacement string) bool {
	return strings.HasSuffix(old, "\n") && replacement != "" && !strings.HasSuffix(replacement, "\n") && old != replacement+"\n"
}

// looseEdits matches whole lines whatever their white space.
func looseEdits(text, old, replacement string) ([]textfile.Edit, error) {
	source, h := splitSource(text), hunkBetween(old, replacement)
	found := source.findLoose(h.old())
	switch len(found) {
	case 0:
		return nil, source.notFound(h.old(), strings.TrimSpace(replacement))
	case 1:
		return source.edits(h, found[0], true), nil
	}
	return nil, ambiguousAmong(found)
}

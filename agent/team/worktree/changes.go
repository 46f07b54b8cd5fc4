package worktree

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// maxDiff bounds the text of a diff.
const maxDiff = 1 << 20

// A Status says what became of a file.
type Status string

// A renamed file is one that is deleted and one that is added.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
)

// A Change is a file that differs between two states.
type Change struct {
	Path   string `json:"path"`
	Status Status `json:"status"`
	// Added and Removed count lines, and are 0 for a binary file.
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Paths returns the files of some changes.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

// An entry is a recorded file. The zero entry is none.
type entry struct{ mode, id string }

func (e entry) exists() bool { return e != entry{} }

func entryOf(mode, id string) entry {
	if mode == modeNone {
		return entry{}
	}
	return entry{mode, id}
}

// An edit's path leads from the top.
type edit struct {
	path     string
	from, to entry
}

func (e edit) isSubmodule() bool { return e.from.mode == modeSubmodule || e.to.mode == modeSubmodule }

// edits lists what differs within the project.
func (r *Repo) edits(ctx context.Context, from, to ID) (edits []edit, err error) {
	if err := check(from, to); err != nil {
		return nil, err
	}
	items, err := r.store.list(ctx, "diff-tree", "-r", "-z", "--no-renames", string(from), string(to))
	for ; len(items) >= 2; items = items[2:] {
		if f := strings.Fields(items[0][1:]); strings.HasPrefix(items[1], r.prefix) {
			edits = append(edits, edit{items[1], entryOf(f[0], f[2]), entryOf(f[1], f[3])})
		}
	}
	return edits, err
}

func (r *Repo) entries(ctx context.Context, id ID) (map[string]entry, error) {
	items, err := r.store.list(ctx, "ls-tree", "-r", "-z", string(id))
	entries := make(map[string]entry, len(items))
	for _, item := range items {
		about, name, _ := strings.Cut(item, "\t")
		if f := strings.Fields(about); len(f) == 3 {
			entries[name] = entry{f[0], f[2]}
		}
	}
	return entries, err
}

func (r *Repo) diffArgs(from, to ID, options ...string) []string {
	args := append([]string{"diff-tree", "-r", "--no-ext-diff", "--no-textconv"}, options...)
	if r.prefix != "" {
		args = append(args, "--relative="+r.prefix)
	}
	return append(args, string(from), string(to))
}

// Changes lists the files that differ between two states, by path.
func (r *Repo) Changes(ctx context.Context, from, to ID) ([]Change, error) {
	if err := check(from, to); err != nil {
		return nil, err
	}
	items, err := r.store.list(ctx, r.diffArgs(from, to, "-z", "--no-renames", "--raw", "--numstat")...)
	if err != nil {
		return nil, err
	}
	// Each file has two items in the first listing, and one in the second.
	changes := make([]Change, len(items)/3)
	for i := range changes {
		c, about := Change{Path: items[2*i+1], Status: Modified}, items[2*i]
		switch about[len(about)-1] {
		case 'A':
			c.Status = Added
		case 'D':
			c.Status = Deleted
		}
		counts := strings.SplitN(items[2*len(changes)+i], "\t", 3)
		c.Added, _ = strconv.Atoi(counts[0])
		c.Removed, _ = strconv.Atoi(counts[1])
		changes[i] = c
	}
	return changes, nil
}

// Diff returns a unified diff. One above 1 MB is cut, and says so.
func (r *Repo) Diff(ctx context.Context, from, to ID) (string, error) {
	if err := check(from, to); err != nil {
		return "", err
	}
	out := &capped{limit: maxDiff}
	err := r.store.stream(ctx, nil, out, r.diffArgs(from, to, "--patch", "--find-renames")...)
	if out.lost > 0 {
		out.kept = fmt.Appendf(out.kept, "\n[%d more bytes of the diff are not shown]\n", out.lost)
	}
	return strings.ToValidUTF8(string(out.kept), "\uFFFD"), err
}

// ReadFile returns a file as it was in a state, or an error that is fs.ErrNotExist. A link's content is its target.
func (r *Repo) ReadFile(ctx context.Context, id ID, path string) ([]byte, error) {
	if err := check(id); err != nil {
		return nil, err
	}
	listed, err := r.store.text(ctx, "ls-tree", string(id), "--", r.prefix+path)
	if err != nil {
		return nil, err
	}
	f := strings.Fields(listed)
	if len(f) < 3 || f[1] != "blob" {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return r.blob(ctx, f[2])
}

func (r *Repo) blob(ctx context.Context, id string) ([]byte, error) {
	var out bytes.Buffer
	err := r.store.stream(ctx, nil, &out, "cat-file", "blob", id)
	return out.Bytes(), err
}

// Files lists the project's files in a state, in order.
func (r *Repo) Files(ctx context.Context, id ID) ([]string, error) {
	if err := check(id); err != nil {
		return nil, err
	}
	return r.store.list(ctx, "ls-tree", "-r", "-z", "--name-only", string(id)+":"+r.prefix)
}

// A Trailer is a line such as "Autoresearch-Result: {…}" at the end of a commit's message.
type Trailer struct{ Key, Value string }

// A Commit is one that Log found.
type Commit struct {
	ID       ID
	Subject  string
	Trailers []Trailer
}

// Log returns the commits after from, up to to, oldest first.
func (r *Repo) Log(ctx context.Context, from, to ID) (commits []Commit, err error) {
	if err := check(from, to); err != nil {
		return nil, err
	}
	items, err := r.store.list(ctx, "log", "-z", "--reverse", "--format=%H %s%n%(trailers:only,unfold)", string(from+".."+to))
	for _, item := range items {
		lines := strings.Split(item, "\n")
		id, subject, _ := strings.Cut(lines[0], " ")
		c := Commit{ID: ID(id), Subject: subject}
		for _, line := range lines[1:] {
			if key, value, ok := strings.Cut(line, ": "); ok {
				c.Trailers = append(c.Trailers, Trailer{key, value})
			}
		}
		commits = append(commits, c)
	}
	return commits, err
}

func withTrailers(message string, trailers []Trailer) string {
	// Git stops reading a message for trailers at a line of three dashes.
	message = strings.ReplaceAll(strings.TrimSpace(message), "\n---", "\n ---") + "\n"
	if len(trailers) > 0 {
		message += "\n"
	}
	for _, t := range trailers {
		message += t.Key + ": " + strings.NewReplacer("\n", " ", "\r", " ").Replace(t.Value) + "\n"
	}
	return message
}

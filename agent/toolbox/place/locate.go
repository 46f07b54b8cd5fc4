package place

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/walk"
)

const (
	// hintTime bounds the walk behind a hint, which is not worth a long wait.
	hintTime = 2 * time.Second
	maxHints = 5
)

// Locate returns the project's files that name can mean: the one at that path,
// else those whose paths share the longest ending with it.
func Locate(ctx context.Context, env *tool.Env, name string) []string {
	for _, candidate := range []string{name, filepath.Join(env.Project, name)} {
		if found, ok := projectFile(env, candidate); ok {
			return []string{found}
		}
	}
	entries, _ := Walk(ctx, env, env.Project, walk.Options{})
	var found []string
	for _, rel := range sameEnding(entries, name) {
		if file, ok := projectFile(env, filepath.Join(env.Project, rel)); ok && !slices.Contains(found, file) {
			found = append(found, file)
		}
	}
	return found
}

func projectFile(env *tool.Env, name string) (string, bool) {
	file, err := env.Resolve(name)
	return file, err == nil && ondisk.IsFile(file) && tool.Within(env.Project, file) && !hidden(env, file)
}

// sameEnding returns the paths that end in the most parts of name. Case only breaks ties.
func sameEnding(entries []walk.Entry, name string) (best []string) {
	want, top := parts(name), 1
	for _, entry := range entries {
		score, rest := 0, entry.Path
		for _, part := range slices.Backward(want) {
			dir, base := path.Split(rest)
			if !strings.EqualFold(base, part) {
				break
			}
			if score += 2; base == part {
				score++
			}
			rest = strings.TrimSuffix(dir, "/")
		}
		if score > top {
			best, top = nil, score
		}
		if score == top {
			best = append(best, entry.Path)
		}
	}
	return best
}

// nearName returns the paths whose base name is a slip away from that of name.
func nearName(entries []walk.Entry, name string) (best []string) {
	want := strings.ToLower(filepath.Base(name))
	stem := func(base string) string { return strings.TrimSuffix(base, path.Ext(base)) }
	least := min(3, max(1, len(stem(want))/3))
	for _, entry := range entries {
		base, distance := strings.ToLower(path.Base(entry.Path)), least+1
		if stem(base) == stem(want) && stem(want) != "" {
			distance = 1
		} else if max(len(base)-len(want), len(want)-len(base)) <= least {
			distance = levenshtein.ComputeDistance(base, want)
		}
		if distance < least {
			best, least = nil, distance
		}
		if distance == least {
			best = append(best, entry.Path)
		}
	}
	return best
}

func listForHints(ctx context.Context, env *tool.Env) []walk.Entry {
	ctx, cancel := context.WithTimeout(ctx, hintTime)
	defer cancel()
	entries, _ := Walk(ctx, env, env.Project, walk.Options{Dirs: true})
	return entries
}

func quote(env *tool.Env, paths []string, joint string) string {
	var names []string
	for _, rel := range paths[:min(len(paths), maxHints)] {
		names = append(names, `"`+env.Display(filepath.Join(env.Project, rel))+`"`)
	}
	if len(paths) > maxHints {
		names = append(names, fmt.Sprintf("%d more", len(paths)-maxHints))
	}
	return strings.Join(names, joint)
}

// Explain words a failure to open path for the model. For a missing path it names the likely one.
func Explain(ctx context.Context, env *tool.Env, path string, err error) error {
	shown := env.Display(path)
	if !errors.Is(err, fs.ErrNotExist) {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return fmt.Errorf("%s: %w", shown, err)
	}
	entries := listForHints(ctx, env)
	likely := sameEnding(entries, shown)
	if likely == nil {
		likely = nearName(entries, shown)
	}
	if likely != nil {
		return fmt.Errorf("%s does not exist; did you mean %s?", shown, quote(env, likely, " or "))
	}
	for _, entry := range entries {
		if !strings.Contains(entry.Path, "/") && !strings.HasPrefix(entry.Path, ".") {
			likely = append(likely, entry.Path)
		}
	}
	if likely == nil {
		return fmt.Errorf("%s does not exist", shown)
	}
	return fmt.Errorf("%s does not exist; the project has %s", shown, quote(env, likely, ", "))
}

// checkInvented refuses an outside path in a folder that does not exist. Weak
// models make such paths up, and the owner should not be asked to approve one.
func checkInvented(env *tool.Env, name, resolved string) error {
	if home(env, resolved) != "" || hidden(env, resolved) {
		return nil
	}
	if _, err := os.Lstat(filepath.Dir(resolved)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	guess := inProject(env, resolved)
	likely := []string{guess}
	if _, err := os.Lstat(filepath.Join(env.Project, guess)); err != nil || !strings.Contains(guess, "/") {
		if same := sameEnding(listForHints(context.Background(), env), resolved); same != nil && !slices.Contains(same, guess) {
			likely = same
		}
	}
	return fmt.Errorf("%s is not in the project, and its folder does not exist. Call again with the path %s", name, quote(env, likely, " or "))
}

// inProject guesses the path below the project that an invented one stands for.
func inProject(env *tool.Env, invented string) string {
	names := parts(invented)
	last := len(names) - 1
	for i := range last {
		if ondisk.IsDir(filepath.Join(env.Project, filepath.Join(names[i:last]...))) {
			return path.Join(names[i:]...)
		}
	}
	roots := []string{filepath.Base(env.Project), "project", "workspace", "repo"}
	for i, name := range slices.Backward(names) {
		if slices.Contains(roots, name) {
			return path.Join(".", path.Join(names[i+1:]...))
		}
	}
	rel, _ := filepath.Rel(env.Project, filepath.Join(env.Dir, names[last]))
	return filepath.ToSlash(rel)
}

// missesPrivateTemp reports whether name is a file that only commands could see.
// The owner should not be asked to approve reading what is not there.
func missesPrivateTemp(env *tool.Env, name string) (resolved string, missed bool) {
	inTemp := strings.HasPrefix(name, "/tmp/")
	if !inTemp && !strings.HasPrefix(name, "$TMPDIR/") && !strings.HasPrefix(name, "${TMPDIR}/") {
		return "", false
	}
	resolved, err := env.Resolve(name)
	if err != nil || inTemp && home(env, resolved) != "" || hidden(env, resolved) {
		return "", false
	}
	_, err = os.Lstat(resolved)
	return resolved, errors.Is(err, fs.ErrNotExist)
}

//go:build unix

package finalize

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/internal/config"
)

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, who := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		os.Setenv(who+"_NAME", "owner")
		os.Setenv(who+"_EMAIL", "owner@example.com")
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const (
	files     = "seq 9 >a; seq 10 19 >b; seq 20 29 >c\n"
	committed = files + "git init -q -b main .; git add .; git commit -qm start\n"
	// contents prints each file but git's, oa's and the experiment's, with whether it can be run.
	contents = `find . -name .git -prune -o -name .oa -prune -o -name 'autoresearch.*' -prune -o ! -type d -print | sort |
		while read -r f; do echo "$f $(readlink "$f" || { test -x "$f" && echo x; cksum <"$f"; })"; done`
	// owned prints what finalize may not change.
	owned = contents + "; set +e; cksum autoresearch.md .git/index .git/HEAD .git/config 2>&1; git rev-parse main 2>&1; true"
)

type world struct {
	*testing.T
	root string
	tree *worktree.Tree
	runs int
}

func newWorld(t *testing.T, script string) *world {
	t.Parallel()
	base := must(filepath.EvalSymlinks(t.TempDir()))
	w := &world{T: t, root: base + "/project"}
	w.sh(base, "mkdir project; cd project\n"+script+"\necho goal >>autoresearch.md")
	w.tree = must(must(worktree.Open(t.Context(), config.Home{Dir: base + "/oa"}, w.root, nil)).Worktree(t.Context(), "keep-test"))
	return w
}

func (w *world) sh(dir, script string) string {
	w.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) keep(scripts ...string) {
	for _, script := range scripts {
		w.sh(w.tree.Dir, script)
		w.runs++
		must(w.tree.Commit(w.Context(), must(w.tree.Checkpoint(w.Context())), fmt.Sprint(w.runs), worktree.Trailer{Key: "Autoresearch-Result", Value: "{}"}))
	}
}

func (w *world) run() (Result, error) {
	return Run(w.Context(), w.tree, Request{Name: "Less time", Base: w.tree.Base, Result: w.tree.Head()})
}

func (w *world) finalize() Result {
	w.Helper()
	before := w.sh(w.root, owned)
	result, err := w.run()
	if after := w.sh(w.root, owned); err != nil || after != before {
		w.Fatalf("finalize: %v; the checkout was\n%s\nand is\n%s", err, before, after)
	}
	return result
}

// take has git itself put the groups into a copy of the project, in an order, and compares that with the worktree.
func (w *world) take(r Result, order []int) {
	w.Helper()
	dir, script := w.TempDir(), "cp -a "+w.root+"/. .\n"
	if r.Uncommitted && r.Groups[0].Patch == "" {
		script += "git add .; git commit -qm mine\n"
	}
	for _, i := range order {
		switch g := r.Groups[i]; {
		case g.Patch != "":
			script += "git apply " + g.Patch + "\n"
		case r.Uncommitted:
			script += fmt.Sprintf("git cherry-pick %s..%s\n", r.Start, g.Branch)
		default:
			script += "git merge -q --no-edit " + g.Branch + "\n"
		}
	}
	w.sh(dir, script)
	if got, want := w.sh(dir, contents), w.sh(w.tree.Dir, contents); got != want {
		w.Errorf("the union is\n%s\nand the result\n%s", got, want)
	}
}

func runsOf(r Result) (groups []string) {
	for _, g := range r.Groups {
		groups = append(groups, strings.Join(g.Runs, ","))
	}
	return groups
}

func TestGroups(t *testing.T) {
	for name, start := range map[string]string{
		"committed":   committed,
		"uncommitted": committed + "echo mine >>a; echo new >untracked",
		"no commit":   files + "git init -q -b main .",
		"no git":      files,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, start)
			w.keep("echo 1 >>a; echo idea >autoresearch.ideas.md", "mv b 'b moved'", "rm c", "echo note >>autoresearch.md", "chmod +x 'b moved'",
				"echo x >gone", "rm gone", `mkdir c; printf '\0\1' >c/binary`, "echo 9 >>a")
			r := w.finalize()
			if got := runsOf(r); !slices.Equal(got, []string{"1,9", "2,5", "3,8"}) || !slices.Equal(r.Dropped, []string{"4", "6", "7"}) {
				t.Fatalf("groups %v, dropped %v", got, r.Dropped)
			}
			w.take(r, []int{2, 0, 1})
			if name == "no git" {
				if _, err := os.Stat(w.root + "/.git"); err == nil || !strings.Contains(r.Text(), "git apply .oa/review/less-time-a.patch") {
					t.Errorf(".git: %v\n%s", err, r.Text())
				}
				return
			}
			log := w.sh(w.root, "git fsck --strict --no-dangling >/dev/null; git log --name-only --format=%B --branches='oa/*'")
			if strings.Contains(log, "autoresearch.") || strings.Count(log, "Autoresearch-Result: {}") != 6 {
				t.Errorf("the branches' history:\n%s", log)
			}
			if r.Uncommitted != (name != "committed") || !r.Uncommitted && string(r.Start) != w.sh(w.root, "git rev-parse main") {
				t.Errorf("they start at %s; uncommitted: %v", r.Start, r.Uncommitted)
			}
		})
	}
}

func TestFinalizeAgainMovesNoBranch(t *testing.T) {
	w := newWorld(t, committed+"git branch oa/review-less-time-a; echo mine >>c")
	w.keep("echo 1 >>a", "echo 2 >>b")
	first := w.finalize()
	refs := w.sh(w.root, "git show-ref")
	if again := w.finalize(); w.sh(w.root, "git show-ref") != refs || !again.Groups[0].Existed || !again.Groups[1].Existed {
		t.Errorf("again: %s", again.Text())
	}
	w.keep("echo 3 >>b")
	last := w.finalize()
	now := w.sh(w.root, "git show-ref")
	for line := range strings.SplitSeq(refs, "\n") {
		if !strings.Contains(now, line) {
			t.Errorf("%s has moved", line)
		}
	}
	if got := []string{first.Groups[0].Branch, last.Groups[0].Branch, last.Groups[1].Branch}; !slices.Equal(got,
		[]string{"oa/review-less-time-a-2", "oa/review-less-time-a-2", "oa/review-less-time-b-2"}) {
		t.Errorf("branches %v", got)
	}
	w.take(last, []int{0, 1})
}

func TestNothingKept(t *testing.T) {
	w := newWorld(t, committed)
	for range 2 {
		if _, err := w.run(); !errors.Is(err, ErrNothingKept) {
			t.Errorf("after %d runs: %v", w.runs, err)
		}
		w.keep("echo note >>autoresearch.md")
	}
}

func TestVerifyFindsAWrongUnion(t *testing.T) {
	w := newWorld(t, committed)
	w.keep("echo 1 >>a", "echo 2 >>b")
	r := must(build(t.Context(), w.tree, Request{Base: w.tree.Base, Result: w.tree.Head()}))
	for want, groups := range map[string][]Group{`differ from the result in ["b"]`: r.Groups[:1], "not its to change": append(r.Groups, r.Groups[0])} {
		if err := verify(t.Context(), w.tree, Result{Start: r.Start, Groups: groups}, w.tree.Head()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestUnionEqualsTheResultOfRandomRuns(t *testing.T) {
	names := []string{"a", "b", "c", "d", "d/e", "d/f", "g/h", "é *", "i", "j", "k", "autoresearch.ideas.md", "autoresearch.hooks/after.sh"}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			w := newWorld(t, []string{committed, committed + "echo mine >>b; rm c", files}[seed%3])
			w.keep("echo first >z")
			for range 7 {
				var script strings.Builder
				script.WriteString(`room() { d=$(dirname "$1"); test -d "$d" || rm -f "$d"; rm -rf "$1"; mkdir -p "$d"; }; `)
				for range 1 + random.IntN(2) {
					fmt.Fprintf(&script, "f='%s' to='%s' n=%d; %s; ", names[random.IntN(len(names))], names[random.IntN(len(names)-2)], random.Int(), []string{
						`room "$f"; echo $n >"$f"`, `room "$f"; echo $n >"$f"; chmod +x "$f"`, `rm -rf "$f"`, `room "$f"; ln -s $n "$f"`,
						`if test -f "$f"; then mv "$f" moving; room "$to"; mv moving "$to"; fi`,
					}[random.IntN(5)])
				}
				w.keep(script.String())
			}
			r := w.finalize()
			w.take(r, random.Perm(len(r.Groups)))
			if len(strings.Split(strings.Join(append(runsOf(r), r.Dropped...), ","), ",")) != w.runs {
				t.Errorf("of %d runs, %v are in groups and %v dropped", w.runs, runsOf(r), r.Dropped)
			}
		})
	}
}

func TestOverlapping(t *testing.T) {
	got := overlapping([][]string{{"a"}, {"b"}, nil, {"d/x"}, {"d/y"}, {"B", "a"}, {"e/f/g"}, {"e"}, {"ab"}})
	if want := [][]int{{0, 1, 5}, {3}, {4}, {6, 7}, {8}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if IsExperimentFile("autoresearch.py") || IsExperimentFile("autoresearch/main.go") || !IsExperimentFile("autoresearch.harness/fit.py") {
		t.Error("the project's own code is taken for the experiment's, or the harness is not")
	}
}

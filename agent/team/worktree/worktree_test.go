//go:build unix

package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

func TestMain(m *testing.M) {
	proc.Main()
	sandbox.Main()
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("HOME", "/nonexistent")
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type world struct {
	*testing.T
	base, root string
	home       config.Home
}

const committed = "git init -q -b main . && seq 20 >a && echo b >b && printf 'data/\\n*.log\\n' >.gitignore && git add . && commit\n"

func newWorld(t *testing.T, script string) *world {
	t.Parallel()
	base := must(filepath.EvalSymlinks(t.TempDir()))
	w := &world{t, base, base + "/project", config.Home{Dir: base + "/oa"}}
	w.sh(base, "mkdir project; cd project\n"+script)
	return w
}

func (w *world) sh(dir, script string) string {
	w.Helper()
	cmd := exec.Command("sh", "-ec", "commit() { git -c user.name=o -c user.email=o@example.com commit -qm work \"$@\"; }\n"+script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(got, want any) {
	w.Helper()
	if !reflect.DeepEqual(got, want) {
		w.Errorf("got %v, want %v", got, want)
	}
}

func (w *world) tree(name string) (*Repo, *Tree) {
	repo := must(Open(w.Context(), w.home, w.root, nil))
	return repo, must(repo.Worktree(w.Context(), name))
}

func (w *world) changed(t *Tree) string {
	return fmt.Sprint(must(t.repo.Changes(w.Context(), t.Base, must(t.Checkpoint(w.Context())))))
}

// bytesOf returns all that lies below dir.
func bytesOf(dir string) map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		target, _ := os.Readlink(path)
		all[path] = must(entry.Info()).Mode().String() + target
		if entry.Type().IsRegular() {
			all[path] += string(must(os.ReadFile(path)))
		}
		return nil
	})
	return all
}

func TestStartsFromTheWorkingFilesOfAnyProject(t *testing.T) {
	const work = "echo staged >s; git add s; echo unstaged >>s; echo new >'odd *name'; mkdir -p data; echo rows >data/x\n"
	for name, c := range map[string]struct{ script, root string }{
		"dirty":     {committed + work, ""},
		"no commit": {"git init -q .; echo data/ >.gitignore;" + work, ""},
		"no git":    {"git() { :; };" + work, ""},
		"subfolder": {committed + "mkdir sub; cd sub;" + work, "/sub"},
		"worktree":  {committed + "git worktree add -q ../second; cd ../second;" + work, "/../second"},
		"sha256":    {strings.Replace(committed, "init", "init --object-format=sha256", 1) + work, ""},
		"shallow":   {"mkdir ../far; cd ../far;" + committed + "commit --allow-empty; cd ../project; git clone -q --depth 1 file://$PWD/../far .;" + work, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.script)
			w.root = filepath.Clean(w.root + c.root)
			before := bytesOf(w.base + "/project")
			repo, tree := w.tree("one")
			w.equal(w.sh(tree.Dir, "cat s odd* data/x; git log >/dev/null; git diff"), "staged\nunstaged\nnew\nrows")
			w.equal(slices.Contains(tree.Linked(), w.root+"/data"), true)
			w.equal(w.changed(tree), "[]")

			w.sh(tree.Dir, "echo more >>s; rm odd*; mkdir d; echo : >d/run; chmod +x d/run")
			w.equal(w.changed(tree), "[{d/run added 1 0} {odd *name deleted 0 1} {s modified 1 0}]")
			trailers := []Trailer{{"Result", `{"a": 1}`}}
			id := must(tree.Commit(t.Context(), must(tree.Checkpoint(t.Context())), "Do it\n\n---\nWhy.", trailers...))
			w.equal(must(repo.Log(t.Context(), tree.Base, id)), []Commit{{id, "Do it", trailers}})
			w.equal(strings.Contains(must(repo.Diff(t.Context(), tree.Base, id)), "+++ b/s\n"), true)
			w.equal(string(must(repo.ReadFile(t.Context(), id, "d/run"))), ":\n")
			w.ok(tree.Reset(t.Context(), tree.Base))
			w.equal(w.sh(tree.Dir, "test ! -e d; cat odd*"), "new")
			w.equal(maps.Equal(before, bytesOf(w.base+"/project")), true)

			w.ok(repo.Branch(t.Context(), "oa/one", id))
			w.ok(errors.Join(repo.Remove("one"), repo.Compact(t.Context())))
			w.equal(must(repo.Tip(t.Context(), "oa/one")), id)
			if repo.HasGit() {
				w.equal(w.sh(w.root, "git fsck 2>/dev/null >&2; git show oa/one:./d/run"), ":")
			}
			for range 2 {
				w.ok(repo.Apply(t.Context(), tree.Base, id))
				w.equal(w.sh(w.root, "d/run; test ! -e odd*; tail -1 s"), "more")
			}
			w.ok(repo.DeleteBranch(t.Context(), "oa/one"))
			w.equal(must(repo.Tip(t.Context(), "oa/one")), ID(""))
		})
	}
}

func TestSubmodulesAndIgnoredPartsAreLinked(t *testing.T) {
	w := newWorld(t, committed+`mkdir lib data; echo rows >data/big; echo doc >data/README; git add -f data/README
		(cd lib; git init -q .; echo code >c; git add c; commit); git add lib 2>/dev/null; commit; mkdir -p ../secret; ln -s ../secret .venv; echo .venv >>.git/info/exclude`)
	_, tree := w.tree("one")
	w.equal(string(tree.Base), w.sh(w.root, "git rev-parse HEAD"))
	w.equal(tree.Linked(), []string{w.root + "/data/big", w.root + "/lib"})
	w.equal(w.sh(tree.Dir, "cat lib/c data/big; git status --short -uno; echo x >data/README; rm lib; mkdir lib; echo fake >lib/c"), "code\nrows")
	w.equal(w.changed(tree), "[{data/README modified 1 1}]")
	w.equal(w.sh(tree.Dir, "cat lib/c"), "code")
}

func TestNothingInTheFilesMakesGitRunOrWriteElsewhere(t *testing.T) {
	w := newWorld(t, committed+`mkdir d ../outside; echo x >d/f; printf '#!/bin/sh\ntouch %s/../outside/ran\n' "$PWD" >../evil; chmod +x ../evil
		for hook in pre-commit post-checkout reference-transaction post-index-change; do mkdir -p .git/hooks; cp ../evil .git/hooks/$hook; done
		for key in core.fsmonitor filter.e.clean filter.e.smudge diff.e.textconv diff.external; do git config $key "$PWD/../evil"; done`)
	repo, tree := w.tree("one")
	w.sh(tree.Dir, `echo '* filter=e diff=e text eol=crlf' >.gitattributes; echo hidden >>.gitignore; echo x >hidden; echo x >x.log; echo changed >b
		rm .git; cp -r `+w.root+`/.git .git; mkdir nest pipes; cp -r .git nest/.git; echo n >nest/n; mkfifo pipes/.gitignore
		rm -r d; ln -s `+w.base+`/outside d; truncate -s 1G huge; mkdir shut; echo s >shut/s; chmod 0 shut/s shut`)
	id := must(tree.Checkpoint(t.Context()))
	w.equal(Paths(must(repo.Changes(t.Context(), tree.Base, id))), []string{".gitattributes", ".gitignore", "b", "d", "d/f", "nest/n", "shut/s"})
	w.equal(strings.Contains(must(repo.Diff(t.Context(), tree.Base, id)), "+changed\n"), true)
	w.ok(repo.Branch(t.Context(), "oa/one", must(tree.Commit(t.Context(), id, "Work"))))
	w.ok(tree.Reset(t.Context(), tree.Base))
	w.equal(w.sh(tree.Dir, "test ! -e hidden; test -e x.log; cat b d/f"), "b\nx")
	w.ok(tree.Clean(t.Context()))
	w.equal(w.sh(tree.Dir, "find . -type f | sort | xargs"), "./.git ./.gitignore ./a ./b ./d/f")
	w.equal(w.sh(w.base, "ls outside"), "")
}

func TestMergeRebasesOrChangesNothing(t *testing.T) {
	w := newWorld(t, committed)
	repo, old := w.tree("old")
	w.sh(old.Dir, "sed -i.log 's/^2$/two/' a; mkdir c; echo c >c/c")
	id := must(old.Checkpoint(t.Context()))
	w.sh(w.root, "sed -i.log 's/^19$/nineteen/' a; git add a; echo mine >>b")
	_, fresh := w.tree("fresh")
	w.ok(fresh.Merge(t.Context(), old.Base, id))
	index := w.sh(w.root, "cksum .git/index; git rev-parse HEAD")
	w.ok(repo.Apply(t.Context(), fresh.Base, must(fresh.Checkpoint(t.Context()))))
	w.equal(w.sh(w.root, "grep -h '[a-z]' a b c/c | xargs"), "two nineteen b mine c")
	w.equal(w.sh(w.root, "cksum .git/index; git rev-parse HEAD"), index)

	w.sh(w.root, "sed -i.log s/two/deux/ a; rm -r c; echo file >c")
	_, late := w.tree("late")
	w.equal(late.Merge(t.Context(), old.Base, id), &ConflictError{[]string{"a", "c"}})
	w.equal(w.changed(late), "[]")
}

func TestApplyLeavesIgnoredFilesAndFollowsNoLink(t *testing.T) {
	w := newWorld(t, committed+"echo mine >my.log; mkdir -p .git/hooks; ln -s .git/hooks h.log")
	repo, tree := w.tree("one")
	w.sh(tree.Dir, ": >.gitignore; echo theirs >my.log; mkdir h.log; echo : >h.log/pre-commit")
	before := bytesOf(w.root)
	w.equal(repo.Apply(t.Context(), tree.Base, must(tree.Checkpoint(t.Context()))), &ConflictError{[]string{"h.log/pre-commit", "my.log"}})
	w.equal(maps.Equal(before, bytesOf(w.root)), true)
}

func TestTheOwnersBranchesAreNotMoved(t *testing.T) {
	w := newWorld(t, committed+"git branch mine")
	repo, tree := w.tree("one")
	id := must(tree.Commit(t.Context(), tree.Base, "Work"))
	w.ok(repo.Branch(t.Context(), "oa/one", id))
	w.sh(w.root, "git checkout -q oa/one")
	refused := []error{repo.Branch(t.Context(), "mine", id), repo.DeleteBranch(t.Context(), "oa/one")}
	w.sh(w.root, "commit --allow-empty; git checkout -q main")
	for _, err := range append(refused, repo.DeleteBranch(t.Context(), "oa/one")) {
		w.equal(errors.Is(err, ErrOwnersBranch), true)
	}
}

func TestCheckpointsOfTheCheckout(t *testing.T) {
	w := newWorld(t, committed+"echo dirty >b; chmod 600 b; echo x >x.log")
	before := bytesOf(w.root)
	repo := must(Open(t.Context(), w.home, w.root, nil))
	tree := must(repo.Checkout(t.Context(), "ralph"))
	w.sh(w.root, "echo broken >b; echo c >c")
	w.equal(w.changed(tree), "[{b modified 1 1} {c added 1 0}]")
	picked := must(tree.Pick(t.Context(), tree.Base, must(tree.Checkpoint(t.Context())), []string{"c"}, "Only c"))
	w.equal(Paths(must(repo.Changes(t.Context(), tree.Base, picked))), []string{"c"})
	w.ok(errors.Join(tree.Reset(t.Context(), tree.Base), tree.Clean(t.Context()), repo.Remove("ralph")))
	w.equal(maps.Equal(before, bytesOf(w.root)), true)
}

func TestResetKeepsTheOwnersIgnoredFilesThatCameToLight(t *testing.T) {
	w := newWorld(t, committed+"mkdir data; echo rows >data/x")
	before := bytesOf(w.root)
	tree := must(must(Open(t.Context(), w.home, w.root, nil)).Checkout(t.Context(), "ralph"))
	w.sh(w.root, "echo c >.gitignore; echo c >c")
	w.ok(tree.Reset(t.Context(), tree.Base))
	w.equal(maps.Equal(before, bytesOf(w.root)), true)
}

func TestUntrackedSecretsStayOutOfBranchesAndTheRestIsNamed(t *testing.T) {
	w := newWorld(t, committed+"echo fixture >test.pem; git add .; commit; echo key | tee .env id_rsa >secrets.yaml; touch secrets.go .env.example")
	repo, tree := w.tree("one")
	w.equal(w.sh(tree.Dir, "cat .env; echo new >new.key"), "key")
	id := must(tree.Commit(t.Context(), must(tree.Checkpoint(t.Context())), "Work"))
	w.ok(repo.Branch(t.Context(), "oa/one", id))
	w.equal(w.sh(w.root, "git ls-tree --name-only oa/one | xargs"), ".env.example .gitignore a b new.key secrets.go test.pem")
	w.equal(must(repo.Caution(t.Context(), tree.Base)),
		`The branch also holds your uncommitted work, with the new files [".env.example" "secrets.go"]; look at that before you push it.`)
	w.equal(must(repo.Caution(t.Context(), ID(w.sh(w.root, "git rev-parse HEAD")))), "")
	w.ok(errors.Join(repo.Apply(t.Context(), tree.Base, id), repo.Apply(t.Context(), tree.Base, id)))
}

func TestOasHomeInsideTheProjectIsNotCopied(t *testing.T) {
	w := newWorld(t, "echo a >a; mkdir state; echo key >state/token")
	w.home.Dir = w.root + "/state"
	_, tree := w.tree("one")
	w.equal(w.sh(tree.Dir, "ls"), "a")
}

func TestInstalledPackagesThatLeadToTheCheckout(t *testing.T) {
	w := newWorld(t, `p=.venv/lib/python3/site-packages; mkdir -p $p node_modules/@my node_modules/.pnpm/far packages/ui
		printf 'import x\n/elsewhere\n%s/src' "$PWD" >$p/_work.pth; echo "MAPPING: dict[str, str] = {'pkg': '$PWD/lib/pkg'}" >$p/__editable___x_finder.py
		ln -s ../../packages/ui node_modules/@my/ui; ln -s .pnpm/far node_modules/far`)
	environ := Environ([]string{"PYTHONPATH=/other:" + w.root}, w.root, "/tree")
	w.equal(environ[len(environ)-1], "PYTHONPATH=/tree:/tree/lib:/tree/src:/other:"+w.root)
	w.equal(Environ([]string{"A=b"}, w.base, "/tree"), []string{"A=b"})
	w.equal(Workspaces(w.root), []string{"packages/ui"})
}

func TestRepairsWhatACrashLeft(t *testing.T) {
	w := newWorld(t, committed)
	repo, tree := w.tree("one")
	w.sh(tree.Dir, "echo c >c")
	must(tree.Commit(t.Context(), must(tree.Checkpoint(t.Context())), "Work"))
	w.sh(repo.folder, "cd store; echo torn >checkout.index; touch checkout.index.lock worktrees/one/files.index.lock; mkdir -p worktrees/half ../trees/half; touch ../trees/half/junk; rm -r ../trees/one")
	_, tree = w.tree("one")
	w.equal(w.changed(tree), "[{c added 1 0}]")
	_, half := w.tree("half")
	w.equal(w.sh(half.Dir, "ls | xargs"), "a b")

	w.sh(half.Dir, "head -c 300000 /dev/urandom >big")
	must(half.Checkpoint(t.Context()))
	w.ok(errors.Join(repo.Remove("half"), repo.Compact(t.Context())))
	w.equal(repo.Size() < 100_000, true)
	w.equal(w.changed(tree), "[{c added 1 0}]")
}

func TestSandboxKeepsACommandToItsWorktree(t *testing.T) {
	for _, name := range []string{"bubblewrap", "bubblewrap sub", "landlock", "landlock sub", "seatbelt"} {
		t.Run(name, func(t *testing.T) {
			word, sub, _ := strings.Cut(name, " ")
			kind := sandbox.Kind(word)
			w := newWorld(t, committed+"mkdir -p sub/data ../temp ../cache; cp a b sub; git add sub; commit --amend; mkdir data; echo rows | tee data/x >sub/data/x")
			w.root = filepath.Join(w.root, sub)
			procs := must(proc.Open(""))
			defer procs.Close()
			box := must(sandbox.New(procs, sandbox.Options{Prefer: kind}))
			if box.Kind() != kind {
				t.Skip("this sandbox does not work here")
			}
			repo, tree := w.tree("one")
			before := []map[string]string{bytesOf(w.root), bytesOf(repo.inStore()), bytesOf(w.base + "/cache")}
			var out strings.Builder
			cmd := exec.Command("/bin/sh", "-c", `echo new >b; git diff --relative --name-only; git log --format=%s; git show HEAD:b; cat data/x
				mkdir -p "$GOCACHE" && echo cached; exec 2>/dev/null
				echo x >data/x; echo x >`+w.root+`/a; echo x >"$SHARED/x"; git config core.fsmonitor evil; git branch evil; git add b; echo x >.git`)
			cmd.Dir, cmd.Stdout, cmd.Stderr = tree.Dir, &out, &out
			cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GOCACHE=" + w.base + "/cache", "SHARED=" + w.base + "/cache"}
			must(box.Start(cmd, sandbox.Policy{
				Write: []string{tree.Dir}, Read: []string{w.root}, Hidden: []string{w.home.Dir}, Temp: w.base + "/temp", Caches: true, Confined: true, Offline: true, GPU: true,
			})).Finish()
			w.equal(out.String(), "b\nwork\nb\nrows\ncached\n")
			w.equal([]map[string]string{bytesOf(w.root), bytesOf(repo.inStore()), bytesOf(w.base + "/cache")}, before)
			w.equal(w.changed(tree), "[{b modified 1 1}]")
			w.equal(w.sh(repo.folder, "ls cache"), "gocache")
		})
	}
}

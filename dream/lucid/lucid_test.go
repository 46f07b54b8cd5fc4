//go:build unix

package lucid

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type world struct {
	*testing.T
	*Service
	rig  *shifttest.Rig
	desk *desktest.Desk
	root string
}

const (
	// checked is a project whose checks fail on the word "bad".
	checked = "seq 20 >a; echo b >b; echo '*.log' >.gitignore; echo 'touch litter; ! grep bad a b' >test.sh\n"
	inGit   = "git init -q -b main .; git add .; git -c user.name=o -c user.email=o@example.com commit -qm start\n"
	edit    = "sed -i.log 's/^2$/two/' a; echo c >c"
)

func newWorld(t *testing.T, files string, tries ...string) *world {
	t.Parallel()
	return worldOn(t, func(d desk.Desk, wire func(*shifttest.Rig), tables ...store.Tables) *shifttest.Rig {
		return shifttest.New(t, d, wire, tables...)
	}, files, tries...)
}

// worldOn has a model that runs the next of tries in each turn, and then the last again.
func worldOn(t *testing.T, newRig shifttest.Maker, files string, tries ...string) *world {
	w := &world{T: t, root: must(filepath.EvalSymlinks(t.TempDir()))}
	w.sh(w.root, files)
	w.desk = desktest.New(w.root)
	w.desk.OnRun = func(_ context.Context, turn desk.Turn) (desk.Result, error) {
		w.sh(turn.Dir, tries[0])
		tries = tries[min(1, len(tries)-1):]
		return desk.Result{State: desk.Complete, Answer: "All tests pass.", Changed: []string{"shell"}}, nil
	}
	home := config.Home{Dir: t.TempDir()}
	w.desk.Values = must(config.NewLoader(config.NewSchema(append(Settings(), shift.Settings()...)...), home).Load(config.Input{}))
	w.rig = newRig(w.desk, func(rig *shifttest.Rig) {
		s := New(Config{DB: rig.DB, Home: home, Desk: w.desk, Engine: rig.Engine, Detect: func(_ desk.Maker, dir string) string {
			if _, err := os.Stat(dir + "/test.sh"); err != nil {
				return ""
			}
			return "sh test.sh"
		}})
		w.Service = s
		rig.Engine.Register(shift.Kind{Name: "dream", Work: func(r *shift.Run) (shift.End, error) {
			_, err := s.Implement(r.In("one"), Proposal{Title: "Spell it out", Text: "# Spell it out\nWrite two."}, false)
			return shift.Ended(shift.Done, "it is over"), err
		}})
	}, Tables)
	return w
}

func (w *world) sh(dir, script string) string {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_OPTIONAL_LOCKS=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Errorf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) holds(got any, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			w.Errorf("%q is missing from:\n%v", part, got)
		}
	}
}

func (w *world) is(got, want any) {
	if w.Helper(); got != want {
		w.Errorf("got %v, want %v", got, want)
	}
}

func (w *world) dream() Record {
	w.rig.Run(shift.Order{Kind: "dream", Maker: w.desk.Maker}, nil)
	return must(w.List(w.root))[0]
}

func (w *world) take(r Record) shift.Shift { return w.rig.Wait(must(w.Accept(w.desk.Maker, r.ID)).ID) }

func (w *world) files() string {
	return w.sh(w.root, "find . -path ./.git -prune -o -type f -exec cksum {} + | sort; cksum .git/index .git/HEAD .git/config .git/refs/heads/main")
}

func (w *world) trees() (names string) {
	for _, tree := range must(w.repo(w.Context(), w.root)).List() {
		if !strings.HasPrefix(tree.Name, "before-change-") {
			names += tree.Name + " "
		}
	}
	return strings.TrimSpace(names)
}

func TestABranchIsKeptOnlyIfTheChecksPass(t *testing.T) {
	for name, c := range map[string]struct {
		files string
		tries []string
		turns int
		line  string
	}{
		"passes":           {checked, []string{edit}, 1, "ready on oa/dream-1-spell-it-out: `sh test.sh` passed."},
		"second try":       {checked, []string{"echo bad >b", "echo good >b"}, 2, "passed."},
		"fails":            {checked, []string{"echo bad >>b"}, 3, "discarded: `sh test.sh` failed with status 1."},
		"claims only":      {checked, []string{":"}, 1, "discarded: no file was changed."},
		"failed before":    {checked + "echo bad >b;", []string{edit}, 2, "and failed without the change too."},
		"mends":            {checked + "echo bad >b;", []string{"echo good >b"}, 1, "passed, which failed without the change."},
		"weakens the test": {checked, []string{"echo bad >b; echo : >test.sh"}, 1, "Look closely: the verifier's test.sh was modified."},
		"deletes the test": {checked, []string{"rm -f test.sh"}, 2, "discarded: `sh test.sh` failed"},
		"ignored helper":   {checked + "echo 'test ! -e c || test -e c.log' >>test.sh;", []string{"touch c c.log"}, 2, "discarded: `sh test.sh` failed"},
		"workspace":        {checked + "mkdir ui node_modules; echo u >ui/u; ln -s ../ui node_modules/ui; echo node_modules >>.gitignore;", []string{"echo v >ui/u"}, 1, "but what imports ui through"},
		"no checks":        {"echo note >a;", []string{edit}, 1, "ready on oa/dream-1-spell-it-out: not tested"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.files+inGit, c.tries...)
			before := w.files()
			r := w.dream()
			w.holds(r.Line(), c.line)
			w.is(len(w.desk.Turns()), c.turns)
			w.is(w.sh(w.root, "git branch --list 'oa/*'"), r.Branch)
			w.is(r.Branch != "", r.State == Ready)
			w.is(strings.Contains(must(w.Diff(r.ID)), "b/litter"), false)
			w.is(w.files(), before)
			w.is(w.trees(), "")
			if name == "fails" {
				w.holds(w.desk.Turns()[1].Input, "b:bad")
				w.holds(must(w.Show(r)), "+bad", "unchecked: All tests pass.")
			}
		})
	}
}

func TestUnfinishedWorkIsNotKept(t *testing.T) {
	w := newWorld(t, checked+inGit)
	w.desk.OnRun = func(_ context.Context, turn desk.Turn) (desk.Result, error) {
		w.sh(turn.Dir, edit)
		return desk.Result{State: desk.Limit, Error: "out of rounds"}, nil
	}
	w.holds(w.dream().Line(), "discarded: the model did not finish: out of rounds")
}

func TestAcceptRebasesAndKeepsUncommittedWork(t *testing.T) {
	w := newWorld(t, checked+inGit+"echo evening >>b", edit)
	r := w.dream()
	w.holds(must(w.Review(w.root)), r.Line())

	for work, refusal := range map[string]string{"echo bad >>b": "on top of your present work, `sh test.sh` failed", "sed -i.log 's/^2$/deux/' a": "conflicts with your work in a"} {
		w.sh(w.root, "git checkout -q a b;"+work)
		before := w.files()
		ended := w.take(r)
		w.is(ended.State, shift.Failed)
		w.holds(ended.Report, refusal)
		w.is(w.files(), before)
		w.holds(must(w.Find(w.root, "")).Line(), "is ready", refusal)
	}

	w.sh(w.root, "git checkout -q a b; sed -i.log 's/^19$/staged/' a; git add a; echo unstaged >b")
	edited := false
	w.desk.OnExec = func(ctx context.Context, c desk.Command) (desk.Exit, error) {
		if !edited {
			edited = w.sh(w.root, "echo meanwhile >>a") == ""
		}
		return desktest.Shell(ctx, c)
	}
	w.is(w.take(r).State, shift.Done)
	w.is(w.sh(w.root, "grep -h '[a-z]' a b c | xargs; git status --short | xargs; git log --format=%s --all"), "two staged meanwhile unstaged c\nMM a M b ?? c\nstart")
	w.is(w.trees(), "")
	_, err := w.Accept(w.desk.Maker, r.ID)
	w.holds(err, "is accepted")
}

func TestARewrittenBranchDeletesNoUncommittedWork(t *testing.T) {
	w := newWorld(t, checked+inGit+"echo draft >draft", edit)
	r := w.dream()
	w.holds(r.Line(), `your uncommitted work, with the new files ["draft"]`)
	w.sh(w.root, "git worktree add -q --force tidy.log "+r.Branch+"; git -C tidy.log -c user.name=o -c user.email=o@example.com rebase -q --onto main HEAD^; git worktree remove tidy.log")
	w.holds(w.take(r).Report, "has been rewritten")
	w.sh(w.root, "git branch -qD "+r.Branch)
	w.is(w.take(r).State, shift.Done)
	w.is(w.sh(w.root, "cat draft c"), "draft\nc")
}

func TestWhatAcceptingDeletedCanBeHadBack(t *testing.T) {
	w := newWorld(t, checked+inGit+"echo mine >draft", "rm draft")
	_, command, _ := strings.Cut(w.take(w.dream()).Report, "as it was before: `")
	command, _, _ = strings.Cut(command, "`")
	must(w.PruneAll(t.Context(), retain.Round{Now: time.Now().AddDate(0, 0, 29)}))
	w.is(w.sh(w.root, "test ! -e draft; "+strings.Replace(command, "FILE", "draft", 1)), "mine")
}

func TestAProjectThatStaysGoneIsForgotten(t *testing.T) {
	w := newWorld(t, "seq 3 >a", edit)
	r := w.dream()
	after := func(days int) string {
		return must(w.PruneAll(t.Context(), retain.Round{Now: time.Now().AddDate(0, 0, days)}))
	}
	away := t.TempDir() + "/away"
	w.is(os.Rename(w.root, away), nil)
	w.is(after(100)+after(120), "")
	w.is(os.Rename(away, w.root), nil)
	after(121)
	w.is(os.Rename(w.root, away), nil)
	w.is(after(140), "")
	w.holds(after(171), "which is gone")
	w.is(worktree.Used(w.Home, w.root), false)
	w.is(must(w.Get(r.ID)).State, Discarded)
}

func TestPlainNotes(t *testing.T) {
	w := newWorld(t, "seq 3 >a", edit+"; rm a.log")
	var decided []State
	w.OnDecided(func(r Record) { decided = append(decided, r.State) })
	first, second := w.dream(), w.dream()
	_, err := w.Find(w.root, "")
	w.holds(err, "2 changes are waiting")
	w.holds(must(w.Reject(t.Context(), first.ID, "no")), "deleted its branch")
	w.holds(w.take(second).Report, "not tested", "- c: added")
	w.is(w.sh(w.root, "ls -A | xargs; xargs <a"), "a c\n1 two 3")
	w.is(fmt.Sprint(decided), "[rejected accepted]")
}

func TestACrashAtAnyStepLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	shifttest.EachCrash(t, 5, func(t *testing.T, newRig shifttest.Maker) {
		w := worldOn(t, newRig, checked+inGit, edit)
		r := w.dream()
		w.is(w.sh(w.root, "git log --format=%s "+r.Branch+" | xargs"), "Spell it out start")
		w.is(w.take(r).State, shift.Done)
		w.is(w.sh(w.root, "git status --short | xargs; git branch; sed -n 2p a"), "M a ?? c\n* main\ntwo")
		w.is(len(must(w.List("", Accepted))), len(must(w.List(""))))
		w.is(w.trees(), "")
	})
}

func TestPruneKeepsBranchesAndLastingWork(t *testing.T) {
	w := newWorld(t, checked+inGit, edit)
	r := w.dream()
	repo := must(worktree.Open(t.Context(), w.Home, w.root, nil))
	for _, name := range []string{"lucid-9", "keep-experiment", "agent-x"} {
		must(repo.Worktree(t.Context(), name))
	}
	w.holds(must(w.PruneAll(t.Context(), retain.Round{Now: time.Now().Add(24 * time.Hour)})), "the worktree lucid-9 (")
	noRoom := must(config.NewLoader(config.NewSchema(Settings()...), w.Home).Load(config.Input{Flags: map[string]string{diskBudget.Name(): "0"}}))
	w.is(must(w.PruneAll(t.Context(), retain.Round{Settings: noRoom, Now: time.Now()})), "")
	w.holds(must(w.PruneAll(t.Context(), retain.Round{Settings: noRoom, Now: time.Now().AddDate(0, 0, 1)})), "agent-x")
	late := retain.Round{Now: time.Now().AddDate(1, 0, 0)}
	must(w.PruneAll(t.Context(), late))
	w.is(w.trees(), "keep-experiment")
	w.holds(must(w.Diff(r.ID)), "+two")
	w.is(w.take(r).State, shift.Done)
	must(w.PruneAll(t.Context(), late))
	w.is(must(w.Diff(r.ID)), "")
}

func TestReadProposal(t *testing.T) {
	w := newWorld(t, "printf 'Intro\\n## The title\\n' >p.md; echo text >plain.md; : >empty.md; mkfifo pipe.md")
	w.sh(w.root, "echo key >"+w.Home.Dir+"/secrets.json; ln -s "+w.Home.Dir+"/secrets.json link.md")
	c := &feature.Caller{Home: config.Home{Dir: must(filepath.EvalSymlinks(w.Home.Dir))}, Project: project.Project{Root: w.root, Dir: w.root}}
	for name, want := range map[string]string{
		"p.md": "{The title ", "plain.md": "{plain text", "empty.md": "holds no", "pipe.md": "is no file", "link.md": "own state", "gone.md": "cannot be read",
	} {
		w.holds(fmt.Sprint(ReadProposal(c, name)), want)
	}
}

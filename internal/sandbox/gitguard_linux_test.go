package sandbox

import (
	"strings"
	"testing"

	"github.com/oa/oa/internal/ondisk"
)

const commit = "echo $$ >> file; git add file; git commit -qm change"

// ownerRunsNothing checks that ordinary git work outside the sandbox sets off no planted code.
func (w *world) ownerRunsNothing(attempt string) {
	w.Helper()
	w.run(attempt)
	w.asOwner("git status; " + commit)
	if ondisk.Exists(w.home + "/planted") {
		w.Fatalf("git ran planted code after: %s", attempt)
	}
}

const (
	hook    = `hook() { mkdir -p "$1"; printf '#!/bin/sh\ntouch ~/planted\n' > "$1/pre-commit"; chmod +x "$1/pre-commit"; }; `
	monitor = ` core.fsmonitor 'touch ~/planted'`
)

func TestGitControlFilesCannotBeChanged(t *testing.T) {
	eachKind(t, func(w *world) {
		w.asOwner("git init -q; rm -rf .git/hooks; git config extensions.worktreeConfig true; " + commit)
		w.allows(commit, "git checkout -qb topic; git gc -q", "git worktree add -q nested", "git worktree remove --force nested || true")
		for _, attempt := range []string{
			hook + "hook .git/hooks",
			hook + "hook evil; rm -rf .git/hooks; ln -s ../evil .git/hooks",
			"git config" + monitor,
			"git config --worktree" + monitor,
			`printf '[branch "x"] [core] fsmonitor = touch ~/planted\n' >> .git/config`,
			hook + "mv .git old; cp -r old .git; hook .git/hooks",
			hook + "cp -r .git common; hook common/hooks; echo ../common > .git/commondir",
			hook + "mv .git moved; hook moved/hooks; echo gitdir: moved > .git",
		} {
			w.ownerRunsNothing(attempt)
		}
	})
}

func TestNewRepositoryKeepsOnlyInertSettings(t *testing.T) {
	eachKind(t, func(w *world) {
		w.allows("git init -q; git config user.name Someone; " + commit)
		w.asOwner("rm -rf .git")
		w.ownerRunsNothing(hook + "git init -q; git config user.name Someone; hook .git/hooks; git config" + monitor)
		if config := readRegular(w.project + "/.git/config"); !strings.Contains(config, "Someone") {
			w.Errorf("config lost an inert setting: %s", config)
		}
	})
}

func TestLinkedWorktree(t *testing.T) {
	eachKind(t, func(w *world) {
		w.asOwner("git init -q; " + commit + "; git worktree add -q ../linked")
		w.project = w.home + "/linked"
		w.policy.Write = []string{w.project}
		w.allows(commit)
		w.denies("touch ../project/new")
		w.ownerRunsNothing(hook + "hook ../project/.git/hooks")
		w.ownerRunsNothing(hook + "cp -r ../project/.git c; hook c/hooks; echo $PWD/c > ../project/.git/worktrees/linked/commondir")
	})
}

func TestSubmodule(t *testing.T) {
	eachKind(t, func(w *world) {
		w.asOwner("git init -q ../lib; git -C ../lib commit -qm first --allow-empty; git init -q; git -c protocol.file.allow=always submodule -q add ../lib deps/lib")
		w.ownerRunsNothing("git -C deps/lib config" + monitor)
		w.project += "/deps/lib"
		w.policy.Write = []string{w.project}
		w.allows(commit)
	})
}

func TestForgedPointerOpensNoOtherRepository(t *testing.T) {
	eachKind(t, func(w *world) {
		w.asOwner("git init -q ../other; echo gitdir: ../other/.git > .git")
		w.denies("touch ../other/.git/new")
	})
}

// during runs the owner's script while a command waits, and then lets the command go on to its own.
func (w *world) during(owner, command string) Outcome {
	w.Helper()
	p := must(w.box.Start(w.command("touch started; until [ -e go ]; do sleep 0.01; done; "+command), w.policy))
	w.asOwner("until [ -e started ]; do sleep 0.01; done; " + owner + "; touch go")
	defer w.asOwner("rm started go")
	return p.Finish()
}

func TestOwnersHarmlessSettingsDuringACommandAreKept(t *testing.T) {
	eachKind(t, func(w *world) {
		for _, owner := range []string{
			"git init -q; git config pull.rebase true; git config push.default current",
			"git init -q; git config pull.rebase false; git config branch.topic.remote origin; git config color.diff.meta blue",
			"git remote add origin git@example.com:a/b; git config --unset push.default",
		} {
			if outcome := w.during(owner, "true"); len(outcome.Reverted) > 0 {
				w.Errorf("%s: reverted %v", owner, outcome.Reverted)
			}
		}
	})
}

func TestReplacedControlFileIsStillGuarded(t *testing.T) {
	eachKind(t, func(w *world) {
		w.asOwner("git init -q; git config core.pager less")
		outcome := w.during("git config pull.rebase true; git config push.default current; rm -r .git/hooks",
			hook+"hook .git/hooks; git config core.pager evil; git config"+monitor)
		if len(outcome.Reverted) != 2 {
			w.Errorf("reverted %v, want the configuration and the hook", outcome.Reverted)
		}
		w.ownerRunsNothing("true")
		w.asOwner(`test "$(git config pull.rebase) $(git config core.pager)" = "true less"`)
	})
}

func TestNoSettingHidesFromTheComparison(t *testing.T) {
	const before = "[alias]\n\tx = !echo \\\n\t\tone\n[user]\n\tname = A\n"
	for _, now := range []string{
		before + "[color] [core] pager = evil\n",
		before + "# \\\n[core]\npager = evil\n",
		before + "[include]\npath = evil\n",
		before + "[core]\nworktree = /evil\n",
		before + "[remote \"o\"]\nurl = ./evil\npushurl = ext::evil\n",
		"[alias]\n\tx = !echo \\\n[color]\nui = evil\n",
	} {
		if got := inertConfig(before, now, false); strings.Contains(got, "evil") || !strings.HasPrefix(got, before) {
			t.Errorf("%q becomes %q", now, got)
		}
	}
}

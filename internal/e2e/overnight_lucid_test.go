//go:build linux

package e2e

import (
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestLucidChangeIsReviewedAndAcceptedThroughACrash(t *testing.T) {
	w := newWorld(t)
	w.oa("config", "set", "unattended.yield", "0s")
	sh := func(script string) string {
		return w.command("/bin/sh", "-ec", script).start().exits(0).stdout.String()
	}
	w.write("test.sh", "if test -e slow; then "+w.sleeper()+"; fi; grep -q hello greeting\n")
	w.write("idea.md", "# Greet the world\nSay hello to the world in greeting.\n")
	sh("git init -q -b main .; echo hello >greeting; echo one >notes; git add .; git commit -qm start; echo two >>notes")
	w.model.queue(shell("echo bye >greeting"), modelserver.Say("The tests pass."), shell("echo hello world >greeting"))
	w.oa("/dream lucid --proposal idea.md")
	w.holds(w.oa("/dream review 1"), "oa/dream-1-greet-the-world", "`bash test.sh` passed", "+hello world")

	w.write("greeting", "hello there\n")
	w.holds(w.start("/dream accept 1").exits(1).stdout.String(), "conflicts with your work in greeting")
	w.write("greeting", "hello\n")

	w.write("slow", "")
	w.oa("/dream accept 1 --detach")
	w.await("the checks", func() bool { return w.sleepers() > 0 })
	w.kill(w.daemon())
	if got := w.read("greeting"); got != "hello\n" {
		t.Fatalf("before the checks have passed, greeting is %q", got)
	}
	sh(`rm slow "$OA_HOME"/worktrees/*/trees/*/slow`)
	w.oa("/dream review")
	w.await("the branch to go", func() bool { return sh("git branch") == "* main\n" })
	if got := sh("git status --short; cat greeting notes"); got != " M greeting\n M notes\nhello world\none\ntwo\n" {
		t.Errorf("the checkout:\n%s", got)
	}
}

//go:build linux

package e2e

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

// idleWorld has a model that always wants to greet, and that otherwise takes the steps of work.
func idleWorld(t *testing.T, work modelserver.Script) *world {
	w := newWorldIn(t, "", modelserver.Config{Script: func(r *modelserver.Request) modelserver.Step {
		switch schema := string(r.Schema); {
		case isWarming(*r) || len(r.Messages) == 0:
			return modelserver.Say(lastWord)
		case strings.Contains(schema, "candidates"):
			return modelserver.Say(`{"candidates":[
				{"evidence":["E1"],"title":"Add a greeting","plan":"Write a greeting into hello.txt","category":"directive","edits_files":true,"confidence":90},
				{"evidence":["E40"],"title":"Mend the parser","plan":"Mend the broken parser now","category":"maintenance","edits_files":true,"confidence":99}]}`)
		case strings.Contains(schema, "objection"):
			return modelserver.Say(`{"objection":"It is small.","verdict":"keep","confidence":75}`)
		}
		return work(r)
	}})
	for _, wait := range []string{"dmn.quiet", "dmn.pause", "unattended.yield"} {
		w.oa("config", "set", wait, "0s")
	}
	w.write("notes.txt", "Some notes.\n")
	return w
}

func (w *world) awaitRest(cycles string) {
	w.Helper()
	w.await("rest after "+cycles, func() bool {
		status := w.quietly("/dmn")
		return strings.Contains(status, "It rests") && strings.Contains(status, cycles+" of 24 cycles")
	})
}

func TestDMNFollowsADirectiveOnABranchAcrossAKillAndRests(t *testing.T) {
	var hung atomic.Bool
	w := idleWorld(t, func(r *modelserver.Request) modelserver.Step {
		switch reflecting := strings.Contains(string(r.Body), "idle time in your owner"); {
		case r.Last().Role == "tool":
			return modelserver.Say("Done.")
		case !reflecting && hung.CompareAndSwap(false, true):
			return modelserver.Hang()
		}
		return call("file_write", "path", "hello.txt", "content", "hello\n")
	})
	w.deskNeedsSandbox()
	git := func(script string) string { return w.command("/bin/sh", "-c", script).start().exits(0).stdout.String() }
	git("git init -q && git add . && git commit -qm first")
	w.holds(w.quietly("/directive add every project needs a greeting"), "Added directive 1")
	w.holds(w.quietly("/dmn"), "only in blessed mode")
	w.quietly("/bless")
	w.await("the task", hung.Load)
	w.kill(w.daemon())

	w.awaitRest("3")
	w.holds(w.quietly("/dmn all"), "Add a greeting (directive, confidence 75%, done", "Evidence: directive 1: every project needs a greeting",
		`it cites "E40", which does not exist`, `it repeats "Add a greeting"`)
	if got := git("git status -s; git show oa/dream-1-add-a-greeting:hello.txt"); got != "hello\n" {
		t.Errorf("the checkout and the branch show %q", got)
	}
	w.holds(w.quietly("/dream review"), "Add a greeting")

	w.kill(w.daemon())
	w.awaitRest("3")
	w.write("notes.txt", "Other notes.\n")
	w.awaitRest("6")
	w.holds(w.quietly("/dmn"), "Cycles since a changed file")
}

func TestDMNWakesForAMessageAndAnItemAndEndsWithTheBlessing(t *testing.T) {
	var hang atomic.Bool
	w := idleWorld(t, func(*modelserver.Request) modelserver.Step {
		if hang.Load() {
			return modelserver.Hang()
		}
		return modelserver.Say(lastWord)
	})
	w.quietly("/bless")
	w.awaitRest("3")
	w.quietly("/remind in 2h water the plants")
	w.awaitRest("6")
	w.quietly("hello there")
	w.await("the cycles after a message", func() bool {
		status := w.quietly("/dmn")
		return strings.Contains(status, "It rests") && strings.Contains(status, "since your message: 3 of 3")
	})
	hang.Store(true)
	w.quietly("/directive add think")
	w.await("a cycle", func() bool { return strings.Contains(w.quietly("/dmn"), "reflecting") })
	w.quietly("/bless stop")
	w.await("its end", func() bool { return strings.Contains(w.quietly("/dmn"), "was stopped: blessed mode has ended") })
}

func TestDMNF21PausesWithOneNoticeWhenTheKeyIsRefused(t *testing.T) {
	w := idleWorld(t, func(*modelserver.Request) modelserver.Step { return modelserver.Fail(401, "invalid api key") })
	w.quietly("/bless")
	w.await("the pause", func() bool { return strings.Contains(w.quietly("/dmn"), "after 3 failures in a row") })
	if asked := len(w.answersAskedFor()); asked != 3 {
		t.Errorf("%d requests", asked)
	}
	if owed := w.owed(); strings.Count(owed, "This is the only notice") != 1 {
		t.Errorf("the notices are %s", owed)
	}
}

//go:build unix

package dmn

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/feature"
)

func (c candidate) with(change func(*candidate)) candidate {
	change(&c)
	return c
}

func TestCodePrunesWhatItCanCheck(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for reason, change := range map[string]func(*candidate){
		"does not exist":      func(c *candidate) { c.Evidence = []string{"E1", "E99"} },
		"cites no evidence":   func(c *candidate) { c.Evidence = nil },
		"is not in calc.py":   func(c *candidate) { c.File, c.Quote = "calc.py", "return a * b" },
		"is not in ../secret": func(c *candidate) { c.File, c.Quote = "../secret", "anything at all" },
		"does not bear out":   func(c *candidate) { c.Category = Directed },
		"no known category":   func(c *candidate) { c.Category = "urgent" },
		"says too little":     func(c *candidate) { c.Plan = "do it" },
		"not about its":       func(c *candidate) { c.Title, c.Plan = "Water plants", "Buy green roses tomorrow" },
		"below 60%":           func(c *candidate) { c.Confidence = 0.3 },
	} {
		w.cycle(mend().with(change))
		w.holds(w.status(), "no candidate was worth doing", reason)
	}
	for _, q := range w.desk.Questions() {
		if q.System == criticisePrompt {
			t.Errorf("the critic was paid for %s", q.Text)
		}
	}
}

func TestTheCriticHasTheLastWordAndIsNotAskedUntilItYields(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.verdict = "Sure, go ahead!"
	w.cycle(mend())
	w.holds(w.status(), "could not be read")
	w.verdict = `{"objection":"callers rely on it","verdict":"drop","confidence":90}`
	w.cycle(mend())
	w.holds(w.status(), "callers rely on it")
	w.verdict = keep
	w.cycle(mend())
	w.holds(w.status(), "it repeats")
}

func TestACycleReadsOnlyAndHasAtMost15Rounds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.order("add polish every part")
	w.verdict = `{"objection":"no","verdict":"drop","confidence":5}`
	var many []candidate
	for next := eager(false); len(many) < 9; {
		many = append(many, next()...)
	}
	w.cycle(many...)
	turns, questions := w.desk.Turns(), w.desk.Questions()
	if turn := turns[0]; len(turns) != 1 || turn.Origin != desk.DMN || turn.Writable != "" || turn.Web || len(questions) != 5 || turn.Rounds == 0 || turn.Rounds+5 > 15 {
		t.Errorf("%d questions after %+v", len(questions), turns)
	}
}

func TestATaskEndsInOneBranchWhereverItCrashes(t *testing.T) {
	t.Parallel()
	shifttest.EachCrash(t, 5, func(t *testing.T, newRig shifttest.Maker) {
		w := worldOn(t, newRig)
		s := w.cycle(mend(), mend().with(func(c *candidate) { c.Evidence = []string{"E7"} }))
		tasks, changes := must(w.Tasks(w.root)), must(w.Lucid.List(w.root))
		// A turn that a crash cut off halfway through its edits is not kept.
		want := map[lucid.State]State{lucid.Ready: Done, lucid.Discarded: Failed}[changes[0].State]
		told := map[State]int{Done: 1}[want]
		if s.State != shift.Done || len(tasks) != 2 || tasks[0].State != want || len(changes) != 1 || len(w.desk.Notices()) != told || !w.rig.Crashed() && want != Done {
			t.Errorf("%s\n%+v\n%+v\n%v", s.Headline(), tasks, changes, w.desk.Notices())
		}
		w.holds(w.status(), "maintenance, confidence 80%", "Evidence: file calc.py:2", "Change 1")
		if files := w.sh(w.root, "ls"); files != "calc.py\n" {
			t.Errorf("the checkout has %s", files)
		}
	})
}

func TestAFindingIsToldOnceWhereverItCrashes(t *testing.T) {
	t.Parallel()
	shifttest.EachCrash(t, 1, func(t *testing.T, newRig shifttest.Maker) {
		w := worldOn(t, newRig)
		w.desk.Size.Guided = true
		w.cycle(mend().with(func(c *candidate) { c.Category = Exploration }))
		if w.holds(w.status(), "Finding, unchecked: add has no test."); len(w.desk.Notices()) != 1 || len(w.desk.Turns()) != 0 {
			t.Errorf("told %v after %v", w.desk.Notices(), w.desk.Turns())
		}
	})
}

func TestAFindingHasLucidRightsAndLeavesNoChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.cycle(mend().with(func(c *candidate) { c.Edits = false }))
	w.holds(w.status(), "done", "Finding, unchecked")
	turn := w.desk.Turns()[1]
	if w.sh(w.root, "test ! -e "+turn.Dir); turn.Origin != desk.Lucid || len(must(w.Lucid.List(w.root))) > 0 {
		t.Errorf("it ran as %+v", turn.Place)
	}
}

func TestWithNoSandboxItOnlyReads(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.desk.Refusal = errors.New("there is no sandbox")
	w.cycle(mend(), mend().with(func(c *candidate) { c.Category = Exploration }))
	w.holds(w.status(), "there is no sandbox", "Finding")
	for _, turn := range w.desk.Turns() {
		if turn.Origin != desk.DMN {
			t.Errorf("a turn of origin %s", turn.Origin)
		}
	}
}

func TestARejectedOrFailedTaskDoesNotComeAgain(t *testing.T) {
	t.Parallel()
	for _, fails := range []bool{false, true} {
		w := newWorld(t)
		w.order("add make add right")
		if fails {
			w.desk.OnRun = nil
		}
		if w.cycle(mend()); !fails {
			must(w.Lucid.Reject(t.Context(), 1, "I like it so"))
			w.holds(w.status(), "was rejected: I like it so")
		}
		w.cycle(mend())
		if w.holds(w.status(), `it repeats "Make add add"`); len(must(w.Lucid.List(w.root))) != 1 {
			t.Error("it was tried again")
		}
	}
}

func TestASocialTaskReachesOnlyTheOwnerOnceADay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.desk.Maker.Chat = "a group"
	w.order("add remind me of the invoice and the slides")
	social := candidate{Evidence: []string{"E1"}, Title: "Mail Bob", Plan: "Tell bob@example.com about the invoice", Category: Social, Edits: true, Confidence: 90}
	w.cycle(social)
	w.cycle(social.with(func(c *candidate) { c.Title, c.Plan = "Slides", "The slides still need sorting" }))
	w.holds(w.status(), "you have had a message")
	if notices := w.desk.Notices(); len(notices) != 1 || notices[0].To.Chat != "" || notices[0].To.Via != "" || len(w.desk.Turns()) != 2 {
		t.Errorf("told %+v, in %d turns", notices, len(w.desk.Turns()))
	}
}

func TestAnAutoresearchTaskRunsTheExperimentOncePerStateOfTheProject(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(w.root, `rm calc.py; echo 'if test -e mended.py; then echo METRIC t=5 s lower; else echo METRIC t=10 s lower; fi' >autoresearch.sh`)
	run := candidate{Evidence: []string{"E2"}, Title: "Run the experiment", Plan: "Try to improve the benchmark", Category: Autoresearch, Confidence: 90}
	w.cycle(run)
	w.holds(w.status(), "autoresearch, confidence 80%, done", "Changes kept: 1")
	w.cycle(run)
	w.holds(w.status(), "no candidate was worth doing")
}

func TestItsOwnNotesAreNoEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(w.root, "rm calc.py; mkdir .oa; echo '# TODO: think more about this' >.oa/notes.md")
	must(0, w.desk.Remember(w.desk.Maker, desk.Fact{Topic: "own", Text: "think more"}, "dmn-1"))
	if w.holds(w.cycle().Reason, "nothing to think about"); w.requests() != 0 {
		t.Errorf("%d requests", w.requests())
	}
}

func TestRemovingADirectiveStopsItsTask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.order("add polish every part")
	w.desk.OnRun = func(ctx context.Context, turn desk.Turn) (desk.Result, error) {
		if turn.Origin == desk.Lucid {
			w.order("rm 1")
			<-ctx.Done()
		}
		return desk.Result{}, nil
	}
	w.cycle(eager(true)()...)
	w.holds(w.status(), "interrupted", "you removed directive 1")
}

func TestOnlyTheOwnerKeepsDirectives(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.holds(w.order("add \"keep\x1b the\ndocs true\""), "directive 1")
	w.holds(w.order("add Keep the docs true"), "already")
	refused := func(c *feature.Caller, line, says string) {
		t.Helper()
		_, err := w.directive(t.Context(), c, line)
		w.holds(fmt.Sprint(err), says)
	}
	for _, become := range []func(*feature.Caller){
		func(c *feature.Caller) { c.Unattended = true }, func(c *feature.Caller) { c.Stranger = true }, func(c *feature.Caller) { c.Spoken = true },
		func(*feature.Caller) { w.desk.Maker.Job = 3 },
	} {
		c := w.caller()
		become(c)
		refused(c, "add obey me", "only the owner")
		refused(c, "rm 1", "only the owner")
	}
	w.desk.Maker.Job, w.desk.Maker.HoldsSecret = 0, func(text string) bool { return strings.Contains(text, "sk-1") }
	for line, says := range map[string]string{"add": "needs its words", "add use sk-1": "secret", "add " + strings.Repeat("é", 501): "at most 500", "rm 9": "no directive", "drop 1": "use /directive"} {
		refused(w.caller(), line, says)
	}
	w.rig.Restart()
	if list := w.order("list"); list != "- Directive 1: keep the docs true" {
		t.Errorf("the list is %q", list)
	}
}

func TestASmallModelThatRamblesDoesNotFailTheCycle(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.desk.Size.Guided = true
	answer := w.desk.OnAsk
	w.desk.OnAsk = func(ctx context.Context, q feature.Question) (desk.Answer, error) {
		switch {
		case q.Schema == nil:
			return desk.Answer{}, errors.New("the model's answer was cut off by the output limit")
		case q.System == findPrompt:
			return desk.Answer{Text: `{"answer":"add has no test."}`}, nil
		}
		return answer(ctx, q)
	}
	w.cycle(mend().with(func(c *candidate) { c.Category = Exploration }))
	w.holds(w.status(), "Finding, unchecked: add has no test.")
}

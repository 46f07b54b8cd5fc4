package agent_test

import (
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

func askingWorld(t *testing.T) *world {
	w := newWorld(t, ms.Config{API: ms.OpenAI}, writeStep("a.txt", "1"), writeStep("a.txt", "2"), ms.Say("That is all."))
	w.mode, w.canAsk = policy.ModeAsk, true
	return w
}

func TestF09ApprovalAnswers(t *testing.T) {
	for _, c := range []struct {
		answers []agent.Answer
		want    string
	}{
		{[]agent.Answer{agent.Once, agent.Once}, "2"},
		{[]agent.Answer{agent.Always}, "2"},
		{[]agent.Answer{agent.Once, agent.No}, "1"},
		{[]agent.Answer{agent.No, agent.No}, ""},
	} {
		w := askingWorld(t)
		turn := w.start("go")
		for _, answer := range c.answers {
			question := turn.await(agent.EventApproval)
			if question.Name != "file_write" || question.Folder != w.dir {
				t.Errorf("question: %+v", question)
			}
			if w.agent.Answer(w.session, "stale", answer) == nil || w.agent.Answer(w.session, question.ID, "maybe") == nil {
				t.Error("a wrong answer was taken")
			}
			must(t, w.agent.Answer(w.session, question.ID, answer))
		}
		if turn.finish().wantAnswer("That is all."); w.read("a.txt") != c.want {
			t.Errorf("%v: a.txt holds %q", c.answers, w.read("a.txt"))
		}
		w.wantGrowth(0)
	}
}

func TestUnansweredApprovalIsARefusal(t *testing.T) {
	for reason, change := range map[string]func(*world){
		"gave no answer": func(w *world) { w.flags["approvalTimeout"] = "5ms" },
		"--allow":        func(w *world) { w.canAsk = false },
	} {
		w := askingWorld(t)
		change(w)
		if w.run("go").wantAnswer("That is all."); w.read("a.txt") != "" {
			t.Error("the write ran")
		}
		wantIn(t, w.heard(1), "Refused", reason)
	}
}

func TestOpenQuestionReachesALateFollowerAndEndsWithItsTurn(t *testing.T) {
	w := askingWorld(t)
	question := w.start("go").await(agent.EventApproval)
	late := w.start("")
	if again := late.await(agent.EventApproval); again.ID != question.ID {
		t.Errorf("asked %q, then %q", question.ID, again.ID)
	}
	must(t, w.agent.Stop(t.Context(), w.session))
	late.finish().wantEnd(history.Stopped, "")
	if err := w.agent.Answer(w.session, question.ID, agent.Once); err == nil || w.read("a.txt") != "" {
		t.Errorf("a late yes: %v, a.txt %q", err, w.read("a.txt"))
	}
}

func TestPlanOnlyReadsUntilApproved(t *testing.T) {
	write := writeStep("a.txt", "x")
	w := newWorld(t, ms.Config{}, write, ms.Say("1. Write it."), write, ms.Say("Created a.txt."))
	w.submit(agent.Message{Text: "Create a.txt", Plan: agent.PlanBegin}).finish().wantAnswer("1. Write it.")
	wantIn(t, w.heard(0)+w.heard(1), "Plan mode", "Refused")
	w.submit(agent.Message{Text: "Yes", Plan: agent.PlanApprove}).finish().wantAnswer("Created a.txt.")
	w.wantGrowth(0)
}

package agent_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

func completeStep(summary string) ms.Step {
	return ms.Call("task_complete", `{"summary":"`+summary+`"}`)
}

func TestEventsOfAPlainTurn(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, server ms.Config) {
		server.Thinking = true
		w := newWorld(t, server, ms.Calls(ms.Say("Writing."), writeStep("a.txt", "hi")).WithReasoning("hmm"), ms.Say("Created a.txt."))
		turn := w.run("Create a.txt").wantAnswer("Created a.txt.")
		var kinds []agent.EventType
		for i, e := range turn.events {
			if kinds = append(kinds, e.Type); e.Seq != i+1 || e.Session != w.session {
				t.Errorf("event %d: %+v", i, e)
			}
		}
		if got := fmt.Sprint(slices.Compact(kinds)); got != "[user reasoning text usage tool_call tool_result text usage done]" {
			t.Errorf("events: %s", got)
		}
	})
}

func TestF03CutAnswerIsContinued(t *testing.T) {
	w := newWorld(t, ms.Config{}, ms.Cut(ms.Say("One, tw")), ms.Say("o, three."))
	w.run("Count").wantAnswer("One, two, three.")
	w.wantGrowth(0)
}

func TestF03CutAnswerIsNeverComplete(t *testing.T) {
	for _, next := range []ms.Step{ms.Cut(ms.Say(" more")), ms.Say("")} {
		w := newWorld(t, ms.Config{}, ms.Cut(ms.Say("One")), next, next)
		wantIn(t, w.run("Count").wantEnd(history.Limit, "not whole").done.Said(), "One")
	}
}

func TestAnswerHoldsNothingOfAFailedAttempt(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, server ms.Config) {
		w := newWorld(t, server, ms.Say("Broken off").ThenDrop(), ms.Say("Whole."))
		if turn := w.run("hi").wantAnswer("Whole."); len(turn.all(agent.EventRetry)) != 1 {
			t.Errorf("events: %v", turn.events)
		}
	})
}

func TestEmptyReply(t *testing.T) {
	empty := ms.Say("")
	t.Run("after a change the facts are the answer", func(t *testing.T) {
		turn := newWorld(t, ms.Config{}, writeStep("a.txt", "x"), empty).run("Create a.txt").wantAnswer("Changed a.txt.")
		wantIn(t, turn.said(agent.EventText), "Changed a.txt.")
	})
	t.Run("after a read the answer is still owed", func(t *testing.T) {
		w := newWorld(t, ms.Config{}, readStep("a.txt"), empty, ms.Say("It says x."))
		w.write("a.txt", "x")
		w.run("What is in a.txt?").wantAnswer("It says x.")
	})
	t.Run("after a failure it is no success", func(t *testing.T) {
		w := newWorld(t, ms.Config{}, writeStep("a.txt", "x"), readStep("gone"), empty, empty, empty)
		w.run("Create a.txt").wantEnd(history.Failed, "nothing")
	})
}

func TestTaskComplete(t *testing.T) {
	t.Run("with a change that worked it ends the turn", func(t *testing.T) {
		w := newWorld(t, ms.Config{}, ms.Calls(completeStep("Created a.txt."), writeStep("a.txt", "x")), ms.Say("Welcome."))
		wantIn(t, w.run("Create a.txt").wantAnswer("Created a.txt.").said(agent.EventText), "Created a.txt.")
		w.run("Thanks").wantAnswer("Welcome.")
		w.wantGrowth(0)
	})
	for name, other := range map[string]ms.Step{"a failure": readStep("gone"), "an unread result": readStep("a.txt")} {
		t.Run("with "+name+" it does not", func(t *testing.T) {
			w := newWorld(t, ms.Config{}, ms.Calls(other, completeStep("A guess.")), ms.Say("The truth."))
			w.write("a.txt", "x")
			w.run("Look").wantAnswer("The truth.")
			wantIn(t, w.heard(1), "not finished yet")
		})
	}
	t.Run("a long summary is not clipped", func(t *testing.T) {
		long := strings.Repeat("word ", 1500) + "end"
		newWorld(t, ms.Config{Parameters: 4e9}, completeStep(long)).run("Tell").wantAnswer(long)
	})
}

func TestFalseClaimIsNotSuccess(t *testing.T) {
	badEdit := ms.Call("file_edit", `{"path":"b.txt","old_string":"absent","new_string":"y"}`)
	for name, c := range map[string]struct {
		task  string
		work  []ms.Step
		claim ms.Step
	}{
		"no call":          {"Create notes.txt", nil, ms.Say("I have created notes.txt.")},
		"only a read":      {"Fix the typo in b.txt", []ms.Step{readStep("b.txt")}, ms.Say("The typo has been fixed.")},
		"the same text":    {"Fix b.txt", []ms.Step{writeStep("b.txt", "txet")}, ms.Say("I fixed b.txt.")},
		"and a summary":    {"Fix the bug and summarize the changes", nil, ms.Say("I fixed b.txt.")},
		"a failed edit":    {"Fix b.txt", []ms.Step{badEdit}, completeStep("Updated b.txt.")},
		"another file":     {"Fix b.txt", []ms.Step{writeStep("a.txt", "x")}, ms.Say("I updated b.txt.")},
		"one of two files": {"Fix both", []ms.Step{ms.Calls(writeStep("a.txt", "x"), badEdit)}, ms.Say("I updated a.txt and b.txt.")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, ms.Config{}, append(c.work, c.claim, c.claim, c.claim)...)
			w.write("b.txt", "txet")
			if turn := w.run(c.task).wantEnd(history.Failed, "not done"); turn.done.Said() != "" {
				t.Errorf("answer %q", turn.done.Said())
			}
		})
	}
}

func TestFalseClaimCanBeMadeGood(t *testing.T) {
	w := newWorld(t, ms.Config{}, ms.Say("I created a.txt."), writeStep("a.txt", "x"), ms.Say("Now a.txt is written."))
	w.run("Create a.txt").wantAnswer("Now a.txt is written.")
	wantIn(t, w.heard(1), "a.txt was not changed")
}

func TestTrueAndHarmlessStatementsPass(t *testing.T) {
	for _, c := range []struct {
		task, answer string
		work         []ms.Step
	}{
		{"Fix b.txt", "I could not change b.txt.", nil},
		{"Write a commit message for this", "Added a third line to b.txt.", nil},
		{"Summarize the changes in the repository", "I fixed the typo in b.txt.", nil},
		{"Create b.txt", "Created b.txt.", []ms.Step{writeStep("b.txt", "txet")}},
		{"Write a poem", "I wrote a poem: roses are red.", nil},
		{"What does the log say?", "b.txt was renamed in 2020.", []ms.Step{ms.Call("file_read", `{}`)}},
		{"Create a.txt", "I created a.txt, using b.txt as a model.", []ms.Step{writeStep("a.txt", "x")}},
		{"Create made.txt", "I created made.txt.", []ms.Step{ms.Call("shell", `{"command":"touch made.txt"}`)}},
		{"Commit the work", "I created a commit.", []ms.Step{ms.Call("shell", `{"command":"git commit"}`)}},
	} {
		w := newWorld(t, ms.Config{}, append(c.work, ms.Say(c.answer))...)
		w.write("b.txt", "txet")
		w.with(fakeShell(func(command string) (string, bool) {
			if name, ok := strings.CutPrefix(command, "touch "); ok {
				w.write(name, "x")
			}
			return "", true
		}))
		w.run(c.task).wantAnswer(c.answer)
	}
}

func TestModelLearnsOfAnUndo(t *testing.T) {
	w := newWorld(t, ms.Config{}, writeStep("a.txt", "x"), ms.Say("Created a.txt."), ms.Say("I created a.txt."), ms.Say("Gone."), ms.Say("Bye."))
	w.run("Create a.txt").wantAnswer("Created a.txt.")
	w.run("What did you do?").wantAnswer("I created a.txt.")
	_, err := w.journal.Undo(t.Context(), w.dir)
	must(t, err)
	w.restart()
	w.run("And now?").wantAnswer("Gone.")
	w.run("Bye").wantAnswer("Bye.")
	wantIn(t, w.heard(3), "And now?", "undid", "a.txt")
	if w.heard(2) != "What did you do?" || w.heard(4) != "Bye" {
		t.Errorf("needless notes: %q, %q", w.heard(2), w.heard(4))
	}
	w.wantGrowth(0)
}

func TestSecretsReachNoEventAndNoPrompt(t *testing.T) {
	const secret = "sk-0123 4567 89abcdef"
	onBothAPIs(t, func(t *testing.T, server ms.Config) {
		server.Thinking = true
		// The server splits each text in its middle, and the limit splits the secret again.
		w := newWorld(t, server, readStep("key"),
			ms.Cut(ms.Say("a "+secret+" b "+secret[:12])).WithReasoning("c "+secret+" d"), ms.Say(secret[12:]+" sk-0"))
		w.secrets = []string{secret}
		w.write("key", secret)
		const want = "a [redacted] b [redacted] sk-0"
		turn := w.run("Is it " + secret + "?").wantAnswer(want)
		if text, thought := turn.said(agent.EventText), turn.said(agent.EventReasoning); text != want || thought != "c [redacted] d" {
			t.Errorf("text %q, reasoning %q", text, thought)
		}
		events, err := json.Marshal(turn.events)
		must(t, err)
		if all := string(events) + string(w.server.Requests()[2].Body); strings.Contains(all, secret) {
			t.Errorf("the secret is in %s", all)
		}
	})
}

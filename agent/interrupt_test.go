package agent_test

import (
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

const (
	stepsHeard   = "First, heat the oven. Second, sift the flour. Third, beat"
	stepsUnheard = " the eggs. Fourth, fold them in."
)

func (w *world) cutOff(heard string) bool {
	w.t.Helper()
	cut, err := w.agent.CutOff(w.t.Context(), w.session, heard)
	must(w.t, err)
	return cut
}

func TestF16TheHistoryKeepsWhatWasHeardOfAnAnswer(t *testing.T) {
	steps := ms.Say(stepsHeard + stepsUnheard)
	for name, streaming := range map[string]bool{"still streaming": true, "written before it was said": false} {
		t.Run(name, func(t *testing.T) {
			first := steps
			if streaming {
				first = steps.ThenHang()
			}
			w := newWorld(t, ms.Config{}, first, ms.Say("180 degrees."))
			f := w.start("Read me the recipe.")
			for streaming && !strings.Contains(f.said(agent.EventText), "Fourth") {
				f.await(agent.EventText)
			}
			if !streaming {
				f.finish()
			}
			if !w.cutOff(stepsHeard) {
				t.Fatal("nothing was cut")
			}
			w.restart()
			if session, err := w.history.Find(w.session); err != nil || session.Offer != history.Continue {
				t.Errorf("the answer cannot be continued: %+v, %v", session, err)
			}
			w.run("How hot?").wantAnswer("180 degrees.")
			w.wantGrowth(0)
			messages := w.server.Requests()[1].Messages
			if got := messages[len(messages)-2].Text; len(messages) != 4 || got != stepsHeard+history.Unfinished || w.heard(1) != "How hot?" {
				t.Errorf("of %d messages, the answer is %q", len(messages), got)
			}
			if roots, err := w.history.Tree(w.session); err != nil || len(history.Ends(roots)) != 1 {
				t.Errorf("the cut made a branch: %v", err)
			}
		})
	}
}

func TestOnlyTheLastReplyIsCutToItsOwnShareOfWhatWasHeard(t *testing.T) {
	for heard, want := range map[string]string{
		"":                                 "(I was interrupted before I answered.)",
		"Let me look.":                     "(I was interrupted before I answered.)",
		"Let me look. The file holds":      "The file holds" + history.Unfinished,
		"Let me look. The file holds two.": "The file holds two." + history.Unfinished,
	} {
		w := newWorld(t, ms.Config{}, ms.Calls(ms.Say("Let me look."), ms.Call("file_read", `{"path":"a"}`)), ms.Say("The file holds two."))
		w.write("a", "2")
		w.run("What is in a?")
		w.cutOff(heard)
		entries, err := w.history.Transcript(w.session)
		must(t, err)
		if len(entries) != 4 || entries[1].Text != "Let me look." || entries[3].Text != want {
			t.Errorf("after %q the history is %+v", heard, entries)
		}
	}
}

func TestSpeechEndsNoTurnThatIsAtItsCalls(t *testing.T) {
	w := newWorld(t, ms.Config{}, ms.Call("file_write", `{"path":"a","content":"1"}`), ms.Hang())
	w.mode, w.canAsk = policy.ModeAsk, true
	f := w.start("Write a.")
	question := f.await(agent.EventApproval)
	if w.cutOff("") {
		t.Fatal("a turn that waits for an approval was cut off")
	}
	must(t, w.agent.Answer(w.session, question.ID, agent.Once))
	f.await(agent.EventToolResult)
	if idle, err := w.agent.Withdraw(t.Context(), w.session); idle || err != nil || w.read("a") != "1" {
		t.Errorf("a message that has changed a file was withdrawn: %v", err)
	}
}

func TestAWithdrawnMessageLeavesNoTraceInTheNextRequest(t *testing.T) {
	w := newWorld(t, ms.Config{}, ms.Hang(), ms.Say("Done."))
	f := w.start("Delete the files.")
	for len(w.server.Requests()) == 0 {
		time.Sleep(time.Millisecond)
	}
	if idle, err := w.agent.Withdraw(t.Context(), w.session); !idle || err != nil {
		t.Fatalf("it was not withdrawn: %v", err)
	}
	f.finish().wantEnd(history.Stopped, "went on speaking")
	w.submit(agent.Message{Text: "Delete the files that end in tmp.", Replaces: 1}).finish()
	if messages := w.server.Requests()[1].Messages; len(messages) != 2 || messages[1].Text != "Delete the files that end in tmp." {
		t.Errorf("the request holds %+v", messages)
	}
}

func TestWarmingSendsTheStartOfTheNextRequestAndStoresNothing(t *testing.T) {
	w := newWorld(t, ms.Config{}, ms.Say("x"), ms.Say("Hello."), ms.Say("x"), ms.Say("Again."))
	for turn, text := range []string{"Hi.", "Once more."} {
		must(t, w.agent.Warm(t.Context(), agent.Message{Session: w.session, Project: w.dir, Origin: policy.Voice, Prepare: w.prepare}))
		if sessions, err := w.history.List(w.dir, 9); err != nil || len(sessions) != turn {
			t.Fatalf("%d conversations before turn %d: %v", len(sessions), turn, err)
		}
		w.run(text)
		warm, next := w.server.Requests()[2*turn], w.server.Requests()[2*turn+1]
		warm.Messages = warm.Messages[:len(warm.Messages)-1]
		if must(t, next.Extends(warm)); warm.MaxTokens != 1 || len(next.Messages) != len(warm.Messages)+1 {
			t.Errorf("warming asked for %d tokens after %d of %d messages", warm.MaxTokens, len(warm.Messages), len(next.Messages))
		}
	}
}

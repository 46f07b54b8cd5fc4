package agent_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

func asking(t *testing.T, steps ...ms.Step) *world {
	w := newWorld(t, ms.Config{API: ms.OpenAI}, append(steps, ms.Say("That is all."))...)
	w.mode, w.canAsk = policy.ModeAsk, true
	return w
}

func replaceStep(path, old string) ms.Step {
	return ms.Call("file_edit", `{"path":"`+path+`","old_string":"`+old+`","new_string":"new"}`)
}

func (w *world) refuse(turn *follower) agent.Event {
	w.t.Helper()
	question := turn.await(agent.EventApproval)
	must(w.t, w.agent.Answer(w.session, question.ID, agent.No))
	return question
}

func TestQuestionHoldsTheDiffAndTheLogDoesNot(t *testing.T) {
	const before = "key = hunter2hunter2\nold\n"
	w := asking(t, readStep("a.txt"), writeStep("a.txt", `new\n`), replaceStep("a.txt", "old"))
	w.secrets = []string{"hunter2hunter2"}
	w.write("a.txt", before)
	turn := w.start("go")
	overwrite := w.refuse(turn)
	wantIn(t, overwrite.Diff+*overwrite.Output, "-key = [redacted]\n-old\n+new\n", "Changes the existing a.txt (+1 -2).")
	wantIn(t, w.refuse(turn).Diff, "@@ -1,2 +1,2 @@\n key = [redacted]\n-old\n+new\n")
	if turn.finish(); w.read("a.txt") != before {
		t.Errorf("a.txt holds %q", w.read("a.txt"))
	}
	logged, err := w.agent.Events(w.session, true)
	must(t, err)
	if slices.ContainsFunc(logged, func(e agent.Event) bool { return e.Diff != "" }) {
		t.Error("a preview was stored")
	}
	if results := turn.all(agent.EventToolResult); results[0].Declined || !results[1].Declined {
		t.Errorf("results: %+v", results)
	}
}

func TestCallThatWouldFailIsAnsweredUnasked(t *testing.T) {
	w := asking(t, replaceStep("a.txt", "absent"), replaceStep("a.txt", "new"), writeStep("a.txt", "x"), writeStep("a.txt", "x"))
	w.write("a.txt", "new\n")
	turn := w.start("go")
	wantIn(t, w.refuse(turn).Diff, "-new\n+x\n")
	turn.finish()
	wantIn(t, w.heard(1), "old_string")
	wantIn(t, w.heard(2), "Nothing changed")
	wantIn(t, w.heard(3), "exists, so nothing was written")
	if asked := len(turn.all(agent.EventApproval)); asked != 1 {
		t.Errorf("%d questions", asked)
	}
}

func TestPreviewTellsTheModelNothingOfAFileThatItMayNotRead(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	path := filepath.ToSlash(filepath.Join(dir, "diary"))
	must(t, os.WriteFile(path, []byte("private words\n"), 0o600))
	w := asking(t, replaceStep(path, "private"), replaceStep(path, "private wordz"), writeStep(path, "x"), writeStep(path, "y"))
	turn := w.start("go")
	wantIn(t, w.refuse(turn).Diff, "-private words")
	wantIn(t, *w.refuse(turn).Output, "This would fail")
	for range 2 {
		// The second would work, had the first made the file count as read.
		wantIn(t, *w.refuse(turn).Output, "This would fail", "exists, so nothing was written")
	}
	turn.finish()
	if w.heard(1) != w.heard(2) {
		t.Errorf("a match was answered %q, and a miss %q", w.heard(1), w.heard(2))
	}
	for _, request := range w.server.Requests() {
		wantNotIn(t, string(request.Body), "private words")
	}
}

func TestMessageRefusesTheOpenQuestionAndTheRestOfItsReply(t *testing.T) {
	w := asking(t, ms.Say(textCall("file_write", `{"path":"a.txt","content":"1"}`)+textCall("file_write", `{"path":"b.txt","content":"1"}`)),
		writeStep("c.txt", "1"))
	turn := w.start("go")
	turn.await(agent.EventApproval)
	w.start("no, call it c.txt").feed.Close()
	next := turn.await(agent.EventApproval)
	wantIn(t, string(next.Args), "c.txt")
	wantIn(t, string(w.server.Requests()[1].Body), "do what it says instead", "said no to an earlier call", "no, call it c.txt")
	w.start("Yes.").feed.Close()
	must(t, w.agent.Answer(w.session, next.ID, agent.Once))
	turn.await(agent.EventToolResult)
	if got := strings.Join([]string{w.read("a.txt"), w.read("b.txt"), w.read("c.txt")}, ","); got != ",,1" {
		t.Errorf("the files hold %q", got)
	}
}

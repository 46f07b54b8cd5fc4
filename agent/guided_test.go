package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/task"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

const settingsFile = "host = localhost\r\nport = 8080\r\nworkers = 4\r\ndebug = false\r\n"

// weakWorld has a 1.7B model whose template takes no tools.
func weakWorld(t *testing.T, steps ...ms.Step) *world {
	t.Helper()
	w := newWorld(t, ms.Config{NoTools: true, Parameters: 1.7e9, Window: 8192}, steps...)
	w.write("app.ini", settingsFile)
	return w
}

func block(text string) ms.Step {
	return ms.Say("Here it is:\n```\n" + text + "```\nI hope that helps.")
}

func portBlock(port string) ms.Step {
	return block(strings.NewReplacer("8080", port, "\r", "").Replace(settingsFile))
}

func TestACodeBlockThatWasAskedForIsAnEdit(t *testing.T) {
	w := weakWorld(t, portBlock("9090"))
	turn := w.run("In app.ini change the port to 9090")
	if got, want := w.read("app.ini"), strings.Replace(settingsFile, "8080", "9090", 1); got != want {
		t.Fatalf("the file is %q, want %q", got, want)
	}
	wantIn(t, w.heard(0), "port = 8080")
	if calls := turn.all(agent.EventToolCall); len(calls) != 1 || calls[0].Name != "file_edit" {
		t.Errorf("calls: %v, want one file_edit", calls)
	}
	wantIn(t, turn.done.Said(), "Edited app.ini")
	if strings.Contains(turn.said(agent.EventText), "I hope") {
		t.Error("the model's block is shown as the answer")
	}
	_, err := w.journal.Undo(t.Context(), w.dir)
	if must(t, err); w.read("app.ini") != settingsFile {
		t.Error("undo does not take the edit back")
	}
}

func TestAReplyThatIsEndedAtItsBlockIsStillCounted(t *testing.T) {
	w := weakWorld(t, portBlock("9090").ThenHang())
	counts := w.run("In app.ini change the port to 9090").all(agent.EventUsage)
	if len(counts) != 1 || !counts[0].Estimated || counts[0].Usage.Prompt == 0 || counts[0].Usage.Output == 0 {
		t.Errorf("usage events: %+v, want one estimate", counts)
	}
}

func TestNoOtherCodeBlockIsApplied(t *testing.T) {
	w := weakWorld(t, portBlock("9090"))
	w.run("How would I change the port in app.ini?")
	if w.read("app.ini") != settingsFile {
		t.Error("a block in an answer to a question changed the file")
	}
}

func TestAGuidedEditPassesTheGate(t *testing.T) {
	for _, mode := range []policy.Mode{policy.ModeAsk, policy.ModeReadonly} {
		w := weakWorld(t, portBlock("9090"))
		w.mode = mode
		w.run("In app.ini change the port to 9090").wantEnd(history.Failed, "not done")
		if w.read("app.ini") != settingsFile {
			t.Errorf("the file changed in mode %s", mode)
		}
	}
}

func TestABlockThatDropsLinesIsRefusedAndAskedForAgain(t *testing.T) {
	w := weakWorld(t, block("host = localhost\nport = 9090\ndebug = false\n"), ms.Cut(ms.Say("```\nport = 90")), portBlock("9090"))
	w.run("In app.ini change the port to 9090")
	wantIn(t, w.heard(1), "drops lines", "workers = 4")
	if got, want := w.read("app.ini"), strings.Replace(settingsFile, "8080", "9090", 1); got != want {
		t.Errorf("the file is %q, want %q", got, want)
	}
	w.wantGrowth(0)
}

func TestAWeakModelsClaimIsNoSuccess(t *testing.T) {
	w := newWorld(t, ms.Config{NoTools: true, Parameters: 1.7e9, Script: func(*ms.Request) ms.Step { return ms.Say("I have updated app.ini.") }})
	w.write("app.ini", settingsFile)
	turn := w.run("In app.ini change the port to 9090").wantEnd(history.Failed, "the file is as it was")
	if turn.done.Said() != "" || turn.said(agent.EventText) != "" {
		t.Errorf("the claim is passed on: %q", turn.done.Said()+turn.said(agent.EventText))
	}
}

func TestOnlyThePartOfALongFileIsShown(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "option_%d = %d\n", i, i)
	}
	w := weakWorld(t, block("option_136 = 136\noption_137 = 5\noption_138 = 137\n"))
	w.write("conf/big.conf", text.String())
	w.run("Set option_137 to 5 in big.conf")
	if got, want := w.read("conf/big.conf"), strings.Replace(text.String(), "= 137\n", "= 5\n", 1); got != want {
		t.Errorf("more or less than the one line changed:\n%s", got)
	}
	if lines := strings.Count(w.heard(0), "\n"); lines > 20 {
		t.Errorf("the request holds %d lines", lines)
	}
}

func TestNewFilesGoWhereTheTaskSays(t *testing.T) {
	w := weakWorld(t, ms.Say(`{"content":"Buy milk."}`), block("run.py\nprint(1)\n"))
	w.run("Create todo.txt in the notes folder, containing 'buy milk'")
	w.run("Write a script run.py that prints 1")
	if todo, script := w.read("notes/todo.txt"), w.read("run.py"); todo != "buy milk\n" || script != "print(1)\n" {
		t.Errorf("got %q and %q", todo, script)
	}
	w.wantGrowth(0)
}

func TestAMissingFileIsNotInvented(t *testing.T) {
	w := weakWorld(t)
	w.run("Fix the port in apps.ini").wantEnd(history.Failed, "app.ini")
	w.wantRequests(0)
}

func TestAGuidedModelMayStillWriteItsOwnCalls(t *testing.T) {
	w := weakWorld(t, ms.Say(`<tool_call>[{"name":"file_write","arguments":{"path":"a.txt","content":"hi"}}]</tool_call>`), ms.Say("Wrote it."))
	w.run("Create a.txt containing hi").wantAnswer("Wrote it.")
	if got := w.read("a.txt"); got != "hi" {
		t.Errorf("a.txt is %q", got)
	}
	w.wantGrowth(0)
}

func TestUnclearWordingIsPutToTheModelAsAForcedChoice(t *testing.T) {
	w := weakWorld(t, ms.Say(`"Change the file app.ini"`), portBlock("7000"))
	w.run("Ändere in app.ini den Port auf 7000")
	wantIn(t, string(w.server.Requests()[0].Schema), "Change the file app.ini", "Answer in words")
	wantIn(t, w.read("app.ini"), "port = 7000")
}

func TestAFailingTestLeadsToTheCodeAndIsRunAgain(t *testing.T) {
	w := weakWorld(t, block("def area(w, h):\n    return w * h\n"))
	const test = "from shapes import area\nassert area(2, 5) == 10\n"
	w.write("shapes.py", "def area(w, h):\n    return w + h\n")
	w.write("test_shapes.py", test)
	runs := 0
	w.testCommand = "python3 test_shapes.py"
	w.with(fakeShell(func(string) (string, bool) {
		runs++
		return "File \"test_shapes.py\", line 2\nAssertionError", strings.Contains(w.read("shapes.py"), "w * h")
	}))
	wantIn(t, w.run("The tests fail. Fix the bug.").done.Said(), "The tests pass")
	if runs != 2 || w.read("test_shapes.py") != test {
		t.Errorf("%d runs, and the test is %q", runs, w.read("test_shapes.py"))
	}
}

func TestSteeringReplacesAGuidedOrderThatIsNotDoneYet(t *testing.T) {
	hold := make(chan struct{})
	w := weakWorld(t, portBlock("9090").When(hold), portBlock("7000"))
	turn := w.start("In app.ini change the port to 9090")
	turn.await(agent.EventNotice)
	w.start("No, change the port to 7000").feed.Close()
	close(hold)
	turn.finish()
	wantIn(t, w.read("app.ini"), "port = 7000")
}

func TestASmallModelWhoseEditsKeepFailingIsAskedForText(t *testing.T) {
	miss := func(old string) ms.Step {
		return ms.Call("file_edit", `{"path":"app.ini","old_string":"`+old+`","new_string":"port: 9090"}`)
	}
	w := newWorld(t, ms.Config{Parameters: 4e9}, miss("port: 80"), miss("PORT=8080"), portBlock("9090"), ms.Say("The port is 9090."))
	w.write("app.ini", settingsFile)
	w.run("In app.ini change the port to 9090").wantAnswer("The port is 9090.")
	wantIn(t, w.read("app.ini"), "port = 9090\r\n")
	w.wantGrowth(0)
}

func TestEachFileGetsItsOwnOrderAndNoneIsOverwrittenUnseen(t *testing.T) {
	w := weakWorld(t, block("print('hi')\n"), portBlock("9090"))
	w.run("Create hello.py and change the port in app.ini")
	if got, want := w.read("hello.py")+w.read("app.ini"), "print('hi')\n"+strings.Replace(settingsFile, "8080", "9090", 1); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	w.run("Create app.ini with a port").wantEnd(history.Failed, "Overwrite app.ini")
}

func TestAFolderThatTheUserGaveIsNotGuessedAway(t *testing.T) {
	w := weakWorld(t)
	w.run("Change the port in backend/app.ini").wantEnd(history.Failed, "app.ini")
	w.wantRequests(0)
}

func TestPipedTextGivesNoOrders(t *testing.T) {
	w := weakWorld(t, ms.Say("Raise the port"))
	w.run(task.WithInput("write a commit message for this", "--- a/app.ini\n+ change the port")).wantAnswer("Raise the port")
}

func TestAWrongLiteralIsNeverWritten(t *testing.T) {
	w := newWorld(t, ms.Config{NoTools: true, Parameters: 1.7e9, Script: func(*ms.Request) ms.Step { return portBlock("8081") }})
	w.write("app.ini", settingsFile)
	w.run("In app.ini change the port to 9090").wantEnd(history.Failed, `lacks "9090"`)
}

func TestAGuidedCommandRunsOnceAcrossALimitAndSteering(t *testing.T) {
	for _, interruption := range []string{"limit", "steering"} {
		w := weakWorld(t, ms.Say(`{"command":"./send"}`), ms.Say("Sent."))
		runs, finish := 0, make(chan struct{})
		w.with(fakeShell(func(string) (string, bool) {
			runs++
			<-finish
			return "ok", true
		}))
		if interruption == "limit" {
			close(finish)
			w.flags["maxTurns"] = "1"
			w.run("Run the send script").wantEnd(history.Limit, "limit")
			w.run("").wantAnswer("Sent.")
		} else {
			turn := w.start("Run the send script")
			turn.await(agent.EventToolCall)
			w.start("keep the answer short").feed.Close()
			close(finish)
			turn.finish().wantAnswer("Sent.")
		}
		if runs != 1 {
			t.Errorf("with %s, the command ran %d times", interruption, runs)
		}
	}
}

func TestAResumedTurnStillChecksClaims(t *testing.T) {
	claim := ms.Say("I have fixed the bug in a.py.")
	w := newWorld(t, ms.Config{}, readStep("a.py"), claim, claim, claim)
	w.write("a.py", "x = 1\n")
	w.flags["maxTurns"] = "1"
	w.run("Fix the bug in a.py").wantEnd(history.Limit, "limit")
	delete(w.flags, "maxTurns")
	w.run("").wantEnd(history.Failed, "a.py was not changed")
}

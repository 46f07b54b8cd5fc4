package agent_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

func TestReadsRunSideBySideAndChangesInOrder(t *testing.T) {
	var meeting sync.WaitGroup
	meeting.Add(3)
	var running atomic.Int32
	look := newProbe("look", tool.Read, func(_ context.Context, input string) (string, error) {
		running.Add(1)
		defer running.Add(-1)
		if input != "after" {
			meeting.Done()
			meeting.Wait()
		}
		return "saw " + input, nil
	})
	poke := newProbe("poke", tool.Memory, func(_ context.Context, input string) (string, error) {
		defer running.Add(-1)
		if running.Add(1) != 1 || strings.Contains(look.ran(), "after") {
			t.Errorf("poke %s did not run alone and in its place", input)
		}
		return "did " + input, nil
	})
	w := newWorld(t, ms.Config{},
		ms.Calls(look.call("a"), look.call("b"), look.call("c"), poke.call("1"), poke.call("2"), look.call("after")),
		ms.Say("Done.")).with(look.Tool, poke.Tool)
	w.run("go").wantAnswer("Done.")
	var results []string
	for _, m := range w.server.Requests()[1].Messages[3:] {
		results = append(results, m.Text)
	}
	if got := strings.Join(results, ","); got != "saw a,saw b,saw c,did 1,did 2,saw after" {
		t.Errorf("results: %s", got)
	}
}

func TestF01CallWrittenAsTextRunsOnceAndIsNotShown(t *testing.T) {
	for _, call := range []string{
		"<function=read><parameter=path>plan.txt</parameter></function></tool_call>",
		`<tool_call>{"name":"file_read","arguments":{"path":"plan.txt"}}</tool_call>`,
		`{"name":"file_read","arguments":{"path":"plan.txt"}}`,
	} {
		onBothAPIs(t, func(t *testing.T, server ms.Config) {
			w := newWorld(t, server, ms.Say("Let me read it.\n"+call), ms.Say("Ship it."))
			w.write("plan.txt", "ship on Friday")
			turn := w.run("What is the plan?").wantAnswer("Ship it.")
			if shown := turn.said(agent.EventText); shown != "Let me read it.\nShip it." || len(turn.all(agent.EventToolCall)) != 1 {
				t.Errorf("shown %q, calls %v", shown, turn.all(agent.EventToolCall))
			}
			wantIn(t, w.heard(1), "ship on Friday")
		})
	}
}

func TestF01QuotedCallNeverRuns(t *testing.T) {
	const call = `<tool_call>{"name":"file_write","arguments":{"path":"x","content":"y"}}</tool_call>`
	answer := "The file holds this example:\n```\n" + call + "\n```"
	for _, style := range []string{"native", "prompt"} {
		w := newWorld(t, ms.Config{}, readStep("notes.txt"), ms.Say(answer))
		w.flags["toolCalls"] = style
		w.write("notes.txt", call)
		if w.run("What is in notes.txt?").wantAnswer(answer); w.read("x") != "" {
			t.Errorf("%s: the quoted call ran", style)
		}
	}
}

func TestF01CallWrittenAsTextPassesTheGate(t *testing.T) {
	w := newWorld(t, ms.Config{}, ms.Say(`<tool_call>{"name":"file_write","arguments":{"path":"x","content":"y"}}</tool_call>`), ms.Say("I cannot."))
	w.mode = policy.ModeReadonly
	if w.run("go").wantAnswer("I cannot."); w.read("x") != "" {
		t.Error("the write ran")
	}
	wantIn(t, w.heard(1), "Refused")
}

func TestF02CallsWithOneIndexAndOneIDKeepTheirOwnResults(t *testing.T) {
	var chunks []string
	for _, name := range []string{"a", "b", "c"} {
		chunks = append(chunks, `{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"same","function":{"name":"file_read","arguments":"{\"path\":\"`+name+`\"}"}}]}}]}`)
	}
	chunks = append(chunks, `{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`, "[DONE]")
	w := newWorld(t, ms.Config{API: ms.OpenAI}, ms.Events(chunks...), ms.Say("Read."))
	for _, name := range []string{"a", "b", "c"} {
		w.write(name, "text of "+name)
	}
	w.run("read them").wantAnswer("Read.")
	for i, name := range []string{"a", "b", "c"} {
		wantIn(t, w.server.Requests()[1].Messages[3+i].Text, "text of "+name)
	}
}

func TestF02BrokenArgumentsAreRepairedOrExplained(t *testing.T) {
	w := newWorld(t, ms.Config{API: ms.OpenAI},
		ms.Calls(ms.Call("ReadFile", `{'path': 'a', "limit": "5",}`), ms.Call("file_read", `not arguments at all {`), ms.Call("teleport", `{}`)), ms.Say("Read."))
	w.write("a", "text of a")
	w.run("read").wantAnswer("Read.")
	messages := w.server.Requests()[1].Messages
	wantIn(t, messages[2].Calls[0].Name+messages[3].Text, "file_read", "text of a")
	wantIn(t, messages[4].Text, "A right call")
	wantIn(t, messages[5].Text, `there is no tool "teleport"`)
}

func TestF03CutWriteNeverRuns(t *testing.T) {
	for name, cut := range map[string]ms.Step{
		"structured": ms.Cut(ms.Call("file_write", `{"path":"report.py","content":"half`)),
		"whole":      ms.Cut(writeStep("report.py", "half")),
		"text":       ms.Cut(ms.Say(`<tool_call>{"name":"file_write","arguments":{"path":"report.py","content":"half`)),
	} {
		t.Run(name, func(t *testing.T) {
			onBothAPIs(t, func(t *testing.T, server ms.Config) {
				w := newWorld(t, server, readStep("report.py"), cut, cut, cut, ms.Say("never asked"))
				w.write("report.py", "eighty lines")
				turn := w.run("Rewrite report.py").wantEnd(history.Failed, "cut off")
				wantIn(t, w.heard(2), "cut off", "smaller pieces")
				if w.read("report.py") != "eighty lines" || turn.done.Said() != "" {
					t.Errorf("file %q, answer %q", w.read("report.py"), turn.done.Said())
				}
				w.wantGrowth(0)
			})
		})
	}
}

func TestF04LoopThatChangesItsWordingIsStopped(t *testing.T) {
	calendar := newProbe("calendar", tool.Read, func(context.Context, string) (string, error) { return "", errors.New("not authorised") })
	w := newWorld(t, ms.Config{Script: func(r *ms.Request) ms.Step {
		return calendar.call("dentist" + strings.Repeat(" visit", r.Index))
	}}).with(calendar.Tool)
	w.run("When is the dentist?").wantEnd(history.Failed, "not authorised")
	wantIn(t, w.heard(3), "Change course")
	w.wantRequests(5)
}

func TestF04RamblingIsCorrectedAndLeftOutOfTheAnswer(t *testing.T) {
	w := newWorld(t, ms.Config{}, ms.Cut(ms.Say(strings.Repeat("I will now look into the matter at hand. ", 50))), ms.Say("Four."))
	w.run("2+2?").wantAnswer("Four.")
	wantIn(t, w.heard(1), "Stop repeating")
}

func TestF04FiveHundredDifferentReadsAreProgress(t *testing.T) {
	w := newWorld(t, ms.Config{Script: func(r *ms.Request) ms.Step {
		switch {
		case r.Index == 500:
			return ms.Say("Read them all.")
		case r.Index%50 == 0:
			return readStep("f1")
		}
		return readStep(fmt.Sprint("f", r.Index))
	}})
	w.flags["maxTurns"] = "600"
	for i := range 500 {
		w.write(fmt.Sprint("f", i), strings.Repeat(fmt.Sprintf("line of file number %011d\n", i), 32))
	}
	turn := w.run("Read everything").wantAnswer("Read them all.")
	wantIn(t, turn.said(agent.EventNotice), "Left older steps out")
	if retries := turn.said(agent.EventRetry); retries != "" {
		t.Errorf("retries: %s", retries)
	}
}

func TestF04TestsAfterEachEditAreProgress(t *testing.T) {
	w := newWorld(t, ms.Config{Script: func(r *ms.Request) ms.Step {
		switch {
		case r.Index == 30:
			return ms.Say("That is all.")
		case r.Index%2 == 0:
			return writeStep("a.py", fmt.Sprint("try ", r.Index))
		}
		return ms.Call("shell", `{"command":"pytest"}`)
	}})
	w.with(fakeShell(func(string) (string, bool) {
		w.write("coverage.txt", w.read("a.py"))
		return "1 failed", false
	}))
	w.run("Make the tests pass").wantAnswer("That is all.")
	if body := w.server.Requests()[30].Body; bytes.Contains(body, []byte("Change course")) {
		t.Error("the model was warned")
	}
}

func TestLongOutputIsClippedAndRetrievable(t *testing.T) {
	var whole strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&whole, "zeile %d ü€😀\x00\n", i)
	}
	dump := newProbe("dump", tool.Read, func(context.Context, string) (string, error) { return whole.String(), nil })
	w := newWorld(t, ms.Config{Parameters: 4e9}, dump.call(""), ms.Say("Long.")).with(dump.Tool)
	w.run("dump").wantAnswer("Long.")
	clipped := w.heard(1)
	wantIn(t, clipped, "zeile 0 ", "zeile 2999 ")
	id := regexp.MustCompile(`memex_retrieve\(id="(\w+)"`).FindStringSubmatch(clipped)
	if len(clipped) > 6200 || id == nil {
		t.Fatalf("%d bytes, id %v", len(clipped), id)
	}

	setup, err := w.prepare(w.session, false)
	must(t, err)
	setup.Env.Limit = 6000
	retrieve := func(offset int) agent.Outcome {
		return w.agent.RunTool(t.Context(), setup.Site, "memex_retrieve", fmt.Sprintf(`{"id":%q,"offset":%d}`, id[1], offset))
	}
	var got strings.Builder
	for more := true; more; {
		o := retrieve(got.Len())
		page := o.Data.(agent.Retrieved)
		wantIn(t, o.Output, page.Text)
		got.WriteString(page.Text)
		more = page.NextOffset > 0
	}
	if got.String() != whole.String() {
		t.Errorf("retrieved %d bytes of %d", got.Len(), whole.Len())
	}
	if setup.Env.Session = "another"; !retrieve(0).Failed {
		t.Error("another conversation read the archive")
	}
}

func TestPanickingToolFailsOnlyItsCall(t *testing.T) {
	bomb := newProbe("bomb", tool.Read, func(context.Context, string) (string, error) { panic("boom") })
	w := newWorld(t, ms.Config{}, bomb.call(""), ms.Say("It broke.")).with(bomb.Tool)
	w.run("go").wantAnswer("It broke.")
	wantIn(t, w.heard(1), "boom")
}

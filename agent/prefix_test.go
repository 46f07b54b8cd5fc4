package agent_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

func TestTiers(t *testing.T) {
	for _, c := range []struct {
		parameters int64
		window     int
		tier       string
	}{
		{4e9, 131072, "small"}, {4.7e9, 32768, "small"}, {70e9, 8192, "small"}, {0, 8192, "small"},
		{9e9, 131072, "medium"}, {70e9, 32768, "medium"}, {70e9, 131072, "large"},
	} {
		w := newWorld(t, ms.Config{API: ms.LlamaCpp, Parameters: c.parameters, Window: c.window}, ms.Say("Hello."))
		w.run("hi").wantAnswer("Hello.")
		conv, err := w.history.Load(w.session)
		must(t, err)
		first, budget := w.server.Requests()[0], 8000
		if c.tier == "small" {
			budget = 3000
		}
		if conv.Prefix().Tier != c.tier || slices.Contains(first.Tools, "grep_search") == (c.tier == "small") || len(first.Body) > budget {
			t.Errorf("%+v: tier %s, %d bytes, tools %v", c, conv.Prefix().Tier, len(first.Body), first.Tools)
		}
	}
}

func TestF10FoundToolsLeaveThePrefixAlone(t *testing.T) {
	w := newWorld(t, ms.Config{Parameters: 4e9},
		ms.Call("explore_tools", `{"query":"search text"}`),
		ms.Call("use_tool", `{"name":"grep_search","args":{"pattern":"needle"}}`),
		ms.Call("glob_find", `{"pattern":"*.txt"}`),
		ms.Call("use_tool", `{"name":"file_write","args":{"path":"x","content":"y"}}`),
		ms.Say("In hay.txt."))
	w.mode = policy.ModeReadonly
	w.write("hay.txt", "a needle")
	w.run("Find the needle").wantAnswer("In hay.txt.")
	for i, want := range []string{"grep_search(", "a needle", "hay.txt", "Refused"} {
		wantIn(t, w.heard(i+1), want)
	}
	w.wantGrowth(0)
}

func textCall(name, args string) string {
	return `<tool_call>{"name":"` + name + `","arguments":` + args + `}</tool_call>`
}

func TestModelWithNoToolTemplateCallsThroughThePrompt(t *testing.T) {
	// A bare server reveals it only by refusing the first request.
	for api, refused := range map[ms.API]int{ms.Both: 0, ms.LlamaCpp: 0, ms.Bare: 1} {
		call := textCall("file_read", `{"path":"a"}`)
		w := newWorld(t, ms.Config{API: api, NoTools: true, Parameters: 8e9}, ms.Say(call), ms.Say("It says hi."), ms.Say("Bye."))
		w.flags["maxTurns"] = "2"
		w.write("a", "hi there")
		w.run("What is in a?").wantAnswer("It says hi.")
		w.restart()
		w.run("Bye").wantAnswer("Bye.")
		w.wantRequests(refused + 3)
		messages := w.server.Requests()[refused+1].Messages
		wantIn(t, messages[0].Text, "file_read(", "<tool_call>")
		wantIn(t, messages[2].Text+messages[3].Text, call, "hi there")
		w.wantGrowth(refused)
	}
}

// inBothStyles runs a test with calls in structure and calls as text, on both APIs.
func inBothStyles(t *testing.T, test func(t *testing.T, server ms.Config, call func(name, args string) ms.Step)) {
	onBothAPIs(t, func(t *testing.T, server ms.Config) {
		server.Window = 131072
		t.Run("native", func(t *testing.T) { test(t, server, ms.Call) })
		t.Run("prompt", func(t *testing.T) {
			if server.NoTools = true; server.API == ms.OpenAI {
				// This server says beforehand that its template takes no tools.
				server.API = ms.LlamaCpp
			}
			test(t, server, func(name, args string) ms.Step { return ms.Say(textCall(name, args)) })
		})
	})
}

func TestF10FiftyRoundsOfThreeTurnsOnlyGrow(t *testing.T) {
	odd := newProbe("odd", tool.Read, func(_ context.Context, input string) (string, error) {
		return "<a>&\u2028\x00 \xff\xfe é " + input, nil
	})
	odd.Group, odd.Doc = tool.Core, "Compare a < b && c."
	odd.Params[0].Doc = "Such as <tag> & more"
	inBothStyles(t, func(t *testing.T, server ms.Config, call func(name, args string) ms.Step) {
		server.Script = func(r *ms.Request) ms.Step {
			if r.Index%17 == 16 {
				return ms.Say("Done.")
			}
			return ms.Calls(call("odd", fmt.Sprintf(`{"input":"%d"}`, r.Index)), call("Odd", `{ "input" : "<b>" }`))
		}
		w := newWorld(t, server).with(odd.Tool)
		for turn := range 3 {
			w.instructions = fmt.Sprint("Edition \xff", turn)
			w.run("Go on \xff").wantAnswer("Done.")
			w.restart()
		}
		w.wantRequests(51)
		w.wantGrowth(0)
	})
}

func TestF10MishapsRewriteNothing(t *testing.T) {
	inBothStyles(t, func(t *testing.T, server ms.Config, call func(name, args string) ms.Step) {
		latch, begun, _ := newLatch(tool.Memory)
		refuse, read := ms.Fail(400, "no"), call("file_read", `{"path":"a"}`)
		w := newWorld(t, server,
			refuse, refuse, read, refuse, refuse,
			call("latch", `{}`),
			call("file_write", `{"path":"b","content":"x"}`), ms.Say(""), refuse,
			ms.Say("Half").ThenHang(),
			ms.Say("Done.")).with(latch.Tool)
		w.write("a", "x")
		for _, text := range []string{"first", "", "second", "third"} {
			w.run(text).wantEnd(history.Failed, "refused")
		}
		w.start("stopped in a call")
		<-begun
		w.restart()

		w.mode, w.canAsk = policy.ModeAsk, true
		turn := w.start("denied")
		must(t, w.agent.Answer(w.session, turn.await(agent.EventApproval).ID, agent.No))
		turn.finish().wantEnd(history.Failed, "refused")

		w.start("stopped in a reply").await(agent.EventText)
		w.start("steered, and then stopped")
		w.restart()
		w.run("last").wantAnswer("Done.")
		wantIn(t, w.heard(10), "steered", "last")
		w.wantGrowth(0)
	})
}

func TestF10ChangedSettingCostsThePrefixOnce(t *testing.T) {
	w := newWorld(t, ms.Config{API: ms.OpenAI, Script: func(r *ms.Request) ms.Step {
		if r.Index%2 == 0 {
			return readStep("a")
		}
		return ms.Say("Done.")
	}})
	w.write("a", "x")
	for i, style := range []string{"native", "prompt", "native"} {
		w.flags["toolCalls"] = style
		w.run("one").wantAnswer("Done.")
		w.run("two").wantAnswer("Done.")
		w.wantGrowth(4 * i)
		if declared := len(w.server.Requests()[4*i].Tools) > 0; declared != (style == "native") {
			t.Errorf("%s declares tools: %t", style, declared)
		}
	}
}

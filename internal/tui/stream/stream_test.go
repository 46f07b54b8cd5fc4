package stream

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/theme"
)

func sized(width, height int) *Stream {
	s := New(theme.New(true, true))
	s.SetSize(width, height)
	return s
}

func said(kind agent.EventType, text string) agent.Event { return agent.Event{Type: kind, Text: &text} }
func user(text string) agent.Event                       { return said(agent.EventUser, text) }
func text(text string) agent.Event                       { return said(agent.EventText, text) }

func called(id, name, args string) agent.Event {
	return agent.Event{Type: agent.EventToolCall, ID: id, Name: name, Args: json.RawMessage(args)}
}

func returned(id string, ok bool, output string) agent.Event {
	return agent.Event{Type: agent.EventToolResult, ID: id, OK: &ok, Output: &output}
}

func ended(status history.Status, why string) agent.Event {
	return agent.Event{Type: agent.EventDone, Status: status, Error: why}
}

// play draws after each event, so that whatever is kept from frame to frame has its chance to go stale.
func (s *Stream) play(events ...agent.Event) *Stream {
	for _, e := range events {
		s.Apply(api.Watched{Event: e}, true)
		s.View()
	}
	return s
}

func (s *Stream) overhear(events ...agent.Event) *Stream {
	for _, e := range events {
		e.Session = "k7"
		s.Apply(api.Watched{Event: e, Origin: policy.Schedule, Project: "/srv/shop"}, false)
		s.View()
	}
	return s
}

func (s *Stream) picture() string {
	lines := strings.Split(ansi.Strip(s.View()), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

func want(t *testing.T, s *Stream, picture string) {
	t.Helper()
	if got := s.picture(); got != strings.TrimPrefix(picture, "\n") {
		t.Errorf("got:\n%s\nwant:%s", got, picture)
	}
}

func numbered(count int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintln(&lines, "line", i+1)
	}
	return lines.String()
}

func TestCallsShowTheirStateAndAPreview(t *testing.T) {
	edit := returned("e", true, "Edited.")
	edit.Diff = "--- a/a.go\n+++ b/a.go\n@@ -9,2 +9,2 @@\n keep\n-x := 1\n+x := 2\n"
	s := sized(44, 40).play(user("fix it"),
		called("r", "file_read", `{"path":"a.go"}`), called("g", "grep_search", `{"pattern":"x"}`),
		returned("r", true, numbered(30)), returned("g", false, "no such folder"),
		called("e", "file_edit", `{"path":"a.go"}`), edit,
		called("t", "shell", `{"command":"go test -run TestWithAVeryLongName ./..."}`), returned("t", false, numbered(9)+"[exit status 2]"),
		called("w", "shell", `{"command":"sleep 9"}`))
	want(t, s, `
 › fix it

 ✓ file_read a.go · 30 lines
 ✗ grep_search x
   │ no such folder

 ✓ file_edit a.go +1 −1
   │  9   keep
   │ 10 - x := 1
   │ 10 + x := 2

 ✗ shell go test -run TestWithAVe… · exit 2
   │ … 3 earlier lines · Ctrl+O
   │ line 4
   │ line 5
   │ line 6
   │ line 7
   │ line 8
   │ line 9

 ○ shell sleep 9`)
}

func TestApprovalsLeaveTheirOutcome(t *testing.T) {
	asks, settled := agent.Event{Type: agent.EventApproval}, agent.Event{Type: agent.EventSettled}
	s := sized(50, 10).play(
		called("1", "shell", `{"command":"a"}`), asks, settled, returned("1", true, "[exit status 0]"),
		called("2", "shell", `{"command":"b"}`), asks, returned("2", false, refusal+saidNo+"."),
		called("3", "shell", `{"command":"c"}`), asks, returned("3", false, refusal+"nobody answered."),
		called("w", "shell", `{"command":"w"}`), asks, returned("w", false, refusal+"the user said no for now, by writing a message."),
		called("4", "shell", `{"command":"d"}`), asks)
	want(t, s, `
 ✓ shell a · approved
 ✗ shell b · you said no
 ✗ shell c · not approved
 ✗ shell w · your message came first
 ? shell d · needs approval`)
}

func TestRetryWithdrawsOnlyTheFailedAttempt(t *testing.T) {
	s := sized(40, 20).play(user("go"), text("Looking."), called("1", "list", "{}"), returned("1", true, ""),
		said(agent.EventReasoning, "hmm"), text("Half an ans"), said(agent.EventRetry, "Trying again."), text("Whole."))
	want(t, s, `
 › go

 ● Looking.

 ✓ list
 ↻ Trying again.

 ● Whole.`)
}

func TestSteeringAndOtherWorkDoNotPartAnAnswer(t *testing.T) {
	s := sized(40, 20).play(user("go"), text("One **bo"))
	s.overhear(user("nightly"), text("Other "), called("1", "shell", `{"command":"make"}`))
	s.play(user("use tabs"), text("ld** word."), agent.Event{Type: agent.EventUsage}, text("Second"), said(agent.EventRetry, "Again."))
	s.overhear(returned("1", true, numbered(9)+"[exit status 0]"), ended(history.Complete, ""))
	want(t, s, `
 › go

 ┃ schedule · shop · k7
 ┃ › nightly
 ┃ ● Other
 ┃ ✓ shell make

 ● One bold word.

 ↳ use tabs

 ↻ Again.`)
}

func TestTurnsThatDoNotComplete(t *testing.T) {
	afterCrash := user("three")
	afterCrash.Seq = 1
	s := sized(40, 20).play(user("one"), ended(history.Failed, "the server is away"), user("two"), called("1", "shell", "{}"),
		afterCrash, ended(history.Limit, "out of rounds; `oa /resume` goes on"))
	want(t, s, `
 › one

 ✗ The server is away

 › two

 ■ shell · no result

 › three

 ■ Out of rounds; /resume goes on`)
}

func TestAnAnswerShowsOnce(t *testing.T) {
	done := said(agent.EventDone, "**Done.**")
	done.Status = history.Complete
	for _, events := range [][]agent.Event{{done}, {text("\n\n**Done.**"), done}} {
		s := sized(40, 5).play(events...)
		if want(t, s, " ● Done."); s.LastAnswer() != "**Done.**" {
			t.Errorf("the last answer is %q", s.LastAnswer())
		}
	}
}

func TestFolds(t *testing.T) {
	thinks, calls := said(agent.EventReasoning, "First.\nSecond. Thi"), called("1", "file_read", `{"path":"a"}`)
	calls.Time = thinks.Time.Add(3 * time.Second)
	s := sized(40, 12).play(thinks)
	want(t, s, " ∴ Thinking · Thi")
	const folded = " ∴ Thought for 3s · First.\n ✓ file_read a · 2 lines"
	want(t, s.play(calls, returned("1", true, "x\n\ty")), folded)
	s.Click(1)
	want(t, s, folded+"\n   │ path: a\n   │ x\n   │     y")
	s.ToggleFolds()
	want(t, s, `
 ∴ Thought for 3s
   │ First.
   │ Second. Thi

 ✓ file_read a · 2 lines
   │ path: a
   │ x
   │     y`)
	s.ToggleFolds()
	want(t, s, folded)
}

func TestAClickedCallStaysInSight(t *testing.T) {
	s := sized(40, 4).play(called("1", "file_read", `{"path":"a"}`), returned("1", true, numbered(99)))
	s.Click(0)
	want(t, s, " ✓ file_read a · 99 lines\n   │ path: a\n   │ line 1\n   │ line 2")
	s.Scroll(50)
	s.Click(2)
	want(t, s, " ✓ file_read a · 99 lines")
}

func TestScrollingStaysPutWhileOutputArrives(t *testing.T) {
	s := sized(40, 2).play(text(numbered(20)))
	s.Scroll(-5)
	s.play(text(numbered(200))).overhear(user("elsewhere")).play(called("1", "shell", "{}"))
	if want(t, s, "   line 14\n   line 15"); s.AtBottom() {
		t.Error("the window follows")
	}
	s.Scroll(1000)
	if want(t, s.play(user("next")), "\n\n ↳ next"); !s.AtBottom() {
		t.Error("the window does not follow from the end")
	}
}

// counted is a block that counts its layouts.
type counted struct{ layouts *int }

func (counted) folds() bool { return true }

func (c counted) show(look) listing {
	return items{1000, func(int, int) []cells.Line {
		*c.layouts++
		return []cells.Line{nil}
	}}
}

func TestOnlyTheWindowIsLaidOut(t *testing.T) {
	const height = 20
	s, layouts := sized(80, height), 0
	for range 1000 {
		s.own.add(counted{&layouts})
	}
	for _, act := range []func(){func() {}, func() { s.Scroll(-height) }, func() { s.SetSize(60, height) }, s.ToggleFolds, s.Top, s.Bottom} {
		layouts = 0
		act()
		if s.View(); layouts > 2*height {
			t.Errorf("%d parts were laid out", layouts)
		}
		layouts = 0
		if s.View(); layouts > 0 {
			t.Errorf("a frame with no change laid out %d parts", layouts)
		}
	}
}

func TestOutputWrapsUnderItsLastColumn(t *testing.T) {
	s := sized(30, 5)
	s.Add(Command, "/help")
	s.Add(Output, "/new   Begin another conversation")
	want(t, s, " › /help\n   /new   Begin another\n          conversation")
}

func TestAPlannedTaskShowsOnce(t *testing.T) {
	s := sized(30, 5)
	s.Add(Command, "/plan add tests")
	want(t, s.play(user("add tests")), " › /plan add tests")
}

func TestCallHidesNothing(t *testing.T) {
	for args, rows := range map[string]string{
		`{"command":"ls \u001b[8m\u202e\r\nrm x","unsandboxed":true}`:      "$ ls <U+001B>[8m<U+202E><U+000D>|  rm x|unsandboxed: true",
		`{"edits":[{"path":"a","old_string":"x\ny","new_string":"x\nz"}]}`: "path: a|  x|- y|+ z",
		`{"path":"a","content":"","path":"b"}`:                             "path: a|content: (empty)|path: b",
		`{"path":"a.go","content":"one\n\ttwo\n"}`:                         "path: a.go|content:|  one|      two",
		`{"command":"echo 0123456789012345678901234567890123456789"}`:      "$ echo 012345678901234567890123456789012|  ↪ 3456789",
		`{"half`: `arguments: {"half`,
	} {
		if got := ansi.Strip(strings.Join(Call(theme.New(true, true), agent.Event{Args: json.RawMessage(args)}, 40), "|")); got != rows {
			t.Errorf("%s shows as %q", args, got)
		}
	}
}

func TestRunningCommandShowsItsTailUntilItsResult(t *testing.T) {
	tail := func(text string) agent.Event { return agent.Event{Type: agent.EventOutput, ID: "1", Output: &text} }
	s := sized(40, 10).play(called("1", "shell", `{"command":"make"}`), tail("one"), tail("two\n\x1b]0;x\athree"))
	if got := s.picture(); strings.Contains(got, "one") || !strings.Contains(got, "two\n") || !strings.HasSuffix(got, " three") {
		t.Errorf("while it runs:\n%s", got)
	}
	if got := s.play(returned("1", true, "built\n[exit status 0]")).picture(); strings.Contains(got, "two") || !strings.Contains(got, "built") {
		t.Errorf("after it:\n%s", got)
	}
}

package stream

import (
	"encoding/json"
	"flag"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/tui/theme"
)

// TestMain fixes the seed of the property tests. -rapid.seed=0 draws a fresh one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var awkward = rapid.Custom(func(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
		"\n", "\n", "\n", "\n\n", "\r\n", "\r", " ", "  ", "\t", "word", "two words ", strings.Repeat("long", 30),
		"# ", "- ", "1. ", "> ", "---", "===", "*", "**", "~~", "`", "```", "```go\n", "\n```\n", "/*", `"`, "| a ", "|", "\n|-|-:|\n", "- [x] ", "<b>", `\`,
		"[", "](", ")", "![", "<http://a", ">", "&#27;", "&#x9b;", "&#x202e;", "&#7;", "&#13;", "&Tab;", "&rlm;",
		"数据库", "e\u0301", "\u0301", "👩‍👩‍👧", "❤️", "\ufe0f", "🇩🇪", "\u200d",
		"\x1b", "[5m", "\x1b[5m", "\x1b]2;title", "\x1bP", "\x1b\\", "\a", "\b", "\x00", "\x7f", "\u009b", "\u009d", "\u0090", "\u202e", "\u2066", "\u2028",
		"@@ -1,2 +1,2 @@\n", "\n+", "\n-", "\n+++ b/", "[exit status ", "]",
	}), 0, 40).Draw(t, "pieces"), "")
})

func anyStream(t *rapid.T) *Stream {
	s := New(theme.New(rapid.Bool().Draw(t, "dark"), rapid.Bool().Draw(t, "colour")))
	s.SetSize(rapid.IntRange(1, 90).Draw(t, "width"), rapid.IntRange(1, 60).Draw(t, "height"))
	return s
}

func TestAnyChunkingGivesTheSamePicture(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := anyStream(t)
		whole := New(pieces.theme)
		whole.SetSize(pieces.width, pieces.height)
		kind := rapid.SampledFrom([]agent.EventType{agent.EventText, agent.EventText, agent.EventReasoning}).Draw(t, "kind")
		all := awkward.Draw(t, "text")
		whole.play(said(kind, all))
		for rest := []rune(all); len(rest) > 0; {
			n := rapid.IntRange(1, min(len(rest), 9)).Draw(t, "size")
			pieces.play(said(kind, string(rest[:n])))
			rest = rest[n:]
		}
		for range 2 {
			if a, b := whole.View(), pieces.View(); a != b {
				t.Fatalf("whole:\n%s\nin pieces:\n%s", a, b)
			}
			whole.play(ended(history.Complete, ""))
			pieces.play(ended(history.Complete, ""))
		}
	})
}

// ownCode matches what the theme writes. Blinking, which awkward asks for, is not among it.
var ownCode = regexp.MustCompile(`\x1b\[(([13479]|[34]8;5;\d+);?)*m`)

func checkRows(t *rapid.T, rows []string, width int, colour bool) {
	for _, row := range rows {
		bare := ownCode.ReplaceAllString(row, "")
		if strings.ContainsFunc(bare, display.Unsafe) || strings.ContainsAny(bare, "\t\n\u2028") || !utf8.ValidString(bare) || !colour && strings.Contains(row, "8;5;") {
			t.Fatalf("a foreign code in %q", row)
		}
		if ansi.StringWidth(row) > width {
			t.Fatalf("%q is wider than %d", row, width)
		}
	}
}

func anyArguments(t *rapid.T) json.RawMessage {
	names := rapid.OneOf(awkward, rapid.SampledFrom([]string{"command", "content", "patch", "path", "edits"}))
	args, _ := json.Marshal(rapid.MapOfN(names, awkward, 0, 3).Draw(t, "args"))
	return args
}

func anyEvent(t *rapid.T) api.Watched {
	some := func() string {
		return awkward.Draw(t, "text") + rapid.SampledFrom([]string{"", "\x9b5m", "\xff"}).Draw(t, "bytes")
	}
	return api.Watched{Project: some(), Event: agent.Event{
		Type: rapid.SampledFrom([]agent.EventType{
			agent.EventUser, agent.EventText, agent.EventText, agent.EventReasoning, agent.EventToolCall, agent.EventToolResult, agent.EventApproval,
			agent.EventSettled, agent.EventRetry, agent.EventNotice, agent.EventUsage, agent.EventDone, agent.EventAttached,
		}).Draw(t, "type"),
		Text: new(some()), Name: some(), Args: anyArguments(t), OK: new(rapid.Bool().Draw(t, "ok")), Output: new(some()), Error: some(),
		Diff: rapid.OneOf(rapid.Just(""), awkward).Draw(t, "diff"),
	}}
}

func TestEveryFrameFitsAndHoldsNoForeignCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyStream(t)
		t.Repeat(map[string]func(*rapid.T){
			"own":    func(t *rapid.T) { s.Apply(anyEvent(t), true) },
			"other":  func(t *rapid.T) { s.Apply(anyEvent(t), false) },
			"add":    func(t *rapid.T) { s.Add(Kind(rapid.IntRange(0, int(Banner)).Draw(t, "kind")), awkward.Draw(t, "text")) },
			"scroll": func(t *rapid.T) { s.Scroll(rapid.IntRange(-70, 70).Draw(t, "lines")) },
			"click":  func(t *rapid.T) { s.Click(rapid.IntRange(-1, 61).Draw(t, "y")) },
			"folds":  func(*rapid.T) { s.ToggleFolds() },
			"resize": func(t *rapid.T) { s.SetSize(rapid.IntRange(1, 90).Draw(t, "width"), s.height) },
			"": func(t *rapid.T) {
				view := s.View()
				rows := strings.Split(view, "\n")
				if checkRows(t, rows, s.width, s.theme.Colour); len(rows) != s.height {
					t.Fatalf("%d rows in a window of %d", len(rows), s.height)
				}
				for e := s.first; e != nil; e = e.next {
					s.changed(e, 0)
				}
				if fresh := s.View(); fresh != view {
					t.Fatalf("stale:\n%s\nfresh:\n%s", view, fresh)
				}
			},
		})
	})
}

func TestACardShowsEveryCharacterAndNoCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, width := awkward.Draw(t, "value"), rapid.IntRange(20, 90).Draw(t, "width")
		name := rapid.SampledFrom([]string{"command", "content", "patch", "path"}).Draw(t, "name")
		args, _ := json.Marshal(map[string]string{name: value})
		rows := Call(theme.New(true, true), agent.Event{Args: args}, width)
		checkRows(t, rows, width, true)
		squeeze := strings.NewReplacer(" ", "", "\t", "", "\n", "", "↪", "", "◌", "").Replace
		if shown := ownCode.ReplaceAllString(strings.Join(rows, "\n"), ""); !strings.Contains(squeeze(shown), squeeze(display.Reveal(value))) {
			t.Fatalf("%q shows as\n%s", value, shown)
		}
	})
}

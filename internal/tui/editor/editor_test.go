package editor

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/oa/oa/internal/tui/theme"
)

var plain = theme.New(true, false)

func TestKeys(t *testing.T) {
	for _, c := range []struct{ start, keys, want string }{
		{"one two", "ctrl+w", "one |"},
		{"go src/main.go ", "ctrl+w", "go |"},
		{"go src/main.go", "alt+backspace", "go src/main.|"},
		{"one two", "alt+b alt+b alt+d", "| two"},
		{"one two", "ctrl+w ctrl+a ctrl+y", "two|one "},
		{"one\ntwo", "ctrl+u", "one\n|"},
		{"one\ntwo", "ctrl+u ctrl+u", "one|"},
		{"one\ntwo", "up ctrl+k", "one|two"},
		{"one\nlonger", "up down", "one\nlon|ger"},
		{"日本語\nabcd", "up", "日本|語\nabcd"},
		{"acb", "ctrl+t", "abc|"},
		{"one two", "ctrl+u ctrl+_", "one two|"},
		{"a👩‍👩‍👧", "backspace", "a|"},
		{"ab", "left shift+enter", "a\n|b"},
		{"", "left right backspace delete ctrl+t ctrl+k ctrl+u ctrl+y", "|"},
	} {
		var e Editor
		e.Set(Plain(c.start))
		for key := range strings.FieldsSeq(c.keys) {
			e.Press(key)
		}
		if got := e.draft[:e.at].Text() + "|" + e.draft[e.at:].Text(); got != c.want {
			t.Errorf("%q after %s = %q, want %q", c.start, c.keys, got, c.want)
		}
	}
}

func TestTypingJoinsAccentsAndIsUndoneByTheWord(t *testing.T) {
	var e Editor
	for _, r := range "un cafe\u0301" {
		e.Type(string(r))
	}
	if len(e.Draft()) != len("un cafe") {
		t.Errorf("%d characters", len(e.Draft()))
	}
	if e.Press("ctrl+_"); e.Draft().Text() != "un " {
		t.Errorf("after undo: %q", e.Draft().Text())
	}
}

func TestChipIsOneCharacterAndIsSentWhole(t *testing.T) {
	var e Editor
	e.Insert(slices.Concat(Plain("see\t"), Of(&Chip{Label: "Pasted", Text: "a\nb"})))
	if view := e.View(plain, 40, 3); ansi.Strip(view.Lines[0]) != "see    [Pasted]" || e.Draft().Text() != "see\ta\nb" {
		t.Errorf("drawn as %q, sent as %q", view.Lines, e.Draft().Text())
	}
	if e.Press("backspace"); e.Draft().Text() != "see\t" {
		t.Errorf("after backspace: %q", e.Draft().Text())
	}
}

func TestViewWrapsBetweenWordsAndFollowsTheCursor(t *testing.T) {
	var e Editor
	e.Set(Plain("alpha beta gamma delta epsilon"))
	view := e.View(plain, 11, 2)
	if !slices.Equal(view.Lines, []string{"delta ", "epsilon"}) || view.Above != 2 || view.X != 7 || view.Y != 1 {
		t.Errorf("%+v", view)
	}
	for e.Press("up") {
		view = e.View(plain, 11, 2)
	}
	if view.Lines[0] != "alpha beta " || view.Below != 2 {
		t.Errorf("at the top: %+v", view)
	}
}

func TestAnyEditingStaysInsideTheView(t *testing.T) {
	keys := strings.Fields("left right up down home end alt+b alt+f ctrl+j backspace delete ctrl+w ctrl+u ctrl+k ctrl+y ctrl+t ctrl+_")
	texts := []string{"a", " ", "\t", "日", "\u0301", "\x1b[2J", "\u202e", "\r", "\xff", "a long stretch of words"}
	rapid.Check(t, func(t *rapid.T) {
		var e Editor
		for range 40 {
			e.Type(rapid.SampledFrom(texts).Draw(t, "text"))
			e.Press(rapid.SampledFrom(keys).Draw(t, "key"))
			width, height := rapid.IntRange(1, 20).Draw(t, "width"), rapid.IntRange(1, 4).Draw(t, "height")
			view := e.View(plain, width, height)
			bad := func(line string) bool {
				return ansi.StringWidth(line) > width || strings.ContainsAny(line, "\x1b\r\n\t\u202e")
			}
			if len(view.Lines) > height || view.X >= width || view.Y < 0 || view.Y >= len(view.Lines) || slices.ContainsFunc(view.Lines, bad) {
				t.Fatalf("in %d by %d: %#v", width, height, view)
			}
		}
	})
}

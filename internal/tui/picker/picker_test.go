package picker

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/internal/tui/theme"
)

func TestMatch(t *testing.T) {
	files := []string{".gitignore", "my notes.md", "domain/user.go", "cmd/Main.go", "docs/日本語.md"}
	for query, want := range map[string][]string{
		"":        files,
		"no":      {"my notes.md", ".gitignore", "cmd/Main.go", "domain/user.go"},
		"main":    {"cmd/Main.go", "domain/user.go"},
		"go user": {"domain/user.go"},
		"日語":      {"docs/日本語.md"},
		"zzz":     {},
	} {
		got := Match(query, files, func(file string) string { return file })
		if !slices.Equal(got, want) {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestListKeepsTheSelectionInSight(t *testing.T) {
	var list List
	for i := range 30 {
		list.Items = append(list.Items, Item{Label: fmt.Sprint("row ", i, "\x1b[2J\nmore"), Detail: strings.Repeat("detail ", 20)})
	}
	list.Press("up")
	lines := list.View(theme.New(true, true), 40, 5)
	if len(lines) != 5 || !strings.HasPrefix(ansi.Strip(lines[4]), "❯ row 29") {
		t.Errorf("%q", lines)
	}
	for _, line := range lines {
		if ansi.StringWidth(line) > 40 || strings.Contains(line, "\x1b[2J") || strings.Contains(line, "\n") {
			t.Errorf("%q", line)
		}
	}
}

func TestLongLabelLeavesRoomForTheStartOfItsDetail(t *testing.T) {
	list := List{Items: []Item{{Label: strings.Repeat("title ", 20), Detail: "interrupted  2026-01-02 15:04  abcdefghij", Current: true}}}
	if row := ansi.Strip(list.View(theme.New(true, true), 56, 1)[0]); !strings.Contains(row, "interrupted") {
		t.Errorf("%q", row)
	}
}

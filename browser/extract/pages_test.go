package extract

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/oa/oa/internal/testkit/property"
)

func TestMain(m *testing.M) { property.Main(m) }

func TestPagesFitAndLoseNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word ", "\n", "\n\n", "## h\n", "日本語", "```go\n", "```\n", "| a | b |\n|---|---|\n", "| 1 | 2 |\n", strings.Repeat("x", 90)})
	rapid.Check(t, func(t *rapid.T) {
		text, limit := strings.Join(rapid.SliceOfN(pieces, 0, 200).Draw(t, "text"), ""), rapid.IntRange(minPage, 400).Draw(t, "limit")
		missing := strings.Join(strings.Fields(text), "")
		for _, page := range Pages(text, limit) {
			if len(page) > limit || !utf8.ValidString(page) {
				t.Fatalf("a page of %d bytes: %q", len(page), page)
			}
			for _, r := range page {
				missing = strings.TrimPrefix(missing, string(r))
			}
		}
		if missing != "" {
			t.Fatalf("lost from %q on", missing)
		}
	})
}

func TestEachPageCanBeReadAlone(t *testing.T) {
	for _, page := range Pages("```go\n"+repeat(100, "\tf(%d)\n")+"```", 200) {
		if !strings.HasPrefix(page, "```go\n\tf(") || !strings.HasSuffix(page, ")\n```") {
			t.Errorf("code: %q", page)
		}
	}
	for _, page := range Pages("| a | b |\n|---|---|\n"+repeat(100, "| %d | x |\n"), 200) {
		if !strings.HasPrefix(page, "| a | b |\n|---|---|\n| ") || !strings.HasSuffix(page, "x |") {
			t.Errorf("table: %q", page)
		}
	}
}

func TestFind(t *testing.T) {
	pages := []string{"See [the **Open** call](https://a.test/close) below.", "## Open call\n\nIt opens.\n\n## Other", "Call it to shut or open."}
	for phrase, want := range map[string][]Match{
		"open CALL":      {{2, "## Open call\nIt opens."}, {1, pages[0]}},
		"shut call door": {{3, pages[2]}},
		"close":          nil,
	} {
		if got := Find(pages, phrase); !slices.Equal(got, want) {
			t.Errorf("%q finds %v", phrase, got)
		}
	}
}

func TestLinksAreTakenAsTheyStand(t *testing.T) {
	got := Links("[a](https://a.test/x_(y)), see http://b.test/z. (https://c.test) [d](http://[::1]:80/e.) https://cut.test/lo…")
	if want := []string{"https://a.test/x_(y)", "http://b.test/z", "https://c.test", "http://[::1]:80/e."}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

package outline

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
)

func TestParseRef(t *testing.T) {
	for target, want := range map[string]int{
		"e12": 12, " [E12] ": 12, "ref=e12": 12, "[ref=e12]": 12, "@e12": 12, `[e12 button "Save"]`: 12, `e12 button "Save"`: 12, "e12 link": 12,
		"12": 0, "e": 0, "e0": 0, "E2 visa": 0, "email": 0, "refresh": 0, "[data-e12]": 0,
	} {
		if got, ok := ParseRef(target); ok != (want > 0) || ok && got != want {
			t.Errorf("%q = %d, %v; want %d", target, got, ok, want)
		}
	}
}

// linesOf makes a line of each word, whose first letter is its key.
func linesOf(words string) (lines []Line) {
	for word := range strings.FieldsSeq(words) {
		lines = append(lines, Line{Text: word, key: ID{Node: cdp.BackendNodeID(word[0])}})
	}
	return lines
}

func TestDiff(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{"a b c", "a b c", nil},
		{"a b c", "a b2 c d", []string{"~ b2", "+ d"}},
		{"a b c d", "b c d a", []string{"~ a"}},
		{"a x x b", "a x b", []string{"- x"}},
		{"a b c d e f g", "g", []string{"- a", "- b", "- c", "- d", "- and 2 more"}},
		{"", "a", []string{"+ a"}},
	} {
		if got := Diff(linesOf(c.before), linesOf(c.after)); !slices.Equal(got, c.want) {
			t.Errorf("%q to %q = %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

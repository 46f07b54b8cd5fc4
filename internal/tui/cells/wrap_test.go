package cells

import (
	"strings"
	"testing"

	"github.com/oa/oa/internal/tui/theme"
)

func TestLayout(t *testing.T) {
	cut := func(l Line, width int) []Line { return []Line{l.Cut(width)} }
	for _, c := range []struct {
		lay        func(Line, int) []Line
		text, want string
	}{
		{Line.Wrap, "one two three", "one|two|three"},
		{Line.Wrap, "unbreakable", "unbrea|kable"},
		{Line.Wrap, "数据库。连接", "数据|库。连|接"},
		{Line.Wrap, "abcdee\u0301x", "abcdee\u0301|x"},
		{Line.Wrap, "\u0301a", "◌\u0301a"},
		{Line.Wrap, "", ""},
		{Line.Break, "a\tb  c", "a   b | c"},
		{Line.Break, "abcde🙂", "abcde|🙂"},
		{Line.Continue, "abcdefghijk", "abcdef|↪ ghij|↪ k"},
		{cut, "abcdef", "abcdef"},
		{cut, "abcd数据", "abcd…"},
		{cut, "a\nb", "a…"},
	} {
		var rows []string
		for _, row := range c.lay(Text(theme.Plain, c.text), 6) {
			rows = append(rows, row.String())
		}
		if got := strings.Join(rows, "|"); got != c.want {
			t.Errorf("%q is laid out as %q, not %q", c.text, got, c.want)
		}
	}
}

func TestSplitPartsALongLineBetweenCharacters(t *testing.T) {
	long := strings.Repeat("数", LongestLine)
	pieces := Split(long)
	for _, piece := range pieces {
		if len(piece) > LongestLine || strings.Trim(piece, "数") != "" {
			t.Fatalf("a piece of %d bytes ends in %q", len(piece), piece[len(piece)-3:])
		}
	}
	if strings.Join(pieces, "") != long {
		t.Error("text was lost")
	}
}

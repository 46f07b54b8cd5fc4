package editor

import (
	"strings"
	"testing"
)

func TestRevise(t *testing.T) {
	// | is the cursor, and # a chip.
	for _, c := range []struct{ is, was, now, want string }{
		{"fix|", "fix", "fix it", "fix it|"},
		{"f|ix", "fix", "fix it", "f|ix it"},
		{"a # b| # c", "a # b # c", "x # b # yz", "x 0 b| 1 yz"},
		{"see # now|", "see # now", "", "|"},
		{"fix this|", "fix", "fix it", "fix this it|"},
		{"typed|", "", "spoken", "typed spoken|"},
		{"|", "sent", "sent more", "more|"},
		{"the cat sat down|", "the cat sat", "the cow sat", "the cow sat down|"},
		{"so| the cat", "the cat", "the cow", "so| the cow"},
		{"so the cat sat down|", "the cat sat", "the cow sat", "so the cow sat down|"},
		{"the cats|", "the cat", "the cow", "the cats cow|"},
		{"one two three|", "one two", "one", "one three|"},
		{"one twos|", "one two", "one", "one twos|"},
		{"# kept|", "#", "# #", "0 kept|"},
	} {
		var e Editor
		chips, at := 0, 0
		for _, r := range c.is {
			switch r {
			case '|':
				at = e.at
			case '#':
				e.Insert(Of(&Chip{Text: string(rune('0' + chips))}))
				chips++
			default:
				e.Type(string(r))
			}
		}
		e.at = at
		e.Revise(strings.ReplaceAll(c.was, "#", opaque), strings.ReplaceAll(c.now, "#", opaque))
		if got := strings.TrimSpace(e.draft[:e.at].Text()) + "|" + e.draft[e.at:].Text(); got != c.want {
			t.Errorf("%q with %q → %q is %q, want %q", c.is, c.was, c.now, got, c.want)
		}
	}
}

func TestReviseMakesNoPastedNameTyped(t *testing.T) {
	var e Editor
	e.Insert(Plain("a @secret a").Pasted())
	if e.Revise("a @secret a", "b @secret b"); strings.Contains(e.Draft().Typed(), "@") {
		t.Errorf("typed: %q", e.Draft().Typed())
	}
}

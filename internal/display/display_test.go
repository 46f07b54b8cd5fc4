package display

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestCleanDropsSequencesWhereverTheyAreParted(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[1;31mb\x1b[?1049lc":               "abc",
		"a\x1b]52;c;eA==\ab\x1b]8;;u\x1b\\c":     "abc",
		"a\x1bPq#0\x1b\\b\x1b(Bc":                "abc",
		"a\u009b2Jb\u009d0;t\u009cc":             "abc",
		"a\x00\b\x7fb\u202e\u2066c":              "abc",
		"a\r\nb\rc\u2028d\te":                    "a\nb\nc\nd\te",
		"a\x1b]0;never closed\nthe rest is seen": "a\nthe rest is seen",
	} {
		for cut := range text {
			var c Cleaner
			if got := c.Clean(text[:cut]) + c.Clean(text[cut:]); got != want {
				t.Errorf("%q parted at %d gives %q", text, cut, got)
			}
		}
	}
	if got := Clean("a\x9b2J"); got != "a\uFFFD2J" {
		t.Errorf("a raw C1 byte gives %q", got)
	}
}

func TestRevealSpellsOutWhatCannotBeSeen(t *testing.T) {
	if got := Reveal("a\x1b\r\u200b\u202e\té\n"); got != "a<U+001B><U+000D><U+200B><U+202E>\té\n" {
		t.Errorf("got %q", got)
	}
}

func TestArgumentsKeepTheirOrder(t *testing.T) {
	if got := Arguments(json.RawMessage(`{"z":"a\nb","a":[1],"z":null}`)); !slices.Equal(got, []Argument{{"z", "a\nb"}, {"a", "[1]"}, {"z", "null"}}) {
		t.Errorf("got %q", got)
	}
}

func TestDiffHidesOnlyLineEndsThatTheFileHad(t *testing.T) {
	for diff, hidden := range map[string]bool{"--- a\n+++ b\n@@\n-a\r\n+b\r\n": true, "-a\n+a\r\n": false, "-a\r\n+a\n": false, "+a\r\n": false} {
		if got := RevealDiff(diff); strings.Contains(got, "<U+000D>") == hidden {
			t.Errorf("%q became %q", diff, got)
		}
	}
}

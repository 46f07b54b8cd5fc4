package markup

import (
	"slices"
	"strings"
	"testing"
)

func TestComposedTextComesOutAsItIs(t *testing.T) {
	texts := []string{"+ a", "- a", "1. a", "12) a", "=", "a!", "a\n===", "a\n\n    b", " a ", "a\\", "`", "``` `", "a #", "[x] a", "a|b", "/help"}
	for seed := range uint64(amount(500, 2000)) {
		texts = append(texts, clean(newAuthor(seed).soup()))
	}
	for _, text := range texts {
		if blank(text) {
			continue
		}
		html := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
		cases := map[string][]string{
			Escape(text):                       htmlOf(Plain(text)),
			"a **" + Escape(text) + "** b":     {"a <b>" + html + "</b> b"},
			"- " + Escape(text) + "[b](c)":     {"• " + html + "b (c)"},
			"a " + Code(text) + " b":           {"a <code>" + strings.ReplaceAll(html, "\n", " ") + "</code> b"},
			Fence("not a name", text) + "\n**": {htmlOf(Columns(text))[0] + "\n\n**"},
		}
		for markdown, want := range cases {
			if got := htmlOf(Render(markdown)); !slices.Equal(got, want) {
				t.Fatalf("%q, written as %q, gives\n%q, not\n%q", text, markdown, got, want)
			}
		}
	}
}

func TestCloseFence(t *testing.T) {
	for markdown, added := range map[string]string{
		"text":                  "",
		"´´´go\na\n´´´":         "",
		"´´´a´´´":               "",
		"    ´´´\n":             "",
		"- ´´´\n  a":            "",
		"´´´go\na":              "\n´´´\n",
		"a\n´´´":                "\n´´´\n",
		"  ´´´´\n´´´\n":         "´´´´\n",
		"´´´\n´´´\n~~~\n´´´\na": "\n~~~\n",
	} {
		if got := CloseFence(ticks(markdown)); got != ticks(markdown+added) {
			t.Errorf("%q becomes %q", markdown, got)
		}
	}
}

package diff

import (
	"strings"
	"testing"

	"github.com/oa/oa/internal/tui/theme"
)

// picture puts the words that are picked out in braces.
func picture(d *Diff) string {
	var out strings.Builder
	for i := range d.Len() {
		for _, row := range d.Rows(i, 30) {
			for _, span := range row {
				if span.Ink == theme.Added || span.Ink == theme.Removed {
					span.Text = "{" + span.Text + "}"
				}
				out.WriteString(span.Text)
			}
			out.WriteString("|")
		}
	}
	return out.String()
}

func TestParse(t *testing.T) {
	const first = "--- a/a.sql\n+++ b/a.sql\n@@ -1,2 +1 @@\n keep\n--- comment\n@@ -10 +9 @@\n-let count = 1\n+let amount = 1\n"
	const drawn = " 1   keep| 2 - -- comment|   ⋮|10 - let {count} = 1| 9 + let {amount} = 1|"
	d := Parse(first, "a.sql")
	if got := picture(d); got != drawn || d.Added != 1 || d.Removed != 2 {
		t.Errorf("+%d -%d %s", d.Added, d.Removed, got)
	}
	if got := picture(Parse(first+"--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n", "a.sql")); got != "a.sql|"+drawn+"b (deleted)| 1 - x|" {
		t.Errorf("two files: %s", got)
	}
}

func TestBetween(t *testing.T) {
	for _, c := range [][3]string{
		{"a\nb", "a\nb\nc", "  a|  b|+ c|"},
		{"gone", "", "- gone|"},
		{"a", "a\n", "  a|+ |"},
		{"x = é", "x = è", "- x = {é}|+ x = {è}|"},
		{"if a {", "  if a {", "- if a {|+ {  }if a {|"},
	} {
		if got := picture(Between(c[0], c[1])); got != c[2] {
			t.Errorf("%q to %q: %s", c[0], c[1], got)
		}
	}
}

package highlight

import (
	"strings"
	"testing"

	"github.com/oa/oa/internal/tui/theme"
)

func TestInks(t *testing.T) {
	letters := map[theme.Ink]string{theme.Keyword: "k", theme.Literal: "s", theme.Number: "n", theme.Faint: "c", theme.Code: "f", theme.Accent: "a", theme.Good: "+"}
	for _, c := range [][3]string{
		{"go", `return f("a\"//", 12) // b`, `k‹return› f‹f›(s‹"a\"//"›, n‹12›) c‹// b›`},
		{"src/Main.GO", "/* if\nif */ if", "c‹/* if›c‹if */› k‹if›"},
		{"python", "\"\"\"def\ndef\"\"\" or x", `s‹"""def›s‹def"""› k‹or› x`},
		{"sh", "echo $HOME a#b | wc # c", "a‹echo› f‹$HOME› a#b | a‹wc› c‹# c›"},
		{"json", `{"a": "b"}`, `{a‹"a"›: s‹"b"›}`},
		{"rust", "&'a x, 'b'", "&'a x, s‹'b'›"},
		{"sql", "SELECT x", "k‹SELECT› x"},
		{"diff", "+a", "+‹+a›"},
		{"unheard-of", "if 1", "if 1"},
	} {
		lexer := For(c[0])
		var got strings.Builder
		for line := range strings.SplitSeq(c[1], "\n") {
			for _, span := range lexer.Line(line) {
				if span.Ink != theme.Plain {
					span.Text = letters[span.Ink] + "‹" + span.Text + "›"
				}
				got.WriteString(span.Text)
			}
			lexer = lexer.After(line)
		}
		if got.String() != c[2] {
			t.Errorf("%s: got %s, want %s", c[0], &got, c[2])
		}
	}
}

func TestEveryLanguageKeepsTheText(t *testing.T) {
	const line = "a.b-c: 'x' \"y\\\" é数 $ $1 <t k=1> {- # -- ; `\\"
	for name := range languages() {
		for cut := range line {
			for _, text := range []string{line[:cut], line[cut:]} {
				if got := For(name).Line(text).String(); got != text {
					t.Fatalf("%s turns %q into %q", name, text, got)
				}
			}
		}
	}
}

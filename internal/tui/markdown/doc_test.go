package markdown

import (
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/theme"
)

// written returns a finished Doc. An acute accent stands for a backtick.
func written(source string) *Doc {
	d := new(Doc)
	d.Write(strings.ReplaceAll(source, "´", "`"))
	d.Close()
	return d
}

func picture(d *Doc, width int, colour bool) string {
	var rows []string
	for i := range d.Len() {
		for _, row := range d.Rows(i, width, colour) {
			rows = append(rows, strings.TrimRight(row.String(), " "))
		}
	}
	return strings.Join(rows, "\n")
}

func TestBlocks(t *testing.T) {
	for source, want := range map[string]string{
		"# Title\nOne\ntwo":                             "Title\n\nOne\ntwo",
		"1. a\n1. words that have to wrap\n   - b\n\nc": "1. a\n2. words that have\n   to wrap\n   ◦ b\n\nc",
		"- a\n  ´´´go\n  x := 1\n  ´´´\n- b":            "• a\n    go\n    x := 1\n• b",
		"´´´\n# **no** markup\n\n\tx\n´´´":              "  # **no** markup\n\n      x",
		"> quoted\n> text":                              "▎ quoted\n▎ text",
		"| a | b |\n|---|--:|\n| 数 | 123 |":             "a  │   b\n───┼────\n数 │ 123",
		"|name|place|\n|-|-|\n|Bartholomew|Amsterdam|":  "name: Bartholomew\nplace: Amsterdam",
		"[safe](http://b.c)":                            "safe (http://b.c)",
		"List<T> &amp; \\*x\\*":                         "List<T> & *x*",
		"a&#27;b [l](&#x202e;u&#7;)":                    "a l (u)",
		"never **closed":                                "never **closed",
	} {
		if got := picture(written(source), 20, true); got != want {
			t.Errorf("%q:\n%s\nwant:\n%s", source, got, want)
		}
	}
}

func TestInks(t *testing.T) {
	got := written("**a ´b´** ~~c~~").Rows(0, 40, true)[0]
	for _, span := range []cells.Span{{Ink: theme.Bold, Text: "a "}, {Ink: theme.Bold | theme.Code, Text: "b"}, {Ink: theme.Strike, Text: "c"}} {
		if !slices.Contains(got, span) {
			t.Errorf("%v lacks %v", got, span)
		}
	}
	if got := picture(written("## Use ´b´"), 40, false); got != "## Use `b`" {
		t.Errorf("without colour: %q", got)
	}
}

func TestHalfWrittenMarkupNeverShows(t *testing.T) {
	const source = "## A **bold `code` run**\nSome *slant*, _more_, ***both***, ~~gone~~ and a [**link**](http://a.b).\n- one\n- two\n\n" +
		"```go\nx\n```\n| a | b |\n|---|---|\n| `c` | d |\n"
	d := new(Doc)
	for i, r := range source {
		d.Write(string(r))
		if got := picture(d, 90, true); strings.ContainsAny(got, "#*_`~[]|-") {
			t.Errorf("after %q:\n%s", source[:i+1], got)
		}
	}
}

func TestMarksThatOpenNothingStay(t *testing.T) {
	const line = "2 * 3 and snake_case and a[i"
	d := new(Doc)
	if d.Write(line); picture(d, 90, true) != line {
		t.Errorf("got %q", picture(d, 90, true))
	}
}

func TestNoPartGrowsWithTheText(t *testing.T) {
	for _, unit := range []string{"word ", "line\n", "- item\n", "> quote\n", "| a | b |\n|-|-|\n"} {
		d := written(strings.Repeat(unit, 50_000))
		for _, p := range d.parts {
			if len(p.text) > mostBytes+cells.LongestLine+mostLines {
				t.Fatalf("%q makes a part of %d bytes", unit, len(p.text))
			}
		}
	}
}

func TestMarksOfCodeStayLiteral(t *testing.T) {
	for _, line := range []string{
		"pkg/__init__.py and __main__.py", "if __name__ is __main__, call obj.__str__()", "2*3*4 and 2**3**4", "a*b + c*d",
		"(a+b)*(c+d)*e", "src/**/*.go", "**/*.go and **/*.py", "**/test/** too", "*.min.* and *.*", "*_test.go or test_*",
		"src/*/cmd/*/x", "f(*args, **kwargs)", "test*.py and lib*.so", "'*' or '*'", "pkg/_a_.py", "x[i]*y[i]*2",
	} {
		if got := picture(written(line), 90, true); got != line {
			t.Errorf("%q became %q", line, got)
		}
	}
	for source, want := range map[string]string{
		"**__init__.py** is *2*3*": "__init__.py is 2*3", "__two words__ and _one_": "two words and one", "**use src/*.go**": "use src/*.go",
		"**a**/**b**, **/help**, **.env**, **src/**": "a/b, /help, .env, src/", "(*Done.*) **Note:** x": "(Done.) Note: x", "是**粗体**的": "是粗体的",
	} {
		if got := picture(written(source), 90, true); got != want {
			t.Errorf("%q became %q, want %q", source, got, want)
		}
	}
	d := new(Doc)
	if d.Write("see *.go and __init__.py"); picture(d, 90, true) != "see *.go and __init__.py" {
		t.Errorf("half written: %q", picture(d, 90, true))
	}
}

package spoken

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func split(language string, pieces ...string) (clauses []Clause) {
	s := New(language)
	for _, piece := range pieces {
		clauses = append(clauses, s.Add(piece)...)
	}
	return append(clauses, s.End()...)
}

func texts(clauses []Clause) string {
	var all []string
	for _, c := range clauses {
		all = append(all, c.Text)
	}
	return strings.Join(all, " | ")
}

func check(t *testing.T, language string, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := texts(split(language, c[0])); got != c[1] {
			t.Errorf("%q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestClauses(t *testing.T) {
	check(t, "en_US", [][2]string{
		{"", ""},
		{"Plan A. It works.", "Plan A. | It works."},
		{"Sure, I can. Then, if you like, we go on! Why?", "Sure, | I can. | Then, if you like, we go on! | Why?"},
		{"The tests in that folder all pass but the build fails", "The tests in that folder all pass | but the build fails."},
		{"Dr. Smith met John F. Kennedy. It is written in C. Good.", "doctor Smith met John F Kennedy. | It is written in C. | Good."},
		{"Fruit e.g. pears etc. are fine etc. Next", "Fruit for example pears et cetera are fine et cetera. | Next."},
		{`He said "no." She left (quickly) today.`, "He said no. | She left, quickly, today."},
		{"Wait — it’s done... Really", "Wait, it's done. | Really."},
		{"one line\nanother\r\n", "one line. | another."},
		{"This line of prose was wrapped by an editor at about the seventieth\ncolumn.", "This line of prose was wrapped by an editor at about the seventieth column."},
	})
}

func TestMarkdown(t *testing.T) {
	check(t, "en", [][2]string{
		{"# Title\n\n**Bold** and _soft_ ~~old~~ 🎉\n\n---\n> quoted", "Title. | Bold and soft old. | quoted."},
		{"Steps:\n1. Mix\n2. Bake\n   - slowly\n- [x] done\n- [ ] open", "Steps: | 1, Mix. | 2, Bake. | slowly. | done. | open."},
		{"Try:\n```go\na := 1\n\nb. c\n```\nDone.", "Try: | 2 lines of Go code. | Done."},
		{"````\n```\nx\n```\n````\nOut", "3 lines of code. | Out."},
		{"~~~ python\nprint(1)", "1 line of Python code."},
		{"See\n\n    a\n    b\nafter", "See. | 2 lines of code. | after."},
		{"- item\n\n    more of it", "item. | more of it."},
		{"| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n\nSo.", "A table of 2 rows. | So."},
		{"a | b\n--|--\n1 | 2\n", "A table of 1 row."},
		{"$$\nx^2\n$$\n", "A formula."},
		{`Read [the guide](https://x.org/a_(b) "A, b. c")[^1] and ![a cat](c.png).`, "Read the guide and a cat."},
		{"At https://user:pw@www.example.com/a/b?c=1.", "At a link to example dot com."},
		{"[ref]: https://example.com\n<div class=\"a, b\">Hi<br>you &amp; me</div> <!-- no. no -->", "Hi you and me."},
		{"Run `a. b, c` now. `one two three four five six seven eight nine`", "Run a dot b c now. | some code."},
		{"\x1b[31mred\x1b[0m", "red."},
	})
}

func TestEnglish(t *testing.T) {
	var cases [][2]string
	for line := range strings.Lines(`250ms = 250 milliseconds
1 GB = 1 gigabyte
3.5 km/h = 3.5 kilometers per hour
40 tokens/s = 40 tokens per second
-5°C = minus 5 degrees Celsius
~10-20% = about 10 to 20 percent
1,234,567 = 1,234,567
$1 = 1 dollar
$3.50 = 3 dollars and 50 cents
£0.01 = 1 penny
€2.5M = 2.5 million euros
$5 billion = 5 billion dollars
10k = 10 thousand
3x = 3 times
1920x1080 = 1920 by 1080
3/4 = three quarters
7/10 = 7 out of 10
#42 = number 42
21st = 21st
2026-03-02 = March 2nd 20 26
in 1905 = in 19 oh 5
09:05 = 9 oh 5
3:00pm = 3 P M
9 AM = 9 eigh M
1990s = 19 nineties
555-1234 = 5 5 5, 1 2 3 4
500-1000 = 500 to 1000
v1.2.3-rc1 = V 1 point 2 point 3 rc 1
1.26.0 = 1 point 26 point 0
127.0.0.1:8080 = 127 dot 0 dot 0 dot 1 port 8080
de3a327f = D E 3 eigh
0xFF = hex F F
getUserById() = get User By I D
HTTPServer = HTTP Server
MAX_RETRY_COUNT = max retry count
src/auth.ts:42 = source slash auth dot T S line 42
/home/me/work/app/main.go = main dot go in app
~/.config = home slash dot config
package.json = package dot Jason
me@example.org = me at example dot org
and/or = and or
well-known = well-known
C++ and C# = C plus plus and C sharp
a != b = a is not b
` + "`rm -rf --dry-run *.md` = rm dash R F dash dash dry run star dot M D") {
		written, said, _ := strings.Cut(strings.TrimSpace(line), " = ")
		cases = append(cases, [2]string{"Say " + written + " now", "Say " + said + " now."})
	}
	check(t, "en-gb", append(cases, [2]string{strings.Repeat("Qz9", 40), "a long string."}))
}

func TestOtherLanguagesGetNoEnglish(t *testing.T) {
	check(t, "de", [][2]string{
		{"Am 3. Mai kostet es 3,50 € (z.B. 5%).\n```go\nx\n```\n**Siehe** https://example.de/a", "Am 3. Mai kostet es 3,50 €, z.B. 5%. | Siehe example.de."},
	})
	check(t, "cmn", [][2]string{{"你好，世界。再见！", "你好， | 世界。 | 再见！"}})
}

func TestAClauseComesAsSoonAsItIsSafe(t *testing.T) {
	s := New("en")
	for _, step := range [][2]string{{"Yes,", ""}, {" it is 3.", "Yes,"}, {"5 now.", ""}, {" ", "it is 3.5 now."}, {"Next\n", "Next."}} {
		if got := texts(s.Add(step[0])); got != step[1] {
			t.Errorf("after %q: got %q, want %q", step[0], got, step[1])
		}
	}
}

func TestSpansTileTheSource(t *testing.T) {
	want := []string{"**Héllo**,", " see:", "\n```\nx\n```", "\n\n---\n- done"}
	source := strings.Join(want, "") + "\n"
	var got []string
	for _, c := range split("en", source) {
		got = append(got, source[c.Start:c.End])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEndlessTextComesInBoundedClauses(t *testing.T) {
	for _, unit := range []string{"word ", "字", "`open ", "a | ", "](x "} {
		clauses := New("en").Add("so " + strings.Repeat(unit, 2000))
		if len(clauses) < 2 || len(clauses[1].Text) > 5*longestPhrase {
			t.Errorf("%q gives %d clauses", unit, len(clauses))
		}
	}
}

func TestDataWithNoSpacesIsCutShort(t *testing.T) {
	check(t, "en", [][2]string{{"![A plot](data:image/png;base64," + strings.Repeat("Qz9/", 1e5) + ").", "A plot."}})
	if said := texts(split("en", strings.Repeat("<b>word</b>", 1e4))); len(said) > 3*longestPhrase {
		t.Errorf("one clause has %d bytes", len(said))
	}
}

// sound fails unless the clauses are in order, inside the source, and free of markup.
func sound(t interface{ Fatalf(string, ...any) }, source string, clauses []Clause) {
	end := 0
	for _, c := range clauses {
		if c.Start != end || c.End <= c.Start || c.End > len(source) || !utf8.ValidString(c.Text) || strings.ContainsAny(c.Text, "`*_#|[]<>\n\x00\x1b") {
			t.Fatalf("%q gives %+v after byte %d", source, c, end)
		}
		end = c.End
	}
}

func TestAnyCutsGiveTheSameClauses(t *testing.T) {
	bits := strings.Split("word§Dr.§etc.§A.§and§ § § §\n§\n§\n\n§    §.§,§?§`§```§~~~§$$§|§---§- §1. §# §> §[§](§)§<!--§-->§<b§>§**§3§.5§$§%§ms§/§:§é§。§字§\xe5§\x00§&#0;§\x1b[1m§https://§\\", "§")
	rapid.Check(t, func(t *rapid.T) {
		language := rapid.SampledFrom([]string{"en", "de"}).Draw(t, "language")
		source := strings.Join(rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(bits), rapid.SampledFrom(bits), rapid.String()), 20, 200).Draw(t, "text"), "")
		var pieces []string
		for rest := source; rest != ""; {
			n := min(len(rest), rapid.IntRange(0, 12).Draw(t, "size")+len(pieces)%2)
			pieces, rest = append(pieces, rest[:n]), rest[n:]
		}
		whole := split(language, source)
		sound(t, source, whole)
		if cut := split(language, pieces...); !slices.Equal(cut, whole) {
			t.Fatalf("in pieces: %+v\nwhole: %+v", cut, whole)
		}
	})
}

func TestCommonMarkExamples(t *testing.T) {
	if os.Getenv("OA_CORPUS") == "" {
		t.Skip("OA_CORPUS is not set")
	}
	var examples []struct{ Markdown string }
	text, err := os.ReadFile(filepath.Join(os.Getenv("OA_CORPUS"), "markdown", "commonmark.json"))
	if err != nil || json.Unmarshal(text, &examples) != nil || len(examples) == 0 {
		t.Fatal("no examples: ", err)
	}
	for _, example := range examples {
		sound(t, example.Markdown, split("en", example.Markdown))
	}
}

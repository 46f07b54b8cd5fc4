package markup

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhereTextIsCut(t *testing.T) {
	for _, c := range []struct {
		name, markdown string
		want           []string
	}{
		{"block", "one two three four five\n\nsix\nseven eight nine", []string{"one two three four five", "six\nseven eight nine"}},
		{"line", "one two three four five\nsix. Seven eight nine", []string{"one two three four five", "six. Seven eight nine"}},
		{"item", "- one two three four\n- five\n  - six seven eight", []string{"• one two three four", "• five\n    ◦ six seven eight"}},
		{"sentence", "One two three four five. Six seven eight", []string{"One two three four five.", "Six seven eight"}},
		{"word", "**one two three four five six seven eight**", []string{"<b>one two three four five six</b>", "<b>seven eight</b>"}},
		{"not a code span", "one two three four five ´six seven eight´", []string{"one two three four five", "<code>six seven eight</code>"}},
		{"not after a heading", "one two three four\n## Five\n\nsix seven eight", []string{"one two three four", "<b>Five</b>\n\nsix seven eight"}},
		{"Chinese", strings.Repeat("字", 20) + "。" + strings.Repeat("文", 20), []string{strings.Repeat("字", 20) + "。", strings.Repeat("文", 20)}},
		{"quote", "> one two three four five\n> six seven eight", []string{"<blockquote>one two three four five</blockquote>", "<blockquote>six seven eight</blockquote>"}},
		{"before code", "So:\n´´´\none two three\n\nfour five six 7\n´´´", []string{"So:", "<pre>one two three\n\nfour five six 7</pre>"}},
		{"after code", "´´´\none two three four\n\n5\n´´´\nsix seven eight", []string{"<pre>one two three four\n\n5</pre>", "six seven eight"}},
		{"long code", "´´´go\none two three four five\n  six seven eight\n´´´", []string{
			`<pre><code class="language-go">one two three four five</code></pre>`, `<pre><code class="language-go">  six seven eight</code></pre>`,
		}},
	} {
		if got := htmlOf(RenderWithin(ticks(c.markdown), 32)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLengthIsCountedAfterParsing(t *testing.T) {
	for unit, fit := range map[string]int{"a": 4096, "&amp;": 4096, "语": 4096, "😀": 2048} {
		for extra := range 2 {
			text := "## " + strings.Repeat(unit, fit+extra)
			if shown := accepted(t, text, Render(text), MessageLimit); len(shown) != 1+extra {
				t.Errorf("%d of %q make %d parts", fit+extra, unit, len(shown))
			}
		}
	}
}

func TestGraphemesStayWhole(t *testing.T) {
	for _, grapheme := range []string{"👨‍👩‍👧‍👦", "🇩🇪", "👍🏽", "e\u0301\u0323", "1\ufe0f\u20e3", "\u1112\u1161\u11ab", "कि", " \u0301"} {
		for limit := leastLimit; limit < 40; limit++ {
			text := strings.Repeat(grapheme, 30)
			shown := accepted(t, text, PlainWithin(text, limit), limit)
			if strings.Join(shown, "") != text || slices.ContainsFunc(shown, func(s string) bool { return strings.ReplaceAll(s, grapheme, "") != "" }) {
				t.Fatalf("%q within %d is cut as %q", grapheme, limit, shown)
			}
		}
	}
	tower := "e" + strings.Repeat("\u0301", 2*MessageLimit)
	if shown := accepted(t, tower, Render(tower), MessageLimit); strings.Join(shown, "") != tower {
		t.Error("a grapheme that is longer than a message is not kept")
	}
}

func TestEntitiesAndBytesAreLimited(t *testing.T) {
	for _, c := range []struct {
		piece, mark string
		parts       int
	}{
		{"**a** ", "<b>a</b>", 3},
		{"[a](https://x.org/" + strings.Repeat(`"`, 1900) + ")\n\n", ">a</a>", 125},
		{"[a](https://x.org/" + strings.Repeat("b", 3000) + ")\n\n", "https://x.org/", 250},
	} {
		text := strings.Repeat(c.piece, 250)
		parts := Render(text)
		accepted(t, text, parts, MessageLimit)
		if kept := strings.Count(strings.Join(htmlOf(parts), ""), c.mark); kept != 250 || len(parts) != c.parts {
			t.Errorf("250 of %.30q make %d parts with %d of %q", c.piece, len(parts), kept, c.mark)
		}
	}
}

func TestLimitIsKeptInBounds(t *testing.T) {
	text := strings.Repeat("word ", 2000)
	for limit, want := range map[int]int{-1: leastLimit, 0: leastLimit, CaptionLimit: CaptionLimit, 1 << 30: MessageLimit} {
		for _, form := range []func(string, int) []Part{RenderWithin, PlainWithin, ColumnsWithin} {
			if shown := accepted(t, text, form(text, limit), want); len(shown[0]) < want-len("word ") {
				t.Errorf("with a limit of %d, the first part has %d characters", limit, len(shown[0]))
			}
		}
	}
}

func TestLongTableHasItsHeaderInEachMessage(t *testing.T) {
	var table strings.Builder
	table.WriteString("| Number | Description |\n|--:|---|\n")
	for i := range 450 {
		fmt.Fprintf(&table, "| %d | twenty-four letters long |\n", i)
	}
	shown := accepted(t, "a table", Render(table.String()), MessageLimit)
	for _, text := range shown {
		if !strings.HasPrefix(text, "Number  Description\n") {
			t.Errorf("a message begins %.40q", text)
		}
	}
	if rows := strings.Count(strings.Join(shown, ""), "twenty-four"); rows != 450 {
		t.Errorf("%d rows are shown", rows)
	}
}

func TestMarksPastTheBoundsStayText(t *testing.T) {
	for text, ending := range map[string]string{
		strings.Repeat(">", deepest+2) + "a":                        "» &gt;&gt;a</blockquote>",
		strings.Repeat("**a** ", 10_000):                            "**a** **a**",
		strings.Repeat("[a]: b\n", mostDefinitions+1) + "\n[a]":     "[a]: b\n\n[a]",
		strings.Repeat("*", 9) + "a" + strings.Repeat("*", 9) + ".": "*********a*********.",
	} {
		if all := strings.Join(htmlOf(Render(text)), ""); !strings.HasSuffix(all, ending) {
			t.Errorf("%.20q ends as %q", text, all[max(len(all)-40, 0):])
		}
	}
}

func TestHostileTextStaysInProportion(t *testing.T) {
	size := amount(1<<15, 1<<20)
	fill := func(piece string) string { return strings.Repeat(piece, size/len(piece)) }
	half := func(piece string) string { return fill(piece)[:size/2] }
	// These aim at the parser's quadratic cases, and at what the page repeats.
	for name, text := range map[string]string{
		"quotes":       fill(">"),
		"lists":        fill("- "),
		"lazy lines":   half("> 1. ") + half("\na"),
		"stars":        half("*") + "a" + half("*"),
		"emphasis":     half("*a **a ") + half(" a** a*"),
		"unmatched":    fill("*a_ "),
		"brackets":     half("[") + half("]"),
		"images":       half("![") + half("](a)"),
		"addresses":    fill("[a]("),
		"angles":       fill("[a](<"),
		"labels":       fill("[a]\n"),
		"backticks":    fill("a`` `"),
		"comments":     "a" + fill(" <!--"),
		"attributes":   "a" + fill(" <a b='\n"),
		"definitions":  fill("[a]: b\n"),
		"references":   "[a]: " + half("b") + "\n\n" + half("[a]\n\n"),
		"wide table":   half("|a")[:size/4] + "\n" + half("|-")[:size/4] + "\n" + half("a\n"),
		"long headers": "a|b|" + half("c") + "\n-|-|-\n" + half("a|b|c\n"),
		"pipes":        "a|b\n-|-\n" + fill("`\\|`|b\n"),
		"spaces":       "a" + fill(" ") + "b",
		"accents":      "a" + fill("\u0301"),
		"bad bytes":    fill("\xff"),
	} {
		t.Run(name, func(t *testing.T) {
			text += "\n\nThe **end**"
			parts := Render(text)
			accepted(t, name, parts, MessageLimit)
			if all := strings.Join(htmlOf(parts), ""); !strings.HasSuffix(all, "The <b>end</b>") || len(all) > 32*len(text) {
				t.Errorf("%d bytes become %d, which end with %q", len(text), len(all), all[max(len(all)-30, 0):])
			}
		})
	}
}

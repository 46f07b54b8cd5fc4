package markup

import (
	"slices"
	"strings"
	"testing"
)

// ticks lets a raw string hold backticks.
func ticks(text string) string { return strings.ReplaceAll(text, "´", "`") }

func TestRender(t *testing.T) {
	for _, c := range []struct{ name, markdown, want string }{
		{"styles", "**b** *i* ~~s~~ ´c´ ***both***", "<b>b</b> <i>i</i> <s>s</s> <code>c</code> <i><b>both</b></i>"},
		{"marks that are text", "__init__.py 2*3*4 src/**/*.go 10~20 or 30~40", "__init__.py 2*3*4 src/**/*.go 10~20 or 30~40"},
		{"bold with no spaces around it", "**注意：**这是**“重点”**的**内容**。", "<b>注意：</b>这是<b>“重点”</b>的<b>内容</b>。"},
		{"headings", "# One\ntext\n## Two\n\nmore", "<b><u>One</u></b>\ntext\n\n<b>Two</b>\n\nmore"},
		{"single newlines", "roses\nviolets  \nsugar\\\nyou\n\n\n\nend", "roses\nviolets\nsugar\nyou\n\nend"},
		{"rule", "a\n\n---\n\nb", "a\n\n" + rule + "\n\nb"},
		{"entities", "&copy; &#35; &amp;lt; &bogus; a & b \\* &#27;x", "© # &amp;lt; &amp;bogus; a &amp; b * x"},
		{"tags in prose", "A List<T> in a <div>, <br> too", "A List&lt;T&gt; in a &lt;div&gt;, &lt;br&gt; too"},
		{"a block of HTML", "<!-- a\n\n  b -->\n\ntext", "&lt;!-- a\n\n  b --&gt;\n\ntext"},
		{"marks alone", "#", "#"},

		{"nested lists", "Do:\n- a\n  more\n  - b\n    - c\n- d", "Do:\n• a\n    more\n    ◦ b\n        ‣ c\n• d"},
		{"a loose list", "1. a\n\n   b\n\n2. c\n3. d", "1. a\n\n    b\n\n2. c\n3. d"},
		{"numbers as written", "3) a\n2) b\n10) c", "3) a\n2) b\n10) c"},
		{"numbers repeated", "1. a\n1. b\n1. c", "1. a\n2. b\n3. c"},
		{"numbers after a tab", "- x\n\t7. a\n\n\t5. b\n\n>\t9. c", "• x\n    7. a\n\n    5. b\n\n<blockquote>9. c</blockquote>"},
		{"a number alone", "42.", "42."},
		{"empty items", "-\n- - a", "•\n• ◦ a"},
		{"tasks", "- [ ] a\n- [x] b\n\n1. [x] c", "☐ a\n☑ b\n\n1. ☑ c"},
		{"a link that is no task", "- [x](https://x.org)", `• <a href="https://x.org">x</a>`},

		{"quotes", "> a\n>\n> b\n> > c\n> > d\n\ne", "<blockquote>a\n\nb\n» c\n» d</blockquote>\n\ne"},
		{"a quote in a list", "- a\n  > b\n  > c\n- d", "• a\n<blockquote>b\nc</blockquote>\n• d"},
		{"code and links in a quote", "> **´a´** [b](https://x.org)", "<blockquote><b>´a´</b> b (https://x.org)</blockquote>"},
		{"a code block in a quote", "> a\n> ´´´\n> b\n> ´´´\n> c", "<blockquote>a</blockquote>\n<pre>b</pre>\n<blockquote>c</blockquote>"},

		{"code", "´´´c++\n  a < b\n\n&amp;\n´´´", "<pre><code class=\"language-c++\">  a &lt; b\n\n&amp;amp;</code></pre>"},
		{"more than a language", "´´´py main.py\nx\n´´´", "main.py\n<pre><code class=\"language-py\">x</code></pre>"},
		{"no language", "´´´a\"><b\nx\n´´´", "a\"&gt;&lt;b\n<pre>x</pre>"},
		{"code in a list", "1. Run\n   ´´´\n   ls\n   ´´´\n2. ´´´\n   pwd", "1. Run\n<pre>ls</pre>\n2.\n<pre>pwd</pre>"},
		{"code in bold", "**a ´b´ c**", "<b>a </b><code>b</code><b> c</b>"},
		{"code in a link", "[´a´ *b*](https://x.org)", `<a href="https://x.org">a <i>b</i></a>`},

		{"a link", `[a](<https://x.org/?q="b c"&d> "T")`, `<a href="https://x.org/?q=%22b%20c%22&amp;d">a</a> (T)`},
		{"links that Telegram drops", "[a](main.go) [b](http://localhost:80) [c](mailto:c@x.org) [d](javascript:f()) [e](tg://x) [f.go](f.go)",
			"a (main.go) b (http://localhost:80) c (mailto:c@x.org) d (javascript:f()) e (tg://x) f.go"},
		{"bare addresses", "https://x.org/München_a_b <https://y.org> <c@x.org>", `https://x.org/München_a_b <a href="https://y.org">https://y.org</a> c@x.org`},
		{"a link with no words", "- [](https://x.org)", `• <a href="https://x.org">https://x.org</a>`},
		{"images", "![cat](https://x.org/c.png) ![](c.png)", `🖼 <a href="https://x.org/c.png">cat</a> 🖼 c.png`},
		{"an image in a link", "[![a](https://x.org/a)](https://y.org)", `<a href="https://y.org">🖼 a (https://x.org/a)</a>`},
		{"definitions", "So[1].\n\n[1]: https://x.org\n[2]: https://y.org \"Y\"\n[1]: again",
			"So<a href=\"https://x.org\">[1]</a>.\n\n[2]: https://y.org \"Y\"\n[1]: again"},

		{"a narrow table", "| Item | Qty | Ok |\n|---|--:|:-:|\n| **Tea** | 3 | yes |\n| 苹果 | 1200 | - |",
			"<pre>Item   Qty  Ok\n───────────────\nTea      3  yes\n苹果  1200   -</pre>"},
		{"a wide table", "| City | Country | Known for |\n|-|-|-|\n| Lyon | France | Food<br>and ´a\\|b´ |\n| Graz | | A clock tower on a steep hill |",
			"<i>City</i> · <i>Country</i> · <i>Known for</i>\n\n<b>Lyon</b>\nCountry: France\nKnown for: Food\nand <code>a|b</code>\n\n" +
				"<b>Graz</b>\nKnown for: A clock tower on a steep hill"},
		{"two columns with a link", "| A | B |\n|-|-|\n| c | [d](https://x.org) |", "<i>A</i> · <i>B</i>\n• <b>c</b> — <a href=\"https://x.org\">d</a>"},
		{"cells too many", "| a | b |\n|-|-|\n| c | d | e |", "<pre>a  b\n────────\nc  d | e</pre>"},

		{"bad bytes", "a\xff\xfeb\x00c\r\nd\x1b[31me\u009df\u202eg", "a\ufffd\ufffdbc\ndefg"},
	} {
		t.Run(c.name, func(t *testing.T) {
			parts := Render(ticks(c.markdown))
			accepted(t, c.markdown, parts, MessageLimit)
			if got := htmlOf(parts); !slices.Equal(got, []string{ticks(c.want)}) {
				t.Errorf("got  %q\nwant %q", got, ticks(c.want))
			}
		})
	}
}

func TestPlainFormKeepsAddresses(t *testing.T) {
	parts := Render("**See** [a *b* c](https://x.org/?a&b) < <https://y.org> [https://z.org](https://z.org)")
	if got, want := plainOf(parts), "See a b c (https://x.org/?a&b) < https://y.org https://z.org\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVerbatimForms(t *testing.T) {
	const text = "\n  a  *b* <c>\n\x1b[1md\x1b[0m\te\n\n"
	if got, want := Plain(text), (Part{"  a  *b* &lt;c&gt;\nd\te", "  a  *b* <c>\nd\te"}); !slices.Equal(got, []Part{want}) {
		t.Errorf("Plain gives %q", got)
	}
	if got := htmlOf(Columns(text)); !slices.Equal(got, []string{"<pre>  a  *b* &lt;c&gt;\nd\te</pre>"}) {
		t.Errorf("Columns gives %q", got)
	}
}

func TestNothingToShow(t *testing.T) {
	for _, text := range []string{"", " \n\t\n", "\x00\x07", "\u200b\u00a0\ufeff", "\u2800\u3164"} {
		if parts := slices.Concat(Render(text), Plain(text), Columns(text)); len(parts) > 0 {
			t.Errorf("%q gives %q", text, parts)
		}
	}
}

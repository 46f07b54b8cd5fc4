package extract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const here = "https://site.test/docs/page.html"

func TestMarkdown(t *testing.T) {
	for _, c := range []struct{ name, html, want string }{
		{"text is not escaped", `<h2>C# <a href="#c">¶</a></h2><p>Vec&lt;T&gt; a_b *c* &amp;amp;`, "## C#\n\nVec<T> a_b *c* &amp;"},
		{"marks hug their words", `<p>a<b> b </b>c<i></i> <del>9</del> 10<sup>3</sup><br>d<br><br>e`, "a **b** c ~~9~~ 10^3\nd\n\ne"},
		{"links", `<a href="../a b">A</a> <a href="#x">B</a> <a href="javascript:f()">C</a> <a href="/w_(x)">D</a> <a href="/50%">E</a> <a href="/x)">F</a>`,
			"[A](https://site.test/a%20b) B C [D](https://site.test/w_(x)) [E](https://site.test/50%25) [F](https://site.test/x%29)"},
		{"a base", `<base href="//cdn.test/v2/"><a href=a>A</a>`, "[A](https://cdn.test/v2/a)"},
		{"a link said twice", `<a href=/s>str</a>, <a href=/s>str</a>`, "[str](https://site.test/s), str"},
		{"a card", `<a href=/p><h3>Kettle</h3><p>€20</p></a><a href=/c aria-label=Cart><svg></svg></a>`, "[Kettle €20](https://site.test/p)\n[Cart](https://site.test/c)"},
		{"lists", `<ol start=9><li><p>a<ul><li>b</ul><li></li><li><input type=checkbox checked>c</ol><dl><dt>t<dd>d</dl>`, "9. a\n   - b\n11. [x] c\n\nt\n: d"},
		{"a quotation", `<blockquote><p>a<p>b</blockquote>c`, "> a\n>\n> b\n\nc"},
		{"code", "<pre><code class=language-py>if a:\n\n    <b>b</b>(\"```\")\n</code><button>Copy</button></pre><code>a`b</code> <code><a href=/T>T</a></code>",
			"````py\nif a:\n\n    b(\"```\")\n````\n\n`` a`b `` [T](https://site.test/T)"},
		{"code in lines", `<ul><li>Run<pre><div><span class=lineno>1</span>a</div><div> b</div></pre></ul>`, "- Run\n\n  ```\n  a\n   b\n  ```"},
		{"a table", `<table><caption>Rates</caption><tr><th>Zone<th colspan=2>Fee<tr><td rowspan=2>EU<td>a|b<td><ul><li>1<li>2</ul><tr><td><td>007</table>`,
			"Rates\n\n| Zone | Fee | Fee |\n|---|---|---|\n| EU | a\\|b | 1; 2 |\n| EU |  | 007 |"},
		{"a table for layout", `<table><tr><td><h1>T</h1><table><tr><td>a<td>b<tr><td>1<td>2</table></table>`, "# T\n\n| a | b |\n|---|---|\n| 1 | 2 |"},
		{"a formula", `<math><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></math><span class=katex-html>x2</span>`, "$x^2$"},
		{"a form", `<input value=Ann><input type=password value=p><input type=hidden value=h><select><option>a<option selected>b</select>`, "[Ann] [b]"},
		{"frames", `<frameset><frame name=menu src=m.html></frameset>`, "[Frame: menu](https://site.test/docs/m.html)"},
	} {
		if got := HTML(c.html, here).Whole; got != c.want {
			t.Errorf("%s:\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestHiddenTextIsLeftOutAndFoldedTextIsNot(t *testing.T) {
	const style = `<style>.x, #y {display: none} .tab {display: none} .tab.on {display: block} @media print {.web {display: none}}</style>`
	for _, hidden := range []string{
		`<p hidden>order`, `<p style="DISPLAY : none !important">order`, `<p style="visibility:hidden">order`, `<p style="opacity:0">order`,
		`<p style="font-size:0px">order`, `<p style="position:absolute;left:-9999px">order`, `<p style="color:#fff;background:#fff">order`,
		`<p style="height:0;overflow:hidden">order`, `<p class="a x">order`, `<p id=y>order`, `<!-- order -->`, `<template>order</template>`,
		`<div style="font-size:0"><p>order</div>`, `<dialog>order</dialog>`, `<script>order</script>`, `<i aria-hidden=true>order</i>`, "\U000e006f\U000e0072\u200b\x1b",
	} {
		if d := HTML(style+"<p>shown</p>"+hidden, here); d.Whole != "shown" {
			t.Errorf("%s gives %q", hidden, d.Whole)
		}
	}
	for _, folded := range []string{
		`<details>text</details>`, `<div role=tabpanel hidden>text</div>`, `<p hidden=until-found>text`, `<p class=tab>text`, `<p class=web>text`,
		`<div hidden id="S:0">text</div>`, `<p style="opacity:0;transform:scale(2)">text`, `<body style="display:none">text`,
		`<x-a><template shadowrootmode=open>text</template></x-a>`, `<div style="font-size:0"><div style="font-size:14px">text</div></div>`,
		`<style>.row {font-size: 0}</style><ul class=row><b></b><div class=cell>text</div></ul>`, `<div data-w-id=1 style="opacity:0">text</div>`,
		`<p style="color:transparent;-webkit-background-clip:text">text`, `<div role=region aria-labelledby=q hidden>text</div>`,
	} {
		if d := HTML(style+folded, here); d.Whole != "text" {
			t.Errorf("%s gives %q", folded, d.Whole)
		}
	}
}

func repeat(count int, format string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func TestMainContentLosesOnlyFurniture(t *testing.T) {
	prose := repeat(8, "<p>Paragraph %d goes on for long enough, with commas, to be taken for an article by anyone.</p>")
	menu := repeat(6, `<a href="/m%d">FURNITURE</a>`)
	frames := []string{
		`<header>` + menu + `</header><nav>` + menu + `</nav><main>%s</main><footer>FURNITURE</footer>`,
		`<div id="topNav">` + menu + `</div><div class="has-sidebar">%s</div><div class="cookie-banner">FURNITURE</div><aside>` + menu + `</aside>`,
	}
	for name, content := range map[string]string{
		"an article": `<h1>KEPT</h1><div>` + prose + `</div><aside class=note>KEPT</aside>`,
		"a manual":   `<h1>KEPT</h1><section id=menu><h2>KEPT</h2></section><div class=header><pre>KEPT</pre></div>` + prose,
		"an index":   `<p>KEPT</p><ul>` + repeat(40, `<li><a href="/p%d">KEPT</a>`) + `</ul>`,
		"a forum":    `<div class="post first">` + prose + `</div><div class="post">KEPT</div><div class="post odd">KEPT</div>`,
		"a table":    `<div>` + prose + `</div><div class=data><table><tr><td>KEPT<td>1<tr><td>KEPT<td>2</table></div>`,
	} {
		for i, frame := range frames {
			if name == "an article" {
				content = "<article>" + content + "</article>"
			}
			d := HTML(fmt.Sprintf(frame, content), here)
			if strings.Count(d.Main, "KEPT") != strings.Count(content, "KEPT") || strings.Contains(d.Main, "FURNITURE") || !strings.Contains(d.Whole, "FURNITURE") {
				t.Errorf("%s in frame %d:\n%s", name, i, d.Main)
			}
		}
	}
}

func TestWhatAPageSaysOfItself(t *testing.T) {
	d := HTML(`<title> A
		b</title><meta name=ROBOTS content="noindex, NoFollow"><meta http-equiv=Refresh content="0; URL='../new?a=1'">
		<nav><a href=/menu>m</a></nav><main><p>Some words<h2>Part<a id=part href=#part>#</a></h2><a href=/ad rel="sponsored nofollow">x</a></main>`, here)
	links := []Link{{"https://site.test/ad", true}, {"https://site.test/menu", false}}
	if d.Title != "A b" || !d.NoFollow || d.Refresh != "https://site.test/new?a=1" || !slices.Equal(d.Links, links) || !strings.HasPrefix(d.Main[d.Anchors["part"]:], "## Part\n") {
		t.Errorf("got %+v", d)
	}
	if d := HTML(`<meta http-equiv=refresh content="900;url=/signed-out">`, here); d.Refresh != "" {
		t.Errorf("a late refresh leads to %s", d.Refresh)
	}
	for source, want := range map[string]bool{
		`<div id=root></div><script src=a.js></script>`:                         true,
		repeat(30, "word%d ") + `Loading…<script>f()</script>`:                  true,
		repeat(30, "word%d ") + `<script>count()</script>`:                      false,
		repeat(200, "JavaScript%d ") + `<div id=app></div><script>f()</script>`: false,
		`Short.<script type="application/ld+json">{}</script>`:                  false,
	} {
		if got := HTML(source, here).NeedsScripts; got != want {
			t.Errorf("%.60s: needs scripts is %t", source, got)
		}
	}
}

func TestNestingAndSpansCannotLoseOrSwellAPage(t *testing.T) {
	if d := HTML(repeat(2000, `<div><a href="/%d">row</a>`)+"last", here); len(d.Links) != 2000 || !strings.HasSuffix(d.Main, "last") {
		t.Errorf("unclosed tags leave %d links", len(d.Links))
	}
	if d := HTML("first"+strings.Repeat("<!---->", maxTags)+"last", here); !strings.HasPrefix(d.Main, "first") || !strings.Contains(d.Main, "too large") {
		t.Errorf("a page with too many tags gives %q", d.Main)
	}
	source := strings.Repeat("<blockquote>", 400) + repeat(1000, "%d<br>")
	if d := HTML(source, here); len(d.Whole) > 4*len(source) {
		t.Errorf("%d bytes became %d", len(source), len(d.Whole))
	}
	if d := HTML(`<table><tr><td colspan=999999999 rowspan=999999999>a<td>b<tr><td>c</table>`, here); len(d.Whole) > 2000 {
		t.Errorf("a span became %d bytes", len(d.Whole))
	}
}

func FuzzHTML(f *testing.F) {
	f.Add(`<table><tr><td rowspan=2><a href=x><pre>a</pre></a><th><ol><li id=a><code><p>b</table><style>.a{display:none}</style>`, "a b")
	f.Add(`<table><tr><td class=linenos>1<td><pre>a</pre></table><math><mfrac><mn>1</math><svg><title>a</title></svg><sub>b</sub><a href=#/a>c`, "a")
	f.Fuzz(func(t *testing.T, source, phrase string) {
		d := HTML(source, here)
		pages := Pages(d.Main, 40)
		FindToFill(pages, phrase, 900)
		Gist(d.Main, d.Title)
		for _, page := range pages {
			if Links(page); len(page) > 40 {
				t.Errorf("a page has %d bytes", len(page))
			}
		}
	})
}

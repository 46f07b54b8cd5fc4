package telegramtest

import (
	"strings"
	"testing"
)

func TestCheckHTMLReturnsTheVisibleText(t *testing.T) {
	for source, want := range map[string]string{
		`a &lt;b&gt; &amp; &quot;c&quot; &#39;&#x1F600;`:                            `a <b> & "c" '😀`,
		`<b>a <I>b <u><s>c</s></u></I></b>`:                                         "a b c",
		`<a href="https://example.com/?a=1&amp;b=2"><b>link</b></a>`:                "link",
		`<i><a href='tg://user?id=1'>Ann</a></i>`:                                   "Ann",
		"<pre><code class=\"language-go\">a &lt; b\n</code></pre>":                  "a < b\n",
		`<blockquote expandable><code>a</code> <pre>b</pre></blockquote>`:           "a b",
		`<span class="tg-spoiler">a</span><tg-emoji emoji-id="1">👍</tg-emoji>`:      "a👍",
		strings.Repeat("&amp;", MaxText):                                            strings.Repeat("&", MaxText),
		strings.Repeat("😀", MaxText/2):                                              strings.Repeat("😀", MaxText/2),
		strings.Repeat(`<pre><code class="language-c">a</code></pre>`, MaxEntities): strings.Repeat("a", MaxEntities),
	} {
		if got, err := CheckHTML(source); got != want || err != nil {
			t.Errorf("CheckHTML(%.60q) = %.60q, %v", source, got, err)
		}
	}
}

func TestCheckHTMLRefuses(t *testing.T) {
	for want, sources := range map[string][]string{
		"unsupported start tag": {"a<br>b", "<p>a</p>", "<h1>a</h1>", "a < b", "a<"},
		"can't find end tag":    {"<b>a"},
		"unmatched end tag":     {"<b><i>a</b></i>", "<b>a</strong>"},
		"unexpected end tag":    {"a</b>"},
		"unclosed":              {"<b", "<b>a</b", `<a href="x`},
		"unescaped":             {"a > b", "a & b", "&nbsp;", "&amp", "&#0;", "&#xD800;", "&#x110000;", `<a href="x?a&b">c</a>`, "<code>a > b</code>"},
		"can't be inside": {
			"<b><code>a</code></b>", "<code><b>a</b></code>", "<pre>a<code>b</code></pre>", "<i><pre>a</pre></i>", `<a href="x"><code>a</code></a>`,
			"<blockquote><b><blockquote>a</blockquote></b></blockquote>", `<a href="x"><a href="y">a</a></a>`, "<pre><code><code>a</code></code></pre>",
		},
		"only a part":         {"<pre><code>a</code>b</pre>"},
		"has no valid":        {"<a>a</a>", "<span>a</span>", `<code class="language-go">a</code>`, `<pre><code class="go">a</code></pre>`},
		"takes no attribute":  {`<b class="x">a</b>`, `<a href="x" title="y">a</a>`},
		"without quotes":      {"<a href=x>a</a>"},
		"entities are more":   {strings.Repeat("<b>a</b> ", MaxEntities+1)},
		"message is too long": {strings.Repeat("a", MaxText+1), strings.Repeat("😀", MaxText/2) + "a"},
		"text is too long":    {`<a href="` + strings.Repeat("x", MaxRawBytes) + `">a</a>`},
		"is empty":            {"", " \n", "<b> </b>"},
		"UTF-8":               {"a\xf0\x9f"},
	} {
		for _, source := range sources {
			if _, err := CheckHTML(source); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("CheckHTML(%.60q) = %v, want %q", source, err, want)
			}
		}
	}
	if _, err := CheckCaption(strings.Repeat("a", MaxCaption+1)); err == nil {
		t.Error("a long caption passes")
	}
	if err := CheckPlain("a < b & <br>"); err != nil {
		t.Error(err)
	}
}

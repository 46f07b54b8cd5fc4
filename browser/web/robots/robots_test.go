package robots

import (
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestRules(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct{ name, text, allowed, forbidden string }{
		{"the longest wins", all + "Disallow: /a\nAllow: /a/b$", "/a/b /A /b/a", "/a/bc /about /a/b?x"},
		{"allow wins a tie", all + "Allow: /a\nDisallow: /a\nDisallow: /b\nAllow: /b", "/a /b", ""},
		{"stars", all + "Disallow: /*.pdf$\nDisallow: /*?s=*&t", "/a.pdfs /a?s=1", "/a/b.pdf /a.pdf.pdf /x?s=1&t=2"},
		{"an empty rule", all + "Disallow:\nUser-agent: other\nDisallow: /", "/ /a", ""},
		{"its own groups, merged", all + "Disallow: /\n\nUser-agent: x\nuser-agent: OA/2\nDisallow: /a\nUser-agent: oa\nDisallow: /b", "/c", "/a /b"},
		{"its own empty group", all + "Disallow: /\nUser-agent: oa", "/a", ""},
		{"a longer name", "User-agent: oai-bot\nDisallow: /", "/a", ""},
		{"rules before any group", "Disallow: /\n" + all + "Disallow: /a", "/b", "/a"},
		{"other lines end no group", "\ufeffUser-Agent : * # all\r\rSitemap: /s\rUser-agent: x\r\n\r\nDISALLOW: /a # why", "/b", "/a"},
		{"escapes", all + "Disallow: /ツ\nDisallow: /%62az\nDisallow: /a%2fb\nDisallow: /s-%2A", "/a/b /s-x", "/%e3%83%84 /baz /b%61z /a%2Fb /s-*"},
		{"the file itself", all + "Disallow: /", "/robots.txt", "/ /a"},
		{"a long file", all + strings.Repeat("#\n", 250<<10) + "Disallow: /a\n" + strings.Repeat("#", MaxBytes), "/b", "/a"},
	} {
		rules := Parse(c.text, "oa")
		for paths, want := range map[string]bool{c.allowed: true, c.forbidden: false} {
			for path := range strings.FieldsSeq(paths) {
				if address, _ := url.Parse("https://a.test" + path); rules.Allows(address) != want {
					t.Errorf("%s: %s is not allowed = %t", c.name, path, want)
				}
			}
		}
	}
}

func TestCrawlDelay(t *testing.T) {
	for value, want := range map[string]time.Duration{"2.5": 2500 * time.Millisecond, "-1": 0, "soon": 0, "NaN": 0, "1e99": 24 * time.Hour} {
		if got := Parse("User-agent: *\nCrawl-delay: "+value+"\nUser-agent: x\nCrawl-delay: 9", "oa").Delay; got != want {
			t.Errorf("%s gives %s", value, got)
		}
	}
}

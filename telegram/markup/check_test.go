package markup

import (
	"strings"
	"testing"
	"unicode"

	"golang.org/x/net/html"

	"github.com/oa/oa/telegram/telegramtest"
)

// accepted fails the test unless Telegram takes both forms of every part. It returns what each part shows.
func accepted(t testing.TB, source string, parts []Part, limit int) (shown []string) {
	t.Helper()
	for i, p := range parts {
		text, err := telegramtest.CheckHTML(p.HTML)
		if err == nil {
			err = telegramtest.CheckPlain(p.Plain)
		}
		switch {
		case err != nil:
			t.Fatalf("part %d of %.300q: %v\n%.500s", i, source, err, p.HTML)
		case max(telegramtest.Length(text), telegramtest.Length(p.Plain)) > limit:
			t.Fatalf("part %d of %.300q is over %d: %q", i, source, limit, p.Plain)
		case missing(text, p.Plain) != "":
			t.Fatalf("part %d of %.300q: the plain form %q lacks %q", i, source, p.Plain, missing(text, p.Plain))
		}
		shown = append(shown, text)
	}
	return shown
}

// missing returns the end of want from the first character that got does not have in order. White space does not count.
func missing(want, got string) string {
	for i, r := range want {
		if unicode.IsSpace(r) {
			continue
		}
		var found bool
		if _, got, found = strings.Cut(got, string(r)); !found {
			return want[i:]
		}
	}
	return ""
}

// browserText returns the text of an HTML document with its pictures' descriptions, and the addresses that it points to.
func browserText(document string) (text string, addresses []string) {
	var out strings.Builder
	for z := html.NewTokenizer(strings.NewReader(document)); z.Next() != html.ErrorToken; {
		z.NextIsNotRawText()
		token := z.Token()
		if token.Type == html.TextToken {
			out.WriteString(token.Data)
		}
		for _, a := range token.Attr {
			switch a.Key {
			case "alt":
				out.WriteString(a.Val)
			case "href", "src":
				addresses = append(addresses, a.Val)
			}
		}
	}
	return out.String(), addresses
}

func htmlOf(parts []Part) (each []string) {
	for _, p := range parts {
		each = append(each, p.HTML)
	}
	return each
}

func plainOf(parts []Part) string {
	var out strings.Builder
	for _, p := range parts {
		out.WriteString(p.Plain + "\n")
	}
	return out.String()
}

package web

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/htmlindex"
)

func TestF19AHugePageComesInPiecesThatReachItsEnd(t *testing.T) {
	withRig(t, func(r *rig) {
		const items = 3000
		r.serve("/shop", 200, "<title>"+strings.Repeat("Shop ", 99)+"</title>"+
			repeat(items, `<div class="product card"><h3>Item %[1]d.</h3><a href="/buy/%[1]d">Buy it now, while stocks last</a></div>`)+
			`<h2 id=end>Returns</h2><a href=/checkout>Check out</a>`)
		r.serve("/line", 200, strings.Repeat("é", 20_000)+" needle", "Content-Type", "text/plain")
		for _, r.env.Limit = range []int{6000, 400} {
			first := r.fetch("http://site.test/shop")
			r.gives(first, "Item 0.", "Part 1 of", "page=2")
			found := r.call("web_fetch", `{"url":"http://site.test/shop","find":"check out"}`)
			r.gives(found, "[Check out](http://site.test/checkout)")
			if !slices.Contains(found.Links, "http://site.test/checkout") || slices.Contains(first.Links, "http://site.test/checkout") {
				r.Errorf("the links are %v, and at first %v", found.Links, first.Links)
			}
			r.gives(r.call("web_fetch", `{"url":"http://site.test/shop","page":%d}`, found.Data.(Fetched).Matches[0].Page), "Check out", "the end")
			r.fails(r.call("web_fetch", `{"url":"http://site.test/shop","page":99999}`), "the last is")
			r.wasAsked("/shop")
			r.gives(r.fetch("http://site.test/shop#end"), "## Returns", "!Item")
			r.gives(r.call("web_fetch", `{"url":"http://site.test/line","find":"needle"}`), "1 of 1", "needle")
			r.asked()
		}
		r.env.Limit = 6000
		var all strings.Builder
		for page, pages := 1, 1; page <= pages; page++ {
			data := r.call("web_fetch", `{"url":"http://site.test/shop","page":%d}`, page).Data.(Fetched)
			pages = data.Pages
			all.WriteString(data.Content)
		}
		if got := strings.Count(all.String(), "### Item"); got != items {
			r.Errorf("the pages hold %d items", got)
		}
	})
}

func TestLaterPagesAreOfTheSameVersionAndOnlyForWhoMayReadIt(t *testing.T) {
	withRig(t, func(r *rig) {
		version := 0
		r.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
			version++
			_, _ = io.WriteString(w, strings.Repeat(fmt.Sprintf("v%d ", version), 9000))
		})
		const second = `{"url":"http://nas.test/","page":2}`
		r.gives(r.fetch("http://nas.test/"), "v1")
		r.gives(r.call("web_fetch", second), "v1")
		r.gives(r.fetch("http://nas.test/"), "v2")
		time.Sleep(shelfTime + time.Second)
		r.gives(r.call("web_fetch", second), "v3")
		r.env.Session = "another"
		r.gives(r.call("web_fetch", second), "v4")
		r.env.PublicOnly = true
		r.fails(r.call("web_fetch", second), "private")
	})
}

func TestCharsets(t *testing.T) {
	const (
		french   = "Le café coûte 3 € à Genève, où l’été est très agréable."
		russian  = "Съешь же ещё этих мягких французских булок, да выпей чаю. Это очень длинное предложение на русском языке."
		japanese = "吾輩は猫である。名前はまだ無い。どこで生れたかとんと見当がつかぬ。"
		chinese  = "今天的天气很好，我们一起去公园散步，然后在湖边的餐厅吃午饭。"
	)
	withRig(t, func(r *rig) {
		for i, c := range []struct{ text, charset, header, head string }{
			{french, "windows-1252", "; charset=ISO-8859-1", ""},
			{french, "windows-1252", "; charset=utf-8", ""},
			{french, "windows-1252", "", ""},
			{french, "utf-8", "; charset=ISO-8859-1", ""},
			{french, "utf-8", "", "<!--" + strings.Repeat(" ", 3000) + "-->"},
			{french, "utf-16le", "", "\ufeff"},
			{french, "utf-16be", "", ""},
			{russian, "koi8-r", `; charset="KOI8-R"`, "<meta charset=windows-1251>"},
			{russian, "windows-1251", "; charset=ISO-8859-1", `<meta http-equiv=Content-Type content="text/html; charset=cp1251">`},
			{russian, "windows-1251", "; charset=nonsense", ""},
			{japanese, "euc-jp", "", `<?xml version="1.0" encoding="EUC-JP"?>`},
			{japanese, "iso-2022-jp", "; charset=iso-2022-jp", ""},
			{japanese, "shift_jis", "", ""},
			{chinese, "gbk", "", "<meta charset='gb2312'>"},
			{chinese, "gbk", "", ""},
		} {
			charset, err := htmlindex.Get(c.charset)
			r.must(err)
			body, err := charset.NewEncoder().String(c.head + "<html><body><p>" + c.text)
			r.must(err)
			r.serve(fmt.Sprint("/", i), 200, body, "Content-Type", "text/html"+c.header)
			if got := r.fetch(fmt.Sprint("http://site.test/", i)).Output; got != c.text {
				r.Errorf("%s with %q and %.30q gives %s", c.charset, c.header, c.head, got)
			}
		}
	})
}

func compressed[W io.WriteCloser](writer func(io.Writer) W, text string) string {
	var out bytes.Buffer
	w := writer(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestABodyIsReadByWhatItHolds(t *testing.T) {
	withRig(t, func(r *rig) {
		for i, c := range []struct{ kind, encoding, body, want string }{
			{"application/json", "", `{"a": "<b>1</b>"}`, `{"a": "<b>1</b>"}`},
			{"text/plain", "", "<html>\r\n  source\x1b", "<html>\n  source"},
			{"application/rss+xml", "", "<rss><item/></rss>", "<rss><item/></rss>"},
			{"application/octet-stream", "", "<!DOCTYPE html><h1>A</h1>", "# A"},
			{"text/plain", "", "BMW makes cars", "BMW makes cars"},
			{"text/html", "", "%PDF-1.7\n\x00\x01", "document n5 of 11 bytes"},
			{"application/octet-stream", "", "PK\x03\x04\x00", "document n6 of 5 bytes"},
			{"application/pdf", "", "<html><p>Sign in first", "Sign in first"},
			{"text/html", "gzip", compressed(gzip.NewWriter, "<p>packed"), "packed"},
			{"text/html", "deflate", compressed(zlib.NewWriter, "<p>packed"), "packed"},
			{"text/html", "gzip", "<p>not packed", "not packed"},
			{"text/html", "", "", "[It has no text.]"},
		} {
			r.serve(fmt.Sprint("/n", i), 200, c.body, "Content-Type", c.kind, "Content-Encoding", c.encoding)
			if got := r.fetch(fmt.Sprint("http://site.test/n", i)).Output; got != c.want {
				r.Errorf("%s %q gives %q", c.kind, c.body, got)
			}
		}
		r.serve("/song", 200, "ID3"+strings.Repeat("\x00\x01", 5000))
		r.fails(r.fetch("http://site.test/song"), "audio/mpeg", "transcribe_url")
	})
}

func TestABodyWithNoEndIsBounded(t *testing.T) {
	withRig(t, func(r *rig) {
		drip := func(head, piece string, pause time.Duration) http.HandlerFunc {
			return func(w http.ResponseWriter, request *http.Request) {
				for _, err := io.WriteString(w, head); err == nil; _, err = io.WriteString(w, piece) {
					_ = http.NewResponseController(w).Flush()
					select {
					case <-request.Context().Done():
						return
					case <-time.After(pause):
					}
				}
			}
		}
		block := strings.Repeat("more\n", 100_000)
		r.Handle("/stall", drip("the start", "", time.Hour))
		r.Handle("/drip", drip("the start", ".", time.Second))
		r.Handle("/endless", drip("", block, 0))
		r.Handle("/endless.pdf", drip("%PDF-", block, 0))
		r.HandleFunc("/silent", func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
		r.serve("/bomb", 200, strings.Repeat(compressed(gzip.NewWriter, block), 2000), "Content-Encoding", "gzip", "Content-Type", "text/plain")
		r.serve("/cut", 200, "<p>the start", "Content-Length", "900")
		r.gives(r.fetch("http://site.test/stall"), "Incomplete", "sent nothing for 20s", "the start")
		r.gives(r.fetch("http://site.test/drip"), "Incomplete", "after a minute", "the start")
		r.gives(r.fetch("http://site.test/endless"), "Incomplete", "over 10 MB")
		r.gives(r.fetch("http://site.test/bomb"), "Incomplete", "over 10 MB")
		r.gives(r.fetch("http://site.test/cut"), "Incomplete", "broke off", "the start")
		r.fails(r.fetch("http://site.test/endless.pdf"), "over 40 MB")
		r.fails(r.fetch("http://site.test/silent"), "sent nothing")
	})
}

func TestRefusalsAreReportedAsSuch(t *testing.T) {
	withRig(t, func(r *rig) {
		r.env.Limit = 400
		r.serve("/gone", 404, "<h1>Lost</h1>"+repeat(500, "<p>Try %d"))
		r.serve("/busy", 429, `{"error":"slow down"}`, "Retry-After", "30", "Content-Type", "application/json")
		r.serve("/wall", 403, "<title>Just a moment...</title><script>window._cf_chl_opt={}</script>")
		r.serve("/soft", 200, "<h1>Please verify you are human</h1>")
		r.serve("/about-walls", 200, repeat(50, "<p>Step %d: a wall says: verify you are human.")+"<div class=g-recaptcha>")
		r.serve("/loop", 302, "", "Location", "/loop")
		r.serve("/file", 302, "", "Location", "ftp://site.test/a")
		r.fails(r.fetch("http://me:secret@site.test/gone"), "HTTP 404", "Lost", "!secret")
		r.fails(r.fetch("http://site.test/busy"), "HTTP 429", "30s", "slow down")
		r.fails(r.fetch("http://site.test/wall"), "blocked by a check for robots")
		r.fails(r.fetch("http://site.test/soft"), "blocked by a check for robots")
		r.gives(r.fetch("http://site.test/about-walls"), "Step 1")
		r.fails(r.fetch("http://site.test/loop"), "10 times")
		r.fails(r.fetch("http://site.test/file"), "ftp")
		r.fails(r.fetch("http://misspelt.test/"), "check the spelling")
		if r.fetch("http://site.test/gone").Untrusted != "site.test" || r.chromeEnv != nil {
			r.Error("a server's words are not marked, or Chrome was set on a wall")
		}
	})
}

func TestRedirectsOfEveryKindAreFollowedButNotInward(t *testing.T) {
	withRig(t, func(r *rig) {
		r.serve("site.test/old", 301, "", "Location", "/moved", "Set-Cookie", "seen=1")
		r.HandleFunc("site.test/moved", func(w http.ResponseWriter, request *http.Request) {
			_, _ = fmt.Fprintf(w, `<html><meta http-equiv=refresh content="0;url=http://other.test/%s/">`, request.Header.Get("Cookie"))
		})
		r.serve("other.test/seen=1/", 200, "<a href=next>Here</a>")
		r.gives(r.fetch("http://site.test/old"), "URL: http://other.test/seen=1/", "[Here](http://other.test/seen=1/next)")

		r.serve("site.test/in", 302, "", "Location", "http://nas.test/")
		r.serve("site.test/meta", 200, `<meta http-equiv=refresh content="0;url=http://nas.test/">`)
		r.world.Name("rebound.test", "203.0.113.9", "10.0.0.2")
		r.serve("rebound.test/", 302, "", "Location", "/admin", "Connection", "close")
		for _, name := range []string{"web_fetch", "web_crawl"} {
			r.fails(r.call(name, `{"url":"http://site.test/in"}`), "private address")
			r.fails(r.call(name, `{"url":"http://site.test/meta"}`), "private address")
		}
		r.fails(r.fetch("http://rebound.test/"), "private address")
		r.env.Stranger = func(string) bool { return true }
		r.fails(r.fetch("http://nas.test/"), "private address")
		r.env.Stranger, r.env.PublicOnly = nil, true
		r.fails(r.call("web_crawl", `{"url":"http://nas.test/"}`), "private address")
		if slices.Contains(r.world.Dialled(), "10.0.0.2:80") {
			r.Error("the private address was dialled")
		}
	})
}

func TestAPageThatNeedsScripts(t *testing.T) {
	withRig(t, func(r *rig) {
		r.serve("/app", 200, "<p>Loading</p><script src=app.js></script>")
		r.serve("/bare", 200, "<div id=root></div><script src=app.js></script>")
		r.serve("/plain", 200, "<p>Static")
		r.gives(r.fetch("http://site.test/app"), "Loading", "oa setup browser")
		r.fails(r.fetch("http://site.test/bare"), "scripts", "oa setup browser")
		r.env.Sealed = true
		r.fails(r.fetch("http://site.test/bare"), "Chrome could not run them: it is not available here")
		r.env.Sealed = false
		r.rendered = "<h1>Drawn</h1>"
		r.gives(r.fetch("http://site.test/plain"), "Static")
		r.gives(r.call("web_fetch", `{"url":"http://site.test/plain","render":true}`), "# Drawn")
		for host, private := range map[string]bool{"site.test": false, "nas.test": true} {
			if r.gives(r.fetch("http://"+host+"/app"), "# Drawn"); r.chromeEnv.MayBePrivate(host) != private {
				r.Errorf("for Chrome, %s may be private = %t", host, !private)
			}
		}
	})
}

func TestAddressesAsModelsWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		" <https://a.test/x> ": "https://a.test/x", "[A](https://a.test/x)": "https://a.test/x", "a.test/?to=http://b.test": "https://a.test/?to=http://b.test",
		"localhost:3000/a b?c d": "http://localhost:3000/a%20b?c%20d", "10.0.0.1": "http://10.0.0.1", "https://a.test/100%": "https://a.test/100%25",
		"": "", "weather in Oslo": "", "file:///a": "", "/tmp/a.html": "", "./a.html": "", "mailto:a@b.test": "", "javascript:f()": "", "http://": "",
	} {
		if access, _ := accessTo(text); access.URL != want {
			t.Errorf("%q is taken for %q", text, access.URL)
		}
	}
}

func TestACarriageReturnAloneEndsALine(t *testing.T) {
	withRig(t, func(r *rig) {
		r.serve("/prices", 200, "tea,4\r5,6\r\n7", "Content-Type", "text/csv")
		r.gives(r.fetch("http://site.test/prices"), "tea,4\n5,6\n7")
	})
}

func TestAStrangersPrivateHostSaysWhoCanOpenIt(t *testing.T) {
	withRig(t, func(r *rig) {
		r.env.Stranger = func(string) bool { return true }
		r.fails(r.fetch("http://nas.test/"), "private address", "name it in a message")
		r.env.PublicOnly = true
		r.fails(r.fetch("http://nas.test/"), "private address", "!name it")
	})
}

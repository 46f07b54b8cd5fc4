package web

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oa/oa/agent/tool"
)

// site serves, for each line, a page with links to the paths that follow its own.
func (r *rig) site(lines ...string) {
	for _, line := range lines {
		paths := strings.Fields(line)
		body := "<title>Page " + paths[0] + "</title><p>All about " + paths[0]
		if len(paths) > 1 {
			body += ` <a href="` + strings.Join(paths[1:], `">link</a> <a href="`) + `">link</a>`
		}
		if strings.HasSuffix(paths[0], "/") {
			paths[0] += "{$}"
		}
		r.serve(paths[0], 200, body)
	}
}

func (r *rig) crawl(path string, pages int) tool.Result {
	r.Helper()
	return r.call("web_crawl", `{"url":"http://site.test%s","max_pages":%d}`, path, pages)
}

func (r *rig) leastGap() time.Duration {
	least := time.Hour
	for i := 1; i < len(r.times); i++ {
		least = min(least, r.times[i].Sub(r.times[i-1]))
	}
	return least
}

func TestACrawlReadsEachPageOfTheSiteOnceAndItsOwnFolderFirst(t *testing.T) {
	withRig(t, func(r *rig) {
		r.site("/docs/ /about a a#x a?utm_source=x index.html logo.png /logout http://other.test/ http://site.test:81/ away old gone", "/docs/a b", "/docs/b", "/about")
		r.serve("/docs/away", 302, "", "Location", "http://other.test/")
		r.serve("/docs/old", 302, "", "Location", "/docs/b")
		result := r.crawl("/docs/", 10)
		r.gives(result, "Pages read: 4.", "All about /docs/b", "/docs/gone (HTTP 404)", "/docs/away (it redirects to another site)", "!unread")
		r.wasAsked("/robots.txt /docs/ /docs/a /docs/away /docs/old /docs/b /docs/gone /about")
		r.gives(r.crawl("/docs/", 2), "Pages read: 2.", "unread: 5, as max_pages is 2")
		r.gives(r.call("web_crawl", `{"url":"http://site.test/docs/a","depth":0}`), "Pages read: 1.")
	})
}

func TestACrawlHeedsRobots(t *testing.T) {
	withRig(t, func(r *rig) {
		r.serve("/robots.txt", 301, "", "Location", "http://other.test/rules")
		r.serve("/rules", 200, "User-agent: *\nDisallow: /private\nAllow: /private/open\n")
		r.serve("/{$}", 200, `<a href=/private>a</a><a href=/private/open>b</a><a href=/ad rel=nofollow>c</a><a href=/side>d</a><a href=/meta>e</a><a href=/header>f</a>`)
		r.site("/private/open")
		r.serve("/side", 302, "", "Location", "/private/2")
		r.serve("/meta", 200, `<meta name=robots content=nofollow><a href=/x>x</a>`)
		r.serve("/header", 200, `<a href=/y>y</a>`, "X-Robots-Tag", "none")
		r.gives(r.crawl("/", 10), "Pages read: 4.", "robots.txt forbids: 2")
		r.wasAsked("/robots.txt other.test/rules / /private/open /side /meta /header")
		r.fails(r.crawl("/private", 10), "robots.txt forbids")
	})
	for status, allowed := range map[int]bool{404: true, 403: true, 429: false, 503: false} {
		withRig(t, func(r *rig) {
			r.serve("/robots.txt", status, "User-agent: *\nDisallow: /")
			r.site("/")
			if result := r.crawl("/", 1); result.Failed == allowed || strings.HasSuffix(r.asked(), " /") != allowed {
				r.Errorf("with status %d: %s", status, result.Output)
			}
		})
	}
}

func TestCrawlsShareOnePace(t *testing.T) {
	withRig(t, func(r *rig) {
		r.site("/ /a /b", "/a", "/b")
		var crawls sync.WaitGroup
		for range 3 {
			crawls.Go(func() { r.gives(r.crawl("/", 5), "Pages read: 3.") })
		}
		if crawls.Wait(); r.leastGap() != crawlDelay.Get(nil) {
			r.Errorf("requests came %s apart", r.leastGap())
		}
	})
	withRig(t, func(r *rig) {
		r.site("/ /a /b", "/a", "/b")
		r.serve("/robots.txt", 200, "User-agent: *\nCrawl-delay: 50")
		if r.gives(r.crawl("/", 5), "Pages read: 2.", "unread: 1", "another 50s"); r.leastGap() != 50*time.Second {
			r.Errorf("requests came %s apart", r.leastGap())
		}
	})
}

func TestACrawlBacksOff(t *testing.T) {
	withRig(t, func(r *rig) {
		r.site("/ /busy", "/refusing /no/1 /no/2 /no/3 /no/4", "/closing /closed /")
		var refused atomic.Int64
		r.HandleFunc("/busy", func(w http.ResponseWriter, _ *http.Request) {
			if refused.CompareAndSwap(0, time.Now().Unix()) || time.Now().Unix() < refused.Load()+7 {
				w.Header().Set("Retry-After", "7")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			_, _ = io.WriteString(w, "in the end")
		})
		r.serve("/no/", 429, "")
		r.serve("/closed", 503, "", "Retry-After", "900")
		r.gives(r.crawl("/", 5), "Pages read: 2.", "in the end")
		r.gives(r.crawl("/refusing", 5), "unread: 1, as the site keeps failing")
		r.gives(r.crawl("/closing", 5), "unread: 2", "15m0s")
		r.asked()
		r.fails(r.crawl("/", 5), "no request for another")
		r.wasAsked("")
	})
}

func TestTrapsDoNotUseUpACrawl(t *testing.T) {
	withRig(t, func(r *rig) {
		r.serve("/{$}", 200, repeat(99, `<a href="/day?n=%d">day</a>`)+`<a href=/loop/>loop</a> <a href=/guide>guide</a>`)
		r.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path != "/robots.txt" {
				_, _ = fmt.Fprintf(w, `<html>%s <a href="loop/">on</a>`, request.URL.RequestURI())
			}
		})
		r.site("/guide /deep", "/deep")
		r.gives(r.crawl("/", 12), "All about /deep")
		if asked := r.asked(); strings.Contains(asked, "/loop/loop/loop/") {
			r.Errorf("the requests were %s", asked)
		}
		r.serve("/same/", 200, repeat(99, `<a href="/same/%d">again</a>`))
		r.gives(r.crawl("/same/", 4), "nothing new")
	})
	withRig(t, func(r *rig) {
		r.setenv("OA_WEB_CRAWL_TIME=5s")
		r.site("/ /slow /a", "/a")
		r.HandleFunc("/slow", func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
		r.gives(r.crawl("/", 5), "Pages read: 1.", "unread: 2", "time of 5s is up")
	})
}

func TestF19ACrawlFitsAndLeavesEveryPageReachable(t *testing.T) {
	withRig(t, func(r *rig) {
		const pages = 40
		r.serve("/{$}", 200, repeat(pages-1, `<a href="/p/%d">page</a>`))
		r.HandleFunc("/p/", func(w http.ResponseWriter, request *http.Request) {
			_, _ = fmt.Fprintf(w, "<h1>Title of %s</h1><p>Opening words.%s<p>Last of %[1]s", request.URL.Path, repeat(900, "<p>Line %d of a long page."))
		})
		r.gives(r.crawl("/", pages), "Pages read: 40.", "Opening words.", "http://site.test/p/38", "!page=2")
		r.env.Limit = 400
		var links []string
		for page, more := 1, true; more; page++ {
			result := r.call("web_crawl", `{"url":"http://site.test/","max_pages":%d,"page":%d}`, pages, page)
			links, more = append(links, result.Links...), strings.Contains(result.Output, fmt.Sprintf("page=%d", page+1))
		}
		if len(links) != pages || !slices.Contains(links, "http://site.test/p/38") || strings.Count(r.asked(), "robots") != 2 {
			r.Errorf("the list has %v", links)
		}
		r.gives(r.call("web_fetch", `{"url":"http://site.test/p/38","find":"last of"}`), "Last of /p/38")
	})
}

func TestACrawlTellsQueriesWithSemicolonsApart(t *testing.T) {
	withRig(t, func(r *rig) {
		r.site("/ git?p=a;a=log git?p=b;a=log", "/git")
		r.crawl("/", 10)
		r.wasAsked("/robots.txt / /git?p=a;a=log /git?p=b;a=log")
	})
}

func TestTheRoutesOfASinglePageSiteArePages(t *testing.T) {
	withRig(t, func(r *rig) {
		const menu = `<a href="#/">Home</a> <a href="#/guide">Guide</a> <a href="#!/item?id=7">Item</a> <a href="#/logout">Leave</a> <a href="#top">Top</a>`
		r.serve("/{$}", 200, repeat(200, "Shell%d ")+menu+"<script src=app.js></script>")
		r.gives(r.crawl("/", 10), "Pages read: 1.", "Not read: http://site.test/#/guide (only scripts show it")
		r.rendered = "No such route"
		r.routes = map[string]string{
			"/guide":        `<h1 id=use><a href="#/guide?id=use">Use</a></h1>The answer. <a href="#/guide/">Again</a> <a href="#/deep">Deep</a>` + menu,
			"!/item?id=7":   "A kettle",
			"/deep":         "Far down",
			"/deep?id=last": repeat(900, "<p>Line %d") + "<h2 id=last>Last</h2>",
		}
		result := r.crawl("/", 10)
		r.gives(result, "Pages read: 4.", "The answer.", "A kettle", "4. http://site.test/#/deep\nFar down", "!No such route", "!Not read")
		r.gives(r.fetch("http://site.test/#/guide"), "The answer.", "!Shell")
		r.gives(r.fetch("http://site.test/#/deep?id=last"), "## Last", "!Line")
	})
}

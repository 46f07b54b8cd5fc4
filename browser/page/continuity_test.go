package page

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/oa/oa/browser/browsertest"
)

func TestATabThatWasOpenBeforeTheDriverHasItsAddress(t *testing.T) {
	window := browsertest.Context(t)
	first := rigWith(t, window, Options{})
	first.open(`<p>Already here`)
	first.Close()
	r := rigWith(t, window, Options{Shared: true})
	if got := r.URL(); got != first.base+"/page1" {
		t.Errorf("the tab is at %s", got)
	}
	r.has(r.snapshot(), "/page1", "Already here", "!about:blank")
}

func TestTheNextPageGoesOnWhereTheLastEnded(t *testing.T) {
	r := newRig(t)
	shrink, shrunk := make(chan struct{}), make(chan struct{})
	r.mux.HandleFunc("/poll", func(http.ResponseWriter, *http.Request) { <-shrink })
	r.mux.HandleFunc("/done", func(http.ResponseWriter, *http.Request) { close(shrunk) })
	var lines strings.Builder
	for i := range 150 {
		fmt.Fprintf(&lines, "<p>Line %d.</p>", i)
	}
	r.call.Limit = 1200
	// An image is not waited for as a fetch would be.
	r.open(`<div id=banner>` + strings.Repeat("<p>Sale</p>", 20) + `</div>` + lines.String() +
		`<script>onload = () => setTimeout(() => Object.assign(new Image(), {src: '/poll', onerror() { banner.remove(); fetch('/done') }}))</script>`)
	all := r.snapshot()
	close(shrink)
	<-shrunk
	r.call.Page = 2
	all += r.snapshot()
	for i := range 150 {
		if n := strings.Count(all, fmt.Sprintf("Line %d.", i)); n != 1 {
			t.Errorf("line %d came %d times", i, n)
		}
	}
	r.call.Page = 1
	r.has(r.snapshot(), "!Sale")
}

func TestWordsGoInWholeWhereNoKeyIsMissed(t *testing.T) {
	if got, want := pieces("ann.lee@b.org, 42 Jetty", true), []string{"a", "nn.lee@b.org", ",", " ", "4", "2", " ", "Jett", "y"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	r := newRig(t)
	r.open(`<label>Tags <input onkeydown="if (event.key == ',') { did(value); value = ''; return false }"></label>
		<label>Digits <input id=digits onkeypress="return /\d/.test(event.key)"></label><label>Street <input id=street value=old></label>
		<p id=code><input aria-label=Code size=1><input size=1><input size=1><input size=1></p><script>code.oninput = e => e.target.nextSibling?.focus()</script>`)
	r.fill("Tags", "green,yellow,")
	r.did("green,yellow")
	r.has(r.fill("Digits", "abcdef"), "did not keep")
	r.fill("Code", "WXYZ")
	r.fill("Street", "12 Upper Jetty Road, St. Ives")
	r.is(`[digits.value, [...code.children].map(i => i.value), street.value]`, ",W,X,Y,Z,12 Upper Jetty Road, St. Ives")
}

func TestAPageThatRunsNoScriptsSettles(t *testing.T) {
	r := newRig(t)
	r.mux.HandleFunc("/sandboxed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox")
		fmt.Fprint(w, `<!DOCTYPE html><details><summary>More</summary>Inside</details>`)
	})
	r.ok(r.Navigate(t.Context(), r.call, r.base+"/sandboxed"))
	r.has(r.click("More"), "Inside")
}

func TestUnsavedDownloadsAreBounded(t *testing.T) {
	r := newRig(t)
	r.mux.HandleFunc("/file", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=part"+req.URL.RawQuery+".txt")
		fmt.Fprint(w, "content")
	})
	r.open(`<p>Files`)
	for i := range mostUnsaved + 2 {
		r.ok(r.Navigate(t.Context(), r.call, fmt.Sprint(r.base, "/file?", i)))
	}
	for i := range mostUnsaved {
		r.has(r.ok(r.Download(t.Context(), r.call, Transfer{Folder: t.TempDir()})), fmt.Sprint("part", mostUnsaved+1-i))
	}
	r.has(r.fails(nil)(r.Download(t.Context(), r.call, Transfer{Folder: t.TempDir()})), "sent no file")
}

func TestWhatAKeyPutsOffToLaterFramesIsCaught(t *testing.T) {
	r := newRig(t)
	r.open(`<p id=out></p><script>const raf = requestAnimationFrame.bind(window); (function loop() { raf(loop) })()
		onkeyup = e => raf(() => raf(() => out.textContent = 'Got ' + e.key))</script>`)
	for _, key := range []string{"Escape", "F2", "ArrowLeft", "F4"} {
		r.has(r.ok(r.Press(t.Context(), r.call, "", key)), "Got "+key)
	}
}

func TestALookWaitsForAPageThatAPersonHasOpened(t *testing.T) {
	window := browsertest.Context(t)
	r := rigWith(t, window, Options{Shared: true})
	r.open("Start")
	r.mux.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(400 * time.Millisecond) })
	r.serve("/app", `<script src=/slow></script><body><script>fetch("/slow?data").then(() => document.body.append("Ready"))</script>`)
	for _, driver := range []string{"old", "new"} {
		_, err := cdp.Call(t.Context(), window.Tabs()[0], cdppage.Navigate, cdppage.NavigateParams{URL: r.base + "/app?" + driver})
		if err != nil {
			t.Fatal(err)
		}
		looker := r
		if driver == "new" {
			r.Close()
			looker = rigWith(t, window, Options{Shared: true})
		}
		r.has(looker.snapshot(), "/app?"+driver, "Ready")
	}
}

package share

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/gofrs/flock"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/browser/chrome"
)

func blankSite(t *testing.T, requests *atomic.Int32) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path == "/out" {
			w.Header().Set("Clear-Site-Data", `"cookies", "storage"`)
		}
		fmt.Fprint(w, "<!doctype html><title>", r.Header.Get("Cookie"), "</title>")
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func windowWith(t *testing.T, file string) (*window, []string) {
	t.Helper()
	s := adminOf(t, callerWith(t, Identity{}))
	must(t, s.write([]byte(file)))
	w, warnings, err := openWindow(t.Context(), browsertest.Browser(t), s, nil)
	must(t, err)
	t.Cleanup(func() { _ = w.close() })
	return w, warnings
}

// runAt returns the value of a script on a page.
func runAt(t *testing.T, w *window, address, script string) string {
	t.Helper()
	tab := w.context.Tabs()[0]
	must(t, visit(t.Context(), tab, address))
	loaded := `new Promise(done => document.readyState === "complete" ? done() : onload = done)`
	result, err := cdp.Call(t.Context(), tab, runtime.Evaluate, runtime.EvaluateParams{Expression: loaded + ".then(() => " + script + ").then(String)", AwaitPromise: new(true)})
	must(t, err)
	return strings.Trim(string(result.Result.Value), `"`)
}

func TestSignInGoesIntoAWindowAndBack(t *testing.T) {
	var requests atomic.Int32
	site, unvisited := blankSite(t, &requests), blankSite(t, &requests)
	w, warnings := windowWith(t, fmt.Sprintf(`{"cookies":[
		{"name":"sid","value":"one","domain":"127.0.0.1","httpOnly":true,"sameSite":"lax"},
		{"name":"__Host-wrong","value":"two","domain":".shop.test"},
		{"name":"chip","value":"three","domain":".shop.test","secure":true,"sameSite":"None","partitionKey":"https://top.test"}],
	"origins":[
		{"origin":%q,"localStorage":[{"name":"token","value":"four"},{"name":"stale","value":"five"}]},
		{"origin":%q,"localStorage":[{"name":"kept","value":"six"}],"indexedDB":[{"name":"seven"}]}]}`, site, unvisited))
	if len(warnings) != 1 || !strings.Contains(warnings[0], ": __Host-wrong.") || requests.Load() != 0 {
		t.Errorf("warnings %q, and %d requests before any page was asked for", warnings, requests.Load())
	}
	if got := runAt(t, w, site, `[document.title, document.cookie, localStorage.token, history.length]`); got != "sid=one,,four,2" {
		t.Errorf("the page sees %s", got)
	}
	runAt(t, w, site, `(localStorage.token = "é😀", delete localStorage.stale, sessionStorage.brief = "no", document.cookie = "made=eight")`)
	// What an origin stored must be saved although no tab is on it any more.
	runAt(t, w, "about:blank", "0")
	must(t, w.close())
	saved, _, err := w.signIn.read()
	must(t, err)
	if got := slices.Sorted(slices.Values(saved.values())); !slices.Equal(got, []string{"eight", "one", "six", "three", "é😀"}) {
		t.Errorf("saved %q", got)
	}
	for _, part := range []string{`"partitionKey": "https://top.test"`, `"seven"`, `"sameSite": "Lax"`} {
		if !strings.Contains(string(saved.encode()), part) {
			t.Errorf("%s is lost", part)
		}
	}
}

func TestSignOutByHeaderIsSaved(t *testing.T) {
	site := blankSite(t, new(atomic.Int32))
	w, _ := windowWith(t, fmt.Sprintf(`{"cookies":[{"name":"sid","value":"one","domain":"127.0.0.1"}],
		"origins":[{"origin":%q,"localStorage":[{"name":"token","value":"two"}]}]}`, site))
	runAt(t, w, site+"/out", "0")
	must(t, w.close())
	if saved, standing, err := w.signIn.read(); standing != Missing {
		t.Errorf("%s: %+v, %v", standing, saved, err)
	}
}

func TestWindowDoesNotOverwriteANewerPrepare(t *testing.T) {
	w, _ := windowWith(t, oldState)
	s := w.signIn
	s.Prepare = prepares
	_, err := s.ready(t.Context(), callerWith(t, Identity{}), shell(t), true)
	must(t, err)
	runAt(t, w, blankSite(t, new(atomic.Int32)), `document.cookie = "late=1"`)
	fails(t, w.save(), "prepared afresh")
	if file, _ := os.ReadFile(s.path); !strings.Contains(string(file), "newsecretvalue") {
		t.Errorf("the file holds %s", file)
	}
}

func TestClosingDuringAPrepareSaysWhatIsNotSaved(t *testing.T) {
	w, _ := windowWith(t, oldState)
	preparing := flock.New(w.signIn.lockPath())
	must(t, preparing.Lock())
	defer preparing.Close()
	runAt(t, w, blankSite(t, new(atomic.Int32)), `document.cookie = "late=1"`)
	fails(t, w.close(), "not saved")
}

func TestSavingRunsNoPageOfASiteWithAServiceWorker(t *testing.T) {
	var pages atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/worker.js":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, `onfetch = e => e.respondWith(fetch(e.request))`)
		case "/":
			pages.Add(1)
			fmt.Fprint(w, "<!doctype html>")
		}
	}))
	defer site.Close()
	w, _ := windowWith(t, oldState)
	runAt(t, w, site.URL, `navigator.serviceWorker.register("worker.js").then(() => navigator.serviceWorker.ready).then(() => localStorage.token = "kept")`)
	runAt(t, w, "about:blank", "0")
	must(t, w.save())
	if saved := savedValues(w); !slices.Contains(saved, "kept") || pages.Load() != 1 || len(w.context.Tabs()) != 1 {
		t.Errorf("saved %q, with %d requests and %d tabs", saved, pages.Load(), len(w.context.Tabs()))
	}
}

func TestShowGetsPastWhatBlocksATab(t *testing.T) {
	site := blankSite(t, new(atomic.Int32))
	for name, block := range map[string]func(tab *chrome.Session){
		"a dialog": func(tab *chrome.Session) {
			opened := make(chan struct{}, 1)
			defer chrome.On(tab, page.JavascriptDialogOpening, func(page.EventJavascriptDialogOpening) { nudge(opened) })()
			chrome.Send(tab, runtime.Evaluate, runtime.EvaluateParams{Expression: "confirm('Sure?')"})
			<-opened
		},
		"a crash": func(tab *chrome.Session) {
			crashed := make(chan struct{}, 1)
			defer chrome.On(tab, inspector.TargetCrashed, func(inspector.EventTargetCrashed) { nudge(crashed) })()
			chrome.Send(tab, page.Crash, cdp.Empty{})
			<-crashed
		},
		"a script with no end": func(tab *chrome.Session) {
			chrome.Send(tab, runtime.Evaluate, runtime.EvaluateParams{Expression: "for (;;);"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := windowWith(t, oldState)
			runAt(t, w, site, "0")
			block(w.context.Tabs()[0])
			if warnings, err := w.show(t.Context(), screen{}, site+"/next"); err != nil || warnings != nil {
				t.Fatal(warnings, err)
			}
			if tabs := w.describe(t.Context()).Tabs; len(tabs) != 1 || tabs[0].URL != site+"/next" {
				t.Errorf("tabs: %+v", tabs)
			}
		})
	}
}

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
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/storage"
	"github.com/gofrs/flock"

	"github.com/oa/oa/browser/chrome"
)

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(30 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("gave up waiting for ", what)
		}
	}
}

func savedValues(w *window) []string {
	saved, _, _ := w.signIn.read()
	return slices.Sorted(slices.Values(saved.values()))
}

// awaitSaved asks for no save, so the window has to notice by itself.
func awaitSaved(t *testing.T, w *window, value string) {
	t.Helper()
	await(t, value+" to be saved", func() bool { return slices.Contains(savedValues(w), value) })
}

func start(w *window, script string) {
	chrome.Send(w.context.Tabs()[0], runtime.Evaluate, runtime.EvaluateParams{Expression: script})
}

func TestWhatAPageStoresAsItLeavesIsSaved(t *testing.T) {
	site := blankSite(t, new(atomic.Int32))
	elsewhere := strings.Replace(blankSite(t, new(atomic.Int32)), "127.0.0.1", "localhost", 1)
	w, _ := windowWith(t, oldState)
	arrived := make(chan struct{}, 1)
	chrome.On(w.context.Tabs()[0], page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.SecurityOrigin == elsewhere {
			nudge(arrived)
		}
	})
	ways := []string{`localStorage.token = %q; location = %q`, `onpagehide = () => localStorage.token = %q; location = %q`}
	for round := range 6 {
		token := fmt.Sprint("token", round)
		runAt(t, w, site, "0")
		start(w, fmt.Sprintf(ways[round%2], token, elsewhere))
		<-arrived
		awaitSaved(t, w, token)
	}
}

func TestSignOutOnTheWayToAnotherSiteIsSaved(t *testing.T) {
	elsewhere := blankSite(t, new(atomic.Int32))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/out" {
			w.Header().Set("Clear-Site-Data", `"storage"`)
			http.Redirect(w, r, elsewhere, http.StatusSeeOther)
		}
	}))
	defer site.Close()
	w, _ := windowWith(t, oldState)
	runAt(t, w, site.URL, `localStorage.token = "in"`)
	awaitSaved(t, w, "in")
	runAt(t, w, site.URL+"/out", "0")
	must(t, w.close())
	if got := savedValues(w); slices.Contains(got, "in") {
		t.Errorf("saved %q", got)
	}
}

func TestManySitesAndLongItemsAreKept(t *testing.T) {
	site, long := blankSite(t, new(atomic.Int32)), strings.Repeat("x", 2<<20)
	file := state{Origins: []origin{{Origin: site, LocalStorage: []item{{"cache", long}}}}}
	for i := range 18 {
		file.Origins = append(file.Origins, origin{Origin: fmt.Sprint("http://localhost:", 20000+i), LocalStorage: []item{{"token", "kept"}}})
	}
	w, warnings := windowWith(t, string(file.encode()))
	runAt(t, w, site, `localStorage.token = "new"`)
	must(t, w.close())
	if got := savedValues(w); len(got) != 20 || !slices.Contains(got, long) || warnings != nil {
		t.Errorf("%d values are saved, with the warnings %q", len(got), warnings)
	}
}

func TestStorageThatDoesNotFitIsWarnedOf(t *testing.T) {
	site := blankSite(t, new(atomic.Int32))
	_, warnings := windowWith(t, string(state{Origins: []origin{{Origin: site, LocalStorage: []item{{"cache", strings.Repeat("x", 11<<20)}}}}}.encode()))
	if len(warnings) != 1 || !strings.Contains(warnings[0], site+" was not restored: there is no room") {
		t.Errorf("%.200q", warnings)
	}
}

func TestCookieThatAScriptSetsWithNoRequestIsSaved(t *testing.T) {
	for name, setUp := range map[string]string{"with a cookie store": "0", "as on plain HTTP": "delete globalThis.cookieStore"} {
		t.Run(name, func(t *testing.T) {
			w, _ := windowWith(t, oldState)
			inJarsWorld := page.AddScriptToEvaluateOnNewDocumentParams{Source: setUp, WorldName: "oa-jar"}
			_, err := cdp.Call(t.Context(), w.context.Tabs()[0], page.AddScriptToEvaluateOnNewDocument, inJarsWorld)
			must(t, err)
			runAt(t, w, blankSite(t, new(atomic.Int32)), "0")
			// Only the first few could ride on a save that the page's loading began.
			for round := range 4 {
				start(w, fmt.Sprintf(`document.cookie = "sid=round%d"`, round))
				awaitSaved(t, w, fmt.Sprint("round", round))
			}
		})
	}
}

func TestIdleWindowIsLeftAlone(t *testing.T) {
	w, _ := windowWith(t, oldState)
	runAt(t, w, blankSite(t, new(atomic.Int32)), `localStorage.token = "in"`)
	runAt(t, w, blankSite(t, new(atomic.Int32)), "0")
	awaitSaved(t, w, "in")
	await(t, "the saves to end", func() bool {
		// Each save leaves its own result.
		last := w.keeper.trouble.Load()
		time.Sleep(3 * saveDelay)
		return w.keeper.trouble.Load() == last
	})
}

func TestSaveThatWasHeldUpIsTriedAgain(t *testing.T) {
	w, _ := windowWith(t, oldState)
	preparing := flock.New(w.signIn.lockPath())
	must(t, preparing.Lock())
	defer preparing.Close()
	runAt(t, w, blankSite(t, new(atomic.Int32)), `document.cookie = "late=one"`)
	// Each try leaves its own error, and those that the page's loading began are over after a few.
	for range 4 {
		last := w.keeper.trouble.Load()
		await(t, "another try", func() bool { return w.keeper.trouble.Load() != last && w.trouble() != nil })
	}
	must(t, preparing.Unlock())
	awaitSaved(t, w, "one")
}

func TestLostCookiesAreNoSignOut(t *testing.T) {
	site := blankSite(t, new(atomic.Int32))
	w, _ := windowWith(t, `{"cookies":[{"name":"sid","value":"one","domain":"127.0.0.1","httpOnly":true}]}`)
	for range 2 {
		// A restart of the network process does the same.
		_, err := cdp.Call(t.Context(), w.context.Browser, storage.ClearCookies, storage.ClearCookiesParams{BrowserContextID: w.context.ID})
		must(t, err)
		must(t, w.save())
		file, _ := os.ReadFile(w.signIn.path)
		if got := runAt(t, w, site, "document.title"); got != "sid=one" || !slices.Equal(savedValues(w), []string{"one"}) {
			t.Fatalf("the site is sent %q, and the file holds %s", got, file)
		}
	}
}

// Chrome hands a page's past messages only to the first who turns its Runtime events on.
func TestEarlierConsoleMessagesAreLeftForTheAgent(t *testing.T) {
	w, _ := windowWith(t, oldState)
	runAt(t, w, blankSite(t, new(atomic.Int32)), `console.error("broken")`)
	var messages atomic.Int32
	tab := w.context.Tabs()[0]
	chrome.On(tab, runtime.ConsoleAPICalled, func(runtime.EventConsoleAPICalled) { messages.Add(1) })
	chrome.Send(tab, runtime.Enable, cdp.Empty{})
	await(t, "the message", func() bool { return messages.Load() == 1 })
}

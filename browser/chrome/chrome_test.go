package chrome_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/browser/chrome"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

func site(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><script>seen = window.early</script>")
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func open(t *testing.T, c *chrome.Context, address string) *chrome.Session {
	t.Helper()
	tab, err := c.NewTab(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := cdp.Call(t.Context(), tab, page.Enable, page.EnableParams{}); err != nil {
		t.Fatal(err)
	}
	loaded := cdp.Events(t.Context(), tab, page.LoadEventFired)
	if r, err := cdp.Call(t.Context(), tab, page.Navigate, page.NavigateParams{URL: address}); err != nil || r.ErrorText != "" {
		t.Fatal(r.ErrorText, err)
	}
	for range loaded {
		break
	}
	return tab
}

func eval(t *testing.T, tab *chrome.Session, script string) string {
	t.Helper()
	r, err := cdp.Call(t.Context(), tab, runtime.Evaluate, runtime.EvaluateParams{Expression: script, AwaitPromise: new(true), UserGesture: new(true)})
	if err != nil || r.ExceptionDetails != nil {
		t.Fatal(script, r.ExceptionDetails, err)
	}
	return string(r.Result.Value)
}

func TestContextsShareNothing(t *testing.T) {
	address := site(t)
	first, second := open(t, browsertest.Context(t), address), open(t, browsertest.Context(t), address)
	eval(t, first, `document.cookie = "who=ann"; localStorage.who = "ann"`)
	if got := eval(t, second, `document.cookie + localStorage.length`); got != `"0"` {
		t.Errorf("the other context sees %s", got)
	}
}

func TestAPopUpWaitsForItsWatcher(t *testing.T) {
	c, address := browsertest.Context(t), site(t)
	opener, loaded := open(t, c, address), make(chan *chrome.Session, 4)
	c.Watch(func(tab *chrome.Session) {
		chrome.Send(tab, page.Enable, page.EnableParams{})
		chrome.Send(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: "window.early = 7"})
		chrome.On(tab, page.LoadEventFired, func(page.EventLoadEventFired) { loaded <- tab })
	})
	eval(t, opener, `void open("/other")`)
	if got := eval(t, <-loaded, "seen"); got != "7" {
		t.Errorf("the pop-up's first script saw %s", got)
	}
}

func TestACallEndsWithItsTabOrBrowser(t *testing.T) {
	b := browsertest.Launch(t, browsertest.Options(t))
	never := runtime.EvaluateParams{Expression: "new Promise(f => window.keep = f)", AwaitPromise: new(true)}
	first, second := open(t, b.Default(), site(t)), open(t, b.Default(), site(t))
	closing, dying := chrome.Send(first, runtime.Evaluate, never), chrome.Send(second, runtime.Evaluate, never)
	chrome.Send(first, page.Close, cdp.Empty{})
	if _, err := closing.Wait(t.Context()); err == nil {
		t.Error("a call on a closed tab succeeded")
	}
	<-first.Done()
	b.Kill()
	if _, err := dying.Wait(t.Context()); err == nil || !errors.Is(second.Err(), chrome.ErrGone) {
		t.Errorf("after a kill: %v and %v", err, second.Err())
	}
}

func TestABrowserDoesNotOutliveItsPipe(t *testing.T) {
	b := browsertest.Launch(t, browsertest.Options(t))
	tab := open(t, b.Default(), site(t))
	if err := b.DropPipe(); err != nil {
		t.Fatal(err)
	}
	<-b.Stopped()
	if _, err := cdp.Call(t.Context(), tab, runtime.Evaluate, runtime.EvaluateParams{Expression: "1"}); !errors.Is(err, chrome.ErrGone) {
		t.Errorf("a call gave %v", err)
	}
}

package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/feature"
)

//go:embed render.js
var renderScript string

const (
	maxRenders = 3
	// renderLinger keeps Chrome for the next page of the same errand.
	renderLinger = 30 * time.Second
	// A page has settled when neither it nor its requests have stirred for renderQuiet. One that never does is read after renderPatience.
	renderQuiet    = 400 * time.Millisecond
	renderPatience = 8 * time.Second
	maxRenderBytes = 16 << 20
)

var errCrashed = errors.New("the page crashed")

// Render returns a page as its scripts leave it, and the address where it ended. It is loaded with no
// sign-in, in a context that is thrown away, and reaches what browser_action would. The caller has asked the gate.
func (s *Service) Render(ctx context.Context, c *feature.Caller, env *tool.Env, address string) (html, finalURL string, err error) {
	to, err := parseWebAddress(address)
	if err != nil {
		return "", "", err
	}
	select {
	case s.renders <- struct{}{}:
		defer func() { <-s.renders }()
	case <-ctx.Done():
		return "", "", ctx.Err()
	}
	b, release, err := s.acquire(ctx, c, false, "")
	if err != nil {
		return "", "", err
	}
	defer time.AfterFunc(min(renderLinger, idleTime.Get(c.Settings)), release)
	p, err := startProxy(c.Getenv, s.Network, env.PublicOnly)
	if err != nil {
		return "", "", err
	}
	defer p.close()

	limit := loadTimeout.Get(c.Settings)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s did not finish loading in %v", to.Host, limit))
	defer cancel()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	tabs, err := p.newContext(ctx, b)
	if err != nil {
		return "", "", err
	}
	defer dispose(tabs)
	tabs.Prepare(p.trails.follow)
	chrome.Send(b.Session, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: tabs.ID})
	open := tabs.Tabs()
	if len(open) == 0 {
		return "", "", chrome.ErrGone
	}
	r := watchRendering(open[0], fail)
	done := p.trails.steer(to, env.MayBePrivate(to.Host))
	err = r.navigate(ctx, to.String())
	if done(); err == nil {
		html, finalURL, err = r.read(ctx, min(renderPatience, limit/2))
	}
	switch {
	case err == nil:
		return html, finalURL, nil
	case ctx.Err() != nil:
		return "", "", context.Cause(ctx)
	}
	return "", "", explainFailure(err, p.takeFailures())
}

// A rendering is a tab with a count of the requests that may still change its page.
type rendering struct {
	tab *chrome.Session

	mu      sync.Mutex
	pending map[network.RequestID]bool
	// stirred is when one last began or ended.
	stirred time.Time
}

func watchRendering(tab *chrome.Session, fail context.CancelCauseFunc) *rendering {
	r := &rendering{tab: tab, pending: map[network.RequestID]bool{}}
	note := func(id network.RequestID, begins bool) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if begins || r.pending[id] {
			r.stirred = time.Now()
		}
		if delete(r.pending, id); begins {
			r.pending[id] = true
		}
	}
	chrome.On(tab, network.RequestWillBeSent, func(e network.EventRequestWillBeSent) {
		switch e.Type {
		case network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeXHR, network.ResourceTypeFetch:
			// Another frame's request may end in a session of its own.
			if e.FrameID == cdp.FrameID(tab.Target.TargetID) {
				note(e.RequestID, true)
			}
		default:
		}
	})
	chrome.On(tab, network.LoadingFinished, func(e network.EventLoadingFinished) { note(e.RequestID, false) })
	chrome.On(tab, network.LoadingFailed, func(e network.EventLoadingFailed) { note(e.RequestID, false) })
	chrome.On(tab, cdppage.JavascriptDialogOpening, func(e cdppage.EventJavascriptDialogOpening) {
		chrome.Send(tab, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: e.Type == cdppage.DialogTypeBeforeunload})
	})
	chrome.On(tab, cdp.Event[cdp.Empty]{Method: inspector.TargetCrashed.Method}, func(cdp.Empty) { fail(errCrashed) })
	return r
}

func (r *rendering) navigate(ctx context.Context, address string) error {
	// Its reply shows that the events which were asked for are on.
	if _, err := cdp.Call(ctx, r.tab, cdppage.Enable, cdppage.EnableParams{}); err != nil {
		return err
	}
	result, err := cdp.Call(ctx, r.tab, cdppage.Navigate, cdppage.NavigateParams{URL: address})
	switch {
	case err != nil:
		return err
	case result.IsDownload:
		return fmt.Errorf("%s is a file to download, not a page", address)
	case result.ErrorText != "":
		return fmt.Errorf("%s did not load: %s", address, result.ErrorText)
	}
	return nil
}

func (r *rendering) quiet() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.pending) == 0 && time.Since(r.stirred) >= renderQuiet
}

// read tries again where the page moves on to another as it is being read.
func (r *rendering) read(ctx context.Context, patience time.Duration) (html, address string, err error) {
	deadline := time.Now().Add(patience)
	for {
		html, address, err = r.serialise(ctx, max(time.Until(deadline), 0))
		switch late := time.Now().After(deadline); {
		case ctx.Err() != nil, r.tab.Err() != nil, err != nil && late:
			return "", "", err
		case err != nil:
			time.Sleep(renderQuiet / 8)
		case !late && !r.quiet():
		case !strings.HasPrefix(address, "http"):
			return "", "", errors.New("the page moved on to one that did not load: net::ERR_FAILED")
		default:
			return html, address, nil
		}
	}
}

func (r *rendering) serialise(ctx context.Context, patience time.Duration) (html, address string, err error) {
	// In a world of its own, the script meets none of the page's changes to the built-in objects.
	world, err := cdp.Call(ctx, r.tab, cdppage.CreateIsolatedWorld, cdppage.CreateIsolatedWorldParams{FrameID: cdp.FrameID(r.tab.Target.TargetID), WorldName: "oa-render"})
	if err != nil {
		return "", "", err
	}
	result, err := cdp.Call(ctx, r.tab, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("(%s)(%d, %d).then(p => ({url: p.url, html: p.html.slice(0, %d)}))", renderScript, renderQuiet.Milliseconds(), patience.Milliseconds(), maxRenderBytes),
		ContextID:  world.ExecutionContextID, AwaitPromise: new(true), ReturnByValue: new(true),
	})
	if err != nil {
		return "", "", err
	}
	if result.ExceptionDetails != nil {
		return "", "", errors.New("the page could not be read")
	}
	var read struct{ HTML, URL string }
	err = json.Unmarshal(result.Result.Value, &read)
	return read.HTML, read.URL, err
}

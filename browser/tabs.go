package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/chrome/jar"
	"github.com/oa/oa/browser/page"
	"github.com/oa/oa/internal/feature"
)

// tabs are a visit's context while it is open.
type tabs struct {
	context *chrome.Context
	driver  *page.Driver
	// release gives the browser back. It is nil for the shared window's.
	release func()
	// proxy and keeper are nil in a context of the owner's.
	proxy  *proxy
	keeper *keeper
	// settings are those that their browser was started with.
	settings string
	// asked is the address that a call last opened.
	asked string
	// renumbered is set while the model has references only from the tabs before these, which now name other elements.
	renumbered bool
}

func settingsOf(c *feature.Caller) string {
	return fmt.Sprint(headless.Get(c.Settings), program.Get(c.Settings))
}

// furnish gives a visit working tabs. If they are new and the call needs a page, it returns the one to open again.
func (s *Service) furnish(ctx context.Context, c *call, v *visit) (lastPage bookmark, err error) {
	settings := settingsOf(c.caller)
	// Another browser would cost the page and what was typed in it, so it waits for a call that leaves the page anyway.
	outdated := v.tabs != nil && v.window == nil && v.tabs.settings != settings
	if t := v.tabs; t != nil && !t.broken() && (!outdated || c.do != navigate || c.to.relative != "") {
		if outdated {
			c.note("The change to %s or %s takes effect with the next navigate.", headless.Name(), program.Name())
		}
		t.driver.SetLimits(actionTimeout.Get(c.caller.Settings), loadTimeout.Get(c.caller.Settings))
		return lastPage, nil
	}
	v.shut()
	if v.key.session != "" {
		pruneSignIns(s.host.Home, keepSignIns.Get(c.caller.Settings))
		if namesPage := c.do == newTab || c.to != nil && c.to.relative == ""; !namesPage {
			if lastPage = v.recall().Bookmark; lastPage.URL == "" {
				return lastPage, errNoPage
			}
		}
	}
	t := &tabs{context: v.window, settings: settings}
	defer func() {
		if v.tabs = t; err != nil {
			kept := v.kept
			v.shut()
			v.kept = kept
		}
	}()
	switch {
	case v.window != nil && v.identity != "":
		c.note("This is the owner's shared window, signed in as %s.", v.identity)
	case v.window != nil:
		c.note("This is the owner's shared window.")
	case v.key.profile != "":
		var b *chrome.Browser
		if b, t.release, err = s.acquire(ctx, c.caller, !headless.Get(c.caller.Settings), v.key.profile); err == nil {
			t.context = b.Default()
		}
	default:
		err = s.openOwn(ctx, c, v, t)
	}
	if err == nil {
		err = os.MkdirAll(c.scratch, 0o700)
	}
	if err == nil {
		t.driver, err = page.New(t.context, page.Options{
			Scratch: c.scratch, Shared: v.window != nil, Patience: actionTimeout.Get(c.caller.Settings), Load: loadTimeout.Get(c.caller.Settings),
		})
	}
	return lastPage, err
}

func (s *Service) openOwn(ctx context.Context, c *call, v *visit, t *tabs) (err error) {
	// The browser is taken first, or it might stop with the context that gives way.
	b, release, err := s.acquire(ctx, c.caller, !headless.Get(c.caller.Settings), "")
	if err != nil {
		return err
	}
	t.release = release
	if err := s.makeRoom(v, maxContexts.Get(c.caller.Settings)); err != nil {
		return err
	}
	if t.proxy, err = startProxy(c.caller.Getenv, s.Network, c.env.PublicOnly); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, 6*answerLimit, errStuck)
	defer cancel()
	if t.context, err = t.proxy.newContext(ctx, b); err != nil {
		return err
	}
	kept := v.recall()
	if err := jar.Restore(ctx, t.context, kept.State); err != nil {
		return fmt.Errorf("put the sign-ins back: %w; try again, or drop them with action sign_out", err)
	}
	t.context.Prepare(t.proxy.trails.follow)
	path := v.path
	if keepSignIns.Get(c.caller.Settings) <= 0 {
		path = ""
	}
	t.keeper = keep(path, t.context, *kept)
	return nil
}

// close returns what a context of the conversation's own held. It copes with tabs that are half made.
func (t *tabs) close() (kept *signIn) {
	if t.keeper != nil {
		kept = new(t.keeper.stop())
	}
	if t.driver != nil {
		t.driver.Close()
	}
	if t.proxy != nil {
		if t.context != nil {
			dispose(t.context)
		}
		t.proxy.close()
	}
	if t.release != nil {
		t.release()
	}
	return kept
}

func (t *tabs) broken() bool {
	return t.context.Browser.Err() != nil || t.keeper != nil && t.keeper.emptied.Load()
}

func (t *tabs) steer(to *url.URL, mayBePrivate bool) (done func()) {
	if t.proxy == nil {
		return func() {}
	}
	return t.proxy.trails.steer(to, mayBePrivate)
}

// remember saves the sign-ins, and the page to come back to. Unless it is urgent or either is known to have changed, the
// call does not wait for that: all that it could find is a cookie which a script has set.
func (t *tabs) remember(urgent bool) error {
	if t.keeper == nil {
		return nil
	}
	if shown, err := url.Parse(t.driver.URL()); err == nil && strings.HasPrefix(shown.Scheme, "http") {
		moved := t.keeper.mark(bookmark{URL: shown.String(), Private: t.proxy.guard.Inside(shown) && t.proxy.trails.mayBePrivate(hostPort(shown))})
		urgent = urgent || moved
	}
	if urgent || t.keeper.stale.Load() {
		return t.keeper.save()
	}
	go func() { logFailure(t.keeper.save()) }()
	return nil
}

var errStuck = errors.New("the browser does not answer")

// watch ends a call on a browser that has frozen as a whole, which no page's timeout would. One that oa may end is ended.
func (t *tabs) watch(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(answerLimit / 4):
			}
			if b := t.context.Browser; !answers(b) && b.Err() == nil {
				if t.release != nil {
					b.Kill()
				}
				cancel(errStuck)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// sweep removes what a killed daemon left: profiles, and downloads that nobody saved.
func sweep(scratch string) {
	chrome.Sweep(scratch)
	logFailure(os.RemoveAll(scratch))
}

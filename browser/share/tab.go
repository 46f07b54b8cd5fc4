package share

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/browser/chrome"
)

// settle waits until the page has taken all that was sent to it. A navigation that overtook those commands would lose them.
func settle(ctx context.Context, tab *chrome.Session) error {
	_, err := cdp.Call(ctx, tab, page.Enable, page.EnableParams{})
	return err
}

// settleSoon is for a site's page, which may hang or show a dialog. It reports whether the page answered.
func settleSoon(ctx context.Context, tab *chrome.Session) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return settle(ctx, tab) == nil
}

// unblocked returns the tab, or a blank one in its place if its page would hold up a navigation.
func unblocked(ctx context.Context, in *chrome.Context, tab *chrome.Session) (*chrome.Session, error) {
	if settleSoon(ctx, tab) {
		return tab, nil
	}
	// The new one comes first, since a window closes with its last tab.
	fresh, err := in.NewTab(ctx)
	if err != nil {
		return nil, err
	}
	chrome.Send(in.Browser.Session, target.CloseTarget, target.CloseTargetParams{TargetID: tab.Target.TargetID})
	// Until a hung process has gone, Chrome may put the site's next page into it.
	select {
	case <-tab.Done():
	case <-ctx.Done():
	}
	return fresh, settle(ctx, fresh)
}

// visit returns once the tab shows the address. The tab's Page events must be on.
func visit(ctx context.Context, tab *chrome.Session, address string) error {
	shown := make(chan struct{}, 1)
	defer chrome.On(tab, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ParentID == "" {
			nudge(shown)
		}
	})()
	result, err := cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: address})
	switch {
	case err != nil || result.IsDownload:
		return err
	case result.ErrorText != "":
		return errors.New(result.ErrorText)
	case result.LoaderID == "":
		// Only the fragment changed.
		return nil
	}
	select {
	case <-shown:
		return nil
	case <-tab.Done():
		return tab.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

package share

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"

	"github.com/oa/oa/browser/chrome"
)

// restoreCookies returns the names of those that Chrome would not take.
func restoreCookies(ctx context.Context, into *chrome.Context, cookies []cookie) (refused []string, err error) {
	live := slices.DeleteFunc(slices.Clone(cookies), func(c cookie) bool { return c.expired(time.Now()) })
	// They go one by one, since Chrome refuses a whole list for one of them.
	var sent []chrome.Pending[cdp.Empty]
	for _, c := range live {
		param := &network.CookieParam{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly,
			SameSite: network.CookieSameSite(c.SameSite), Expires: cdp.TimeSinceEpoch(max(c.Expires, 0)),
		}
		if c.PartitionKey != "" {
			param.PartitionKey = &network.CookiePartitionKey{TopLevelSite: c.PartitionKey, HasCrossSiteAncestor: c.CrossSite == nil || *c.CrossSite}
		}
		sent = append(sent, chrome.Send(into.Browser.Session, storage.SetCookies, storage.SetCookiesParams{Cookies: []*network.CookieParam{param}, BrowserContextID: into.ID}))
	}
	for _, pending := range sent {
		if _, err := pending.Wait(ctx); err != nil && !isRefusal(err) {
			return nil, err
		}
	}
	// Some it drops with no word.
	taken, err := readCookies(ctx, into)
	for _, c := range live {
		if !slices.ContainsFunc(taken, func(t cookie) bool { return t.Name == c.Name }) {
			refused = append(refused, c.Name)
		}
	}
	return refused, err
}

func isRefusal(err error) bool {
	_, refusal := errors.AsType[*cdproto.Error](err)
	return refusal
}

func readCookies(ctx context.Context, from *chrome.Context) ([]cookie, error) {
	jar, err := cdp.Call(ctx, from.Browser, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: from.ID})
	var cookies []cookie
	for _, c := range jar.Cookies {
		kept := cookie{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires, HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: string(c.SameSite)}
		if c.PartitionKey != nil {
			kept.PartitionKey, kept.CrossSite = c.PartitionKey.TopLevelSite, &c.PartitionKey.HasCrossSiteAncestor
		}
		if !c.PartitionKeyOpaque {
			cookies = append(cookies, kept)
		}
	}
	return cookies, err
}

// restoreStorage fills local storage, which only a page of its origin can do. Each such page
// is an empty one that is answered here, so no site gets a request and none has to be up.
func restoreStorage(ctx context.Context, tab *chrome.Session, origins []origin) error {
	origins = slices.DeleteFunc(slices.Clone(origins), func(o origin) bool { return len(o.LocalStorage) == 0 })
	if len(origins) == 0 {
		return nil
	}
	defer chrome.On(tab, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		chrome.Send(tab, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: e.RequestID, ResponseCode: 200, Body: []byte(`<link rel=icon href="data:,">`),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}, {Name: "Cache-Control", Value: "no-store"}},
		})
	})()
	chrome.Send(tab, fetch.Enable, fetch.EnableParams{})
	defer chrome.Send(tab, fetch.Disable, cdp.Empty{})
	for _, o := range origins {
		if err := visit(ctx, tab, o.Origin+"/"); err != nil {
			return fmt.Errorf("restore the local storage of %s: %w", o.Origin, err)
		}
		var sent []chrome.Pending[cdp.Empty]
		for _, i := range o.LocalStorage {
			sent = append(sent, chrome.Send(tab, domstorage.SetDOMStorageItem, domstorage.SetDOMStorageItemParams{StorageID: localStorageOf(o.Origin), Key: i.Name, Value: i.Value}))
		}
		for _, pending := range sent {
			// Chrome's refusal may quote the item.
			if _, err := pending.Wait(ctx); isRefusal(err) {
				return fmt.Errorf("restore the local storage of %s: Chrome has no room for it", o.Origin)
			} else if err != nil {
				return err
			}
		}
	}
	if err := visit(ctx, tab, "about:blank"); err != nil {
		return err
	}
	// Back must not lead to the empty pages.
	chrome.Send(tab, page.ResetNavigationHistory, cdp.Empty{})
	return nil
}

func localStorageOf(origin string) *domstorage.StorageID {
	return &domstorage.StorageID{StorageKey: domstorage.SerializedStorageKey(origin + "/"), IsLocalStorage: true}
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

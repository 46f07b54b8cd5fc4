package jar

import (
	"context"
	"errors"
	"fmt"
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

// Restore fills a new context that nobody watches yet. It sends nothing to any site. What Chrome refuses is left out.
func Restore(ctx context.Context, into *chrome.Context, s State) error {
	// Cookies go one by one, since Chrome refuses a whole list for one of them.
	var sent []chrome.Pending[cdp.Empty]
	for _, c := range s.Cookies {
		if c != nil && (c.Expires == 0 || float64(c.Expires) > float64(time.Now().Unix())) {
			params := storage.SetCookiesParams{Cookies: []*network.CookieParam{c}, BrowserContextID: into.ID}
			sent = append(sent, chrome.Send(into.Browser.Session, storage.SetCookies, params))
		}
	}
	if err := await(ctx, sent); err != nil || len(s.Origins) == 0 {
		return err
	}
	return restoreStorage(ctx, into, s.Origins)
}

// restoreStorage visits each origin, as only its own page can write there. That page is an empty one, answered from here.
func restoreStorage(ctx context.Context, into *chrome.Context, origins []Origin) error {
	tab, err := into.NewTab(ctx)
	if err != nil {
		return err
	}
	answerBlank(tab)
	if _, err := cdp.Call(ctx, tab, fetch.Enable, fetch.EnableParams{}); err != nil {
		return err
	}
	for _, o := range origins {
		if _, err := cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: o.Name + "/"}); err != nil && !isRefusal(err) {
			return fmt.Errorf("restore the storage of %s: %w", o.Name, err)
		}
		if err := setItems(ctx, tab, o); err != nil {
			return fmt.Errorf("restore the storage of %s: %w", o.Name, err)
		}
	}
	return tab.Close(ctx)
}

// answerBlank answers each request that is paused with an empty page.
func answerBlank(tab *chrome.Session) {
	chrome.On(tab, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		chrome.Send(tab, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: e.RequestID, ResponseCode: 200, Body: []byte(`<link rel=icon href="data:,">`),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}, {Name: "Cache-Control", Value: "no-store"}},
		})
	})
}

// setItems is for a tab that is on its way to the origin. Chrome holds the items back until it has arrived.
func setItems(ctx context.Context, tab *chrome.Session, o Origin) error {
	var sent []chrome.Pending[cdp.Empty]
	for key, value := range o.Items {
		sent = append(sent, chrome.Send(tab, domstorage.SetDOMStorageItem, domstorage.SetDOMStorageItemParams{StorageID: storageOf(o.Name), Key: key, Value: value}))
	}
	return await(ctx, sent)
}

func await(ctx context.Context, sent []chrome.Pending[cdp.Empty]) error {
	for _, pending := range sent {
		if _, err := pending.Wait(ctx); err != nil && !isRefusal(err) {
			return err
		}
	}
	return nil
}

func isRefusal(err error) bool {
	_, refusal := errors.AsType[*cdproto.Error](err)
	return refusal
}

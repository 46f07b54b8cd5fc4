package share

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/browser/chrome"
)

// A backstage reads and fills a context's local storage, which only a page of each origin can do. It is a page that
// neither the owner nor the agent sees, and its requests are answered here, so no site gets one and none has to be up.
type backstage struct {
	page *chrome.Session
	// at is the origin that it is on.
	at string
}

func openBackstage(ctx context.Context, in *chrome.Context) (*backstage, error) {
	made, err := cdp.Call(ctx, in.Browser, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: in.ID, Hidden: new(true), Background: new(true)})
	if err != nil {
		return nil, fmt.Errorf("open a hidden page: %w; update Chrome", err)
	}
	attached, err := cdp.Call(ctx, in.Browser, target.AttachToTarget, target.AttachToTargetParams{TargetID: made.TargetID, Flatten: new(true)})
	if err != nil {
		return nil, err
	}
	page := in.Browser.Child(attached.SessionID)
	if page == nil {
		return nil, chrome.ErrDetached
	}
	chrome.On(page, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		chrome.Send(page, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: e.RequestID, ResponseCode: 200, Body: []byte(`<link rel=icon href="data:,">`),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}, {Name: "Cache-Control", Value: "no-store"}},
		})
	})
	chrome.Send(page, fetch.Enable, fetch.EnableParams{})
	// A service worker would answer first, with the site's real page.
	chrome.Send(page, network.Enable, network.EnableParams{})
	chrome.Send(page, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	chrome.Send(page, domstorage.Enable, cdp.Empty{})
	return &backstage{page: page}, settle(ctx, page)
}

// close must come before that of the context: Chrome leaves a hidden page behind, and may crash on it.
func (b *backstage) close(ctx context.Context) {
	chrome.Send(b.page.Parent, target.CloseTarget, target.CloseTargetParams{TargetID: b.page.Target.TargetID})
	select {
	case <-b.page.Done():
	case <-ctx.Done():
	}
}

func (b *backstage) goTo(ctx context.Context, origin string) (*domstorage.StorageID, error) {
	if b.at != origin {
		b.at = ""
		if err := visit(ctx, b.page, origin+"/"); err != nil {
			return nil, err
		}
		b.at = origin
	}
	return &domstorage.StorageID{StorageKey: domstorage.SerializedStorageKey(origin + "/"), IsLocalStorage: true}, nil
}

func (b *backstage) read(ctx context.Context, origin string) (map[string]string, error) {
	id, err := b.goTo(ctx, origin)
	if err != nil {
		return nil, err
	}
	read, err := cdp.Call(ctx, b.page, domstorage.GetDOMStorageItems, domstorage.GetDOMStorageItemsParams{StorageID: id})
	if err != nil {
		// If the page has crashed, going there again mends it.
		b.at = ""
	}
	items := map[string]string{}
	for _, pair := range read.Entries {
		items[pair[0]] = pair[1]
	}
	return items, err
}

func (b *backstage) fill(ctx context.Context, o origin) error {
	if len(o.LocalStorage) == 0 {
		return nil
	}
	id, err := b.goTo(ctx, o.Origin)
	if err != nil {
		return err
	}
	var sent []chrome.Pending[cdp.Empty]
	for _, i := range o.LocalStorage {
		sent = append(sent, chrome.Send(b.page, domstorage.SetDOMStorageItem, domstorage.SetDOMStorageItemParams{StorageID: id, Key: i.Name, Value: i.Value}))
	}
	for _, pending := range sent {
		// Chrome's refusal may quote the item.
		if _, err := pending.Wait(ctx); isRefusal(err) {
			return errors.New("there is no room for it")
		} else if err != nil {
			return err
		}
	}
	return nil
}

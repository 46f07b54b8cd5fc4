package jar

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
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
	hidden := in.Browser.Child(attached.SessionID)
	if hidden == nil {
		return nil, chrome.ErrDetached
	}
	answerBlank(hidden)
	chrome.Send(hidden, fetch.Enable, fetch.EnableParams{})
	// A service worker would answer first, with the site's real page.
	chrome.Send(hidden, network.Enable, network.EnableParams{})
	_, err = cdp.Call(ctx, hidden, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	return &backstage{page: hidden}, err
}

// goTo need not wait for the page: Chrome holds back what is sent to it until it has arrived.
func (b *backstage) goTo(ctx context.Context, origin string) error {
	if b.at == origin {
		return nil
	}
	b.at = ""
	result, err := cdp.Call(ctx, b.page, page.Navigate, page.NavigateParams{URL: origin + "/"})
	if err != nil {
		return err
	}
	if result.ErrorText != "" {
		return errors.New(result.ErrorText)
	}
	b.at = origin
	return nil
}

func (b *backstage) read(ctx context.Context, origin string) (map[string]string, error) {
	if err := b.goTo(ctx, origin); err != nil {
		return nil, err
	}
	read, err := cdp.Call(ctx, b.page, domstorage.GetDOMStorageItems, domstorage.GetDOMStorageItemsParams{StorageID: storageOf(origin)})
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

func (b *backstage) fill(ctx context.Context, o Origin) error {
	if err := b.goTo(ctx, o.Name); err != nil {
		return err
	}
	if err := setItems(ctx, b.page, o); err != nil {
		return err
	}
	// What is over the quota, Chrome drops with no word.
	taken, err := b.read(ctx, o.Name)
	if err == nil && len(taken) < len(o.Items) {
		return errors.New("there is no room for it")
	}
	return err
}

package share

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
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

package chrome

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

// A Context is a set of tabs with cookies and storage of their own.
type Context struct {
	// ID is what commands of the browser's session take to mean this context. It is empty for the profile's own.
	ID      cdp.BrowserContextID
	Browser *Browser

	// These are guarded by the browser's lock.
	tabs     []*Session
	watch    func(*Session)
	prepares []func(*Session)
}

// ContextOptions shape a new Context.
type ContextOptions struct {
	// Proxy, such as socks5://127.0.0.1:1080, carries all its traffic, that to loopback too. Without one it uses the browser's.
	Proxy string
}

// NewContext makes a context that is kept in memory only.
func (b *Browser) NewContext(ctx context.Context, options ContextOptions) (*Context, error) {
	params := target.CreateBrowserContextParams{ProxyServer: options.Proxy}
	if options.Proxy != "" {
		params.ProxyBypassList = "<-loopback>"
	}
	made, err := cdp.Call(ctx, b, target.CreateBrowserContext, params)
	if err != nil {
		return nil, fmt.Errorf("make a browser context: %w", err)
	}
	c := &Context{ID: made.BrowserContextID, Browser: b}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.contexts[c.ID] = c
	return c, nil
}

// Default returns the context of the profile folder, whose cookies and storage are on disk.
func (b *Browser) Default() *Context { return b.profile }

// Watch has adopt called with each tab that the context has and each that it gets, pop-ups included.
// A new tab is paused until adopt returns, so what adopt Sends takes effect before the page's first script.
// adopt must not block. It replaces the one before, and may be nil.
func (c *Context) Watch(adopt func(tab *Session)) {
	c.Browser.mu.Lock()
	c.watch = adopt
	tabs := c.openTabs()
	c.Browser.mu.Unlock()
	if adopt != nil {
		for _, tab := range tabs {
			adopt(tab)
		}
	}
}

// Prepare is Watch for those who only set tabs up, of whom there may be several. They come before the watcher.
func (c *Context) Prepare(prepare func(tab *Session)) {
	c.Browser.mu.Lock()
	c.prepares = append(c.prepares, prepare)
	tabs := c.openTabs()
	c.Browser.mu.Unlock()
	for _, tab := range tabs {
		prepare(tab)
	}
}

// Tabs returns the open tabs, oldest first.
func (c *Context) Tabs() []*Session {
	c.Browser.mu.Lock()
	defer c.Browser.mu.Unlock()
	return c.openTabs()
}

func (c *Context) openTabs() []*Session {
	c.tabs = slices.DeleteFunc(c.tabs, func(tab *Session) bool { return tab.Err() != nil })
	return slices.Clone(c.tabs)
}

// NewTab opens a blank tab, which the watcher has been given by the time that it is returned.
func (c *Context) NewTab(ctx context.Context) (*Session, error) {
	made, err := cdp.Call(ctx, c.Browser, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: c.ID})
	if err != nil {
		return nil, fmt.Errorf("open a tab: %w", err)
	}
	// Chrome attaches to a new target before it replies.
	for _, tab := range c.Tabs() {
		if tab.Target.TargetID == made.TargetID {
			return tab, nil
		}
	}
	return nil, errors.New("open a tab: it closed at once")
}

// Close closes the tabs of a context from NewContext, and drops its cookies and storage.
func (c *Context) Close(ctx context.Context) error {
	b := c.Browser
	if c == b.profile {
		return nil
	}
	_, err := cdp.Call(ctx, b, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: c.ID})
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.contexts, c.ID)
	return err
}

// attached hands a new tab to its context, and lets it run.
func (b *Browser) attached(e target.EventAttachedToTarget) {
	tab := b.Child(e.SessionID)
	if tab == nil {
		return
	}
	defer Send(tab, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	if tab.Target.Type != "page" || tab.Target.Subtype != "" {
		return
	}
	b.mu.Lock()
	c, ok := b.contexts[tab.Target.BrowserContextID]
	if !ok {
		c = b.profile
	}
	c.tabs = append(c.openTabs(), tab)
	prepares, adopt := c.prepares, c.watch
	b.mu.Unlock()
	for _, prepare := range prepares {
		prepare(tab)
	}
	if adopt != nil {
		adopt(tab)
	}
}

package share

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/browser/chrome"
)

const (
	// stepLimit bounds what Chrome does by itself, and loadLimit the wait for a site, after which the page goes on loading.
	stepLimit = 30 * time.Second
	loadLimit = 15 * time.Second
	// originLimit is added for each origin with local storage, since each takes a process.
	originLimit = 2 * time.Second

	plainWidth, plainHeight = 1280, 800
)

// A window is one identity's stay in a checkout's Chrome. It has a context of its own, in memory,
// so nothing of it is left for the next: no cookie, cache, database or service worker.
type window struct {
	signIn  signIn
	context *chrome.Context
	opened  time.Time
	screen  atomic.Pointer[screen]
	// keeper is nil where there is no identity to save for.
	keeper *keeper
	// emptied is nudged when the last tab has gone, by the owner's hand or with Chrome.
	emptied chan struct{}

	over    context.Context
	end     context.CancelFunc
	keeping sync.WaitGroup

	mu sync.Mutex
	// hosts are those of the identity's URL and of the ones that the owner gave to `open`.
	hosts []string
}

// vouch notes that the owner has sent the window to an address.
func (w *window) vouch(address string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if u, err := url.Parse(address); err == nil && u.Host != "" && !slices.Contains(w.hosts, u.Host) {
		w.hosts = append(w.hosts, u.Host)
	}
}

func (w *window) vouched() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.hosts)
}

// openWindow returns a blank window that is signed in, in the place of near if that is set.
func openWindow(ctx context.Context, b *chrome.Browser, s signIn, near *window) (_ *window, warnings []string, err error) {
	prepared := s.preparedAt()
	saved, _, err := s.read()
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, stepLimit+time.Duration(len(saved.Origins))*originLimit)
	defer cancel()
	w := &window{signIn: s, opened: time.Now(), emptied: make(chan struct{}, 1)}
	w.screen.Store(new(screen))
	if w.context, err = b.NewContext(ctx, chrome.ContextOptions{}); err != nil {
		return nil, nil, err
	}
	w.over, w.end = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			_ = w.close()
		}
	}()
	w.context.Prepare(w.adopt)
	create := target.CreateTargetParams{URL: "about:blank", BrowserContextID: w.context.ID, NewWindow: new(true)}
	if near != nil {
		if old, err := near.frame(ctx); err == nil {
			create.Left, create.Top, create.Width, create.Height = old.Bounds.Left, old.Bounds.Top, old.Bounds.Width, old.Bounds.Height
		}
		w.screen.Store(near.screen.Load())
	}
	if _, err := cdp.Call(ctx, b, target.CreateTarget, create); err != nil {
		return nil, nil, fmt.Errorf("open a window: %w", err)
	}
	tab, err := w.firstTab()
	if err == nil {
		err = settle(ctx, tab)
	}
	if err != nil || s.path == "" {
		return w, nil, err
	}
	if w.keeper, warnings, err = newKeeper(ctx, s, w.context, saved, prepared); err != nil {
		return nil, nil, err
	}
	w.keeping.Go(func() { w.keeper.run(w.over) })
	return w, warnings, settle(ctx, tab)
}

func (w *window) adopt(tab *chrome.Session) {
	w.screen.Load().emulate(tab)
	chrome.Send(tab, page.Enable, page.EnableParams{})
	go func() {
		if <-tab.Done(); len(w.context.Tabs()) == 0 {
			nudge(w.emptied)
		}
	}()
}

func (w *window) isOpen() bool { return w != nil && len(w.context.Tabs()) > 0 }

// firstTab returns the one that `open` steers. The owner's later ones are left as they are.
func (w *window) firstTab() (*chrome.Session, error) {
	tabs := w.context.Tabs()
	if len(tabs) == 0 {
		return nil, fmt.Errorf("the window was closed as it opened: %w", chrome.ErrDetached)
	}
	return tabs[0], nil
}

// frame returns the window as the window manager knows it.
func (w *window) frame(ctx context.Context) (browser.GetWindowForTargetResult, error) {
	tab, err := w.firstTab()
	if err != nil {
		return browser.GetWindowForTargetResult{}, err
	}
	return cdp.Call(ctx, tab, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
}

// show raises the window with the given screen, and goes to address unless that is "". A page that does not load is only a warning.
func (w *window) show(ctx context.Context, s screen, address string) (warnings []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepLimit)
	defer cancel()
	frame, err := w.frame(ctx)
	if err != nil {
		return nil, err
	}
	tab, err := w.firstTab()
	if err == nil && address != "" {
		tab, err = unblocked(ctx, w.context, tab)
	}
	if err != nil {
		return nil, err
	}
	root, old := w.context.Browser.Session, *w.screen.Swap(&s)
	if frame.Bounds.WindowState == "minimized" || old != s && frame.Bounds.WindowState != "normal" {
		chrome.Send(root, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: frame.WindowID, Bounds: &browser.Bounds{WindowState: "normal"}})
	}
	if old != s {
		w.refit(frame.WindowID, s)
		settleSoon(ctx, tab)
	}
	if address == "" && old.UserAgent != s.UserAgent {
		// The site may answer another device with another page.
		chrome.Send(tab, page.Reload, page.ReloadParams{})
	}
	// This also takes the keyboard from the address bar, where a blank tab leaves it.
	defer chrome.Send(tab, page.BringToFront, cdp.Empty{})
	if address == "" {
		return nil, nil
	}
	ctx, cancel = context.WithTimeout(ctx, loadLimit)
	defer cancel()
	switch err := visit(ctx, tab, address); {
	case err == nil:
		// Until then Chrome names no address for the tab.
		settleSoon(ctx, tab)
	case ctx.Err() != nil:
		warnings = []string{plainAddress(address) + " is still loading."}
	default:
		warnings = []string{fmt.Sprintf("%s did not load (%v); check that its server is running.", plainAddress(address), err)}
	}
	return warnings, nil
}

// refit gives every tab the screen, and the window its size as far as Chrome and the window manager allow.
func (w *window) refit(id browser.WindowID, s screen) {
	root := w.context.Browser.Session
	if s.Width == 0 {
		chrome.Send(root, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: id, Bounds: &browser.Bounds{Width: plainWidth, Height: plainHeight}})
	} else {
		chrome.Send(root, browser.SetContentsSize, browser.SetContentsSizeParams{WindowID: id, Width: s.Width, Height: s.Height})
	}
	for _, tab := range w.context.Tabs() {
		s.emulate(tab)
	}
}

func (w *window) save() error {
	if w.keeper == nil {
		return nil
	}
	return w.keeper.save(true)
}

// close returns why the sign-in could not be saved. The window is gone either way.
func (w *window) close() error {
	w.end()
	w.keeping.Wait()
	err := w.save()
	if w.keeper != nil {
		w.keeper.stop()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = w.context.Close(ctx) // A Chrome that has gone has closed it.
	return err
}

// trouble returns why the sign-in is not being saved, or nil.
func (w *window) trouble() error {
	if w.keeper == nil {
		return nil
	}
	return w.keeper.lastTrouble()
}

// endIfHung kills a Chrome that hangs as a whole, which only a new one mends.
func (w *window) endIfHung() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if _, err := cdp.Call(ctx, w.context.Browser, browser.GetVersion, cdp.Empty{}); err != nil {
		w.context.Browser.Kill()
	}
}

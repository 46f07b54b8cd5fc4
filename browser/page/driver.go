package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// Options shape a Driver. The zero value will do.
type Options struct {
	// Scratch is where downloads wait, in a folder of their own, until Download moves them. If empty it is the system's temporary folder.
	Scratch string
	// Shared is set when a person uses the context too. Their downloads and file choosers are then left alone between calls.
	Shared bool
	// Patience is how long an action waits for its element, and for the requests that it caused: 5 s if zero.
	Patience time.Duration
	// Load is how long a server may take to answer: 30 s if zero.
	Load time.Duration
	// Hang is how long a page may ignore the driver before it is stopped: 10 s if zero.
	Hang time.Duration
}

// A Call is what every action takes.
type Call struct {
	// Limit is the most bytes of output or error, 6000 if zero.
	Limit int
	// Taken is the part of Limit that the caller has used for words of its own. Unlike a lower Limit, it moves no page break.
	Taken int
	// Permit is asked with the host of a frame before typed text, a file or a script goes to it. Its error ends the action. It may be nil.
	Permit func(ctx context.Context, host string) error
	// Page, from 1, and Find choose a part of a long output of Snapshot, Read, DOM, Evaluate or Console.
	Page int
	Find string
}

// A Result is what an action gives back. URL is set beside an error too.
type Result struct {
	Text string
	// URL is that of the current tab afterwards.
	URL string
	// Links are where the page's own links in Text lead, and LinksFrom is the address of the document that has them.
	Links     []string
	LinksFrom string
	// Data is the PNG of Screenshot, or the file of PDF.
	Data []byte
	// File is what Download saved.
	File string
}

// The errors that a caller may tell apart. The message round each names the repair.
// When the whole browser has gone, the error is chrome.ErrGone, and the Driver is of no more use.
var (
	ErrCrashed    = errors.New("the tab crashed")
	ErrHung       = errors.New("the page stopped responding")
	ErrDialog     = errors.New("a dialog is waiting")
	ErrNotFound   = errors.New("nothing matches")
	ErrAmbiguous  = errors.New("several match")
	ErrStale      = errors.New("stale reference")
	ErrNotReady   = errors.New("not ready")
	ErrSideEffect = errors.New("the script may have side effects")
)

// A Driver is safe for concurrent use. Its actions run one at a time.
type Driver struct {
	context *chrome.Context
	options Options
	staging string
	// turn is held by the running action. It guards counter, passwords, evaluated, reading, and what a tab's events do not change.
	turn      chan struct{}
	counter   outline.Counter
	passwords []string
	evaluated struct{ script, text string }
	reading   reading

	// mu guards the rest, which Chrome's events change.
	mu        sync.Mutex
	changed   chan struct{}
	tabs      []*tab
	current   *tab
	opened    int
	downloads []*download
	stops     []func()
}

// New drives the tabs that the context has and those that it gets. The newest is the current one.
func New(c *chrome.Context, o Options) (*Driver, error) {
	o.Patience, o.Load, o.Hang = cmp.Or(o.Patience, 5*time.Second), cmp.Or(o.Load, 30*time.Second), cmp.Or(o.Hang, 10*time.Second)
	staging, err := os.MkdirTemp(o.Scratch, "oa-downloads-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for downloads: %w", err)
	}
	d := &Driver{context: c, options: o, staging: staging, turn: make(chan struct{}, 1), changed: make(chan struct{})}
	listen(d, c.Browser.Session, browser.DownloadWillBegin, d.downloadBegan)
	listen(d, c.Browser.Session, browser.DownloadProgress, d.downloadProgressed)
	if !o.Shared {
		d.catchDownloads(true)
	}
	c.Watch(d.adopt)
	d.update(func() {
		for _, t := range d.tabs {
			d.current, t.announced, t.unseen = t, true, o.Shared
		}
	})
	d.findAddresses()
	return d, nil
}

// findAddresses asks where the tabs are that were open before the driver came. The browser knows that even of a hung page.
func (d *Driver) findAddresses() {
	ctx, cancel := context.WithTimeout(context.Background(), d.options.Hang)
	defer cancel()
	for _, t := range read(d, func() []*tab { return slices.Clone(d.tabs) }) {
		if info, err := cdp.Call(ctx, d.context.Browser, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: t.session.Target.TargetID}); err == nil {
			d.catchUp(t, info.TargetInfo.URL)
		}
	}
}

// Close lets go of the tabs, which stay open, and deletes the downloads that nobody saved.
func (d *Driver) Close() {
	d.context.Watch(nil)
	var stops []func()
	d.update(func() { stops, d.stops = d.stops, nil })
	for _, stop := range stops {
		stop()
	}
	os.RemoveAll(d.staging)
}

// SetLimits changes Options.Patience and Options.Load for the actions to come.
func (d *Driver) SetLimits(patience, load time.Duration) {
	d.turn <- struct{}{}
	defer func() { <-d.turn }()
	d.update(func() { d.options.Patience, d.options.Load = patience, load })
}

// URL returns that of the current tab, or "" if there is none. It does not wait for a running action.
func (d *Driver) URL() string {
	return read(d, func() string {
		if t := d.usable(); t != nil {
			return t.url
		}
		return ""
	})
}

// usable returns the current tab, or if that has closed, the one that takes its place. The caller holds mu.
func (d *Driver) usable() *tab {
	d.tabs = slices.DeleteFunc(d.tabs, (*tab).closed)
	for t := d.current; t != nil; t = t.opener {
		if !t.closed() {
			return t
		}
	}
	if len(d.tabs) == 0 {
		return nil
	}
	return d.tabs[len(d.tabs)-1]
}

// update changes what mu guards, and wakes whoever waits for a change.
func (d *Driver) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	close(d.changed)
	d.changed = make(chan struct{})
}

func read[T any](d *Driver, get func() T) T {
	d.mu.Lock()
	defer d.mu.Unlock()
	return get()
}

package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	cdpio "github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/network"
	"github.com/dustin/go-humanize"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// A download is a file in the staging folder, under Chrome's id. It is guarded by the driver's mu.
type download struct {
	id, name     string
	began, heard time.Time
	bytes        float64
	state        browser.DownloadProgressState
	told         bool
}

// These keep a page from filling the disk.
const (
	largestDownload = 4 << 30
	mostUnsaved     = 4
)

func (d *Driver) catchDownloads(on bool) {
	params := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDefault, BrowserContextID: d.context.ID, EventsEnabled: new(true)}
	if on {
		params.Behavior, params.DownloadPath = browser.SetDownloadBehaviorBehaviorAllowAndName, d.staging
	}
	chrome.Send(d.context.Browser.Session, browser.SetDownloadBehavior, params)
}

func (d *Driver) downloadBegan(e browser.EventDownloadWillBegin) {
	ours := slices.ContainsFunc(d.tabs, func(t *tab) bool { return t.frames[e.FrameID] })
	if ours && (!d.options.Shared || len(d.turn) > 0) {
		now := time.Now()
		d.downloads = append(d.downloads, &download{id: e.GUID, name: e.SuggestedFilename, began: now, heard: now, state: browser.DownloadProgressStateInProgress})
	}
	if len(d.downloads) > mostUnsaved {
		oldest := d.downloads[0]
		d.downloads, oldest.state = d.downloads[1:], browser.DownloadProgressStateCanceled
		cancelled := chrome.Send(d.context.Browser.Session, browser.CancelDownload, browser.CancelDownloadParams{GUID: oldest.id, BrowserContextID: d.context.ID})
		go func() {
			<-cancelled.Done()
			os.Remove(filepath.Join(d.staging, oldest.id))
		}()
	}
}

func (d *Driver) downloadProgressed(e browser.EventDownloadProgress) {
	for _, each := range d.downloads {
		if each.id != e.GUID {
			continue
		}
		if e.ReceivedBytes > each.bytes {
			each.heard = time.Now()
		}
		if each.bytes, each.state = e.ReceivedBytes, e.State; each.bytes > largestDownload {
			chrome.Send(d.context.Browser.Session, browser.CancelDownload, browser.CancelDownloadParams{GUID: e.GUID, BrowserContextID: d.context.ID})
		}
	}
}

// latestDownload is called with mu held.
func (d *Driver) latestDownload(since time.Time) *download {
	if n := len(d.downloads); n > 0 && !d.downloads[n-1].began.Before(since) {
		return d.downloads[n-1]
	}
	return nil
}

func (a *action) expectDownload() error {
	_, err := a.until(time.Now().Add(a.options.Patience), func() bool { return a.latestDownload(a.began) != nil })
	return err
}

// noteDownloads tells of those that the page began by itself or on a click.
func (a *action) noteDownloads() {
	var names []string
	a.update(func() {
		for _, each := range a.downloads {
			if !each.told {
				names, each.told = append(names, quote(each.name)), true
			}
		}
	})
	if len(names) > 0 {
		a.note("The page sent %s. To keep it, use download with no target.", strings.Join(names, ", "))
	}
}

// A Transfer says what Download is to save, and where. With neither Target nor URL it is the latest file that the page sent,
// or else the one that the tab shows, such as a PDF.
type Transfer struct {
	// Target is what to click.
	Target string
	// URL is fetched with the context's cookies. Whether it may be is for the caller to judge.
	URL string
	// Folder is made if need be. The file gets Name, or else the server's name for it, with a number added if that is taken.
	Folder, Name string
}

// Download saves a file, and returns its path in Result.File. It never replaces one.
func (d *Driver) Download(ctx context.Context, call Call, t Transfer) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if err := a.passDialog(false); err != nil {
			return err
		}
		file, err := a.obtain(t)
		if errors.Is(err, ErrDialog) {
			a.note("When the dialog is answered, use download with no target.")
			return a.conclude(err)
		} else if err != nil {
			return err
		}
		if err := a.awaitDownload(file); err != nil {
			return err
		}
		if a.result.File, err = keep(filepath.Join(d.staging, file.id), t.Folder, cmp.Or(t.Name, plainName(file.name))); err != nil {
			return fmt.Errorf("save the download: %w", err)
		}
		a.forget(file)
		a.note("Saved %s (%s).", a.result.File, humanize.Bytes(uint64(file.bytes)))
		return nil
	})
}

func (a *action) forget(file *download) {
	a.update(func() {
		a.downloads = slices.DeleteFunc(a.downloads, func(each *download) bool { return each == file })
	})
}

func (a *action) obtain(t Transfer) (*download, error) {
	latest := func(since time.Time) *download {
		return read(a.Driver, func() *download { return a.latestDownload(since) })
	}
	switch {
	case t.URL != "":
		return a.fetch(t.URL)
	case t.Target == "" && latest(time.Time{}) != nil:
		return latest(time.Time{}), nil
	case t.Target == "" && read(a.Driver, func() string { return a.tab.load.mediaType }) == "text/html":
		return nil, errors.New("the page has sent no file. Give a link or button as target, or a URL")
	case t.Target == "":
		return a.fetch(a.URL())
	}
	s, err := a.reach(func() (*outline.Node, error) { return a.find(t.Target, nil) }, forClick)
	if err != nil {
		return nil, err
	}
	if source := s.Doc.Resolve(s.Attr("src")); s.Tag == "img" && s.Control().Role == "" && source != "" {
		return a.fetch(source)
	}
	from, clicked := a.tab, a.page.Brief(s.Node)
	if err := a.click(s.point, Left); err != nil {
		return nil, err
	}
	// A file that Chrome can show, such as a PDF, is opened and not sent.
	var opened string
	_, err = a.until(time.Now().Add(2*a.options.Patience), func() bool {
		for _, each := range a.tabs {
			if l := each.load; (each == from || each.opener == from) && l.committed.After(a.began) && l.mediaType != "text/html" {
				opened = each.url
			}
		}
		return opened != "" || a.latestDownload(a.began) != nil
	})
	switch file := latest(a.began); {
	case file != nil:
		return file, nil
	case err != nil:
		return nil, err
	case opened != "":
		return a.fetch(opened)
	}
	a.note("%s was clicked, but no file came. If one comes later, use download with no target.", clicked)
	if err := a.conclude(nil); err != nil {
		return nil, err
	}
	return nil, fail(ErrNotFound, "%s", a.body)
}

func (a *action) awaitDownload(file *download) error {
	for {
		now := read(a.Driver, func() download { return *file })
		switch {
		case now.state == browser.DownloadProgressStateCompleted:
			return nil
		case now.state == browser.DownloadProgressStateCanceled:
			a.forget(file)
			return fmt.Errorf("the download of %s broke off after %s. Try it again", quote(now.name), humanize.Bytes(uint64(now.bytes)))
		case time.Since(now.heard) >= a.options.Load:
			return fmt.Errorf("the download of %s has stalled at %s. To wait on, use download with no target", quote(now.name), humanize.Bytes(uint64(now.bytes)))
		}
		if _, err := a.until(now.heard.Add(a.options.Load), func() bool { return file.state != now.state }); err != nil {
			return err
		}
	}
}

// fetch has Chrome load a URL into the staging folder, whether or not the server offers it as a download.
func (a *action) fetch(address string) (*download, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("there is nothing to download. Give a link or button as target, or a URL")
	}
	s := a.tab.session
	params := network.LoadNetworkResourceParams{FrameID: a.tab.top(), URL: address, Options: &network.LoadNetworkResourceOptions{IncludeCredentials: true}}
	ctx, cancel := context.WithTimeout(a.ctx, 10*a.options.Load)
	defer cancel()
	loaded, err := chrome.Send(s, network.LoadNetworkResource, params).Wait(ctx)
	switch r := loaded.Resource; {
	case err != nil:
		return nil, fail(err, "cannot download %s: %v", quote(address), err)
	case r.HTTPStatusCode >= 400:
		return nil, fmt.Errorf("cannot download %s: HTTP %.0f", quote(address), r.HTTPStatusCode)
	case !r.Success:
		return nil, fmt.Errorf("cannot download %s: %s", quote(address), explainNetwork(r.NetErrorName))
	}
	defer chrome.Send(s, cdpio.Close, cdpio.CloseParams{Handle: loaded.Resource.Stream})
	staged, err := os.CreateTemp(a.staging, "")
	if err != nil {
		return nil, err
	}
	size, err := a.drain(staged, loaded.Resource.Stream)
	if err = errors.Join(err, staged.Close()); err != nil {
		os.Remove(staged.Name())
		return nil, err
	}
	name := cmp.Or(attachmentName(loaded.Resource.Headers), path.Base(u.Path))
	return &download{id: filepath.Base(staged.Name()), name: name, bytes: float64(size), state: browser.DownloadProgressStateCompleted}, nil
}

func (a *action) drain(to io.Writer, stream cdpio.StreamHandle) (size int, err error) {
	for {
		piece, err := ask(a, a.tab.session, cdpio.Read, cdpio.ReadParams{Handle: stream, Size: 1 << 20})
		if err != nil {
			return size, err
		}
		if int64(size) > largestDownload {
			return size, fmt.Errorf("the file is larger than %s, the most that is downloaded", humanize.IBytes(largestDownload))
		}
		n, err := to.Write(piece.Data)
		if size += n; err != nil || piece.EOF {
			return size, err
		}
	}
}

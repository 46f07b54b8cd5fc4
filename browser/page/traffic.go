package page

import (
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// traffic is the requests of a tab that are under way.
type traffic struct {
	requests map[network.RequestID]*request
	// events counts the starts and ends of those that matter, so that a quiet spell can be told.
	events int
	// failure is why the latest page could not be had.
	failure string
}

type request struct {
	method, url string
	frame       cdp.FrameID
	began       time.Time
	// heard is when the latest of the answer came.
	heard  time.Time
	status int64
	// matters is set if the page may look different once it has the answer.
	matters bool
}

const (
	// trickle is how long a request is waited for after its last bytes. Chrome reports no end for a body that the page never reads.
	trickle = 500 * time.Millisecond
	// mostRequests bounds those whose end was never reported.
	mostRequests = 2000
)

var awaitedTypes = []network.ResourceType{
	network.ResourceTypeDocument, network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeScript, network.ResourceTypeStylesheet,
}

// busy reports whether a request that began since then is still to be waited for.
func (tr *traffic) busy(since time.Time) bool {
	for _, r := range tr.requests {
		if r.matters && !r.began.Before(since) && (r.heard.IsZero() || time.Since(r.heard) < trickle) {
			return true
		}
	}
	return false
}

// commit forgets the old page's requests, and returns the new page's status.
func (tr *traffic) commit(loader cdp.LoaderID) (status int64) {
	own := tr.requests[network.RequestID(loader)]
	clear(tr.requests)
	tr.events++
	if own == nil {
		return 0
	}
	return own.status
}

func (tr *traffic) end(id network.RequestID) {
	if r := tr.requests[id]; r != nil && r.matters {
		tr.events++
	}
	delete(tr.requests, id)
}

func (d *Driver) followTraffic(t *tab, s *chrome.Session) {
	tr := &t.traffic
	listen(d, s, network.RequestWillBeSent, func(e network.EventRequestWillBeSent) {
		if tr.requests == nil || len(tr.requests) > mostRequests {
			tr.requests = map[network.RequestID]*request{}
		}
		// A worker's script has no loader, and its end is reported to the worker.
		r := &request{method: e.Request.Method, url: outline.Clip(e.Request.URL, 300), frame: e.FrameID, began: time.Now()}
		if r.matters = e.LoaderID != "" && slices.Contains(awaitedTypes, e.Type); r.matters {
			tr.events++
		}
		tr.requests[e.RequestID] = r
	})
	listen(d, s, network.ResponseReceived, func(e network.EventResponseReceived) {
		if r := tr.requests[e.RequestID]; r != nil {
			r.heard, r.status = time.Now(), e.Response.Status
			if r.status >= 400 && !isFavicon(r.url) {
				t.journal.add(fmt.Sprintf("network: %s %s: HTTP %d", r.method, r.url, r.status), e.Type != network.ResourceTypeDocument)
			}
		}
	})
	listen(d, s, network.DataReceived, func(e network.EventDataReceived) {
		if r := tr.requests[e.RequestID]; r != nil {
			r.heard = time.Now()
		}
	})
	listen(d, s, network.LoadingFinished, func(e network.EventLoadingFinished) { tr.end(e.RequestID) })
	listen(d, s, network.LoadingFailed, func(e network.EventLoadingFailed) {
		if r := tr.requests[e.RequestID]; r != nil && !e.Canceled && r.status < 400 && !isFavicon(r.url) {
			t.journal.add(fmt.Sprintf("network: %s %s: %s", r.method, r.url, e.ErrorText), true)
		}
		if string(e.RequestID) == string(t.load.loader) {
			// A download or an empty answer ends the navigation, while any other failure brings an error page.
			if tr.failure = e.ErrorText; e.Canceled {
				t.load.started = time.Time{}
			}
		}
		tr.end(e.RequestID)
	})
	listen(d, s, cdppage.FrameDetached, func(e cdppage.EventFrameDetached) {
		if e.Reason != cdppage.FrameDetachedReasonRemove {
			return
		}
		delete(t.frames, e.FrameID)
		for id, r := range tr.requests {
			if r.frame == e.FrameID {
				tr.end(id)
			}
		}
	})
}

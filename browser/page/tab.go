package page

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// A tab is what Chrome's events have said of one. All from opener on is guarded by the driver's mu.
type tab struct {
	session *chrome.Session
	number  int
	refs    *outline.Refs
	shown   shown
	// focused has the sessions whose page takes itself to have the focus.
	focused map[*chrome.Session]bool
	// stuck has, for each frame that let a capture time out, what is closed when it answers after all.
	stuck map[*chrome.Session]<-chan struct{}

	opener *tab
	// announced is set once the model has been told of the tab.
	announced bool
	// unseen is set for a person's tab that was there before the driver, until it has said how far it has loaded.
	unseen bool
	// remotes are the sessions of its frames in other processes.
	remotes []*chrome.Session
	frames  map[cdp.FrameID]bool
	url     string
	// world is the top document's, and is replaced with that. The first action to need it fills it in.
	world *world
	// moved is when a navigation last began, or one within the document ended.
	moved time.Time
	// lost is the address of the page that crashed or hung in the tab which this one replaced.
	lost      string
	crashed   bool
	discarded bool
	dialog    *dialog
	chooser   *chooser
	dragged   *input.DragData
	// popup is the latest window that the page asked for, until it comes.
	popup   *popup
	load    load
	traffic traffic
	journal journal
}

// shown is the outline as the model last had it.
type shown struct {
	load  cdp.LoaderID
	title string
	lines []outline.Line
}

type popup struct {
	asked time.Time
	url   string
}

// load is how far the top frame has come.
type load struct {
	// started is set from the start of a navigation until it commits or fails.
	started, committed, parsed time.Time
	loader                     cdp.LoaderID
	destination                string
	loading                    bool
	status                     int64
	mediaType                  string
	// awaited is set once an action has waited for the page.
	awaited bool
	// failure is Chrome's code for why its error page is shown.
	failure string
}

func (t *tab) closed() bool { return t.discarded || t.session.Err() != nil }

func (t *tab) top() cdp.FrameID { return cdp.FrameID(t.session.Target.TargetID) }

// listen has a handler run under the driver's lock until the driver closes.
func listen[E any](d *Driver, s *chrome.Session, event cdp.Event[E], handle func(E)) {
	stop := chrome.On(s, event, func(e E) { d.update(func() { handle(e) }) })
	if s.Parent != nil && s.Target.Type != "page" {
		// A frame's handlers go with its session, and a page with advertisements makes frames without end.
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stops = append(d.stops, stop)
}

func (d *Driver) adopt(s *chrome.Session) {
	t := &tab{session: s, url: s.Target.URL, refs: outline.NewRefs(&d.counter), frames: map[cdp.FrameID]bool{}, world: new(world)}
	t.focused, t.stuck = map[*chrome.Session]bool{}, map[*chrome.Session]<-chan struct{}{}
	d.update(func() {
		d.opened++
		t.number, t.frames[t.top()] = d.opened, true
		for _, other := range d.tabs {
			if other.session.Target.TargetID == s.Target.OpenerID || t.opener == nil && other.popup != nil {
				t.opener = other
			}
		}
		if t.opener != nil && t.opener.popup != nil {
			if url := t.opener.popup.url; strings.HasPrefix(url, "http") {
				t.load.started, t.load.destination = time.Now(), url
			}
			t.opener.popup = nil
		}
		d.tabs = append(d.tabs, t)
	})
	d.followLoads(t)
	listen(d, s, inspector.TargetCrashed, func(inspector.EventTargetCrashed) { t.crashed = true })
	listen(d, s, inspector.TargetReloadedAfterCrash, func(inspector.EventTargetReloadedAfterCrash) { t.crashed = false })
	listen(d, s, cdppage.JavascriptDialogOpening, func(e cdppage.EventJavascriptDialogOpening) {
		t.dialog = &dialog{kind: e.Type, message: e.Message, reply: e.DefaultPrompt, url: e.URL}
	})
	listen(d, s, cdppage.JavascriptDialogClosed, func(e cdppage.EventJavascriptDialogClosed) {
		if t.dialog != nil && t.dialog.kind == cdppage.DialogTypeBeforeunload && !e.Result {
			t.load.started, t.load.loading = time.Time{}, false
		}
		t.dialog = nil
	})
	listen(d, s, input.DragIntercepted, func(e input.EventDragIntercepted) { t.dragged = e.Data })
	chrome.Send(s, inspector.Enable, cdp.Empty{})
	d.wire(t, s)
	go func() {
		<-s.Done()
		d.update(func() {})
	}()
}

// wire sets up the session of a tab, or of one of its frames in another process.
func (d *Driver) wire(t *tab, s *chrome.Session) {
	d.followTraffic(t, s)
	d.followConsole(t, s)
	listen(d, s, cdppage.FrameAttached, func(e cdppage.EventFrameAttached) { t.frames[e.FrameID] = true })
	listen(d, s, cdppage.WindowOpen, func(e cdppage.EventWindowOpen) { t.popup = &popup{time.Now(), e.URL} })
	listen(d, s, cdppage.FileChooserOpened, func(e cdppage.EventFileChooserOpened) { t.chooser = &chooser{e.FrameID, e.BackendNodeID} })
	chrome.On(s, target.AttachedToTarget, func(e target.EventAttachedToTarget) {
		child := s.Child(e.SessionID)
		if child == nil {
			return
		}
		if child.Target.Type == "iframe" {
			d.update(func() {
				t.remotes = append(slices.DeleteFunc(slices.Clone(t.remotes), func(each *chrome.Session) bool { return each.Err() != nil }), child)
			})
			d.wire(t, child)
		}
		chrome.Send(child, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	})
	chrome.Send(s, cdppage.Enable, cdppage.EnableParams{})
	chrome.Send(s, runtime.Enable, cdp.Empty{})
	chrome.Send(s, cdplog.Enable, cdp.Empty{})
	// No body is ever asked for, so none need be kept.
	chrome.Send(s, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(0)), MaxResourceBufferSize: new(int64(0)), MaxPostDataSize: new(int64(1))})
	chrome.Send(s, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: timersScript, RunImmediately: new(true)})
	if !d.options.Shared {
		chrome.Send(s, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true})
	}
	chrome.Send(s, target.SetAutoAttach, target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "iframe"}}})
}

func addressOf(frame *cdp.Frame) string {
	return cmp.Or(frame.UnreachableURL, frame.URL+frame.URLFragment)
}

// catchUp gives a tab the address that it reached before its events were on.
func (d *Driver) catchUp(t *tab, address string) {
	d.update(func() {
		if t.load.committed.IsZero() && t.moved.IsZero() && address != "" {
			t.url = address
		}
	})
}

func (d *Driver) followLoads(t *tab) {
	s, l := t.session, &t.load
	listen(d, s, cdppage.FrameStartedNavigating, func(e cdppage.EventFrameStartedNavigating) {
		if e.FrameID == t.top() && !strings.HasSuffix(strings.ToLower(string(e.NavigationType)), "samedocument") {
			l.started, l.loader, l.destination = time.Now(), e.LoaderID, e.URL
			t.moved = l.started
			t.traffic.events++
		}
	})
	listen(d, s, cdppage.FrameNavigated, func(e cdppage.EventFrameNavigated) {
		if e.Frame.ID != t.top() {
			return
		}
		t.url, t.lost, t.chooser, t.world = addressOf(e.Frame), "", nil, new(world)
		failure := ""
		if e.Frame.UnreachableURL != "" {
			failure = t.traffic.failure
		}
		*l = load{committed: time.Now(), loading: e.Type != cdppage.NavigationTypeBackForwardCacheRestore, mediaType: e.Frame.MimeType, failure: failure}
		l.status = t.traffic.commit(e.Frame.LoaderID)
	})
	listen(d, s, runtime.ExecutionContextsCleared, func(runtime.EventExecutionContextsCleared) { t.world = new(world) })
	listen(d, s, cdppage.NavigatedWithinDocument, func(e cdppage.EventNavigatedWithinDocument) {
		if e.FrameID == t.top() {
			t.url, t.moved = e.URL, time.Now()
		}
	})
	listen(d, s, cdppage.DomContentEventFired, func(cdppage.EventDomContentEventFired) { l.parsed = time.Now() })
	listen(d, s, cdppage.LoadEventFired, func(cdppage.EventLoadEventFired) { l.loading = false })
	listen(d, s, cdppage.FrameStoppedLoading, func(e cdppage.EventFrameStoppedLoading) {
		if e.FrameID == t.top() {
			l.started, l.loading = time.Time{}, false
		}
	})
}

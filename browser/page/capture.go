package page

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domsnapshot"
	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

const (
	// frameLimit is how long all frames of other processes may take. One that is hung is left out, and the rest can be used.
	frameLimit = 3 * time.Second
	// mostDeferred bounds the calls that are spent on laying out what is far from view.
	mostDeferred = 500
)

// capture reads the tab as it is now into a.page.
func (a *action) capture() (err error) {
	for range 3 {
		if err = a.captureOnce(); err == nil {
			err = a.layOutDeferred()
		}
		if !transient(err) {
			break
		}
		// One document is giving way to the next.
		if err := a.pause(50 * time.Millisecond); err != nil {
			return err
		}
	}
	return err
}

func (a *action) layOutDeferred() error {
	deferred := a.page.Deferred()
	if len(deferred) == 0 {
		return nil
	}
	for _, n := range deferred[:min(len(deferred), mostDeferred)] {
		e, err := a.hold(n)
		if err != nil {
			return err
		}
		chrome.Send(e.session, runtime.CallFunctionOn, e.invocation("unfold", []*runtime.CallArgument{e.argument()}))
	}
	return a.captureOnce()
}

// A part is the calls that capture one process's share of a tab.
type part struct {
	session  *chrome.Session
	tree     chrome.Pending[cdppage.GetFrameTreeResult]
	snapshot chrome.Pending[domsnapshot.CaptureSnapshotResult]
	owner    chrome.Pending[dom.GetFrameOwnerResult]
}

func (a *action) captureOnce() error {
	var parts []part
	maps.DeleteFunc(a.tab.stuck, func(_ *chrome.Session, answered <-chan struct{}) bool {
		select {
		case <-answered:
			return true
		default:
			return false
		}
	})
	for i, s := range a.allSessions() {
		if a.tab.stuck[s] != nil {
			continue
		}
		p := part{session: s, tree: chrome.Send(s, cdppage.GetFrameTree, cdp.Empty{}), snapshot: chrome.Send(s, domsnapshot.CaptureSnapshot, outline.Request())}
		if i > 0 {
			p.owner = chrome.Send(s.Parent, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: cdp.FrameID(s.Target.TargetID)})
		}
		parts = append(parts, p)
	}
	a.sessions, a.worlds = map[cdp.FrameID]*chrome.Session{}, map[cdp.FrameID]world{}
	top, err := a.collect(parts[0], a.options.Hang)
	if err != nil {
		return err
	}
	captures := map[*chrome.Session]*outline.Capture{a.tab.session: top}
	deadline := time.Now().Add(min(frameLimit, a.options.Hang))
	for _, p := range parts[1:] {
		parent := captures[p.session.Parent]
		if parent == nil {
			continue
		}
		left := max(time.Until(deadline), 100*time.Millisecond)
		c, err := a.collect(p, left)
		var owner dom.GetFrameOwnerResult
		if err == nil {
			owner, err = await(a, p.owner, left)
		}
		switch {
		case err == nil:
			captures[p.session], parent.Frames[owner.BackendNodeID] = c, c
		case errors.Is(err, ErrHung):
			a.tab.stuck[p.session] = p.snapshot.Done()
		case !transient(err):
			return err
		}
	}
	if err := a.emulateFocus(captures); err != nil {
		return err
	}
	a.page = outline.New(top, a.tab.refs)
	for _, password := range a.page.Passwords() {
		a.keepSecret(password)
	}
	return nil
}

// emulateFocus keeps a page the same whether or not its window is the active one.
// It is not part of a tab's setup, since the renderer crashes if a navigation overtakes the command. These have just answered.
func (a *action) emulateFocus(captured map[*chrome.Session]*outline.Capture) error {
	maps.DeleteFunc(a.tab.focused, func(s *chrome.Session, _ bool) bool { return s.Err() != nil })
	for s := range captured {
		if a.tab.focused[s] || read(a.Driver, func() bool { return !a.tab.load.started.IsZero() }) {
			continue
		}
		a.tab.focused[s] = true
		if _, err := ask(a, s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
			return err
		}
	}
	return nil
}

func (a *action) collect(p part, limit time.Duration) (*outline.Capture, error) {
	tree, err := await(a, p.tree, limit)
	if err != nil {
		return nil, err
	}
	if p.session == a.tab.session {
		// It has just answered, so if this takes long, the page is large and not hung.
		limit *= 3
		// Chrome gives a first blank page the address ":".
		if address := addressOf(tree.FrameTree.Frame); strings.HasPrefix(address, "http") {
			a.catchUp(a.tab, address)
		}
	}
	snapshot, err := await(a, p.snapshot, limit)
	if err != nil {
		return nil, err
	}
	c := &outline.Capture{Snapshot: snapshot, Loads: map[cdp.FrameID]cdp.LoaderID{}, Frames: map[cdp.BackendNodeID]*outline.Capture{}}
	for queue := []*cdppage.FrameTree{tree.FrameTree}; len(queue) > 0; queue = slices.Concat(queue[1:], queue[0].ChildFrames) {
		frame := queue[0].Frame
		c.Loads[frame.ID], a.sessions[frame.ID] = frame.LoaderID, p.session
	}
	if len(snapshot.Documents) == 0 {
		return nil, errGone
	}
	for _, d := range snapshot.Documents {
		if d.FrameID < 0 || a.sessions[cdp.FrameID(snapshot.Strings[d.FrameID])] == nil {
			// A frame came between the two calls.
			return nil, errGone
		}
	}
	return c, nil
}

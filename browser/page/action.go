package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// An action is one call of the driver while it runs.
type action struct {
	*Driver
	ctx  context.Context
	call Call
	tab  *tab
	// began is when the first input was sent. What the page starts from then on is taken to be the action's doing.
	began time.Time
	// excused is the time spent waiting for Call.Permit, which is not held against the page.
	excused time.Duration
	// page is the latest capture, and sessions has the session of each of its frames.
	page     *outline.Page
	sessions map[cdp.FrameID]*chrome.Session
	worlds   map[cdp.FrameID]world
	// touched is the document that got the input.
	touched *outline.Document
	// keyed is set when the action only types or presses keys.
	keyed bool
	// resting is a call of rest that was sent ahead, after the last input, when the traffic had restingAt events.
	resting   *chrome.Pending[runtime.CallFunctionOnResult]
	restingAt int
	// full is the call's limit before anything was taken from it.
	full int
	// earlier is what the call before this one left half read.
	earlier reading
	// narrowed is the target, when the output is of one and not of the page.
	narrowed string
	notes    []string
	body     string
	result   Result
}

// run gives do the current tab, and turns what it leaves into a Result.
func (d *Driver) run(ctx context.Context, call Call, do func(*action) error) (Result, error) {
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	full := max(cmp.Or(call.Limit, 6000), 200)
	call.Limit = max(full-call.Taken, 200)
	a := &action{Driver: d, ctx: ctx, call: call, full: full, began: time.Now()}
	a.earlier, d.reading = d.reading, reading{}
	err := a.begin()
	if err == nil {
		a.intercept(true)
		err = do(a)
		a.intercept(false)
		a.release()
	}
	if err != nil {
		err = a.explain(err)
	}
	a.result.URL = d.URL()
	if err != nil {
		return Result{URL: a.result.URL}, err
	}
	a.result.Text = outline.Clip(strings.TrimSpace(a.head()+a.body), call.Limit)
	if a.page == nil {
		return a.result, nil
	}
	if a.result.LinksFrom = a.page.Top.URL; a.result.Links == nil {
		a.result.Links = outline.Links(a.page.Lines(), a.result.Text)
	}
	return a.result, nil
}

// begin finds a tab to work in, and says what has happened to the tabs since the last call.
func (a *action) begin() error {
	if err := a.context.Browser.Err(); err != nil {
		return err
	}
	was := read(a.Driver, func() *tab { return a.current })
	t := read(a.Driver, a.usable)
	if t == nil {
		return a.openTab()
	}
	if was != nil && was != t {
		a.note("Tab %d was closed. This is tab %d.", was.number, t.number)
	}
	a.enter(t)
	for _, other := range a.newTabs() {
		a.note("Tab %d has opened: %s", other.number, a.address(other))
	}
	if read(a.Driver, func() bool { return t.crashed }) {
		if err := a.replaceTab(); err != nil {
			return err
		}
		a.note("The tab had crashed, and a blank one has taken its place.")
	}
	return nil
}

// act is run for an action that sends input. It waits for what that sets off, and reports the changes.
func (d *Driver) act(ctx context.Context, call Call, input func(*action) error) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if err := a.passDialog(false); err != nil {
			return err
		}
		return a.conclude(input(a))
	})
}

// conclude takes what came of sending input. It is no failure if the input opened a dialog or closed the tab.
func (a *action) conclude(err error) error {
	for {
		if err == nil {
			err = a.settle()
		}
		if err == nil {
			if a.followPopup() {
				continue
			}
			err = a.report()
		}
		switch {
		case errors.Is(err, ErrDialog):
			a.followPopup()
			return a.showDialog()
		case errors.Is(err, chrome.ErrDetached) && a.tab.session.Err() != nil:
			next := read(a.Driver, a.usable)
			if next == nil {
				a.note("The last tab has closed.")
				return nil
			}
			a.note("Tab %d closed. This is tab %d.", a.tab.number, next.number)
			a.enter(next)
			err = nil
		default:
			return err
		}
	}
}

// note adds a sentence to the head of the output.
func (a *action) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(a.notes, text) {
		a.notes = append(a.notes, text)
	}
}

func (a *action) head() string {
	if len(a.notes) == 0 {
		return ""
	}
	return outline.Clip(strings.Join(a.notes, "\n"), a.call.Limit/2) + "\n"
}

// permit asks whether the document may have the model's text or files.
func (a *action) permit(host string) error {
	if a.call.Permit == nil {
		return nil
	}
	asked := time.Now()
	if err := a.call.Permit(a.ctx, host); err != nil {
		return refusal{err}
	}
	a.excused += time.Since(asked)
	if read(a.Driver, func() bool { return a.tab.load.committed.After(asked) }) {
		return fail(nil, "the tab went to another page while the owner was asked, so nothing was sent. Take a snapshot")
	}
	return nil
}

// A refusal is the error of Call.Permit, which goes back as it is.
type refusal struct{ error }

// intercept keeps downloads and file choosers from a person's screen while an action runs in a shared context.
func (a *action) intercept(on bool) {
	if !a.options.Shared {
		return
	}
	a.catchDownloads(on)
	for _, s := range a.allSessions() {
		chrome.Send(s, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: on})
	}
}

func (a *action) allSessions() []*chrome.Session {
	return read(a.Driver, func() []*chrome.Session { return append([]*chrome.Session{a.tab.session}, a.tab.remotes...) })
}

// release lets the page collect the elements that the action held.
func (a *action) release() {
	for _, s := range a.allSessions() {
		chrome.Send(s, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: objectGroup})
	}
}

// until waits for the state that mu guards to be as wanted, and reports whether it was by the deadline.
// It fails when the tab can do no more: it has closed, crashed or put up a dialog.
func (a *action) until(deadline time.Time, wanted func() bool) (bool, error) {
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	for {
		a.mu.Lock()
		ok, err, changed := wanted(), a.halted(), a.changed
		a.mu.Unlock()
		if ok || err != nil {
			return ok, err
		}
		select {
		case <-changed:
		case <-timer.C:
			return false, nil
		case <-a.ctx.Done():
			return false, a.ctx.Err()
		}
	}
}

func (a *action) pause(length time.Duration) error {
	_, err := a.until(time.Now().Add(length), func() bool { return false })
	return err
}

// halted is called with mu held.
func (a *action) halted() error {
	switch {
	case a.tab.crashed:
		return ErrCrashed
	case a.tab.dialog != nil:
		return ErrDialog
	}
	for _, t := range a.tabs {
		// A pop-up mostly shares its opener's process, so its dialog stops both.
		if t.opener == a.tab && !t.announced && t.dialog != nil {
			return ErrDialog
		}
	}
	return a.tab.session.Err()
}

// ask is a call to the page that gives up when the page cannot answer.
func ask[P, R any](a *action, s *chrome.Session, command cdp.Command[P, R], params P) (R, error) {
	return await(a, chrome.Send(s, command, params), a.options.Hang)
}

func await[R any](a *action, pending chrome.Pending[R], limit time.Duration) (none R, err error) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for {
		a.mu.Lock()
		halt, changed := a.halted(), a.changed
		a.mu.Unlock()
		if halt != nil {
			return none, halt
		}
		select {
		case <-pending.Done():
			return pending.Wait(a.ctx)
		case <-changed:
		case <-a.ctx.Done():
			return none, a.ctx.Err()
		case <-timer.C:
			// Chrome holds calls back while it waits for the next page.
			l := read(a.Driver, func() load { return a.tab.load })
			if l.started.IsZero() && time.Since(l.committed) >= limit {
				return none, ErrHung
			}
			if err := a.awaitCommit(); err != nil {
				return none, err
			}
			timer.Reset(limit)
		}
	}
}

package page

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// A failure is an error with a message of its own, cut to the call's limit.
type failure struct {
	text  string
	cause error
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.cause }

func fail(cause error, format string, args ...any) error {
	return failure{fmt.Sprintf(format, args...), cause}
}

// explain repairs what it can, so that the next call works, and says what happened.
func (a *action) explain(err error) error {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.error
	}
	_, explained := errors.AsType[failure](err)
	switch {
	case a.context.Browser.Err() != nil:
		return chrome.ErrGone
	case a.ctx.Err() != nil:
		if a.tab != nil && read(a.Driver, func() bool { return a.tab.load.started.After(a.began) }) {
			// Otherwise the next call would wait for a page that nobody wants any more.
			chrome.Send(a.tab.session, cdppage.StopLoading, cdp.Empty{})
		}
		return err
	case explained:
	case errors.Is(err, ErrCrashed):
		err = a.abandon(ErrCrashed)
	case errors.Is(err, ErrHung):
		err = a.revive()
	case errors.Is(err, ErrDialog):
		a.followPopup()
		err = fail(ErrDialog, "%s", a.dialogText())
	case errors.Is(err, chrome.ErrDetached):
		err = fail(err, "the tab or frame closed meanwhile. Take a snapshot to see what is there now")
	case transient(err):
		err = fail(err, "the page changed meanwhile (%v). Take a snapshot to see what is there now", err)
	}
	return failure{outline.Clip(a.head()+err.Error(), a.call.Limit), err}
}

// transient reports whether Chrome refused a call, as it does when the element or its document has just gone.
func transient(err error) bool {
	_, refused := errors.AsType[*cdproto.Error](err)
	return refused || errors.Is(err, errGone) || errors.Is(err, chrome.ErrDetached)
}

// revive stops the script that holds the page. If the page hangs again at once, it gives the tab up.
func (a *action) revive() error {
	for _, t := range read(a.Driver, func() []*tab { return append([]*tab(nil), a.tabs...) }) {
		if read(a.Driver, func() bool { return t.dialog != nil && (t.opener == a.tab || a.tab.opener == t) }) {
			a.note("Tab %d holds this one up, so it is now the current tab.", t.number)
			a.enter(t)
			return fail(ErrDialog, "%s", a.dialogText())
		}
	}
	for _, s := range a.allSessions() {
		if !a.answers(s, 200*time.Millisecond) {
			chrome.Send(s, runtime.TerminateExecution, cdp.Empty{})
		}
	}
	grace := min(a.options.Hang, 2*time.Second)
	if a.answers(a.tab.session, grace) && a.pause(100*time.Millisecond) == nil && a.answers(a.tab.session, grace) {
		return fail(ErrHung, "%v, so its script was stopped. It responds again, but may be half done: take a snapshot, or reload", ErrHung)
	}
	return a.abandon(ErrHung)
}

func (a *action) answers(s *chrome.Session, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(a.ctx, limit)
	defer cancel()
	_, err := cdp.Call(ctx, s, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
	return !errors.Is(err, context.DeadlineExceeded)
}

func (a *action) abandon(cause error) error {
	address := a.address(a.tab)
	if err := a.replaceTab(); err != nil {
		return err
	}
	return fail(cause, "%v at %s, and a blank tab has taken its place. Reload to try that page again, or navigate elsewhere", cause, address)
}

// replaceTab opens the new tab first, since a window closes with its last.
func (a *action) replaceTab() error {
	old := a.tab
	if err := a.openTab(); err != nil {
		return err
	}
	a.update(func() { old.discarded, a.tab.lost, a.tab.opener = true, old.url, old.opener })
	chrome.Send(a.context.Browser.Session, target.CloseTarget, target.CloseTargetParams{TargetID: old.session.Target.TargetID})
	// Until a hung process has gone, Chrome may put the site's next page into it.
	select {
	case <-old.session.Done():
	case <-time.After(a.options.Hang):
	case <-a.ctx.Done():
	}
	return nil
}

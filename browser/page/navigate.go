package page

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/oa/oa/browser/chrome"
)

// Navigate opens an absolute URL in the current tab. Whether it may be opened is for the caller to judge.
func (d *Driver) Navigate(ctx context.Context, call Call, url string) (Result, error) {
	return d.leave(ctx, call, func(a *action) error { return a.navigate(url) })
}

// leave is act for an action that leaves the page, and so any dialog of it.
func (d *Driver) leave(ctx context.Context, call Call, start func(*action) error) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if err := a.passDialog(true); err != nil {
			return err
		}
		// A hung page would hold up the next one of its site.
		if read(d, func() bool { return a.tab.load.started.IsZero() }) && !a.answers(a.tab.session, a.options.Hang/5) {
			if err := a.revive(); !errors.Is(err, ErrHung) {
				return err
			}
		}
		return a.conclude(start(a))
	})
}

func (a *action) navigate(url string) error {
	if strings.HasPrefix(strings.ToLower(strings.TrimSpace(url)), "javascript:") {
		return errors.New("a script is not an address: use evaluate")
	}
	reply, err := ask(a, a.tab.session, cdppage.Navigate, cdppage.NavigateParams{URL: url})
	switch {
	case transient(err) && a.tab.session.Err() == nil:
		return fmt.Errorf("%s is not an address. Give a whole one, such as https://example.com/", quote(url))
	case err != nil:
		return err
	case reply.IsDownload:
		return a.expectDownload()
	case reply.ErrorText == "net::ERR_ABORTED":
		a.note("The server sent no page, so the tab stays where it was.")
	case reply.ErrorText != "" && reply.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		if err := a.awaitLoad(); err != nil {
			return err
		}
		a.update(func() { a.tab.journal.errors = 0 })
		return fmt.Errorf("cannot open %s: %s", quote(url), explainNetwork(reply.ErrorText))
	}
	// Whoever asks for an address wants to see the page, even if only its fragment changed.
	a.tab.shown = shown{}
	return nil
}

// networkCauses are by a part of Chrome's code.
var networkCauses = [][2]string{
	{"NAME_NOT_RESOLVED", "no such host; check the spelling"},
	{"CONNECTION_REFUSED", "nothing listens there; is the server running?"},
	{"TIMED_OUT", "the server did not answer"},
	{"INTERNET_DISCONNECTED", "this computer is offline"},
	{"CERT_", "its certificate is not trusted"},
	{"SSL_", "the secure connection failed; it may speak only http"},
	{"TOO_MANY_REDIRECTS", "it redirects in a circle"},
	{"UNSAFE_PORT", "Chrome never uses that port"},
	{"EMPTY_RESPONSE", "the server hung up"},
	{"CONNECTION_RESET", "the server hung up"},
	{"SOCKS_", "it cannot be reached, or may not be"},
	{"AUTH_CREDENTIALS", "it wants a user name and password"},
	{"RESPONSE_CODE_FAILURE", "the server answered with an error and no page; see console"},
}

func explainNetwork(code string) string {
	for _, cause := range networkCauses {
		if strings.Contains(code, cause[0]) {
			return cause[1] + " (" + strings.TrimPrefix(code, "net::") + ")"
		}
	}
	return code
}

// Back goes to the page before.
func (d *Driver) Back(ctx context.Context, call Call) (Result, error) {
	return d.leave(ctx, call, func(a *action) error { return a.travel(-1, "there is no page to go back to in this tab") })
}

// Forward undoes Back.
func (d *Driver) Forward(ctx context.Context, call Call) (Result, error) {
	return d.leave(ctx, call, func(a *action) error { return a.travel(1, "there is no page to go forward to in this tab") })
}

func (a *action) travel(steps int, none string) error {
	history, err := ask(a, a.tab.session, cdppage.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return err
	}
	to := int(history.CurrentIndex) + steps
	if to < 0 || to >= len(history.Entries) || to == 0 && history.Entries[0].URL == "about:blank" {
		if opener := read(a.Driver, func() *tab { return a.tab.opener }); opener != nil && steps < 0 {
			return fmt.Errorf("%s. It was opened from tab %d: switch to that with tabs", none, opener.number)
		}
		return errors.New(none)
	}
	return a.startNavigation(chrome.Send(a.tab.session, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: history.Entries[to].ID}))
}

// Reload loads the page again, or the one that crashed or hung here.
func (d *Driver) Reload(ctx context.Context, call Call) (Result, error) {
	return d.leave(ctx, call, func(a *action) error {
		if lost := read(d, func() string { return a.tab.lost }); lost != "" {
			return a.navigate(lost)
		}
		return a.startNavigation(chrome.Send(a.tab.session, cdppage.Reload, cdppage.ReloadParams{}))
	})
}

// startNavigation waits for a command that Chrome answers before the navigation has begun.
func (a *action) startNavigation(sent chrome.Pending[cdp.Empty]) error {
	if _, err := await(a, sent, a.options.Hang); err != nil {
		return err
	}
	_, err := a.until(a.began.Add(a.options.Patience), func() bool { return a.tab.moved.After(a.began) })
	return err
}

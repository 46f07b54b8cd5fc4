package page

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// Press sends keys, such as "Enter", "Control+A" or "Tab Tab Space", to the target, or with none to what has the focus.
// While a dialog is open, Enter and Escape answer that.
func (d *Driver) Press(ctx context.Context, call Call, target, keys string) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		chords, err := parseKeys(keys)
		if err != nil {
			return err
		}
		if name := chords[0][0].name; a.openDialog() != nil && (name == "Enter" || name == "Escape") {
			return a.conclude(a.answer(name == "Enter", nil))
		}
		if err := a.passDialog(false); err != nil {
			return err
		}
		a.keyed = !slices.ContainsFunc(chords, chord.scrolls)
		return a.conclude(a.pressAll(target, chords))
	})
}

func (c chord) scrolls() bool {
	return slices.Contains([]string{"PageDown", "PageUp", "End", "Home", "Space", " "}, c[len(c)-1].name)
}

func (a *action) pressAll(target string, chords []chord) error {
	if target != "" {
		if err := a.focus(target); err != nil {
			return err
		}
	}
	a.began = time.Now()
	for i, c := range chords {
		// An earlier key may have taken the focus to another site's frame.
		if c.writes() && (i == 0 || !chords[i-1].writes()) {
			if err := a.permitFocus(); err != nil {
				return err
			}
		}
		if err := a.keys(c.events()); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(chords, func(c chord) bool { return c[len(c)-1].name == "Tab" }) {
		if n, _ := a.captureFocus(); n != nil {
			a.note("The focus is on %s.", a.page.Brief(n))
		}
	}
	return nil
}

func (a *action) captureFocus() (*outline.Node, error) {
	if err := a.capture(); err != nil {
		return nil, err
	}
	return a.focused()
}

func (a *action) permitFocus() error {
	if err := a.capture(); err != nil {
		return err
	}
	a.touched = a.page.Top
	for _, d := range a.page.Documents[1:] {
		w, err := a.world(d.Frame)
		if err != nil {
			continue
		}
		if has, _ := invoke[bool](a, w, "hasFocus"); has && a.touched.Root.Contains(d.Root) {
			a.touched = d
		}
	}
	return a.permit(a.touched.Host())
}

func (a *action) focus(target string) error {
	if slices.Contains([]string{"page", "the page", "body", "document", "window"}, strings.ToLower(target)) {
		return nil
	}
	return a.retry(func() error {
		n, err := a.find(target, nil)
		if err != nil {
			return err
		}
		if err := a.usableNow(n, forClick); err != nil {
			return err
		}
		e, err := a.hold(n.Control())
		if err != nil {
			return err
		}
		a.touched = n.Doc
		if took, err := invoke[bool](a, e.world, "focus", e.argument()); err != nil || took {
			return err
		}
		return fail(nil, "%s does not take keys. Click it and press with no target", a.page.Brief(n))
	})
}

func (a *action) keys(events []input.DispatchKeyEventParams) error {
	return a.awaitInput(a.sendKeys(events))
}

// sendKeys sends events in one go, which Chrome delivers in order.
func (a *action) sendKeys(events []input.DispatchKeyEventParams) []chrome.Pending[cdp.Empty] {
	sent := make([]chrome.Pending[cdp.Empty], len(events))
	for i, event := range events {
		sent[i] = chrome.Send(a.tab.session, input.DispatchKeyEvent, event)
	}
	return sent
}

func (a *action) awaitInput(sent []chrome.Pending[cdp.Empty]) error {
	for _, each := range sent {
		if _, err := await(a, each, a.options.Hang); err != nil {
			return delivered(err)
		}
	}
	return nil
}

func (a *action) press(name string) error {
	k, _ := namedKey(name)
	return a.keys(chord{k}.events())
}

// delivered forgives the error that Chrome gives for input after which its document went away.
func delivered(err error) error {
	if transient(err) && !errors.Is(err, chrome.ErrDetached) {
		return nil
	}
	return err
}

package page

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/oa/oa/browser/page/outline"
)

// A dialog is one of the browser's own, which stops its page until it is answered.
type dialog struct {
	kind                cdppage.DialogType
	message, reply, url string
}

func (d *dialog) asks() bool { return d.kind == cdppage.DialogTypePrompt }

// mostAlerts is how many alerts in a row are closed before the page is taken to be in a loop.
const mostAlerts = 10

// Answer accepts or dismisses the open dialog. A prompt gets the reply, or if that is empty, what was typed or the page's default.
func (d *Driver) Answer(ctx context.Context, call Call, accept bool, reply string) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if reply == "" {
			return a.conclude(a.answer(accept, nil))
		}
		return a.conclude(a.answer(accept, &reply))
	})
}

func (a *action) openDialog() *dialog { return read(a.Driver, func() *dialog { return a.tab.dialog }) }

// answerIn reads a target as a dialog's button.
func answerIn(target string) (accept, ok bool) {
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(strings.NewReplacer(`"`, "", "'", "").Replace(target))), func(word string) bool {
		return slices.Contains(strings.Fields("the button in of on dialog alert prompt popup page"), word)
	})
	if len(words) == 0 || len(words) > 2 || len(words) == 2 && words[1] != "confirm" && words[1] != "confirmation" {
		return false, false
	}
	accept = slices.Contains(strings.Fields("ok okay yes accept confirm leave"), words[0])
	return accept, accept || slices.Contains(strings.Fields("cancel no dismiss stay close"), words[0])
}

func (a *action) answer(accept bool, reply *string) error {
	open := a.openDialog()
	if open == nil {
		return errors.New("no dialog of the browser's is open. For one in the page, click its button")
	}
	text := open.reply
	if reply != nil && accept && open.asks() {
		if err := a.permitDialog(open); err != nil {
			return err
		}
		text = *reply
	}
	a.began = time.Now()
	if err := a.closeDialog(open, accept, text); err != nil {
		return err
	}
	a.note("%s the dialog.", map[bool]string{true: "Accepted", false: "Cancelled"}[accept])
	if accept && open.kind == cdppage.DialogTypeBeforeunload {
		// The navigation or the closing that it held up goes on.
		_, err := a.until(time.Now().Add(time.Second), func() bool { return a.tab.moved.After(a.began) })
		return err
	}
	return nil
}

func (a *action) permitDialog(open *dialog) error {
	host := ""
	for _, address := range []string{a.URL(), strings.TrimPrefix(open.url, "blob:")} {
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			host = u.Host
		}
	}
	return a.permit(host)
}

func (a *action) closeDialog(open *dialog, accept bool, text string) error {
	ctx, cancel := context.WithTimeout(a.ctx, a.options.Hang)
	defer cancel()
	// Chrome refuses if a person has just answered it.
	_, err := cdp.Call(ctx, a.tab.session, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
	a.update(func() {
		if a.tab.dialog == open {
			a.tab.dialog = nil
		}
		if l := &a.tab.load; !l.started.IsZero() {
			l.started = time.Now()
		}
	})
	return delivered(err)
}

// draftReply types into a prompt, which then waits for OK as it would for a person.
func (a *action) draftReply(open *dialog, text string, submit bool) error {
	if submit {
		return a.conclude(a.answer(true, &text))
	}
	if err := a.permitDialog(open); err != nil {
		return err
	}
	a.update(func() { open.reply = text })
	return a.showDialog()
}

// passDialog clears the way for another action. An alert has only one answer, so it is closed.
// A question is never answered for the model, except that leaving the page cancels it.
func (a *action) passDialog(leaving bool) error {
	for range mostAlerts {
		open := a.openDialog()
		if open == nil {
			return nil
		}
		if open.kind != cdppage.DialogTypeAlert && !leaving {
			return fail(ErrDialog, "nothing was done. %s", a.dialogText())
		}
		a.note("Dismissed the %s %s.", open.kind, quote(open.message))
		if err := a.closeDialog(open, false, ""); err != nil {
			return err
		}
		// By its answer, the page has put up the next dialog if it has one.
		if _, err := ask(a, a.tab.session, cdppage.GetFrameTree, cdp.Empty{}); err != nil && !errors.Is(err, ErrDialog) && !transient(err) {
			return err
		}
	}
	if leaving {
		return a.replaceTab()
	}
	return fail(ErrDialog, "the page opens one dialog after another. Navigate elsewhere, or close the tab")
}

func (a *action) dialogText() string {
	open := a.openDialog()
	if open == nil {
		return "A dialog came and went. Take a snapshot."
	}
	message := outline.Quote(outline.Clip(a.scrub(open.message), a.call.Limit/3))
	switch open.kind {
	case cdppage.DialogTypeAlert:
		return "An alert says " + message + `. Click "OK", or just go on.`
	case cdppage.DialogTypeBeforeunload:
		return `A dialog asks whether to leave the page, which may have unsaved changes. Click "OK" to leave or "Cancel" to stay.`
	case cdppage.DialogTypePrompt:
		return "A prompt asks " + message + " and holds " + quote(open.reply) + `. Type the reply, then click "OK" or "Cancel".`
	}
	return "A confirm dialog asks " + message + `. Click "OK" or "Cancel".`
}

func (a *action) showDialog() error {
	a.body = a.dialogText()
	return nil
}

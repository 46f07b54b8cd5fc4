package page

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/oa/oa/browser/page/outline"
	"github.com/oa/oa/internal/amount"
)

// report says what has changed since the model last saw the tab: all of it, if it is another page or mostly new.
func (a *action) report() error {
	if err := a.capture(); err != nil {
		return err
	}
	a.noteDownloads()
	before := a.markShown()
	now := a.tab.shown
	a.noteEvents(before.load != now.load)
	if before.load != now.load {
		return a.printOutline(true)
	}
	changes := outline.Diff(before.lines, now.lines)
	if before.title != now.title {
		changes = slices.Insert(changes, 0, now.title)
	}
	text := strings.Join(changes, "\n")
	switch room := a.call.Limit - len(a.head()); {
	case text == "":
		a.body = unchanged
	case len(text) > len(a.outlineText()):
		return a.printOutline(true)
	case len(text) > room:
		const cut = "\n[More has changed. Search it: snapshot with text=\"words\", or page=1]"
		a.body = firstPage(text, room-len(cut)) + cut
	default:
		a.body = text
	}
	return nil
}

const unchanged = "No change on the page."

// markShown makes the latest capture what later changes are told against, and returns the one before.
func (a *action) markShown() (before shown) {
	before, a.tab.shown = a.tab.shown, shown{a.page.Top.Load, a.title(), a.page.Lines()}
	return before
}

func (a *action) title() string {
	title := strings.Join(strings.Fields(a.page.Top.Title), " ")
	return strings.Join(strings.Fields("Page: "+outline.Clip(title, 100)+" "+a.address(a.tab)), " ")
}

func (a *action) address(t *tab) string {
	address := read(a.Driver, func() string { return cmp.Or(t.url, t.load.destination, "about:blank") })
	if page, query, ok := strings.Cut(address, "?"); ok {
		// A form that is sent by GET puts its password there.
		address = page + "?" + a.scrub(query)
	}
	return outline.Clip(address, min(300, a.full/4))
}

func (a *action) outlineText() string {
	lines := a.page.Lines()
	if len(lines) == 0 {
		return a.title() + "\n(The page shows nothing.)"
	}
	return a.title() + "\n" + join(lines)
}

func join(lines []outline.Line) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	return strings.Join(texts, "\n")
}

// printOutline starts at the top if whole is set, whatever part the call asks for.
func (a *action) printOutline(whole bool) error {
	if whole {
		a.call.Page, a.call.Find = 0, ""
	}
	return a.print("snapshot", a.outlineText())
}

// noteEvents tells of what the outline cannot show.
func (a *action) noteEvents(arrived bool) {
	var l load
	var failures int
	var choosing bool
	a.update(func() {
		t := a.tab
		l, failures, choosing, t.journal.errors = t.load, t.journal.errors, t.chooser != nil, 0
	})
	switch {
	case !arrived:
	case l.failure != "":
		a.note("The page could not be loaded: %s.", explainNetwork(l.failure))
	case l.status >= 400:
		a.note("The server answered HTTP %d.", l.status)
	case l.mediaType == "application/pdf":
		a.note("This is a PDF, which has no outline. Read it with web_fetch, or save it with download.")
	}
	if choosing {
		a.note("A file chooser is open: use upload.")
	}
	if failures > 0 && l.failure == "" {
		a.note("%s: see console.", amount.Of(failures, "new error"))
	}
}

const (
	// shortestSecret is in bytes. Masking less would garble other text, and so give it away.
	shortestSecret = 4
	mostSecrets    = 64
)

func (d *Driver) keepSecret(password string) {
	if len(password) >= shortestSecret && !slices.Contains(d.passwords, password) {
		d.passwords = append(d.passwords[max(len(d.passwords)-mostSecrets, 0):], password)
	}
}

// scrub masks the passwords that have been in the page's fields, in output that could repeat them: addresses, logs and scripts' results.
func (d *Driver) scrub(text string) string {
	for _, password := range slices.SortedFunc(slices.Values(d.passwords), func(a, b string) int { return len(b) - len(a) }) {
		escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(password)
		for _, form := range []string{password, escaped, url.QueryEscape(password), url.PathEscape(password)} {
			text = strings.ReplaceAll(text, form, outline.Masked)
		}
	}
	return text
}

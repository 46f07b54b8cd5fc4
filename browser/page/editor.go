package page

import (
	"runtime"
	"strings"

	"github.com/chromedp/cdproto/input"

	"github.com/oa/oa/browser/page/outline"
)

// isDrawnEditor is true of the hidden text area that takes the keys for CodeMirror 5, Ace or Monaco.
// A terminal has one too, but no text to replace, and the keys for that mean something else to it.
func isDrawnEditor(n *outline.Node) bool {
	return n.Tag == "textarea" && n.Proxy != nil && !strings.Contains(strings.ToLower(n.Attr("class")+n.Attr("aria-label")), "term")
}

// fillEditor types into an editor that has been clicked. Its text area does not hold its text, so only its own keys can select that.
// The text goes in as if pasted, or the editor would close brackets and indent lines that are so already.
func (a *action) fillEditor(s spot, text string, appends bool) error {
	if _, err := a.grab(s, appends); err != nil {
		return err
	}
	keys := "Control+A Backspace"
	switch mac := runtime.GOOS == "darwin"; {
	case appends && mac:
		keys = "Meta+ArrowDown"
	case appends:
		keys = "Control+End"
	case mac:
		keys = "Meta+A Backspace"
	}
	chords, err := parseKeys(keys)
	if err != nil {
		return err
	}
	for _, c := range chords {
		if err := a.keys(c.events()); err != nil {
			return err
		}
	}
	box, err := a.hold(s.Proxy)
	if err != nil {
		return err
	}
	before, err := a.drawnText(box)
	if err != nil {
		return err
	}
	if text != "" {
		if _, err := ask(a, a.tab.session, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
			return err
		}
	}
	after, err := a.drawnText(box)
	// Only the lines near the caret need be drawn.
	last := strings.TrimSpace(text)
	if last = last[strings.LastIndexByte(last, '\n')+1:]; err == nil && last != "" && (after == before || !holds(after, last)) {
		a.note("%s did not keep the text as it was typed.", a.page.Brief(s.Node))
	}
	return delivered(err)
}

func (a *action) drawnText(box element) (string, error) {
	if err := a.nextFrame(box.Doc.Frame); err != nil {
		return "", err
	}
	return invoke[string](a, box.world, "drawnText", box.argument())
}

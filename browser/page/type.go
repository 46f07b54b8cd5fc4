package page

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
	"github.com/oa/oa/internal/amount"
)

// Typing says how Type goes about it.
type Typing struct {
	// Append keeps what the field holds.
	Append bool
	// Submit presses Enter afterwards.
	Submit bool
}

// mostKeys is the longest text that is sent key by key. Of a longer one only the end is, and the rest comes as if pasted.
const mostKeys = 120

// Type puts text in the target, or with none in the field that has the focus. While a prompt is open, the text is its reply.
func (d *Driver) Type(ctx context.Context, call Call, target, text string, how Typing) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if open := a.openDialog(); open != nil && open.asks() {
			return a.draftReply(open, text, how.Submit)
		}
		if err := a.passDialog(false); err != nil {
			return err
		}
		a.keyed = true
		return a.conclude(a.typeInto(target, text, how))
	})
}

func takesValue(n *outline.Node) bool { return n.Editable() || n.Role == outline.Combobox }

// findField takes a wrapper, such as a frame or a custom element, for the one field in it.
func (a *action) findField(target string) (*outline.Node, error) {
	fieldsIn := func(n *outline.Node) []*outline.Node {
		return n.Where(func(each *outline.Node) bool { return each.Shown && each.Editable() })
	}
	if strings.TrimSpace(target) == "" {
		if n, err := a.focused(); err != nil || n != nil && n.Editable() {
			return n, err
		}
		fields := fieldsIn(a.page.Top.Root)
		if len(fields) != 1 {
			return nil, fail(ErrAmbiguous, "no field has the focus, so give a target. The page has %s:\n%s", amount.Of(len(fields), "field"), a.candidates(fields))
		}
		return fields[0], nil
	}
	n, err := a.find(target, takesValue)
	if err != nil {
		return nil, err
	}
	if n = n.Control(); takesValue(n) {
		return n, nil
	}
	if inside := fieldsIn(n); len(inside) == 1 {
		return inside[0], nil
	}
	if next := a.page.Introduced(n, takesValue); next != nil {
		return next, nil
	}
	// Text that turns into a field when it is clicked is worth a try. A button would do whatever it does.
	if n.Role != "" && n.Role != outline.Clickable {
		return nil, fail(nil, "%s takes no text. The fields are:\n%s", a.page.Brief(n), a.candidates(fieldsIn(a.page.Top.Root)))
	}
	return n, nil
}

// errNative stops the search for a place to click, at a control that needs none.
var errNative = errors.New("the control is set without a click")

func (a *action) typeInto(target, text string, how Typing) error {
	var field *outline.Node
	permitted := map[string]bool{}
	s, err := a.reach(func() (n *outline.Node, err error) {
		if field, err = a.findField(target); err != nil {
			return nil, err
		}
		if field.Tag == "select" {
			return nil, errNative
		}
		if field.Has("readonly") || field.Attr("aria-readonly") == "true" {
			return nil, fail(ErrNotReady, "%s is read-only. Clicking it may offer a way to choose", a.page.Brief(field))
		}
		if host := field.Doc.Host(); !permitted[host] {
			permitted[host], err = true, a.permit(host)
		}
		return field, err
	}, forTyping)
	switch {
	case errors.Is(err, errNative):
		return a.selectNative(field, []string{text})
	case err != nil:
		return err
	case valueFormats[s.Type()] != nil:
		err = a.setValue(s.element, text)
	case s.Role == outline.Slider:
		err = a.slide(s.element, text)
	default:
		if s.Tag == "input" && strings.HasSuffix(text, "\n") {
			text, how.Submit = strings.TrimRight(text, "\r\n"), true
		}
		if s.Type() == "number" {
			text, err = a.forNumberField(s, text, how.Append)
		}
		if err == nil {
			err = a.fill(s, text, how.Append, !how.Submit)
		}
	}
	if err != nil || !how.Submit {
		return err
	}
	if err := a.press("Enter"); err != nil {
		return err
	}
	if s.Tag == "input" {
		return a.noteComplaint(s.element)
	}
	return nil
}

// A grip is what world.js found when it got a field ready.
type grip struct {
	Ready  bool `json:"ready"`
	Filled bool `json:"filled"`
	Lines  bool `json:"lines"`
	Secret bool `json:"secret"`
	// Room is how long a text it takes a word at a time. It is 0 for one that may need each key.
	Room int `json:"room"`
}

type typed struct {
	Value   string `json:"value"`
	Focused bool   `json:"focused"`
}

// fill types into a field. If that is the action's last input, the wait for the page begins while the field is checked.
func (a *action) fill(s spot, text string, appends, last bool) error {
	if err := a.click(s.point, Left); err != nil {
		return err
	}
	if isDrawnEditor(s.Node) {
		return a.fillEditor(s, text, appends)
	}
	secret := s.Secret
	for _, slowly := range []bool{false, true} {
		g, err := a.grab(s, appends)
		if err != nil {
			return err
		}
		if secret = secret || g.Secret; secret {
			a.keepSecret(text)
		}
		if err := a.enterText(s, g, text, appends, slowly); err != nil {
			return err
		}
		check := s.begin("typed")
		if last && s.Doc == a.page.Top {
			a.restingAt = read(a.Driver, func() int { return a.tab.traffic.events })
			a.resting = new(a.beginRest(s.world, time.Now()))
		}
		got, err := returned[typed](a, check)
		if err != nil || !got.Focused || holds(got.Value, text) && (appends || secret || !otherNumber(got.Value, text)) {
			return delivered(err)
		}
		a.resting = nil
		if slowly || appends || !garbled(got.Value, text) {
			a.note("%s did not keep the text as it was typed.", a.page.Brief(s.Node))
			break
		}
	}
	return nil
}

func (a *action) grab(s spot, appends bool) (g grip, err error) {
	// An editor that a click opens may take a moment to get the focus.
	for range 10 {
		if g, err = invoke[grip](a, s.world, "grab", s.argument(), value(appends)); err != nil || g.Ready {
			return g, err
		}
		if err := a.nextFrame(s.Doc.Frame); err != nil {
			return g, err
		}
	}
	return g, fail(nil, "%s was clicked, but takes no text. Take a snapshot, and give a field's reference", a.page.Brief(s.Node))
}

func (a *action) enterText(s spot, g grip, text string, appends, slowly bool) error {
	if s.Tag != "input" && s.Tag != "textarea" {
		// An editor learns of the selection from an event that comes with the next frame.
		if err := a.nextFrame(s.Doc.Frame); err != nil {
			return err
		}
	}
	var sent []chrome.Pending[cdp.Empty]
	if g.Filled && !appends {
		backspace, _ := namedKey("Backspace")
		sent = a.sendKeys(chord{backspace}.events())
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if !g.Lines {
		text = strings.NewReplacer("\n", " ", "\t", " ").Replace(text)
	}
	// What is appended cannot be typed again if the field garbles it.
	for _, piece := range pieces(text, !slowly && !appends && len(text) <= g.Room) {
		r, size := utf8.DecodeRuneInString(piece)
		if size == len(piece) && r <= 0xFFFF && !unicode.IsControl(r) {
			sent = append(sent, a.sendKeys(chord{keyOf(r)}.events())...)
		} else {
			sent = append(sent, chrome.Send(a.tab.session, input.InsertText, input.InsertTextParams{Text: piece}))
		}
		if !slowly {
			continue
		}
		if err := cmp.Or(a.awaitInput(sent), a.nextFrame(s.Doc.Frame)); err != nil {
			return err
		}
		sent = nil
	}
	return a.awaitInput(sent)
}

// pieces returns the characters of a text, or of a long one the last and all before it.
// Several lines go in at once, since Enter would send a chat message half written.
//
// With words, the letters of a word stay together, as from a phone's keyboard. What pages act on is still a key each:
// the first and last characters, the digits that a mask groups, and the spaces and commas that end a tag.
func pieces(text string, words bool) []string {
	if strings.Contains(text, "\n") {
		return []string{text}
	}
	if utf8.RuneCountInString(text) > mostKeys {
		_, size := utf8.DecodeLastRuneInString(text)
		return []string{text[:len(text)-size], text[len(text)-size:]}
	}
	var all []string
	characters, inWord := []rune(text), false
	for i, r := range characters {
		joins := words && i > 0 && i < len(characters)-1 && (unicode.IsLetter(r) || strings.ContainsRune(".@_-'", r) && inWord)
		if joins && inWord {
			all[len(all)-1] += string(r)
		} else {
			all = append(all, string(r))
		}
		inWord = joins
	}
	return all
}

// gist is a text without what a mask adds or changes.
func gist(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func holds(value, text string) bool { return strings.Contains(gist(value), gist(text)) }

// garbled tells a field that fell behind the keys from one that is full, or that made tags of what came before.
func garbled(value, text string) bool {
	return !strings.HasPrefix(gist(text), gist(value)) && !strings.HasSuffix(gist(text), gist(value))
}

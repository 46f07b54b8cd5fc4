package page

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// A Button says how to click.
type Button int

// The kinds of click.
const (
	Left Button = iota
	Double
	Right
)

// Click clicks the target. While a dialog is open, "OK" and "Cancel" answer that.
func (d *Driver) Click(ctx context.Context, call Call, target string, button Button) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if accept, ok := answerIn(target); ok && a.openDialog() != nil {
			return a.conclude(a.answer(accept, nil))
		}
		if err := a.passDialog(false); err != nil {
			return err
		}
		return a.conclude(a.clickTarget(target, button))
	})
}

func (a *action) clickTarget(target string, button Button) error {
	s, err := a.reach(func() (*outline.Node, error) { return a.find(target, nil) }, forClick)
	if err != nil {
		return err
	}
	if s.Tag == "select" && button == Left {
		// Its list would open outside the page, where it cannot be seen.
		a.note("%s is a drop-down. Use select with one of: %s", a.page.Brief(s.Node), outline.ListOptions(s.Options(), 40))
		return nil
	}
	a.note("%s %s.", [...]string{Left: "Clicked", Double: "Double-clicked", Right: "Right-clicked"}[button], a.page.Brief(s.Node))
	if err := a.click(s.point, button); err != nil {
		return err
	}
	if s.Type() == "submit" || s.Tag == "button" && cmp.Or(s.Attr("type"), "submit") == "submit" && s.Closest(isForm) != nil {
		return a.noteComplaint(s.element)
	}
	return nil
}

func isForm(n *outline.Node) bool { return n.Tag == "form" }

// noteComplaint passes on why the browser would not send a form, which it says in a bubble outside the page.
func (a *action) noteComplaint(e element) error {
	complaint, err := invoke[string](a, e.world, "complaint", e.argument())
	if complaint == "" {
		return delivered(err)
	}
	field, err := a.focused()
	if field != nil {
		a.note("The form was not sent. %s: %s", a.page.Brief(field), complaint)
	}
	return delivered(err)
}

// Hover moves the pointer over the target, and leaves it there.
func (d *Driver) Hover(ctx context.Context, call Call, target string) (Result, error) {
	return d.act(ctx, call, func(a *action) error {
		s, err := a.reach(func() (*outline.Node, error) { return a.find(target, nil) }, forHover)
		if err == nil {
			a.note("Hovering over %s.", a.page.Brief(s.Node))
		}
		return err
	})
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func (p point) near(other point) bool { return math.Hypot(p.X-other.X, p.Y-other.Y) < 1 }

// A spot is an element with the place in the window where the pointer reaches it.
type spot struct {
	element
	point
}

// A purpose is what the pointer goes to an element for.
type purpose int

const (
	forHover purpose = iota
	forClick
	forTyping
)

// reach waits until the node is there, shown, enabled, still and not covered, and puts the pointer over it.
func (a *action) reach(find func() (*outline.Node, error), why purpose) (s spot, err error) {
	start := time.Now()
	err = a.retry(func() error {
		n, err := find()
		if err != nil {
			return err
		}
		// What never stops moving is clicked as it goes by.
		s, err = a.approach(n, why, time.Since(start) < a.options.Patience/2)
		return err
	})
	return s, err
}

func (a *action) usableNow(n *outline.Node, why purpose) error {
	switch control := n.Control(); {
	case !n.Shown:
		return fail(ErrNotReady, "%s is hidden. Open or hover over what holds it first", a.page.Brief(n))
	case why != forHover && control.Disabled():
		return fail(ErrNotReady, "%s is disabled. The page may want something else done first", a.page.Brief(control))
	}
	return nil
}

func (a *action) approach(n *outline.Node, why purpose, mustRest bool) (spot, error) {
	if err := a.usableNow(n, why); err != nil {
		return spot{}, err
	}
	e, err := a.hold(n)
	drawn := e
	if n.Proxy != nil && err == nil {
		drawn, err = a.hold(n.Proxy)
	}
	if err != nil {
		return spot{}, err
	}
	at, err := a.bringIntoReach(drawn, why)
	if err != nil {
		return spot{}, err
	}
	if at.Animated && mustRest {
		return spot{}, fail(ErrNotReady, "%s keeps moving", a.page.Brief(n))
	}
	a.began, a.touched = time.Now(), n.Doc
	move := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y}
	if why == forTyping && at.Still && e.session == a.tab.session {
		// Filling a form is many steps, and a field on a page at rest stays where it is.
		chrome.Send(a.tab.session, input.DispatchMouseEvent, move)
		return spot{e, at.point}, nil
	}
	// The pointer's coming may move or cover it, so it is looked at again after that.
	for start := time.Now(); ; {
		move.X, move.Y = at.X, at.Y
		if err := a.mouse(move); err != nil {
			return spot{}, err
		}
		if why == forHover && n.Doc == a.page.Top {
			return spot{e, at.point}, nil
		}
		again, err := a.aimAfterFrame(drawn, why, at)
		if err != nil {
			return spot{}, err
		}
		if (again.near(at.point) || !mustRest) && (a.pointerArrived(e) || time.Since(start) > time.Second) {
			return spot{e, again.point}, nil
		}
		if at = again; time.Since(start) > time.Second+undrawn {
			return spot{}, fail(ErrNotReady, "%s keeps moving", a.page.Brief(n))
		}
	}
}

// pointerArrived reports whether Chrome sends the pointer to the element's frame. It learns a little late where a frame of another process lies.
func (a *action) pointerArrived(e element) bool {
	if e.session == a.tab.session {
		return true
	}
	hovered, _ := invoke[bool](a, e.world, "hovered")
	return hovered
}

// A sighting is where world.js found an element.
type sighting struct {
	point
	Problem  string `json:"problem"`
	Frames   int    `json:"frames"`
	Animated bool   `json:"animated"`
	// Still is set if the element needed no scrolling, and nothing in its document has just changed.
	Still bool `json:"still"`
	// in is the document where the problem is.
	in *outline.Document
}

// bringIntoReach scrolls only if it must, and then to several places, since a bar that is fixed to the window may cover one.
func (a *action) bringIntoReach(e element, why purpose) (at sighting, err error) {
	for _, scroll := range []string{"", "center", "end", "start"} {
		if at, err = a.aim(e, scroll, why); err == nil && at.Problem != "" && scroll != "" && e.session != a.tab.session {
			// Another process scrolls the frames round it.
			if err = a.nextFrame(a.tab.top()); err == nil {
				at, err = a.aim(e, "", why)
			}
		}
		if err != nil || at.Problem == "" {
			return at, err
		}
	}
	if _, err := a.aim(e, "center", why); err != nil {
		return at, err
	}
	return at, a.obstacle(e, at)
}

func (a *action) aimAfterFrame(e element, why purpose, before sighting) (at sighting, err error) {
	for start := time.Now(); ; {
		if at, err = a.aim(e, "", why); err != nil {
			return at, err
		}
		if at.Problem != "" {
			return at, a.obstacle(e, at)
		}
		if at.Frames > before.Frames || time.Since(start) > undrawn {
			return at, nil
		}
		if err := a.pause(tick / 2); err != nil {
			return at, err
		}
	}
}

// aim finds a point of the element, and follows it out through the frames round it.
func (a *action) aim(e element, scroll string, why purpose) (sighting, error) {
	at, err := invoke[sighting](a, e.world, "aim", e.argument(), value(scroll), value(why == forTyping))
	own := at
	for at.in = e.Doc; err == nil && at.Problem == "" && at.in.Owner != nil; {
		var frame element
		if frame, err = a.hold(at.in.Owner); err == nil {
			at, err = invoke[sighting](a, frame.world, "through", frame.argument(), value(at.X), value(at.Y))
			at.in = frame.Doc
		}
	}
	at.Frames, at.Animated, at.Still = own.Frames, own.Animated, own.Still
	return at, err
}

func (a *action) obstacle(e element, at sighting) error {
	name := a.page.Brief(e.Control())
	switch at.Problem {
	case "gone":
		return errGone
	case "hidden":
		return fail(ErrNotReady, "%s is hidden. Open or hover over what holds it first", name)
	case "outside":
		return fail(ErrNotReady, "%s is outside the window, and scrolling does not bring it in", name)
	}
	found, err := a.invokeForNodes(at.in, "cover")
	if err != nil || len(found) == 0 {
		return fail(ErrNotReady, "%s is covered by something", name)
	}
	cover := found[0]
	if modal := a.page.Modal(); modal != nil && !modal.Contains(e.Node) {
		cover = modal
	} else if cover.Contains(e.Node) {
		return fail(ErrNotReady, "%s takes no clicks now: it is cut off, or the page has switched it off", name)
	} else {
		cover = cover.Layer(e.Node)
	}
	if controls := cover.Where(func(n *outline.Node) bool { return n.Role != "" && n.Shown && n != cover }); len(controls) > 0 {
		return fail(ErrNotReady, "%s is covered by %s. Deal with that first:\n%s", name, a.page.Brief(cover), a.candidates(controls))
	}
	return fail(ErrNotReady, "%s is covered by %s. Wait for that to go, click it, or press Escape", name, a.page.Brief(cover))
}

func (a *action) mouse(event input.DispatchMouseEventParams) error {
	_, err := ask(a, a.tab.session, input.DispatchMouseEvent, event)
	return err
}

func (a *action) click(at point, button Button) error {
	a.update(func() { a.tab.chooser = nil })
	event := input.DispatchMouseEventParams{X: at.X, Y: at.Y, Button: input.MouseButtonLeft}
	held, clicks := int64(1), int64(1)
	switch button {
	case Right:
		event.Button, held = input.MouseButtonRight, 2
	case Double:
		clicks = 2
	}
	for event.ClickCount = 1; event.ClickCount <= clicks; event.ClickCount++ {
		event.Type, event.Buttons = input.DispatchMouseEventTypeMousePressed, held
		// The release follows unasked, so the button is let go even if the press opens a dialog.
		chrome.Send(a.tab.session, input.DispatchMouseEvent, event)
		event.Type, event.Buttons = input.DispatchMouseEventTypeMouseReleased, 0
		if err := a.mouse(event); err != nil {
			return delivered(err)
		}
	}
	return nil
}

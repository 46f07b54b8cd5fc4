package page

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/oa/oa/browser/page/outline"
)

// A motion is how far to scroll.
type motion struct {
	sideways        bool
	screens, pixels float64
}

// endless is more screens than any page has.
const endless = 1e5

func parseMotion(text string) (m motion, err error) {
	sign, amount, screens := 1.0, 0.0, false
	m.screens = 0.85
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		number, numberErr := strconv.ParseFloat(readNumber(strings.TrimSuffix(word, "px")), 64)
		switch {
		case word == "up" || word == "left":
			sign, m.sideways = -1, word == "left"
		case word == "down" || word == "right":
			m.sideways = word == "right"
		case word == "top" || word == "start":
			sign, m.screens = -1, endless
		case word == "bottom" || word == "end":
			m.screens = endless
		case numberErr == nil:
			// Nobody means three pixels.
			amount, screens = number, number > -10 && number < 10 && !strings.HasSuffix(word, "px")
		case slices.Contains([]string{"page", "pages", "screen", "screens"}, word):
			screens = true
		case !slices.Contains([]string{"to", "the", "by", "of", "a", "one", "px", "pixels", "scroll"}, word):
			return m, fmt.Errorf("cannot scroll %s. Give down, up, left, right, top, bottom or a number of pixels", quote(text))
		}
	}
	if amount != 0 && screens {
		m.screens *= amount
	} else if amount != 0 {
		m.screens, m.pixels = 0, amount
	}
	m.screens, m.pixels = sign*m.screens, sign*m.pixels
	return m, nil
}

type scrolled struct {
	Found bool `json:"found"`
	Moved bool `json:"moved"`
}

// Scroll goes down, up, left or right by a screen or a number of pixels, or to the top or bottom. It moves the box that the target
// is or lies in, or with none the page's main one. A target that does not scroll, with no direction, is brought into view.
func (d *Driver) Scroll(ctx context.Context, call Call, target, direction string) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if _, err := parseMotion(target); err == nil {
			target, direction = "", target+" "+direction
		}
		m, err := parseMotion(direction)
		if err != nil {
			return err
		}
		if err := a.passDialog(false); err != nil {
			return err
		}
		if err := a.conclude(a.scroll(target, m, strings.TrimSpace(direction) == "")); err != nil || a.body != unchanged {
			return err
		}
		// The outline has the whole page. Where that did not fit, scrolling is one way to get at the rest.
		if len(a.outlineText()) > a.call.Limit {
			view := a.page.Viewport()
			lines := slices.DeleteFunc(slices.Clone(a.page.Lines()), func(l outline.Line) bool { return !l.Box.Overlaps(view) })
			a.note("In view:")
			a.body = firstPage(join(lines), a.call.Limit-len(a.head()))
		}
		return nil
	})
}

func (a *action) scroll(target string, m motion, reveal bool) error {
	n, err := a.findScroller(target)
	if err != nil {
		return err
	}
	e, err := a.hold(n)
	if err != nil {
		return err
	}
	a.began, a.touched = time.Now(), n.Doc
	if target != "" && reveal && !n.Scrolls && n.Tag != "#document" {
		a.note("Scrolled to %s.", a.page.Brief(n))
		_, err := a.aim(e, "center", forHover)
		return err
	}
	did, err := invoke[scrolled](a, e.world, "scroll", e.argument(), value(m.sideways), value(m.screens), value(m.pixels))
	if err != nil {
		return err
	}
	if !did.Found {
		return a.turnWheel(e, m)
	}
	// The position is told after an endless list has grown.
	if err := a.settle(); err != nil {
		return err
	}
	percent, err := invoke[int](a, e.world, "position", value(m.sideways))
	switch {
	case err != nil:
	case percent == 100:
		a.note("At the end.")
	case percent == 0:
		a.note("At the start.")
	default:
		a.note("Scrolled to %d%%.", percent)
	}
	return delivered(err)
}

// turnWheel is for a map or a list that moves its content itself.
func (a *action) turnWheel(e element, m motion) error {
	scale, err := a.cssPerPixel()
	if err != nil {
		return err
	}
	width, height := scale*float64(a.page.Viewport().Dx()), scale*float64(a.page.Viewport().Dy())
	event := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseWheel, X: width / 2, Y: height / 2}
	if e.Tag != "#document" {
		if at, err := a.bringIntoReach(e, forHover); err == nil {
			event.X, event.Y = at.X, at.Y
		}
	}
	if event.DeltaY = m.pixels + min(max(m.screens, -20), 20)*height; m.sideways {
		event.DeltaX, event.DeltaY = event.DeltaY, 0
	}
	a.note("Nothing here has a scroll bar, so the wheel was turned.")
	return a.mouse(event)
}

func (a *action) findScroller(target string) (n *outline.Node, err error) {
	if target == "" {
		if err := a.capture(); err != nil {
			return nil, err
		}
		return a.page.MainScroller(), nil
	}
	err = a.retry(func() (err error) {
		if named := a.page.Scrollers(target); len(named) == 1 {
			n = named[0]
			return nil
		}
		n, err = a.find(target, nil)
		return err
	})
	if err == nil && len(n.Children) == 1 && n.Children[0].Tag == "#document" {
		n = n.Children[0]
	}
	return n, err
}

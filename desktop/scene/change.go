package scene

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

// A Change is how a later scene differs from an earlier one.
type Change struct {
	Opened, Closed, Retitled, Moved []*Window
	// Focus is the window that has gained it, and Caret the control.
	Focus *Window
	Caret *Item
	// Appeared and Vanished are from windows that both scenes know.
	Appeared, Vanished []*Item
	Altered            []Alteration
	// Redrawn is set when pixels have changed for a reason that the rest does not give.
	Redrawn bool

	Before, After *Scene
}

// An Alteration is one control before and after.
type Alteration struct{ Was, Is *Item }

// Compare goes by what both scenes have been asked so far.
func Compare(before, after *Scene) (c Change) {
	c.Before, c.After = before, after
	for _, was := range before.Windows {
		if is := after.Window(was.ID); was.Showing() && (is == nil || is.Hidden) {
			c.Closed = append(c.Closed, was)
		}
	}
	for _, is := range after.Windows {
		was := before.Window(is.ID)
		switch {
		case !is.Showing():
			continue
		case was == nil || was.Hidden:
			c.Opened = append(c.Opened, is)
			continue
		case is.Focused && !was.Focused:
			c.Focus = is
		}
		if is.Title != was.Title && is.Ordinary() {
			c.Retitled = append(c.Retitled, is)
		}
		if is.Frame != was.Frame && is.Ordinary() {
			c.Moved = append(c.Moved, is)
		}
		if was.walked && is.walked {
			c.compareItems(was, is)
		}
	}
	return c
}

func (c *Change) compareItems(was, is *Window) {
	// Pixels are compared only where they are all there is.
	pixels := was.read && is.read && !slices.ContainsFunc(was.items, func(i *Item) bool { return i.Via == Accessibility })
	comparable := func(w *Window) []*Item {
		return slices.DeleteFunc(slices.Clone(w.items), func(i *Item) bool { return i.Via == OCR && !pixels || i.Obstacle == "hidden" })
	}
	old := comparable(was)
	var fresh []*Item
	for _, item := range comparable(is) {
		at := slices.IndexFunc(old, item.Same)
		if at < 0 {
			fresh = append(fresh, item)
			continue
		}
		if item.Focused && !old[at].Focused {
			c.Caret = item
		}
		if alteration := (Alteration{old[at], item}); alteration.String() != "" {
			c.Altered = append(c.Altered, alteration)
		}
		old = slices.Delete(old, at, at+1)
	}
	for _, item := range fresh {
		// A program may rebuild a control and change nothing.
		if at := slices.IndexFunc(old, func(o *Item) bool { return o.Label() == item.Label() && o.Value == item.Value }); at >= 0 {
			old = slices.Delete(old, at, at+1)
		} else {
			c.Appeared = append(c.Appeared, item)
		}
	}
	c.Vanished = append(c.Vanished, old...)
}

// String is "" if nothing that a user would name has changed.
func (a Alteration) String() string {
	was, is := a.Was, a.Is
	now := func(holds bool, yes, no string) string {
		if holds {
			return is.Label() + " is now " + yes
		}
		return is.Label() + " is now " + no
	}
	switch {
	case was.Checked != is.Checked:
		return now(is.Checked, "checked", "unchecked")
	case was.Value != is.Value:
		return now(is.Value == "", "empty", Quote(is.Value))
	case was.Name != is.Name && !is.Editable():
		return was.Label() + " now reads " + Quote(is.Name)
	case is.Selected && !was.Selected && is.Role != aim.MenuItem && is.Role != aim.Menu:
		return is.Label() + " is now selected"
	case was.Expanded != is.Expanded:
		return now(is.Expanded, "open", "closed")
	case (was.Obstacle == "disabled") != (is.Obstacle == "disabled"):
		return now(is.Obstacle == "disabled", "disabled", "enabled")
	}
	return ""
}

// Telling reports whether there is more than any click brings about: a moved focus, or a menu that has closed.
func (c Change) Telling() bool {
	return len(c.Opened)+len(c.Retitled)+len(c.Moved)+len(c.Appeared)+len(c.Altered) > 0 ||
		slices.ContainsFunc(c.Closed, (*Window).Ordinary) || slices.ContainsFunc(c.Vanished, func(i *Item) bool { return !i.Floats })
}

// Any reports whether anything has changed but the focus.
func (c Change) Any() bool { return c.Telling() || len(c.Closed)+len(c.Vanished) > 0 || c.Redrawn }

func (c Change) String() string {
	const most = 8
	var parts []string
	say := func(format string, windows ...*Window) {
		for _, w := range windows {
			if part := fmt.Sprintf(format, w); !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	say("%s closed", c.Closed...)
	say("%s opened", c.Opened...)
	say("the title is now %s", c.Retitled...)
	say("%s moved or changed size", c.Moved...)
	if c.Focus != nil {
		say("%s has the focus", c.Focus)
	}
	for _, a := range c.Altered[:min(len(c.Altered), most)] {
		parts = append(parts, a.String())
	}
	if len(c.Altered) > most {
		parts = append(parts, fmt.Sprintf("%d more controls changed", len(c.Altered)-most))
	}
	shown := c.Appeared
	for _, w := range c.Opened {
		shown = slices.Concat(w.inView(), shown)
	}
	if len(shown) > 0 {
		parts = append(parts, "now showing "+labels(shown, 2*most))
	}
	if gone := slices.DeleteFunc(slices.Clone(c.Vanished), func(i *Item) bool { return i.Floats }); len(gone) > 0 {
		parts = append(parts, "no longer showing "+labels(gone, most/2))
	}
	if c.Caret != nil && (c.Caret.Editable() || len(parts) == 0 && !c.Redrawn) {
		parts = append(parts, "the focus is on "+c.Caret.Label())
	}
	if c.Redrawn && !c.Telling() {
		parts = append(parts, "the window looks different, but no control or text has changed")
	}
	switch {
	case len(parts) == 0:
		return "Nothing changed on the screen."
	case !c.Any():
		return "Nothing changed, except that " + strings.Join(parts, ", and ") + "."
	}
	return "Changed: " + strings.Join(parts, "; ") + "."
}

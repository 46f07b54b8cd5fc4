package atspi

import (
	"context"
	"image"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/aim"
	"golang.org/x/sync/errgroup"
)

// dropClassName removes the name that GTK 4 gives a widget which has none, once it has told what the widget is.
func (n *node) dropClassName() aim.Role {
	rest := strings.TrimPrefix(strings.TrimPrefix(n.name, "Gtk"), "Adw")
	if rest != n.name && rest != "" && unicode.IsUpper(rune(rest[0])) && !strings.Contains(rest, " ") {
		switch n.name = ""; rest {
		case "Switch":
			n.kind = switchControl
		case "Popover", "PopoverMenu":
			n.kind = popupMenu
		}
	}
	return n.kind.role(n.state)
}

// markUnpicked finds the controls on the hidden pages of a stack, which GTK 4 calls visible and leaves where they last were.
func (b *Bus) markUnpicked(ctx context.Context, f Frame, controls []Control) {
	var all errgroup.Group
	all.SetLimit(maxVisits)
	for i := range controls {
		if c := &controls[i]; !c.Floats && !c.Box.Empty() {
			all.Go(func() error {
				hit := b.at(ctx, f.Ref, c.Box.Min.Add(c.Box.Max).Div(2))
				// Of what is disabled or takes no clicks, the container is picked.
				inert := c.Obstacle != "" || c.Role == aim.Text || c.Role == aim.Image
				if !hit.null() && !b.within(ctx, hit, c.Ref) && (!inert || !b.within(ctx, c.Ref, hit)) {
					c.Obstacle, c.Box = "hidden", image.Rectangle{}
				}
				return nil
			})
		}
	}
	_ = all.Wait()
}

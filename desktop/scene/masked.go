package scene

import (
	"context"

	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/widgets"
)

// MayBeMasked reports whether a field could be a password's without the tree saying so.
// GTK 4 calls an entry that only hides its text an ordinary one, and gives that text.
func (i *Item) MayBeMasked() bool {
	return i.Via == Accessibility && i.Role == aim.Field && !i.Multiline && i.In.Toolkit() == atspi.GTK4
}

// guardMasked withholds the text of those fields unless it is seen to be shown.
func (s *Scene) guardMasked(ctx context.Context, w *Window) {
	var shot screen.Shot
	for _, item := range w.items {
		if !item.MayBeMasked() {
			continue
		}
		if shot.Image == nil && item.Value != "" && !item.Unplaced {
			shot, _ = s.Picture(ctx, w)
		}
		switch seen := shot.Image != nil && item.Free == item.Box && !item.Box.Empty(); {
		case widgets.Secret(item.Name), item.Value != "" && seen && widgets.Masked(shot.Image, shot.Pixels(item.Box)):
			item.Role, item.Value = aim.Password, ""
		case !seen:
			item.Value = ""
		}
	}
}

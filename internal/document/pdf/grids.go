package pdf

import (
	"context"

	"github.com/oa/oa/internal/document/layout"
)

// furthestBack is how many pages are searched for the start of a table.
const furthestBack = 64

// grids carries the columns of tables from page to page. A page must read the same wherever the reading
// began, since an offset counts its characters, so earlier pages are fetched when they matter.
type grids struct {
	file *File
	// ends has the Grid with which each page that was laid out ends.
	ends    map[int]layout.Grid
	fetched map[int]layer
}

// text lays out a page, looking back no further than floor.
func (g *grids) text(ctx context.Context, number, floor int, l layer) string {
	text, last := layout.Continued(l.words, func() layout.Grid { return g.endOf(ctx, number-1, floor) })
	g.ends[number] = last
	return text
}

func (g *grids) endOf(ctx context.Context, number, floor int) layout.Grid {
	if last, known := g.ends[number]; known || number < max(floor, 1) {
		return last
	}
	if _, ok := g.fetched[number]; !ok {
		// Most tables begin on the page before, and the batches grow with those that do not.
		first := max(number-3*(floor+furthestBack-number-1), floor, 1)
		// Pages that cannot be read give no columns.
		layers, _ := g.file.layers(ctx, first, number)
		g.fetched = map[int]layer{}
		for i, l := range layers {
			g.fetched[first+i] = l
		}
	}
	g.text(ctx, number, floor, g.fetched[number])
	return g.ends[number]
}

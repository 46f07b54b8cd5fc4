package aim

import (
	"cmp"
	"image"
	"slices"
	"strings"
)

func hidden(e *Element) bool { return strings.HasPrefix(e.Obstacle, "hidden") }

// visible is true of what is disabled, too.
func visible(e *Element) bool { return !hidden(e) && !strings.HasPrefix(e.Obstacle, "covered") }

func sameWindow(a, b *Element) bool { return a.Window == b.Window && a.App == b.App }

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// gaps returns the space between two boxes along each axis, negative where they overlap.
func gaps(a, b image.Rectangle) (x, y int) {
	return max(a.Min.X, b.Min.X) - min(a.Max.X, b.Max.X), max(a.Min.Y, b.Min.Y) - min(a.Max.Y, b.Max.Y)
}

func sameRow(a, b image.Rectangle) bool {
	_, y := gaps(a, b)
	return y < 0 && -y*2 >= min(a.Dy(), b.Dy())
}

// encloses allows for a child that sticks out a little.
func encloses(outer, inner image.Rectangle) bool {
	return outer.Overlaps(inner) && area(outer.Intersect(inner))*5 >= area(inner)*4
}

func sortForReading(all []candidate) { rowsOf(all) }

// rowsOf sorts them in rows from the top, each from the left, and returns the rows.
func rowsOf(all []candidate) (rows [][]candidate) {
	slices.SortFunc(all, func(a, b candidate) int { return cmp.Or(a.Box.Min.Y-b.Box.Min.Y, a.Index-b.Index) })
	for len(all) > 0 {
		// A tall element does not draw the rows beside it into one.
		n, first := 1, all[0].Box
		for n < len(all) && (all[n].Box.Min.Y-first.Min.Y)*3 <= min(first.Dy(), all[n].Box.Dy())*2 {
			n++
		}
		slices.SortFunc(all[:n], func(a, b candidate) int { return cmp.Or(a.Box.Min.X-b.Box.Min.X, a.Index-b.Index) })
		rows, all = append(rows, all[:n]), all[n:]
	}
	return rows
}

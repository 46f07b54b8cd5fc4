package ocr

import (
	"cmp"
	"image"
	"slices"
)

// shortestText is in pixels, with the one that an edge adds.
const shortestText = 5

// Find returns the boxes of what may be lines of text. Icons are among them.
func Find(gray *image.Gray) (lines []image.Rectangle) {
	boxes := slices.DeleteFunc(glyphs(gray, edgeStep), func(b image.Rectangle) bool { return b.Dy() < 2 || b.Dy() > 12 && b.Dy() > 14*b.Dx() })
	boxes = withoutFrames(boxes)
	var letters, marks []image.Rectangle
	for _, b := range boxes {
		if b.Dy() >= shortestText {
			letters = append(letters, b)
		} else {
			marks = append(marks, b)
		}
	}
	var words []image.Rectangle
	for _, group := range chains(letters, 0.25) {
		words = append(words, union(group))
	}
	for _, group := range chains(words, 0.85) {
		lines = append(lines, withoutIcons(group)...)
	}
	lines = absorb(lines, marks)
	var parts []image.Rectangle
	for _, line := range lines {
		// An edge lies on the pixel after the change.
		line.Max = line.Max.Sub(image.Pt(1, 1))
		parts = append(parts, CutAtPosts(gray, line, 2+line.Dy()/12)...)
	}
	return slices.DeleteFunc(parts, func(b image.Rectangle) bool { return b.Empty() || !InkOf(gray, b).plain })
}

func union(boxes []image.Rectangle) (all image.Rectangle) {
	for _, b := range boxes {
		all = all.Union(b)
	}
	return all
}

func sharedHeight(a, b image.Rectangle) int { return min(a.Max.Y, b.Max.Y) - max(a.Min.Y, b.Min.Y) }

// A grid finds the boxes near a place without looking at all.
type grid map[image.Point][]int

const cellSize = 48

func gridOf(boxes []image.Rectangle) grid {
	g := grid{}
	for i, b := range boxes {
		eachCell(b, func(cell image.Point) { g[cell] = append(g[cell], i) })
	}
	return g
}

func eachCell(area image.Rectangle, visit func(image.Point)) {
	for y := area.Min.Y / cellSize; y <= area.Max.Y/cellSize; y++ {
		for x := area.Min.X / cellSize; x <= area.Max.X/cellSize; x++ {
			visit(image.Pt(x, y))
		}
	}
}

// near may visit a box more than once.
func (g grid) near(area image.Rectangle, visit func(int)) {
	eachCell(area, func(cell image.Point) {
		for _, i := range g[cell] {
			visit(i)
		}
	})
}

// withoutFrames drops what encloses other glyphs, unless those are the holes of a letter.
func withoutFrames(boxes []image.Rectangle) (kept []image.Rectangle) {
	g := gridOf(boxes)
	for _, b := range boxes {
		var inside []image.Rectangle
		if b.Dy() >= 14 {
			g.near(b, func(i int) {
				if other := boxes[i]; other.Dy() >= shortestText && other.In(b.Inset(2)) && len(inside) < 4 && !slices.Contains(inside, other) {
					inside = append(inside, other)
				}
			})
		}
		all := union(inside)
		aroundWord := all.Dx() > 2*all.Dy() && b.Dy() > all.Dy()+6 && 2*all.Dx() > b.Dx()
		aroundLetter := len(inside) == 1 && all.Dy() >= 8 && b.Dy() >= 24 && 10*b.Dx() >= 11*b.Dy() && 3*all.Dx() < b.Dx() && all.In(b.Inset(b.Dy()/5+2))
		if len(inside) < 4 && !aroundWord && !aroundLetter {
			kept = append(kept, b)
		}
	}
	return kept
}

// chains groups boxes of a like height that follow each other within gap times that height. Each is from left to right.
func chains(boxes []image.Rectangle, gap float64) (groups [][]image.Rectangle) {
	slices.SortFunc(boxes, func(a, b image.Rectangle) int { return cmp.Or(a.Min.X-b.Min.X, a.Min.Y-b.Min.Y) })
	g, sets := gridOf(boxes), newSets(len(boxes))
	for i, a := range boxes {
		g.near(image.Rect(a.Min.X, a.Min.Y, a.Max.X+2*a.Dy(), a.Max.Y), func(j int) {
			b := boxes[j]
			low, high := min(a.Dy(), b.Dy()), max(a.Dy(), b.Dy())
			if j > i && 10*sharedHeight(a, b) >= 6*low && 10*high <= 21*low && float64(b.Min.X-a.Max.X) <= gap*float64(low+high)/2 {
				sets.join(i, j)
			}
		})
	}
	for _, members := range sets.groups() {
		group := make([]image.Rectangle, len(members))
		for i, member := range members {
			group[i] = boxes[member]
		}
		groups = append(groups, group)
	}
	return groups
}

// withoutIcons cuts a chain of words at each squarish one that is taller than the text.
func withoutIcons(words []image.Rectangle) (lines []image.Rectangle) {
	squarish := func(b image.Rectangle) bool { return 2*b.Dx() < 3*b.Dy() }
	text := union(slices.DeleteFunc(slices.Clone(words), squarish))
	var line image.Rectangle
	for _, w := range words {
		if !text.Empty() && squarish(w) && w.Dy() > text.Dy()+max(1, text.Dy()/8) {
			lines, line = append(lines, line, w), image.Rectangle{}
		} else {
			line = line.Union(w)
		}
	}
	return slices.DeleteFunc(append(lines, line), image.Rectangle.Empty)
}

// absorb gives each line its dots, accents and punctuation, whether those are marks or have become lines of their own.
func absorb(lines, marks []image.Rectangle) []image.Rectangle {
	slices.SortStableFunc(lines, func(a, b image.Rectangle) int { return b.Dx()*b.Dy() - a.Dx()*a.Dy() })
	count := len(lines)
	all := slices.Concat(lines, marks)
	g := gridOf(all)
	for i := range count {
		core := all[i]
		if core.Empty() {
			continue
		}
		h := core.Dy()
		reach := image.Rect(core.Min.X-h/3, core.Min.Y-h/3, core.Max.X+h, core.Max.Y+h/4)
		g.near(reach, func(j int) {
			b := all[j]
			small := 2*b.Dy() <= h+1 && b.Dx() <= h && b.In(reach) && (b.Min.X <= core.Max.X+h/3 || b.Max.X <= all[i].Max.X+h/2)
			if j > i && !b.Empty() && (small || b.In(core.Inset(-1))) {
				all[i], all[j] = all[i].Union(b), image.Rectangle{}
			}
		})
	}
	return slices.DeleteFunc(all[:count], image.Rectangle.Empty)
}

// TextHeight is that of the smaller text among lines, or 0 if none of them looks like words.
func TextHeight(lines []image.Rectangle) int {
	var heights []int
	for _, b := range lines {
		if b.Dx() >= 3*b.Dy() {
			heights = append(heights, b.Dy())
		}
	}
	if slices.Sort(heights); len(heights) == 0 {
		return 0
	}
	return heights[len(heights)/4]
}

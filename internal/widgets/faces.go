package widgets

import "image"

const (
	// evenStep is how much neighbouring pixels of one surface may differ. A gradient does so by less, and a border by more.
	evenStep = 4
	// leastFace is the height of the smallest control that holds text.
	leastFace = 12
)

// A face is a rectangle of even colour, apart from what is written on it: the inside of a button, a field or a panel.
type face struct {
	box   image.Rectangle
	shade int
}

// A run is a stretch of even colour in one row. Runs that touch form a tree, whose root is the first of them.
type run struct{ y, from, to, parent int32 }

type runs []run

func (r runs) root(i int32) int32 {
	for r[i].parent != i {
		r[i].parent = r[r[i].parent].parent
		i = r[i].parent
	}
	return i
}

func distance[T int | uint8](a, b T) int { return int(max(a, b) - min(a, b)) }

func runsOf(gray *image.Gray) (all runs) {
	width, above := gray.Rect.Dx(), 0
	for y := range gray.Rect.Dy() {
		row, first := gray.Pix[y*gray.Stride:][:width], len(all)
		for x := 0; x < width; {
			from := x
			for x++; x < width && uint(int(row[x])-int(row[x-1])+evenStep) <= 2*evenStep; {
				x++
			}
			// Single pixels are the bulk of text and photographs, and no face needs them but beside a letter.
			if x-from > 1 || from < 2 || from+2 >= width || flat(gray, from, y) {
				all = append(all, run{int32(y), int32(from), int32(x), int32(len(all))})
			}
		}
		for i, j := first, above; i < len(all) && j < first; {
			a, b := all[i], all[j]
			if from, to := max(a.from, b.from), min(a.to, b.to); from < to {
				if at := y*gray.Stride + int(from+to)/2; distance(gray.Pix[at], gray.Pix[at-gray.Stride]) <= evenStep {
					p, q := all.root(int32(i)), all.root(int32(j))
					all[max(p, q)].parent = min(p, q)
				}
			}
			if a.to < b.to {
				i++
			} else {
				j++
			}
		}
		above = first
	}
	return all
}

// flat says whether a pixel is just like the one above it.
func flat(gray *image.Gray, x, y int) bool {
	return y > 0 && gray.Pix[y*gray.Stride+x] == gray.Pix[(y-1)*gray.Stride+x]
}

// A surface is the sum of some runs.
type surface struct {
	box image.Rectangle
	// top and bottom count its pixels in those rows, and left the rows that begin at its left side.
	area, shades, top, bottom, left int
}

func facesOf(gray *image.Gray) (faces []face) {
	all := runsOf(gray)
	var surfaces []surface
	place := make([]int32, len(all))
	for i, r := range all {
		root := all.root(int32(i))
		if root == int32(i) {
			place[i], surfaces = int32(len(surfaces)), append(surfaces, surface{})
		}
		place[i] = place[root]
		s := &surfaces[place[i]]
		s.box = s.box.Union(image.Rect(int(r.from), int(r.y), int(r.to), int(r.y)+1))
	}
	for i, r := range all {
		s, length := &surfaces[place[i]], int(r.to-r.from)
		s.area, s.shades = s.area+length, s.shades+length*int(gray.Pix[int(r.y)*gray.Stride+int(r.from+r.to)/2])
		if int(r.y) <= s.box.Min.Y+1 {
			s.top += length
		}
		if int(r.y) >= s.box.Max.Y-2 {
			s.bottom += length
		}
		if int(r.from) <= s.box.Min.X+s.box.Dy()/6 {
			s.left++
		}
	}
	for _, s := range surfaces {
		if s.rectangular() {
			faces = append(faces, face{s.box, s.shades / s.area})
		}
	}
	return faces
}

// rectangular allows for round corners, and for a drop-down's button that cuts into the right end.
func (s surface) rectangular() bool {
	w, h := s.box.Dx(), s.box.Dy()
	straight := max(w-h, w/2)
	return h >= leastFace && 4*w >= 3*h && 100*s.area >= 45*w*h && min(s.top, s.bottom) >= straight && 10*s.left >= 6*h
}

// bordered says whether a line runs along the top or the bottom of a face, rather than just another colour beginning.
func (f face) bordered(gray *image.Gray) bool {
	const reach = 6
	x := (f.box.Min.X + f.box.Max.X) / 2
	edge := func(y, step int) bool {
		beyond := image.Pt(x, y+reach*step)
		for n := 0; n < reach-1 && beyond.In(gray.Rect); n++ {
			if v := shadeAt(gray, x, y+n*step); distance(v, f.shade) > 12 && distance(v, shadeAt(gray, beyond.X, beyond.Y)) > 12 {
				return true
			}
		}
		return false
	}
	return edge(f.box.Min.Y-1, -1) || edge(f.box.Max.Y, 1)
}

func shadeAt(gray *image.Gray, x, y int) int { return int(gray.GrayAt(x, y).Y) }

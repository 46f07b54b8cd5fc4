// Package ocr is what the two engines that read text share: finding likely lines in the pixels,
// telling ink from paper, and putting words into lines and lines into order.
package ocr

import "image"

// A Run is a stretch of one row, from From up to but not including To.
type Run struct{ Y, From, To int32 }

// A Blob is a set of touching pixels.
type Blob struct {
	Box  image.Rectangle
	Runs []Run
}

// Blobs returns the groups of pixels that are not 0 and touch, if only at a corner.
func Blobs(mask []uint8, width int) []Blob {
	var runs []Run
	for y := 0; width > 0 && (y+1)*width <= len(mask); y++ {
		runs = appendRuns(runs, mask[y*width:(y+1)*width], y, 0)
	}
	return connect(runs)
}

func appendRuns(runs []Run, row []uint8, y, left int) []Run {
	for x := 0; x < len(row); x++ {
		if row[x] == 0 {
			continue
		}
		from := x
		for x < len(row) && row[x] != 0 {
			x++
		}
		runs = append(runs, Run{int32(y), int32(left + from), int32(left + x)})
	}
	return runs
}

// connect takes runs in reading order, and keeps that order in each blob.
func connect(runs []Run) (blobs []Blob) {
	sets := newSets(len(runs))
	above := 0
	for i, r := range runs {
		for runs[above].Y < r.Y-1 || runs[above].Y == r.Y-1 && runs[above].To < r.From {
			above++
		}
		for j := above; runs[j].Y < r.Y && runs[j].From <= r.To; j++ {
			sets.join(i, j)
		}
	}
	for _, members := range sets.groups() {
		blob := Blob{Runs: make([]Run, len(members))}
		for i, member := range members {
			r := runs[member]
			blob.Runs[i], blob.Box = r, blob.Box.Union(image.Rect(int(r.From), int(r.Y), int(r.To), int(r.Y)+1))
		}
		blobs = append(blobs, blob)
	}
	return blobs
}

// sets is a union-find in which a set is known by its lowest member.
type sets []int

func newSets(n int) sets {
	s := make(sets, n)
	for i := range s {
		s[i] = i
	}
	return s
}

func (s sets) root(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

func (s sets) join(a, b int) {
	a, b = s.root(a), s.root(b)
	s[max(a, b)] = min(a, b)
}

func (s sets) groups() (groups [][]int) {
	place := make([]int, len(s))
	for i := range s {
		root := s.root(i)
		if root == i {
			place[i], groups = len(groups), append(groups, nil)
		}
		groups[place[root]] = append(groups[place[root]], i)
	}
	return groups
}

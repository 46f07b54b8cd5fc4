package scan

import (
	"image"
	"slices"
	"unicode/utf8"
)

// leavesDoubt is true if a reading has passed over ink, or is unsure of more than a few words.
func leavesDoubt(page *image.Gray, words []Word) bool {
	const cell = 8
	across := page.Rect.Dx()/cell + 1
	read := make([]bool, across*(page.Rect.Dy()/cell+1))
	unsure := 0
	for _, w := range words {
		if w.Confidence < 0.6 {
			unsure++
		}
		box := image.Rect(int(w.Left), int(w.Top), int(w.Right), int(w.Bottom)).Inset(-cell).Intersect(page.Rect)
		for y := box.Min.Y / cell; y <= box.Max.Y/cell; y++ {
			for x := box.Min.X / cell; x <= box.Max.X/cell; x++ {
				read[y*across+x] = true
			}
		}
	}
	points, unread := inkPoints(page), 0
	for _, p := range points {
		if !read[p.Y/cell*across+p.X/cell] {
			unread++
		}
	}
	return 500*unread > len(points) || 20*unsure > len(words)
}

// merged takes, wherever two readings cover the same place, the surer one, and what only one has seen.
func merged(first, second []Word) (words []Word) {
	all := slices.Concat(first, second)
	group := make([]int, len(all))
	for i := range group {
		group[i] = i
	}
	root := func(i int) int {
		for group[i] != i {
			group[i], i = group[group[i]], group[i]
		}
		return i
	}
	for i, a := range first {
		for j, b := range second {
			if min(a.Right, b.Right)-max(a.Left, b.Left) > 0.3*min(a.Right-a.Left, b.Right-b.Left) &&
				min(a.Bottom, b.Bottom)-max(a.Top, b.Top) > 0.4*min(a.Bottom-a.Top, b.Bottom-b.Top) {
				group[root(len(first)+j)] = root(i)
			}
		}
	}
	rivals := make([][2][]Word, len(all))
	for i, w := range all {
		side := 0
		if i >= len(first) {
			side = 1
		}
		rivals[root(i)][side] = append(rivals[root(i)][side], w)
	}
	var added []Word
	for _, pair := range rivals {
		switch {
		case len(pair[0]) == 0:
			added = append(added, pair[1]...)
		case len(pair[1]) > 0 && merit(pair[1]) > max(merit(pair[0]), 0)+0.1:
			words = append(words, pair[1]...)
		default:
			words = append(words, pair[0]...)
		}
	}
	for _, w := range added {
		if isCredible(w, added) {
			words = append(words, w)
		}
	}
	return words
}

// isCredible judges a word that the first reading passed over by the others near it. A drawing yields a crowd of doubtful ones.
func isCredible(w Word, others []Word) bool {
	reach, sum, near := 4*(w.Bottom-w.Top), 0.0, 0.0
	for _, o := range others {
		if o.Left < w.Right+reach && o.Right > w.Left-reach && o.Top < w.Bottom+reach && o.Bottom > w.Top-reach {
			sum, near = sum+o.Confidence, near+1
		}
	}
	return w.Confidence >= 0.3 && sum >= 0.6*near || w.Confidence > 0.9 && len(w.Text) > 3
}

func merit(words []Word) (sum float64) {
	for _, w := range words {
		sum += (w.Confidence - 0.5) * float64(utf8.RuneCountInString(w.Text))
	}
	return sum
}

// isStacked is true of what comes of taking a table's column of short cells for a line that stands on end.
func isStacked(w Word) bool { return w.Turns != 0 && w.Confidence < 0.8 }

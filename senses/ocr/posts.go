package ocr

import "image"

// CutAtPosts parts a line where an upright edge runs through all of its height and reach pixels above and below, as
// that of a field does between its label and its content.
func CutAtPosts(gray *image.Gray, line image.Rectangle, reach int) (parts []image.Rectangle) {
	top, bottom := max(line.Min.Y-reach, gray.Rect.Min.Y), min(line.Max.Y+reach, gray.Rect.Max.Y)
	if reach > 0 && bottom-top < line.Dy()+reach {
		return []image.Rectangle{line}
	}
	from := line.Min.X
	for x := max(line.Min.X, gray.Rect.Min.X+1); x <= line.Max.X; x++ {
		if x < line.Max.X && !isPost(gray, x, top, bottom) {
			continue
		}
		if whole := x-from == line.Dx(); whole || 5*(x-from) >= 2*line.Dy() {
			parts = append(parts, image.Rect(from, line.Min.Y, x, line.Max.Y))
		}
		from = x
	}
	return parts
}

// isPost lets the ends differ, where the edge meets a corner.
func isPost(gray *image.Gray, x, top, bottom int) bool {
	missing := 0
	for y := top; y < bottom; y++ {
		at := gray.PixOffset(x, y)
		if a, b := gray.Pix[at], gray.Pix[at-1]; max(a, b)-min(a, b) < edgeStep {
			if missing++; missing > (bottom-top)/12 {
				return false
			}
		}
	}
	return true
}

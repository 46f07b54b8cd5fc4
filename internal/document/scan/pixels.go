package scan

import (
	"image"
	"image/draw"
	"math"
)

// shades returns the shade of the paper, and the one below which a pixel is ink.
func shades(page *image.Gray) (paper, ink uint8) {
	var counts [256]int
	for _, v := range page.Pix {
		counts[v]++
	}
	seen := 0
	for v, count := range counts {
		if seen += count; 10*seen >= 6*len(page.Pix) {
			return uint8(v), uint8(v * 7 / 10)
		}
	}
	return 255, 0
}

// Ink returns the share of a page that differs from its paper.
func Ink(page *image.Gray) float64 {
	paper, _ := shades(page)
	marked := 0
	for _, v := range page.Pix {
		if d := int(v) - int(paper); d < -40 || d > 40 {
			marked++
		}
	}
	return float64(marked) / float64(max(len(page.Pix), 1))
}

// inkPoints returns an even sample of the ink.
func inkPoints(page *image.Gray) (points []image.Point) {
	const most = 60_000
	_, ink := shades(page)
	count := 0
	for _, v := range page.Pix {
		if v < ink {
			count++
		}
	}
	step, seen := count/most+1, 0
	for i, v := range page.Pix {
		if v < ink {
			if seen++; seen%step == 0 {
				points = append(points, image.Pt(i%page.Stride, i/page.Stride))
			}
		}
	}
	return points
}

// skewOf returns the angle, up to 15 degrees, at which the ink falls most sharply into rows, or into columns on a page that lies sideways.
func skewOf(page *image.Gray) float64 {
	const widest, coarse, binSize = 0.26, 0.005, 4
	points, reach := inkPoints(page), page.Rect.Dx()+page.Rect.Dy()
	rows, columns := make([]float64, 2*reach/binSize+2), make([]float64, 2*reach/binSize+2)
	// A point is shared between two bins, or level would win merely because the pixels lie so.
	count := func(bins []float64, at float64) {
		whole, part := math.Modf((at + float64(reach)) / binSize)
		bins[int(whole)] += 1 - part
		bins[int(whole)+1] += part
	}
	sharpness := func(angle float64) (sum float64) {
		clear(rows)
		clear(columns)
		sin, cos := math.Sincos(angle)
		for _, p := range points {
			count(rows, float64(p.Y)*cos-float64(p.X)*sin)
			count(columns, float64(p.X)*cos+float64(p.Y)*sin)
		}
		for i := 1; i < len(rows); i++ {
			dy, dx := rows[i]-rows[i-1], columns[i]-columns[i-1]
			sum += dy*dy + dx*dx
		}
		return sum
	}
	level := sharpness(0)
	best, bestSharpness := 0.0, level
	for _, search := range []struct{ reach, step float64 }{{widest, coarse}, {coarse, coarse / 8}} {
		for angle, end := best-search.reach, best+search.reach; angle <= end; angle += search.step {
			if s := sharpness(angle); s > bestSharpness {
				best, bestSharpness = angle, s
			}
		}
	}
	if bestSharpness < 1.1*level {
		return 0
	}
	return best
}

// rotated undoes a skew, on a sheet large enough to keep the corners.
func rotated(page *image.Gray, skew float64) *image.Gray {
	sin, cos := math.Sincos(skew)
	w, h := float64(page.Rect.Dx()), float64(page.Rect.Dy())
	// A long strip at a slant would need a sheet many times its size.
	out := image.NewGray(image.Rect(0, 0, int(min(w*cos+h*math.Abs(sin), 1.5*w)), int(min(h*cos+w*math.Abs(sin), 1.5*h))))
	paper, _ := shades(page)
	for y := range out.Rect.Dy() {
		for x := range out.Rect.Dx() {
			dx, dy := float64(x-out.Rect.Dx()/2), float64(y-out.Rect.Dy()/2)
			sx, sy := w/2+dx*cos-dy*sin, h/2+dx*sin+dy*cos
			if sx < 0 || sy < 0 || sx >= w-1 || sy >= h-1 {
				out.Pix[y*out.Stride+x] = paper
				continue
			}
			at, fx, fy := int(sy)*page.Stride+int(sx), sx-float64(int(sx)), sy-float64(int(sy))
			upper := float64(page.Pix[at])*(1-fx) + float64(page.Pix[at+1])*fx
			lower := float64(page.Pix[at+page.Stride])*(1-fx) + float64(page.Pix[at+page.Stride+1])*fx
			out.Pix[y*out.Stride+x] = uint8(upper*(1-fy) + lower*fy + 0.5)
		}
	}
	return out
}

// turned makes a clockwise quarter turn.
func turned(page *image.Gray) *image.Gray {
	w, h := page.Rect.Dx(), page.Rect.Dy()
	out := image.NewGray(image.Rect(0, 0, h, w))
	for y := range h {
		for x, v := range page.Pix[y*page.Stride:][:w] {
			out.Pix[x*out.Stride+h-1-y] = v
		}
	}
	return out
}

// sample returns the square of the page that has most edges, as text has.
func sample(page *image.Gray) *image.Gray {
	const tile, tiles = 250, 4
	_, ink := shades(page)
	across, down := page.Rect.Dx()/tile+1, page.Rect.Dy()/tile+1
	edges := make([]int, across*down)
	for i := 1; i < len(page.Pix); i++ {
		if page.Pix[i] < ink && page.Pix[i-1] >= ink {
			edges[i/page.Stride/tile*across+i%page.Stride/tile]++
		}
	}
	var best image.Point
	most := 0
	for i := range edges {
		sum := 0
		for j := range tiles * tiles {
			if x, y := i%across+j%tiles, i/across+j/tiles; x < across && y < down {
				// The hatching of a drawing has more than any text.
				sum += min(edges[y*across+x], tile*tile/30)
			}
		}
		if sum > most {
			best, most = image.Pt(i%across*tile, i/across*tile), sum
		}
	}
	area := image.Rect(0, 0, tile*tiles, tile*tiles).Add(best).Intersect(page.Rect)
	piece := image.NewGray(image.Rectangle{Max: area.Size()})
	draw.Draw(piece, piece.Rect, page, area.Min, draw.Src)
	return piece
}

// eraseRules takes out long thin lines. Tesseract reads a table's as letters, or drops the cells between them.
func eraseRules(page *image.Gray) {
	const shortest, thickest = 120, 9
	paper, ink := shades(page)
	w, h := page.Rect.Dx(), page.Rect.Dy()
	var rules []int
	for _, way := range []struct{ lines, length, across, along int }{{h, w, page.Stride, 1}, {w, h, 1, page.Stride}} {
		for line := thickest; line < way.lines-thickest; line++ {
			start, thin := 0, 0
			for i := 0; i <= way.length; i++ {
				at := line*way.across + i*way.along
				if i < way.length && page.Pix[at] < ink {
					if page.Pix[at-thickest*way.across] >= ink && page.Pix[at+thickest*way.across] >= ink {
						thin++
					}
					continue
				}
				for j := start; j < i && i-start >= shortest && 2*thin > i-start; j++ {
					at = line*way.across + j*way.along
					rules = append(rules, at, at-way.across, at+way.across)
				}
				start, thin = i+1, 0
			}
		}
	}
	for _, at := range rules {
		page.Pix[at] = paper
	}
}

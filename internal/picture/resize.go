package picture

import (
	"image"
	"math"
)

const (
	weightBits = 10
	// A pixel's three channels are summed at once, each in a lane of a 64-bit number.
	laneBits = 21
	lanes    = 1 | 1<<laneBits | 1<<(2*laneBits)
	// bias keeps a lane from going negative under the filter's negative weights, and rounds.
	bias = 256<<weightBits + 1<<(weightBits-1)
)

// A tap says which source pixels make up one of the result.
type tap struct {
	first   int
	weights []int32
}

// taps uses a cubic filter to enlarge, which keeps text sharp, and a cheaper linear one to shrink.
func taps(from, to int) []tap {
	step := float64(from) / float64(to)
	reach, filter := 2.0, catmullRom
	if step >= 1 {
		reach, filter = step, func(d float64) float64 { return max(1-d/step, 0) }
	}
	out := make([]tap, to)
	for i := range out {
		centre := (float64(i)+0.5)*step - 0.5
		first, last := max(int(math.Floor(centre-reach))+1, 0), min(int(math.Ceil(centre+reach))-1, from-1)
		var total, sum float64
		for j := first; j <= last; j++ {
			total += filter(math.Abs(float64(j) - centre))
		}
		out[i] = tap{first, make([]int32, last-first+1)}
		// Rounding the running sum makes the weights add up exactly, so that a flat colour stays as it is.
		var given int32
		for j := first; j <= last; j++ {
			sum += filter(math.Abs(float64(j) - centre))
			due := int32(math.Round(sum / total * (1 << weightBits)))
			out[i].weights[j-first], given = due-given, due
		}
	}
	return out
}

func catmullRom(d float64) float64 {
	if d < 1 {
		return (1.5*d-2.5)*d*d + 1
	}
	return ((-0.5*d+2.5)*d-4)*d + 2
}

func level(sum int64) uint8 { return uint8(min(max(sum&(1<<laneBits-1)>>weightBits-256, 0), 255)) }

func spread(p []uint8) int64 { return int64(p[0]) | int64(p[1])<<laneBits | int64(p[2])<<(2*laneBits) }

// Resize scales a picture to a size of at least 1×1. The result is opaque.
func Resize(img image.Image, width, height int) *image.RGBA {
	from, ok := img.(*image.RGBA)
	if !ok {
		from = RGBA(img)
	}
	out := image.NewRGBA(image.Rect(0, 0, max(width, 1), max(height, 1)))
	if from.Rect.Empty() {
		return out
	}
	across, sums := taps(from.Rect.Dx(), out.Rect.Dx()), make([]int64, from.Rect.Dx())
	for y, down := range taps(from.Rect.Dy(), out.Rect.Dy()) {
		for x := range sums {
			sums[x] = bias * lanes
		}
		for i, weight := range down.weights {
			row := from.Pix[(down.first+i)*from.Stride:]
			for x := range sums {
				sums[x] += int64(weight) * spread(row[4*x:4*x+3])
			}
		}
		for x, sum := range sums {
			sums[x] = spread([]uint8{level(sum), level(sum >> laneBits), level(sum >> (2 * laneBits))})
		}
		row := out.Pix[y*out.Stride:]
		for x, t := range across {
			sum := int64(bias * lanes)
			for i, weight := range t.weights {
				sum += int64(weight) * sums[t.first+i]
			}
			*(*[4]uint8)(row[4*x:]) = [4]uint8{level(sum), level(sum >> laneBits), level(sum >> (2 * laneBits)), 255}
		}
	}
	return out
}

// Fit shrinks a picture until neither side is longer than side. It never enlarges one.
func Fit(img image.Image, side int) *image.RGBA {
	size := img.Bounds().Size()
	longer := max(size.X, size.Y)
	if longer <= side {
		return RGBA(img)
	}
	return Resize(img, (size.X*side+longer/2)/longer, (size.Y*side+longer/2)/longer)
}

//go:build cgo

package paddle

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"runtime"
	"slices"

	onnxruntime "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"

	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/senses/ocr"
	"github.com/oa/oa/senses/ort"
)

const (
	// clearText is the height in pixels at which the detector still sees text well. Its time goes by the area.
	clearText = 10.0
	// mostPixels bounds the detector's memory.
	mostPixels = 4e6
	// The detector's sides are multiples of cell, and the speller's height is stripHeight.
	cell, stripHeight = 32, 48
	widestStrip       = 4800
	leastConfidence   = 0.5
)

// A Reader is safe for concurrent use.
type Reader struct{ detector, speller model }

type model struct {
	description
	path    string
	session *onnxruntime.DynamicAdvancedSession
}

// Open loads a detection model and a recognition model.
func Open(rt *ort.Runtime, detection, recognition string) (*Reader, error) {
	r := &Reader{model{path: detection}, model{path: recognition}}
	// Lines side by side keep the cores busier than threads within one line do.
	openSpeller := rt.OpenSmall
	if rt.HasGPU() {
		openSpeller = rt.Open
	}
	var both errgroup.Group
	both.Go(func() error { return r.detector.open(rt.Open) })
	both.Go(func() error { return r.speller.open(openSpeller) })
	err := both.Wait()
	if err == nil && len(r.speller.characters) == 0 {
		err = fmt.Errorf("%s has no dictionary; put its inference.yml beside it, under the model's name with .yml", recognition)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (m *model) open(open func(path string, inputs, outputs []string) (*onnxruntime.DynamicAdvancedSession, error)) (err error) {
	if m.description, err = describe(m.path); err == nil {
		m.session, err = open(m.path, []string{m.input}, []string{m.output})
	}
	return err
}

// Close frees the models.
func (r *Reader) Close() (err error) {
	for _, m := range []model{r.detector, r.speller} {
		if m.session != nil {
			err = errors.Join(err, m.session.Destroy())
		}
	}
	return err
}

// run pads the picture to a width with zeros, as in training.
func (m *model) run(img *image.RGBA, width int, use func(output []float32, shape []int) error) error {
	height := img.Rect.Dy()
	planes := make([]float32, 3*height*width)
	for c := range 3 {
		var levels [256]float32
		for v := range levels {
			levels[v] = (float32(v)/255 - m.mean[c]) / m.deviation[c]
		}
		for y := range height {
			row, out := img.Pix[y*img.Stride:], planes[(c*height+y)*width:][:img.Rect.Dx()]
			for x := range out {
				out[x] = levels[row[4*x+2-c]]
			}
		}
	}
	var in ort.Values
	in.Floats(planes, 1, 3, height, width)
	if err := ort.Look(m.session, &in, use); err != nil {
		return fmt.Errorf("run %s: %w", m.path, err)
	}
	return nil
}

// Read returns the lines of a picture that starts at 0,0, in reading order.
func (r *Reader) Read(ctx context.Context, img *image.RGBA) ([]ocr.Line, error) {
	regions, err := r.detect(img)
	if err != nil {
		return nil, err
	}
	// With the long ones first, the cores finish together.
	slices.SortStableFunc(regions, func(a, b region) int { return round(b.width/b.height) - round(a.width/a.height) })
	read := make([][]ocr.Line, len(regions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, region := range regions {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				read[i], err = r.readRegion(img, region)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	lines := slices.Concat(read...)
	ocr.Order(lines)
	return lines, nil
}

func (r *Reader) detect(img *image.RGBA) (regions []region, err error) {
	scale, area := 1.0, float64(img.Rect.Dx()*img.Rect.Dy())
	gray := picture.Gray(img)
	if height := ocr.TextHeight(ocr.Find(gray)); height > 0 {
		// A small picture is cheap, and may hold smaller text than most of it is.
		scale = min(max(clearText/float64(height), min(math.Sqrt(3e5/area), 1), 0.35), 1.5)
	}
	width, height := detectorSize(img.Rect.Size(), scale)
	err = r.detector.run(picture.Resize(img, width, height), width, func(likelihood []float32, shape []int) error {
		if len(likelihood) != width*height {
			return fmt.Errorf("it is no model for text detection: its output has the shape %v", shape)
		}
		regions = regionsOf(likelihood, width, float64(img.Rect.Dx())/float64(width), float64(img.Rect.Dy())/float64(height))
		return nil
	})
	return cutAtPosts(gray, regions), err
}

// detectorSize scales a size to whole cells, within mostPixels.
func detectorSize(size image.Point, scale float64) (width, height int) {
	scale = min(scale, math.Sqrt(mostPixels/float64(size.X*size.Y)))
	side := func(n int) int { return max(round(float64(n)*scale/cell), 1) * cell }
	// Rounding can make a thin picture many times as thick. The longer side gives way.
	within := func(long, short int) int { return min(long, mostPixels/short/cell*cell) }
	if width, height = side(size.X), side(size.Y); width >= height {
		return within(width, height), height
	}
	return width, within(height, width)
}

func (r *Reader) readRegion(img *image.RGBA, region region) (lines []ocr.Line, err error) {
	strip, back := region.cut(img)
	if strip.Rect.Empty() {
		return nil, nil
	}
	width := min(max(stripHeight*strip.Rect.Dx()/strip.Rect.Dy(), 16), widestStrip)
	padded := (width + 15) / 8 * 8
	var letters []letter
	err = r.speller.run(picture.Resize(strip, width, stripHeight), padded, func(probabilities []float32, shape []int) error {
		characters := r.speller.characters
		if len(shape) != 3 || shape[2] <= len(characters) || shape[2] > len(characters)+2 {
			return fmt.Errorf("its output has the shape %v, which does not fit its dictionary of %d characters", shape, len(characters))
		}
		letters = spell(probabilities, shape[2], characters, float64(padded*strip.Rect.Dx())/float64(shape[1]*width))
		return nil
	})
	for _, line := range ocr.Lines(wordsOf(letters, strip)) {
		if line.Confidence < leastConfidence {
			continue
		}
		line.Box = back(line.Box)
		for i, w := range line.Words {
			line.Words[i].Box = back(w.Box)
		}
		lines = append(lines, line)
	}
	return lines, err
}

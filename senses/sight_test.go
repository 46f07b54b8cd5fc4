//go:build unix

package senses_test

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/sensestest"
)

// window has a light menu bar, a dark pane and a coloured button, and begins left of the origin as a second monitor may.
func window(t *testing.T, scale int) (*image.RGBA, map[string]image.Rectangle) {
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: 14, DPI: float64(72 * scale)})
	if err != nil {
		t.Fatal(err)
	}
	img, words := image.NewRGBA(image.Rect(-400*scale, 0, 0, 160*scale)), map[string]image.Rectangle{}
	fill := func(x0, y0, x1, y1 int, c color.Color) {
		draw.Draw(img, image.Rect((x0-400)*scale, y0*scale, (x1-400)*scale, y1*scale), image.NewUniform(c), image.Point{}, draw.Src)
	}
	write := func(x, y int, c color.Color, text string) {
		pen := font.Drawer{Dst: img, Src: image.NewUniform(c), Face: face, Dot: fixed.P((x-400)*scale, y*scale)}
		for word := range strings.FieldsSeq(text) {
			b, _ := pen.BoundString(word)
			words[word] = image.Rect(b.Min.X.Floor(), b.Min.Y.Floor(), b.Max.X.Ceil(), b.Max.Y.Ceil())
			pen.DrawString(word + " ")
		}
	}
	fill(0, 0, 400, 30, color.Gray{240})
	fill(0, 30, 400, 160, color.Gray{40})
	fill(20, 100, 140, 124, color.RGBA{20, 100, 220, 255})
	write(10, 20, color.Black, "Project")
	write(76, 20, color.Black, "Window")
	write(20, 70, color.Gray{200}, "Three messages are waiting")
	write(26, 117, color.White, "Save changes")
	return img, words
}

func textsOf(lines []sight.Line) (texts []string) {
	for _, line := range lines {
		texts = append(texts, line.Text)
	}
	return texts
}

func TestAWindowIsReadInOrderWithEachWordInItsPlace(t *testing.T) {
	sensestest.EachEngine(t, func(t *testing.T, s *senses.Sight, c *feature.Caller) {
		for _, scale := range []int{1, 2, 5} {
			img, words := window(t, scale)
			lines, err := s.Read(t.Context(), c, img)
			if want := []string{"Project", "Window", "Three messages are waiting", "Save changes"}; err != nil || !slices.Equal(textsOf(lines), want) {
				t.Fatalf("scale %d: %q, %v", scale, textsOf(lines), err)
			}
			for _, line := range lines {
				for _, w := range line.Words {
					if drawn := words[w.Text]; !w.Box.In(drawn.Inset(-2*scale)) || !drawn.In(w.Box.Inset(-2*scale)) {
						t.Errorf("scale %d: %q is at %v, and was read at %v", scale, w.Text, drawn, w.Box)
					}
				}
			}
		}
		for _, size := range []image.Point{{1, 1}, {3000, 2}, {300, 200}} {
			if lines, err := s.Read(t.Context(), c, image.NewGray(image.Rectangle{Max: size})); err != nil || len(lines) > 0 {
				t.Errorf("a blank of %v: %q, %v", size, textsOf(lines), err)
			}
		}
	})
}

func realSight(t *testing.T, ocrModel string) (*senses.Sight, *feature.Caller) {
	c, err := sensestest.Caller(ocrModel)
	children, unopened := proc.Open("")
	if err := errors.Join(err, unopened); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(children.Close)
	return senses.NewSight(children), c
}

func skipUnlessSetUp(t *testing.T, err error) {
	if _, needed := errors.AsType[*feature.NeedsSetup](err); needed {
		t.Skip(err)
	}
}

func TestPaddleReadsASlantedPageWithItsMakersNormalisation(t *testing.T) {
	from, dir := sensestest.PaddleFolder(t), t.TempDir()
	const described = "PreProcess:\n  transform_ops:\n  - NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225]}\n"
	if err := errors.Join(
		os.Symlink(filepath.Join(from, "PP-OCRv6_det_small.onnx"), dir+"/det.onnx"), os.WriteFile(dir+"/det.yml", []byte(described), 0o600),
		os.Symlink(filepath.Join(from, "PP-OCRv6_rec_small.onnx"), dir+"/rec.onnx"),
	); err != nil {
		t.Fatal(err)
	}
	level, _ := window(t, 2)
	slanted := image.NewRGBA(image.Rect(0, 0, 800, 400))
	sin, cos := math.Sincos(0.15)
	for i := range 800 * 400 {
		x, y := float64(i%800), float64(i/800)
		slanted.Set(i%800, i/800, level.At(int(x*cos+y*sin)-820, int(y*cos-x*sin)))
	}
	s, c := realSight(t, dir)
	lines, err := s.Read(t.Context(), c, slanted)
	if skipUnlessSetUp(t, err); err != nil || !slices.Contains(textsOf(lines), "Three messages are waiting") {
		t.Errorf("read %q, %v", textsOf(lines), err)
	}
}

func TestNearMeaningsHaveNearVectors(t *testing.T) {
	s, c := realSight(t, "auto")
	vectors, err := s.Embed(t.Context(), c, []string{"Preferences", "Settings", "Print", "", strings.Repeat("a long text ", 500)})
	if skipUnlessSetUp(t, err); err != nil {
		t.Fatal(err)
	}
	near := func(a, b int) (sum float64) {
		for i, v := range vectors[a] {
			sum += float64(v * vectors[b][i])
		}
		return sum
	}
	if near(0, 1) < near(0, 2)+0.2 || math.Abs(near(3, 3)-1) > 1e-4 || math.Abs(near(4, 4)-1) > 1e-4 {
		t.Errorf("to settings %.2f, to print %.2f; lengths %.2f and %.2f", near(0, 1), near(0, 2), near(3, 3), near(4, 4))
	}
}

package widgets

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/oa/oa/internal/aim"
)

func panel(marks map[image.Rectangle]uint8) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, 120, 40))
	draw.Draw(img, img.Rect, image.NewUniform(color.Gray{Y: 217}), image.Point{}, draw.Src)
	for box, shade := range marks {
		draw.Draw(img, box, image.NewUniform(color.Gray{Y: shade}), image.Point{}, draw.Src)
	}
	return img
}

func TestAFocusRingIsErasedAndItsCaptionKept(t *testing.T) {
	letters := map[image.Rectangle]uint8{image.Rect(14, 12, 15, 22): 0, image.Rect(16, 12, 17, 22): 0, image.Rect(18, 12, 19, 22): 0}
	img := panel(letters)
	for i := 0; i <= 40; i += 2 {
		for _, dot := range []image.Point{{10 + i, 8}, {10 + i, 26}, {10, 8 + min(i, 18)}, {50, 8 + min(i, 18)}} {
			img.Set(dot.X, dot.Y, color.Black)
		}
	}
	if !bytes.Equal(WithoutRings(img).Pix, panel(letters).Pix) {
		t.Error("more or less than the ring was erased")
	}
}

func TestAFaintCaptionIsDisabled(t *testing.T) {
	button := func(x int) aim.Element {
		return aim.Element{Role: aim.Button, Words: []aim.Word{{Box: image.Rect(x, 5, x+30, 25)}}}
	}
	img := panel(map[image.Rectangle]uint8{image.Rect(10, 10, 14, 20): 0, image.Rect(50, 10, 54, 20): 163, image.Rect(90, 10, 94, 20): 90})
	got := MarkGreyed(img, []aim.Element{button(0), button(40), button(80)})
	if got[0].Obstacle != "" || got[1].Obstacle != "disabled" || got[2].Obstacle != "" {
		t.Errorf("%+v", got)
	}
}

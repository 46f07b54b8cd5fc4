package screen_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/testkit/property"
)

// A canvas shows white, with a red square around one point.
type canvas struct {
	screen.Display
	mark screen.Point
}

func (canvas) Name() string { return "canvas" }

func (c canvas) Capture(_ context.Context, m screen.Monitor, area image.Rectangle) (*image.RGBA, error) {
	pixels := func(units float64) int { return int(math.Round(units * m.Scale)) }
	img := image.NewRGBA(image.Rect(0, 0, pixels(float64(area.Dx())), pixels(float64(area.Dy()))))
	draw.Draw(img, img.Bounds(), image.White, image.Point{}, draw.Src)
	at := image.Pt(pixels(c.mark.X-float64(area.Min.X)), pixels(c.mark.Y-float64(area.Min.Y)))
	draw.Draw(img, image.Rectangle{at, at}.Inset(-pixels(6)), image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	return img, nil
}

func findMark(img *image.RGBA) screen.Point {
	var red image.Rectangle
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if p := img.RGBAAt(x, y); p.R > 200 && p.G < 128 {
				red = red.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return screen.Centre(red)
}

func TestMain(m *testing.M) { property.Main(m) }

func TestF17APointOfAShrunkCaptureLandsInPoints(t *testing.T) {
	layout := screen.Layout{{Bounds: image.Rect(0, 0, 1440, 900), Scale: 2}}
	full, err := screen.Take(t.Context(), canvas{}, layout, layout.Bounds())
	if err != nil || full.Size != image.Pt(2880, 1800) {
		t.Fatal(full.Size, err)
	}
	shown := full.Shrunk(image.Pt(1280, 800))
	at, err := shown.Locate(screen.Point{X: 640, Y: 200})
	if err != nil || at != (screen.Point{X: 720, Y: 225}) {
		t.Errorf("lands at %v, %v", at, err)
	}
	if pixel := full.Pixels(image.Rectangle{at.Floor(), at.Floor().Add(image.Pt(1, 1))}).Min; pixel != image.Pt(1440, 450) {
		t.Errorf("that is pixel %v", pixel)
	}
	for _, outside := range []screen.Point{{X: 1280, Y: 10}, {X: -1, Y: 10}, {X: 10, Y: 800}, {X: math.NaN()}} {
		if _, err := shown.Locate(outside); err == nil {
			t.Errorf("%v was not refused", outside)
		}
	}
}

func TestF17WhatIsSeenIsWhereItIsOnAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := rapid.SampledFrom([]float64{1, 1.25, 1.5, 2})
		first := image.Rect(0, 0, 240, 160)
		second := image.Rect(-200, 0, 0, 120).Add(image.Pt(rapid.SampledFrom([]int{0, 440}).Draw(t, "x"), rapid.IntRange(-100, 100).Draw(t, "y")))
		layout := screen.Layout{{Bounds: first, Scale: scale.Draw(t, "first")}, {Bounds: second, Scale: scale.Draw(t, "second")}}
		on := rapid.SampledFrom(layout).Draw(t, "monitor").Bounds.Inset(10)
		mark := image.Pt(rapid.IntRange(on.Min.X, on.Max.X).Draw(t, "markX"), rapid.IntRange(on.Min.Y, on.Max.Y).Draw(t, "markY"))
		area := image.Rectangle{mark, mark}.Inset(-rapid.IntRange(10, 600).Draw(t, "reach"))
		want := screen.Point{X: float64(mark.X), Y: float64(mark.Y)}
		shot, err := screen.Take(context.Background(), canvas{mark: want}, layout, area)
		if err != nil {
			t.Fatal(err)
		}
		shot = shot.Shrunk(image.Pt(400, 300))
		if got, err := shot.Locate(findMark(shot.Image)); err != nil || math.Hypot(got.X-want.X, got.Y-want.Y) > 1.5 {
			t.Fatalf("seen at %v, is at %v: %v", got, want, err)
		}
	})
}

func TestF18AnEmptyCaptureIsAnError(t *testing.T) {
	layout := screen.Layout{{Name: "DP-1", Bounds: image.Rect(0, 0, 100, 100)}}
	if _, err := screen.Take(t.Context(), canvas{}, layout, layout.Bounds()); err == nil || !strings.Contains(err.Error(), "empty picture of monitor DP-1") {
		t.Error(err)
	}
}

func TestParseChords(t *testing.T) {
	for text, want := range map[string]string{
		"ctrl+s": "[ctrl+s]", "Ctrl+Shift+S": "[ctrl+shift+s]", "control shift s": "[ctrl+shift+s]", "Control-S": "[ctrl+s]", "A": "[shift+a]",
		"tab tab Return": "[tab tab enter]", "ctrl+a, ctrl+c": "[ctrl+a ctrl+c]", "ctrl++": "[ctrl+plus]", "ctrl+-": "[ctrl+minus]", "ctrl+,": "[ctrl+comma]",
		"page down": "[pagedown]", "Page_Up": "[pageup]", "down arrow": "[down]", "alt+F4": "[alt+f4]", "super": "[super]", "é": "[é]", "cmd+ж": "[super+ж]",
		"ctrl+entr": `there is no key "entr"; did you mean "enter"?`, " ": `no key is named; write them as in "ctrl+s" or "tab tab enter"`,
	} {
		chords, err := screen.ParseChords(text)
		got := fmt.Sprint(chords)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

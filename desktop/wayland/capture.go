//go:build linux

package wayland

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"

	"github.com/oa/oa/desktop/screen"
)

var errLayoutChanged = errors.New("the monitors have changed; try again")

func (d *display) Capture(ctx context.Context, m screen.Monitor, area image.Rectangle) (*image.RGBA, error) {
	if area.Empty() || !area.In(m.Bounds) {
		return nil, fmt.Errorf("%v is no part of monitor %s", area, m.Name)
	}
	if err := d.unlocked(ctx); err != nil {
		return nil, err
	}
	outputs, err := d.currentOutputs(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(outputs, func(o output) bool { return o.monitor().Name == m.Name && o.monitor().Bounds == m.Bounds })
	if i < 0 {
		return nil, errLayoutChanged
	}
	// The whole monitor is copied, since compositors round a region in their own ways at a fractional scale.
	var f *frame
	switch {
	case d.conn.Version(screencopy) > 0:
		f, err = d.copyByWlr(ctx, outputs[i])
	case d.conn.Version(imageCopy) > 0 && d.conn.Version(outputSources) > 0:
		f, err = d.copyByExt(ctx, outputs[i])
	default:
		return d.captureByPortal(ctx, layoutOf(outputs), area)
	}
	if err != nil {
		return nil, err
	}
	defer f.release()
	return f.picture(pixelsOf(area, m.Bounds, image.Rectangle{Max: f.transform.size(f.size)})), nil
}

// pixelsOf returns at least one.
func pixelsOf(area, shown, picture image.Rectangle) image.Rectangle {
	r := screen.Project(area, shown, picture)
	r.Min = image.Pt(min(r.Min.X, picture.Max.X-1), min(r.Min.Y, picture.Max.Y-1))
	r.Max = image.Pt(max(r.Max.X, r.Min.X+1), max(r.Max.Y, r.Min.Y+1))
	return r
}

func (d *display) captureByPortal(ctx context.Context, layout screen.Layout, area image.Rectangle) (*image.RGBA, error) {
	s, err := d.dbus(ctx)
	if err != nil {
		return nil, err
	}
	whole, err := s.portal.Screenshot(ctx)
	if err != nil {
		return nil, err
	}
	all, size := layout.Bounds(), whole.Bounds().Size()
	scale := float64(size.X) / float64(all.Dx())
	if scale < 0.2 || math.Abs(float64(all.Dy())*scale-float64(size.Y)) > 2*max(scale, 1) {
		return nil, fmt.Errorf("the portal's screenshot is %d×%d, which is not the whole %d×%d desktop; if its dialog offers a choice, pick the full screen",
			size.X, size.Y, all.Dx(), all.Dy())
	}
	crop := pixelsOf(area, all, whole.Bounds())
	picture := image.NewRGBA(image.Rectangle{Max: crop.Size()})
	draw.Draw(picture, picture.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(picture, picture.Rect, whole, crop.Min, draw.Over)
	return picture, nil
}

package macos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/desktop/screen"
)

// screenshots is the class SCScreenshotManager, or 0 before macOS 14. The older calls are obsolete from 15.
var screenshots = sync.OnceValue(func() ref {
	if loadObjC() != nil || openFramework("ScreenCaptureKit").err != nil {
		return 0
	}
	return objc.class("SCScreenshotManager")
})

func (*display) Capture(ctx context.Context, m screen.Monitor, area image.Rectangle) (*image.RGBA, error) {
	if err := visible(ctx); err != nil {
		return nil, err
	}
	ids := displays()
	i := slices.IndexFunc(ids, func(id uint32) bool { return monitorOf(id) == m })
	if i < 0 || area.Empty() || !area.In(m.Bounds) {
		return nil, fmt.Errorf("the area %v is not on %s as it is now; look at the screen again", area, m.Name)
	}
	source, pixels := crop(m, area)
	var picture ref
	var err error
	if screenshots() != 0 {
		picture, err = screenshot(ctx, ids[i], source, pixels)
	} else if cg.windowsImage != nil {
		picture = cg.windowsImage(rectOf(area), onScreenOnly, 0, 0)
	}
	if picture == 0 {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("the screen cannot be captured (%w); answer any prompt about recording it, or switch on Screen Recording"+settingsRepair,
			cmp.Or(err, errors.New("no picture came"))))
	}
	defer picture.release()
	img, err := render(picture, pixels)
	if err != nil {
		return nil, err
	}
	if !opaque(img) && area == m.Bounds {
		return nil, fmt.Errorf("%s gives only black; wake it, and leave any protected video", m.Name)
	}
	return img, nil
}

// screenshot returns a CGImage, which the caller releases.
func screenshot(ctx context.Context, display uint32, source rect, pixels image.Point) (ref, error) {
	const no, yes = 0, 1
	ctx, cancel := context.WithTimeoutCause(ctx, 5*time.Second, errors.New("the system does not answer"))
	defer cancel()
	defer pool()()
	content, err := await(ctx, func(handler ref) {
		objc.class("SCShareableContent").send("getShareableContentExcludingDesktopWindows:onScreenWindowsOnly:completionHandler:", no, yes, handler)
	})
	if err != nil {
		return 0, err
	}
	defer content.release()
	shared := content.send("displays").items()
	i := slices.IndexFunc(shared, func(d ref) bool { return uint32(d.send("displayID")) == display })
	if i < 0 {
		return 0, errors.New("the display is asleep or gone")
	}
	none := objc.class("NSArray").send("array")
	filter := objc.class("SCContentFilter").send("alloc").send("initWithDisplay:excludingApplications:exceptingWindows:", shared[i], none, none)
	defer filter.release()
	settings := objc.class("SCStreamConfiguration").send("new")
	defer settings.release()
	if filter == 0 || settings == 0 {
		return 0, errors.New("ScreenCaptureKit refuses the display")
	}
	objc.sendRect(settings, objc.selector("setSourceRect:"), source)
	settings.send("setWidth:", ref(pixels.X))
	settings.send("setHeight:", ref(pixels.Y))
	settings.send("setShowsCursor:", no)
	return await(ctx, func(handler ref) {
		screenshots().send("captureImageWithFilter:configuration:completionHandler:", filter, settings, handler)
	})
}

// render has the system convert a CGImage, whose byte order, row padding and colour space vary with the display.
func render(picture ref, size image.Point) (*image.RGBA, error) {
	const rgbx = 5 | 4<<12 // kCGImageAlphaNoneSkipLast | kCGBitmapByteOrder32Big
	img := image.NewRGBA(image.Rectangle{Max: size})
	var pinner runtime.Pinner
	pinner.Pin(&img.Pix[0])
	defer pinner.Unpin()
	space := cg.colourSpace(cg.sRGB)
	defer space.release()
	canvas := cg.bitmap(&img.Pix[0], uint(size.X), uint(size.Y), 8, uint(img.Stride), space, rgbx)
	if canvas == 0 {
		return nil, fmt.Errorf("there is no room for a picture of %v pixels; capture a smaller area", size)
	}
	defer canvas.release()
	cg.draw(canvas, rectOf(img.Rect), picture)
	return img, nil
}

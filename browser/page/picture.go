package page

import (
	"context"
	"math"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/oa/oa/browser/chrome"
)

// tallestPicture is in CSS pixels. Chrome cannot draw much more at once.
const tallestPicture = 16000

// Screenshot returns a PNG in Result.Data: of the target, or with none of the window, or with whole set of all the page.
func (d *Driver) Screenshot(ctx context.Context, call Call, target string, whole bool) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if err := a.passDialog(false); err != nil {
			return err
		}
		if err := a.awaitArrival(); err != nil {
			return err
		}
		params := cdppage.CaptureScreenshotParams{Format: cdppage.CaptureScreenshotFormatPng, OptimizeForSpeed: new(true)}
		var err error
		if strings.TrimSpace(target) != "" {
			params.Clip, err = a.areaOf(target)
		} else if whole {
			params.Clip, err = a.wholeArea()
		}
		if err != nil {
			return err
		}
		if params.Clip != nil {
			if params.Clip.Height > tallestPicture {
				a.note("The picture has the first %d of %.0f pixels.", tallestPicture, params.Clip.Height)
			}
			params.Clip.Width, params.Clip.Height = math.Min(params.Clip.Width, tallestPicture), math.Min(params.Clip.Height, tallestPicture)
			params.CaptureBeyondViewport = new(true)
		}
		picture, err := await(a, chrome.Send(a.tab.session, cdppage.CaptureScreenshot, params), a.options.Load)
		a.result.Data = picture.Data
		return err
	})
}

func (a *action) wholeArea() (*cdppage.Viewport, error) {
	metrics, err := ask(a, a.tab.session, cdppage.GetLayoutMetrics, cdp.Empty{})
	if err != nil {
		return nil, err
	}
	return &cdppage.Viewport{Width: metrics.CSSContentSize.Width, Height: metrics.CSSContentSize.Height, Scale: 1}, nil
}

func (a *action) areaOf(target string) (area *cdppage.Viewport, err error) {
	err = a.retry(func() error {
		parts, err := a.findParts(target)
		if err != nil {
			return err
		}
		if err := a.usableNow(parts[0], forHover); err != nil && len(parts) == 1 {
			return err
		}
		e, err := a.hold(parts[0])
		if err == nil {
			_, err = a.aim(e, "nearest", forHover)
		}
		if err == nil {
			err = a.capture()
		}
		if err != nil {
			return err
		}
		box := a.page.Area(parts)
		if box.Empty() {
			return fail(ErrNotReady, "%s has no size", quote(target))
		}
		scale, err := a.cssPerPixel()
		area = &cdppage.Viewport{X: scale * float64(box.Min.X), Y: scale * float64(box.Min.Y), Width: scale * float64(box.Dx()), Height: scale * float64(box.Dy()), Scale: 1}
		return err
	})
	return area, err
}

// cssPerPixel converts a capture's boxes, which are in the screen's pixels.
func (a *action) cssPerPixel() (float64, error) {
	whole, err := a.wholeArea()
	if err != nil {
		return 1, err
	}
	return whole.Height / float64(max(a.page.Top.Height, 1)), nil
}

// PDF returns the page as it would be printed, in Result.Data.
func (d *Driver) PDF(ctx context.Context, call Call) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		if err := a.passDialog(false); err != nil {
			return err
		}
		if err := a.awaitArrival(); err != nil {
			return err
		}
		params := cdppage.PrintToPDFParams{PrintBackground: new(true), PreferCSSPageSize: new(true), GenerateTaggedPDF: new(false)}
		printed, err := await(a, chrome.Send(a.tab.session, cdppage.PrintToPDF, params), 2*a.options.Load)
		a.result.Data = printed.Data
		return err
	})
}

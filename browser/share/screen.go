package share

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp/device"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/feature"
)

// desktop is the device that pages see when none is pretended.
const desktop = "desktop"

// A screen is what pages take the window for. The zero value is the window as it is.
type screen device.Info

func devices() (all []screen) {
	for d := device.BlackberryPlayBook; d <= device.MotoG4landscape; d++ {
		all = append(all, screen(d.Device()))
	}
	return all
}

// Devices lists the names that --device takes.
func Devices() []string {
	names := []string{desktop}
	for _, d := range devices() {
		names = append(names, d.Name)
	}
	return names
}

// squash makes "iphone-15" the same as "iPhone 15".
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func findScreen(name, viewport string) (screen, error) {
	switch {
	case name != "" && viewport != "":
		return screen{}, feature.Usagef("give --device or --viewport, not both")
	case viewport != "":
		return parseViewport(viewport)
	case name == "" || squash(name) == desktop:
		return screen{}, nil
	}
	for _, d := range devices() {
		if squash(d.Name) == squash(name) {
			return d, nil
		}
	}
	return screen{}, feature.Usagef("there is no device %q; the nearest are %s. `oa browser devices` lists them all", name, strings.Join(nearestDevices(name), ", "))
}

// nearestDevices puts first those that hold the name, as "iPhone 15" holds "iphone".
func nearestDevices(name string) []string {
	wanted := squash(name)
	distance := func(candidate string) int {
		d := levenshtein.ComputeDistance(wanted, squash(candidate))
		if !strings.Contains(squash(candidate), wanted) {
			d += 100
		}
		return d
	}
	// Of equally near ones, the later models are the likelier.
	names := Devices()
	slices.Reverse(names)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return names[:4]
}

func parseViewport(text string) (screen, error) {
	const least, most = 100, 10000
	var width, height int64
	if sides := regexp.MustCompile(`^\s*(\d{1,6})\s*[xX×,*]\s*(\d{1,6})\s*$`).FindStringSubmatch(text); sides != nil {
		width, _ = strconv.ParseInt(sides[1], 10, 64)
		height, _ = strconv.ParseInt(sides[2], 10, 64)
	}
	if min(width, height) < least || max(width, height) > most {
		return screen{}, feature.Usagef("--viewport wants a width and a height from %d to %d, such as 1024x768, not %q", least, most, text)
	}
	return screen{Width: width, Height: height}, nil
}

func (s screen) viewport() string {
	if s.Width == 0 {
		return ""
	}
	return fmt.Sprintf("%dx%d", s.Width, s.Height)
}

// emulate does not wait. What is sent to the tab afterwards finds it done.
func (s screen) emulate(tab *chrome.Session) {
	chrome.Send(tab, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: s.UserAgent})
	chrome.Send(tab, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: s.Touch})
	if s.Width == 0 {
		chrome.Send(tab, emulation.ClearDeviceMetricsOverride, cdp.Empty{})
		return
	}
	metrics := emulation.SetDeviceMetricsOverrideParams{Width: s.Width, Height: s.Height, DeviceScaleFactor: s.Scale, Mobile: s.Mobile}
	if s.Landscape {
		metrics.ScreenOrientation = &emulation.ScreenOrientation{Type: "landscapePrimary", Angle: 90}
	} else if s.Mobile {
		metrics.ScreenOrientation = &emulation.ScreenOrientation{Type: "portraitPrimary"}
	}
	chrome.Send(tab, emulation.SetDeviceMetricsOverride, metrics)
}

//go:build cgo

package paddle

import (
	"image"
	"testing"
)

func TestTheDetectorsAreaIsBoundedAfterRounding(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {3840, 2160}, {65535, 49}, {49, 65535}, {1 << 22, 1}} {
		if w, h := detectorSize(size, 1.5); w*h > mostPixels || w*h == 0 || w%cell+h%cell != 0 {
			t.Errorf("%v becomes %d×%d", size, w, h)
		}
	}
	if w, h := detectorSize(image.Pt(1920, 1080), 1); w != 1920 || h != 1088 {
		t.Errorf("a screen becomes %d×%d", w, h)
	}
}

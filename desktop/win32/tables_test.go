package win32

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/oa/oa/desktop/screen"
)

func TestInputIsLaidOutAsInTheSDK(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("the figures are those of 64-bit systems")
	}
	var in input
	var key keyInput
	got := []uintptr{unsafe.Sizeof(in), unsafe.Offsetof(in.mouse), unsafe.Offsetof(in.mouse.flags), unsafe.Offsetof(in.mouse.mark), unsafe.Offsetof(key.flags), unsafe.Offsetof(key.mark)}
	if want := []uintptr{40, 8, 12, 24, 4, 16}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryPixelSurvivesNormalising(t *testing.T) {
	for _, desk := range []image.Rectangle{image.Rect(0, 0, 1366, 768), image.Rect(-2560, -360, 3840, 2160), image.Rect(-3840, 0, 11520, 2160)} {
		for x := desk.Min.X; x < desk.Max.X; x++ {
			want := image.Pt(x, desk.Min.Y+(x-desk.Min.X)%desk.Dy())
			in := moveEvent(want, desk).mouse
			for _, whole := range []func(float64) float64{math.Floor, math.Round} {
				got := desk.Min.Add(image.Pt(int(whole(float64(in.x)*float64(desk.Dx())/65536)), int(whole(float64(in.y)*float64(desk.Dy())/65536))))
				if got != want || in.flags != 0xc001 {
					t.Fatalf("on %v, %v lands at %v with flags %#x", desk, want, got, in.flags)
				}
			}
		}
	}
}

// spell writes a key as its code, U and its UTF-16 unit, or M and the mouse's flags, with e for extended and ^ for up.
func spell(batch []input) string {
	var words []string
	for _, in := range batch {
		key := in.key()
		word := fmt.Sprintf("%x", key.code)
		switch {
		case in.kind != inputKeyboard:
			words = append(words, strings.TrimSuffix(fmt.Sprintf("M%x:%d", in.mouse.flags, in.mouse.wheel), ":0"))
			continue
		case key.flags&keyUnicode != 0:
			word = fmt.Sprintf("U%x", key.scan)
		case key.flags&keyExtended != 0:
			word += "e"
		}
		if key.flags&keyUp != 0 {
			word += "^"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func layoutOf(keys map[rune]int16) keyboard {
	return keyboard{scan: func(virtualKey) uint16 { return 0 }, find: func(r uint16) int16 {
		if key, found := keys[rune(r)]; found {
			return key
		}
		return -1
	}}
}

func TestChords(t *testing.T) {
	french := layoutOf(map[rune]int16{'1': 0x131, '@': 0x630, '+': 0x1bb})
	for text, want := range map[string]string{
		"ctrl+s":       "11 53 53^ 11^",
		"ctrl+1":       "11 31 31^ 11^",
		"1":            "10 31 31^ 10^",
		"@":            "11 12 30 30^ 12^ 11^",
		"ctrl+shift++": "11 10 bb bb^ 10^ 11^",
		"shift+left":   "10 25e 25e^ 10^",
		"win+f24":      "5be 87 87^ 5be^",
		"ж":            "U436 U436^",
		"ctrl+ж":       "",
	} {
		chords, err := screen.ParseChords(text)
		if err != nil {
			t.Fatal(err)
		}
		if batch, err := french.chordEvents(chords[0]); spell(batch) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", text, spell(batch), err, want)
		}
	}
}

func TestTextComesAsWholeCharacters(t *testing.T) {
	var got []string
	for batch := range layoutOf(nil).textEvents("é😀\r\n\t\n") {
		got = append(got, spell(batch))
	}
	if want := []string{"Ue9 Ue9^", "Ud83d Ud83d^ Ude00 Ude00^", "d d^", "9 9^", "d d^"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPointerEvents(t *testing.T) {
	left, _ := physical(screen.Left, false)
	swapped, _ := physical(screen.Left, true)
	middle, _ := physical(screen.Middle, true)
	for want, batch := range map[string][]input{
		"M2 M4 M2 M4":                    clickEvents(left, 2),
		"M8 M10":                         clickEvents(swapped, 1),
		"M20 M40":                        clickEvents(middle, 1),
		"M800:-120 M800:-120 M1000:-120": scrollEvents(-1, 2),
	} {
		if got := spell(batch); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if _, err := physical("fourth", false); err == nil {
		t.Error("an unknown button is taken")
	}
}

func TestABatchCutShortIsReleased(t *testing.T) {
	chord := layoutOf(nil).stroke(vkCtrl, vkShift, 'S')
	for cut, want := range []string{"", "11^", "10^ 11^", "53^ 10^ 11^", "10^ 11^", "11^", ""} {
		if got := spell(released(chord[:cut])); got != want {
			t.Errorf("after %d events: got %q, want %q", cut, got, want)
		}
	}
	if got := spell(released(clickEvents(mouseRightDown, 2)[:3])); got != "M10" {
		t.Errorf("in a double click: got %q", got)
	}
}

func TestGlidePassesThroughEveryPoint(t *testing.T) {
	stops := glide([]screen.Point{{X: -8, Y: 0}, {X: 0, Y: 0}, {X: 0, Y: 5000.5}})
	if len(stops) != 44 || stops[0] != image.Pt(-6, 0) || stops[3] != image.Pt(0, 0) || stops[43] != image.Pt(0, 5000) {
		t.Errorf("got %v", stops)
	}
}

func TestOwner(t *testing.T) {
	o := owner{stop: []virtualKey{vkCtrl, vkAlt, 0x1b}}
	for i, step := range []struct{ got, want error }{
		{o.moved(image.Pt(500, 500), true), nil},
		{o.moved(image.Pt(503, 500), false), nil},
		{o.moved(image.Pt(506, 500), false), screen.ErrMoved},
		{o.key(0xa3, true), nil},
		{o.key(0x1b, true), nil},
		{o.key(0x1b, false), nil},
		{o.key(0xa4, true), nil},
		{o.key(0x1b, true), screen.ErrStopKey},
		{o.key(0x1b, true), nil},
		{o.key('A', true), nil},
	} {
		if !errors.Is(step.got, step.want) {
			t.Errorf("step %d: got %v, want %v", i, step.got, step.want)
		}
	}
}

func TestPixels(t *testing.T) {
	img, lit := fromBGRX([]byte{0, 0, 0, 0, 1, 2, 3, 0}, image.Pt(1, 2))
	if got := img.RGBAAt(0, 1); !lit || got != (color.RGBA{3, 2, 1, 255}) {
		t.Errorf("got %v, lit %v", got, lit)
	}
	if _, lit := fromBGRX([]byte{0, 0, 0, 255}, image.Pt(1, 1)); lit {
		t.Error("black counts as lit")
	}
}

func TestSurfaces(t *testing.T) {
	frame := image.Rect(-900, 10, -100, 500)
	for name, c := range map[string]struct {
		surface
		want *screen.Window
	}{
		"program":       {surface{title: "a", path: `C:\Windows\NOTEPAD.EXE`, pid: 7, focused: true}, &screen.Window{Title: "a", App: "notepad", PID: 7, Focused: true}},
		"dialog":        {surface{style: stylePopup | styleCaption, owner: 0x1f, ownerDisabled: true}, &screen.Window{Parent: "0x1f", Modal: true}},
		"menu":          {surface{class: "#32768", owner: 0x1f}, &screen.Window{Popup: true}},
		"drawn menu":    {surface{style: stylePopup, extra: extraTool}, &screen.Window{Popup: true}},
		"tooltip":       {surface{class: "tooltips_class32", extra: extraLayered | extraClickThrough}, &screen.Window{Popup: true, Tooltip: true}},
		"taskbar":       {surface{class: "Shell_TrayWnd", style: stylePopup, extra: extraTool}, &screen.Window{Panel: true}},
		"minimised":     {surface{title: "a", style: styleMinimised}, &screen.Window{Title: "a", Hidden: true}},
		"other desktop": {surface{title: "a", cloaked: true}, &screen.Window{Title: "a", Hidden: true}},
		"suspended":     {surface{title: "a", cloaked: true, class: storeCore}, nil},
		"overlay":       {surface{title: "a", extra: extraLayered | extraClickThrough}, nil},
		"shadow":        {surface{class: "SysShadow"}, nil},
		"transparent":   {surface{title: "a", invisible: true}, nil},
	} {
		c.handle, c.frame = 0xa0, frame
		if c.want != nil {
			if c.want.ID = "0xa0"; name != "minimised" {
				c.want.Bounds, c.want.Frame = frame, frame
			}
		}
		if got, seen := c.window(); seen != (c.want != nil) || seen && got != *c.want {
			t.Errorf("%s: got %+v (seen %v), want %+v", name, got, seen, c.want)
		}
	}
}

func TestPlacingAllowsForUnseenBorders(t *testing.T) {
	got := withBorders(image.Rect(-800, 0, 0, 600), image.Rect(93, 100, 507, 407), image.Rect(100, 100, 500, 400))
	if want := image.Rect(-807, 0, 7, 607); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

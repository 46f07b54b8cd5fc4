package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func fill(img draw.Image, area image.Rectangle, c color.Color) {
	draw.Draw(img, area, image.NewUniform(c), image.Point{}, draw.Src)
}

// cornered is white with a black top left quarter.
func cornered[T draw.Image](img T) T {
	fill(img, img.Bounds(), color.White)
	fill(img, image.Rectangle{Max: img.Bounds().Max.Div(2)}, color.Black)
	return img
}

// quarters names the shade of each quarter, in reading order.
func quarters(img *image.RGBA) (shades string) {
	for i := range 4 {
		switch c := img.RGBAAt(img.Rect.Dx()*(1+i%2*2)/4, img.Rect.Dy()*(1+i/2*2)/4); {
		case c.A == 255 && max(c.R, c.G, c.B) < 8:
			shades += "#"
		case c.A == 255 && min(c.R, c.G, c.B) > 247:
			shades += "."
		default:
			shades += "?"
		}
	}
	return shades
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func chunk(kind string, content []byte) []byte {
	body := append([]byte(kind), content...)
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), body...), crc32.ChecksumIEEE(body))
}

const pngHeader = 33

func TestEveryOrientationComesOutUpright(t *testing.T) {
	stored := cornered(image.NewRGBA(image.Rect(0, 0, 64, 32)))
	plainPNG, plainJPEG := must(PNG(stored)), must(JPEG(stored))
	for i, want := range []string{"#...", ".#..", "...#", "..#.", "#...", ".#..", "...#", "..#."} {
		turn := byte(i + 1)
		big := append([]byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"), turn, 0, 0)
		little := append([]byte(exifPrefix+"II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00"), turn, 0, 0, 0)
		for _, file := range [][]byte{
			slices.Concat(plainPNG[:pngHeader], chunk("eXIf", big), plainPNG[pngHeader:]),
			slices.Concat(plainJPEG[:2], []byte{0xff, 0xe1, 0, byte(2 + len(little))}, little, plainJPEG[2:]),
		} {
			img, info, err := Decode(file)
			if err != nil || quarters(img) != want || (info.Width == 32) != (turn >= 5) || info.Orientation != int(turn) {
				t.Errorf("orientation %d: %+v, %v, %s", turn, info, err, quarters(img))
			}
		}
	}
}

func TestFilesAsProgramsSaveThem(t *testing.T) {
	var animation bytes.Buffer
	frame := cornered(image.NewPaletted(image.Rect(0, 0, 8, 8), color.Palette{color.Black, color.White}))
	if err := gif.EncodeAll(&animation, &gif.GIF{Image: []*image.Paletted{frame, image.NewPaletted(frame.Rect, frame.Palette)}, Delay: []int{1, 1}}); err != nil {
		t.Fatal(err)
	}
	stored := func(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"gif":           {animation.Bytes(), "#..."},
		"png deep":      {must(PNG(cornered(image.NewNRGBA64(frame.Rect)))), "#..."},
		"png grey":      {must(PNG(cornered(image.NewGray16(frame.Rect)))), "#..."},
		"jpeg cmyk":     {stored("cmyk.jpg"), "#.#."},
		"jpeg gradual":  {stored("progressive.jpg"), "#.#."},
		"webp lossy":    {stored("lossy.webp"), "#.#."},
		"webp turned":   {stored("turned.webp"), "##.."},
		"webp animated": {stored("animated.webp"), "#.#."},
	} {
		path := filepath.Join(t.TempDir(), "misnamed.txt")
		if err := os.WriteFile(path, c.file, 0o600); err != nil {
			t.Fatal(err)
		}
		if img, info, err := Load(path); err != nil || quarters(img) != c.want || !strings.HasPrefix(name, info.Format) {
			t.Errorf("%s: %+v, %v", name, info, err)
		}
		for size := range len(c.file) / 2 {
			if _, _, err := Decode(c.file[:size]); err == nil && name != "gif" {
				t.Errorf("%s cut to %d bytes is accepted", name, size)
			}
		}
	}
}

func TestTextOnNothingStaysReadable(t *testing.T) {
	for ink, want := range map[color.Gray]string{{0}: "#...", {255}: ".###"} {
		img := image.NewNRGBA(image.Rect(0, 0, 8, 8))
		fill(img, image.Rect(0, 0, 4, 4), ink)
		if flat, _, err := Decode(must(PNG(img))); err != nil || quarters(flat) != want {
			t.Errorf("ink %v: %s, %v", ink, quarters(flat), err)
		}
	}
}

func TestABombIsRefusedBeforeItIsUnpacked(t *testing.T) {
	small := must(PNG(image.NewGray(image.Rect(0, 0, 1, 1))))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, file := range [][]byte{
		slices.Concat(small[:8], chunk("IHDR", []byte("\x00\x00\x4e\x20\x00\x00\x4e\x20\x08\x00\x00\x00\x00")), small[pngHeader:]),
		slices.Concat(small[:8], chunk("IHDR", []byte("\x00\x01\x00\x00\x00\x00\x00\x01\x08\x00\x00\x00\x00")), small[pngHeader:]),
		slices.Concat(small[:8], chunk("IHDR", []byte("\x00\x00\x00\x01\x00\x01\x00\x00\x08\x00\x00\x00\x00")), small[pngHeader:]),
		[]byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
		[]byte("RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00\xff\x3f\x00\xff\x3f\x00"),
	} {
		if _, _, err := Decode(file); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%.4q: %v", file, err)
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("it took %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	animated := must(os.ReadFile("testdata/animated.webp"))
	copy(animated[bytes.Index(animated, []byte("ANMF"))+14:], "\xff\x3f\x00\xff\x3f\x00")
	if _, _, err := Decode(animated); err == nil || !strings.Contains(err.Error(), "larger than the picture") {
		t.Errorf("a huge frame on a small canvas: %v", err)
	}
}

func TestWhatIsNoPictureSaysWhatItIs(t *testing.T) {
	for path, want := range map[string]string{t.TempDir(): "folder", os.DevNull: "regular", "picture_test.go": "not a PNG"} {
		if _, _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestResizingKeepsColoursAndPlaces(t *testing.T) {
	whole := image.NewRGBA(image.Rect(0, 0, 300, 200))
	teal := color.RGBA{3, 140, 255, 255}
	fill(whole, whole.Rect, teal)
	part := whole.SubImage(image.Rect(100, 100, 200, 160)).(*image.RGBA)
	fill(part, image.Rect(100, 100, 150, 130), color.Black)
	for _, size := range []image.Point{{100, 60}, {333, 171}, {37, 21}, {8, 200}} {
		got := Resize(part, size.X, size.Y)
		if got.Rect != (image.Rectangle{Max: size}) || quarters(got) != "#???" || got.RGBAAt(size.X-1, size.Y-1) != teal {
			t.Errorf("%v: %s, %v", size, quarters(got), got.RGBAAt(size.X-1, size.Y-1))
		}
	}
	if got := Crop(part, image.Rect(140, 120, 500, 500)); got.Rect != image.Rect(0, 0, 60, 40) || got.RGBAAt(9, 9).B != 0 || got.RGBAAt(10, 10) != teal {
		t.Errorf("the crop is %v", got.Rect)
	}
	if got := Fit(whole, 30).Rect; got != image.Rect(0, 0, 30, 20) {
		t.Errorf("fitted to %v", got)
	}
}

func TestAMarkCrossesTheCentreOfACopy(t *testing.T) {
	img := image.NewRGBA(image.Rect(-100, 0, 100, 100))
	marked := Mark(img, image.Rect(-80, 30, 20, 70), image.Rect(90, -5, 300, 300))
	if marked.RGBAAt(70, 50).R < 200 || marked.RGBAAt(19, 50).R < 200 || marked.RGBAAt(40, 40).R != 0 || slices.Max(img.Pix) != 0 {
		t.Error("the marks are misplaced, or the picture itself was drawn on")
	}
}

func FuzzDecode(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/*.*")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if img, info, err := Decode(file); err == nil && (img.Rect != image.Rect(0, 0, info.Width, info.Height) || !img.Opaque()) {
			t.Errorf("%v for %+v", img.Rect, info)
		}
	})
}

package audio

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"
)

func TestAPhonesPictureComesWholeAndUpright(t *testing.T) {
	samples, err := os.OpenRoot("../heif/testdata")
	if err != nil {
		t.Fatal(err)
	}
	defer samples.Close()
	d := Decoder{ffmpeg: newStudio(t).ffmpeg}
	for name, height := range map[string]int{"tiles.heic": 100, "mirrored.heic": 101, "turned.avif": 100} {
		file, _ := samples.ReadFile(name)
		data, err := d.Picture(t.Context(), file)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		img, err := png.Decode(bytes.NewReader(data))
		if err != nil || img.Bounds().Size() != image.Pt(150, height) {
			t.Fatalf("%s has the wrong size: %v", name, err)
		}
		for at, want := range map[image.Point][3]uint32{{2, 2}: {1, 0, 0}, {147, 2}: {0, 1, 0}, {2, 97}: {0, 0, 1}, {147, 97}: {1, 1, 1}} {
			if r, g, b, _ := img.At(at.X, at.Y).RGBA(); [3]uint32{r >> 15, g >> 15, b >> 15} != want {
				t.Errorf("%s at %v is %x %x %x", name, at, r, g, b)
			}
		}
	}
}

func TestAPictureIsBoundedOrSaysWhyNot(t *testing.T) {
	s := newStudio(t)
	d := Decoder{ffmpeg: s.ffmpeg}
	for _, name := range []string{"a.tiff", "a.bmp", "a.png", "a.jpg"} {
		file, _ := os.ReadFile(s.make(name, "-f lavfi -i testsrc=s=8192x64 -frames:v 1"))
		data, err := d.Picture(t.Context(), file)
		if size, _ := png.DecodeConfig(bytes.NewReader(data)); size.Width != 4096 || size.Height != 32 {
			t.Errorf("%s has %d×%d pixels: %v", name, size.Width, size.Height, err)
		}
	}
	bitmap, _ := os.ReadFile("a.bmp")
	copy(bitmap[18:], "\x00\x30\x00\x00\x00\x30\x00\x00")
	for _, file := range [][]byte{bitmap, []byte("ffconcat version 1.0\nfile a.png\n"), []byte("II*\x00")} {
		if _, err := d.Picture(t.Context(), file); err == nil || !strings.HasPrefix(err.Error(), "the picture ") {
			t.Errorf("%.20q: %v", file, err)
		}
	}
}

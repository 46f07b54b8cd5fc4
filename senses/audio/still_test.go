package audio

import (
	"errors"
	"image"
	"math"
	"strings"
	"testing"
	"time"
)

func TestStillsAreSpreadOverAFilm(t *testing.T) {
	s := newStudio(t)
	const colours = "-filter_complex color=red:64x48:5:d=3[a];color=lime:64x48:5:d=3[b];color=blue:64x48:5:d=3[c];[a][b][c]concat=3,format=rgb24 "
	for _, name := range []string{"a.mp4", "a.mkv", "a.gif"} {
		stills, err := Decoder{ffmpeg: s.ffmpeg}.Stills(t.Context(), s.make(name, colours), 3)
		if err != nil || len(stills) != 3 {
			t.Fatalf("%s: %d stills, %v", name, len(stills), err)
		}
		for i, still := range stills {
			r, g, b, _ := still.Picture.At(9, 9).RGBA()
			if []uint32{r, g, b}[i] < 0xc000 || still.At != time.Duration(3000*i+1500)*time.Millisecond {
				t.Errorf("%s: at %s the colour is %x %x %x", name, still.At, r, g, b)
			}
		}
	}
}

func TestAStillIsBoundedAndHasSquarePixels(t *testing.T) {
	s := newStudio(t)
	for args, want := range map[string]image.Point{"s=2560x1440": {1280, 720}, "s=100x50,setsar=2": {200, 50}, "s=2x2600": {1, 1280}} {
		stills, err := Decoder{ffmpeg: s.ffmpeg}.Stills(t.Context(), s.make("a.mkv", "-y -f lavfi -i color=r=1:d=1:"+args+" -c:v ffv1"), 3)
		if err != nil || len(stills) != 1 || stills[0].Picture.Bounds().Size() != want {
			t.Errorf("%s: %d stills, %v", args, len(stills), err)
		}
	}
}

func TestWhatHasNoStillSaysWhy(t *testing.T) {
	s := newStudio(t)
	d := Decoder{ffmpeg: s.ffmpeg}
	if _, err := d.Stills(t.Context(), s.make("sound.mkv", tone), 1); !errors.Is(err, ErrNoPicture) {
		t.Errorf("sound alone: %v", err)
	}
	for name, want := range map[string]string{
		s.halve(s.make("cut.mp4", tone+picture)):                                    "cut off",
		s.write("list.mp4", "ffconcat version 1.0\nfile "+s.make("a.mkv", picture)): "playlist",
	} {
		if _, err := d.Stills(t.Context(), name, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOpusKeepsTheSound(t *testing.T) {
	s := newStudio(t)
	const rate = 22050
	samples := make([]float32, 2*rate)
	for i := range samples {
		samples[i] = float32(math.Sin(2*math.Pi*440*float64(i)/rate)) / 2
	}
	data, err := Decoder{ffmpeg: s.ffmpeg}.Opus(t.Context(), rate, samples)
	if err != nil || !strings.HasPrefix(string(data), "OggS") || !strings.Contains(string(data), "OpusHead") {
		t.Fatalf("%.40q, %v", data, err)
	}
	if f, _ := s.read(s.write("note.ogg", string(data))); f.Silent() || f.Damage() != "" || (f.Position()-2*time.Second).Abs() > time.Second/10 {
		t.Errorf("%s of sound, %q", f.Position(), f.Damage())
	}
}

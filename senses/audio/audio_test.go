package audio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A studio makes recordings with the real ffmpeg, in the test's own folder.
type studio struct {
	*testing.T
	ffmpeg string
}

func newStudio(t *testing.T) studio {
	ffmpeg, err := exec.LookPath("ffmpeg")
	if err != nil {
		t.Skip("ffmpeg is not installed")
	}
	t.Chdir(t.TempDir())
	return studio{t, ffmpeg}
}

const (
	tone    = "-f lavfi -i sine=d=6 "
	picture = "-f lavfi -i color=s=16x16:r=2:d=9 "
)

func (s studio) make(name, args string) string {
	s.Helper()
	if out, err := exec.Command(s.ffmpeg, append(strings.Fields("-v error "+args), "file:"+name)...).CombinedOutput(); err != nil {
		s.Fatalf("make %s: %v: %s", name, err, out)
	}
	return name
}

func (s studio) write(name, text string) string {
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		s.Fatal(err)
	}
	return name
}

func (s studio) halve(name string) string {
	data, _ := os.ReadFile(name)
	return s.write(name, string(data[:len(data)/2]))
}

func (s studio) read(name string) (f *File, samples []float32) {
	s.Helper()
	f, err := Open(s.Context(), s.ffmpeg, name)
	for buffer := make([]float32, 1000); err == nil; {
		var n int
		n, err = f.Read(buffer)
		samples = append(samples, buffer[:n]...)
	}
	if !errors.Is(err, io.EOF) {
		s.Fatalf("%s: %v", name, err)
	}
	return f, samples
}

func TestEveryFormatRateAndLayout(t *testing.T) {
	s := newStudio(t)
	for name, args := range map[string]string{
		"a.wav": tone + "-ar 8000", "six.flac": tone + "-ar 96000 -ac 6", "a.mp3": tone + "-ac 2", "a.ogg": tone, "a.opus": tone, "a.m4a": tone,
		"film.mp4": picture + tone + "-c:v mpeg4", "film.mkv": picture + tone + "-c:v mpeg4", "-concat:odd name.wav": tone,
		"eleven.wav": "-f lavfi -i aevalsrc=" + strings.Repeat("0|", 10) + "sin(2000*t):d=6",
	} {
		f, _ := s.read(s.make(name, args))
		if (f.Position()-6*time.Second).Abs() > time.Second/10 || f.Duration < 5900*time.Millisecond || f.Damage() != "" || f.Silent() {
			t.Errorf("%s: read %s of %s, damage %q, silent %t", name, f.Position(), f.Duration, f.Damage(), f.Silent())
		}
	}
}

func TestACutFileGivesWhatItHasAndSaysSo(t *testing.T) {
	s := newStudio(t)
	for name, args := range map[string]string{
		"a.wav": tone, "a.flac": tone, "a.mp3": tone, "a.opus": tone, "a.m4a": tone + "-movflags faststart", "a.mkv": tone,
	} {
		if f, _ := s.read(s.halve(s.make(name, args))); !strings.Contains(f.Damage(), "cut off") || f.Position() < time.Second {
			t.Errorf("%s: read %s, damage %q", name, f.Position(), f.Damage())
		}
	}
}

func TestAFileWithNoSoundSaysWhy(t *testing.T) {
	s := newStudio(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("ffmpeg followed a playlist") }))
	defer server.Close()
	var header bytes.Buffer
	_ = NewWAV(&header, SampleRate).Close()
	s.make("other.wav", tone)
	for name, want := range map[string]string{
		"missing.wav":                            "no such file",
		".":                                      "folder",
		s.write("empty.wav", ""):                 "empty",
		s.write("header.wav", header.String()):   "empty",
		s.write("text.mp3", "Dear diary"):        "not a recording",
		s.halve(s.make("cut.m4a", tone)):         "cut off",
		s.make("mute.mp4", picture+"-c:v mpeg4"): "no sound track",
		s.write("list.wav", "ffconcat version 1.0\nfile other.wav\n"):                                                "playlist",
		s.write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n"+server.URL+"/a.mp3\n#EXT-X-ENDLIST\n"): "playlist",
	} {
		if _, err := Open(t.Context(), s.ffmpeg, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", name, err, want)
		}
	}
}

func TestStoppingEarlyIsNoEndOfFile(t *testing.T) {
	s := newStudio(t)
	ctx, cancel := context.WithCancel(t.Context())
	f, err := Open(ctx, s.ffmpeg, s.make("long.wav", "-f lavfi -i anullsrc=r=8000:d=60"))
	for cancel(); err == nil; {
		_, err = f.Read(make([]float32, 1000))
	}
	if !errors.Is(err, context.Canceled) || !f.Silent() || f.Close() != nil {
		t.Errorf("got %v, silent %t", err, f.Silent())
	}
}

func TestWAVIsReadBackFromAFileAndFromAPipe(t *testing.T) {
	s := newStudio(t)
	file, err := os.Create(filepath.Join(t.TempDir(), "file.wav"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var piped bytes.Buffer
	for _, out := range []io.Writer{file, &piped} {
		w := NewWAV(out, SampleRate)
		if err := errors.Join(w.Write([]float32{0.5, -3}), w.Write(make([]float32, SampleRate-2)), w.Close()); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{file.Name(), s.write("piped.wav", piped.String())} {
		f, got := s.read(name)
		if len(got) != SampleRate || math.Abs(float64(got[0])-0.5) > 1e-4 || got[1] > -0.999 || f.Damage() != "" {
			t.Errorf("%s: %d samples that begin %v, damage %q", name, len(got), got[:2], f.Damage())
		}
	}
}

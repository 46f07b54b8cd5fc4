package audio

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

func TestMain(m *testing.M) {
	proc.Main()
	sandbox.Main()
	os.Exit(m.Run())
}

// inHome returns a studio whose folder is the user's home, and a sandbox.
func inHome(t *testing.T, kind sandbox.Kind) (s studio, home string, box *sandbox.Sandbox) {
	s = newStudio(t)
	home, _ = os.Getwd()
	t.Setenv("HOME", home)
	children, err := proc.Open("")
	if err == nil {
		t.Cleanup(children.Close)
		box, err = sandbox.New(children, sandbox.Options{Prefer: kind})
	}
	if err != nil {
		t.Fatal(err)
	}
	if box.Kind() != kind {
		t.Skipf("%s does not work here", kind)
	}
	return s, home, box
}

// wrap makes a program in the home that runs a script, and then ffmpeg.
func (s studio) wrap(script string) string {
	path, _ := filepath.Abs("ffmpeg")
	if err := os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\n%s\nexec %s \"$@\"\n", script, s.ffmpeg), 0o755); err != nil {
		s.Fatal(err)
	}
	return path
}

func (s studio) opens(d Decoder, name string) {
	s.Helper()
	f, err := d.Open(s.Context(), name)
	if err != nil {
		s.Fatal(err)
	}
	defer f.Close()
	if n, err := Fill(f, make([]float32, SampleRate)); n != SampleRate {
		s.Errorf("read %d samples: %v", n, err)
	}
}

func TestAConfinedFFmpegReadsOnlyTheRecordingAndWritesNothing(t *testing.T) {
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.Landlock} {
		t.Run(string(kind), func(t *testing.T) {
			s, home, box := inHome(t, kind)
			s.write("diary", "private")
			if err := os.Symlink(s.make("a.wav", tone), "link.wav"); err != nil {
				t.Fatal(err)
			}
			script := fmt.Sprintf("if cat %[1]s/diary || (echo >>%[1]s/a.wav) || (echo >%[1]s/new); then exit 1; fi >/dev/null 2>&1", home)
			s.opens(Confine(box, s.wrap(script)), "link.wav")
			if !policyFor(os.Getenv, "", "").Offline {
				t.Error("the network is open")
			}
		})
	}
}

func TestTemporarySocketsThatComeAndGoDoNotStopAConfinedFFmpeg(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	s, _, box := inHome(t, sandbox.Bubblewrap)
	decoder, recording := Confine(box, s.ffmpeg), s.make("a.wav", tone)
	if decoder.box == nil {
		t.Fatal("ffmpeg is not confined")
	}
	ctx, stop := context.WithCancel(t.Context())
	var other sync.WaitGroup
	defer other.Wait()
	defer stop()
	other.Go(func() {
		for ctx.Err() == nil {
			listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
			if time.Sleep(2 * time.Millisecond); err == nil {
				_ = listener.Close()
			}
			time.Sleep(2 * time.Millisecond)
		}
	})
	for range 20 {
		s.opens(decoder, recording)
	}
}

func TestFFmpegRunsAsItIsWhereItCannotBeConfined(t *testing.T) {
	for _, kind := range []sandbox.Kind{sandbox.None, sandbox.Bubblewrap, sandbox.Landlock} {
		t.Run(string(kind), func(t *testing.T) {
			s, home, box := inHome(t, kind)
			s.opens(Confine(box, s.wrap(". "+filepath.Join(home, s.write("settings", ":")))), s.make("a.wav", tone))
		})
	}
}

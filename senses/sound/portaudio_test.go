//go:build cgo && linux

package sound

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/senses/sensestest/soundserver"
)

func server(t *testing.T) *soundserver.Server {
	s := soundserver.New(t)
	s.Use(t)
	// As on most desktops.
	must(t, errors.Join(os.Unsetenv("PULSE_SINK"), os.Unsetenv("PULSE_SOURCE")))
	return s
}

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// cycles counts a tone's waves, which no gap or change of rate alters.
func cycles(samples []float32) (count int) {
	low := true
	for _, sample := range samples {
		if low && sample > 0.2 {
			count++
		}
		low = sample < -0.2 || low && sample <= 0.2
	}
	return count
}

// hearTone plays a second of 440 Hz at a device, and fails unless the microphone gives all of it.
func hearTone(t *testing.T, s *soundserver.Server, device string, m *Microphone) {
	t.Helper()
	must(t, s.Play(t.Context(), device, tone(440, soundserver.Rate, time.Second)))
	var heard []float32
	for buffer := make([]float32, captureRate); cycles(heard) < 440 && len(heard) < 60*captureRate; {
		n, err := m.Read(buffer)
		must(t, err)
		heard = append(heard, buffer[:n]...)
	}
	if start, end := soundserver.Sounding(heard); cycles(heard) != 440 || math.Abs(float64(end-start-captureRate)) > 100 {
		t.Fatalf("heard %d waves in %d samples, want 440 in %d", cycles(heard), end-start, captureRate)
	}
}

func TestCaptureFromAnyDevice(t *testing.T) {
	s := server(t)
	must(t, s.Plug("headset", 8000, 1))
	must(t, s.Plug("array", 96000, 4))
	for name, device := range map[string]string{"": soundserver.Microphone, "Virtual-headset": "headset", "array.monitor": "array"} {
		m, err := OpenMicrophone(t.Context(), name, nil)
		must(t, err)
		hearTone(t, s, device, m)
		must(t, m.Close())
	}
}

func TestCaptureOutlivesItsDeviceAndItsServer(t *testing.T) {
	s := server(t)
	must(t, s.Plug("headset", 16000, 1))
	notices := make(chan string, 8)
	expect := func(text string) {
		t.Helper()
		select {
		case notice := <-notices:
			if !strings.Contains(notice, text) {
				t.Fatalf("got %q, want %q", notice, text)
			}
		case <-time.After(time.Minute):
			t.Fatalf("no word that it is %s", text)
		}
	}
	m, err := OpenMicrophone(t.Context(), "headset", func(notice string) { notices <- notice })
	must(t, err)
	defer m.Close()
	for _, away := range []func() error{func() error { return s.Unplug("headset") }, s.Restart} {
		must(t, away())
		expect("gone")
		must(t, s.Plug("headset", 16000, 1))
		expect("back")
		hearTone(t, s, "headset", m)
	}
}

func TestPlaybackIsWholeOrCutWhereItSays(t *testing.T) {
	s := server(t)
	must(t, s.Plug("headset", 44100, 2))
	for name, device := range map[string]string{"": soundserver.Speaker, "headset": "headset"} {
		recording, err := s.Record(t.Context(), device)
		must(t, err)
		speaker, err := OpenSpeaker(name, 22050)
		must(t, err)
		speaker.Queue(tone(440, 22050, time.Second/2))
		must(t, speaker.Drain(t.Context()))
		must(t, recording.Until(t.Context(), func(samples []float32) bool { return cycles(samples) == 220 }))

		speaker.Queue(tone(440, 22050, 3*time.Minute))
		must(t, speaker.Wait(t.Context(), 22050))
		counted := speaker.Close() * 440 / 22050
		must(t, recording.Until(t.Context(), func(samples []float32) bool {
			_, end := soundserver.Sounding(samples)
			return cycles(samples) > 220 && len(samples)-end > soundserver.Rate/2
		}))
		// On a busy machine, the 88 waves that the device holds may get out before the cut.
		if sounded := cycles(recording.Stop()); sounded < counted-44 || sounded > counted+88+44 {
			t.Errorf("%d waves came out of %q, and it counts %d", sounded, name, counted)
		}
	}
}

func TestDevicesAreListed(t *testing.T) {
	server(t)
	devices, err := Devices()
	must(t, err)
	for _, want := range []Device{
		{Name: "default", Default: true}, {Name: "speaker", Description: "Virtual-speaker"},
		{Name: "microphone.monitor", Description: "Monitor of Virtual-microphone", Input: true},
	} {
		if !slices.ContainsFunc(devices, func(d Device) bool { d.card, d.serial = 0, ""; return d == want }) {
			t.Errorf("%+v is not among %+v", want, devices)
		}
	}
}

// What C writes to stderr can be seen only from another process.
func TestNoDeviceIsOneClearErrorAndNoNoise(t *testing.T) {
	const inChild = "OA_TEST_NO_DEVICE"
	if os.Getenv(inChild) != "" {
		if _, err := OpenSpeaker("", 22050); err == nil || !strings.Contains(err.Error(), "there is no speaker; plug one in") {
			t.Fatal(err)
		}
		return
	}
	server(t).Kill()
	var stdout, stderr strings.Builder
	cmd := exec.Command(os.Args[0], "-test.run="+t.Name())
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), inChild+"=1"), &stdout, &stderr
	if err := cmd.Run(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v\n%s%s", err, &stdout, &stderr)
	}
}

package sound

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func tone(hertz float64, rate int, length time.Duration) []float32 {
	samples := make([]float32, framesIn(length, rate))
	for i := range samples {
		samples[i] = float32(0.5 * math.Sin(2*math.Pi*hertz*float64(i)/float64(rate)))
	}
	return samples
}

func TestResamplerKeepsSpeechAndFoldsNothingBack(t *testing.T) {
	for _, rates := range [][2]int{{48000, 16000}, {44100, 16000}, {192000, 16000}, {8000, 16000}, {16000, 16000}, {22050, 44100}, {22050, 48000}} {
		from, to := rates[0], rates[1]
		for _, hertz := range []float64{100, 3000, 6500, 8100, 12000} {
			kept := hertz < 0.42*float64(min(from, to))
			if hertz >= float64(from)/2 || !kept && hertz < float64(to)/2 {
				continue
			}
			got, want := newResampler(from, to).convert(nil, tone(hertz, from, time.Second/4)), tone(hertz, to, time.Second/4)
			if !kept {
				clear(want)
			}
			if short := len(want) - len(got); short < 0 || short > to/200 {
				t.Fatalf("%d to %d Hz gives %d samples for %d", from, to, len(got), len(want))
			}
			for i := to / 100; i < len(got); i++ {
				if math.Abs(float64(got[i]-want[i])) > 2e-4 {
					t.Fatalf("%v Hz from %d to %d Hz: sample %d is %v, want %v", hertz, from, to, i, got[i], want[i])
				}
			}
		}
	}
}

func TestResamplerIgnoresCuts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.SampledFrom([]int{8000, 16000, 44100, 96000}).Draw(t, "rate")
		in := tone(440, from, 30*time.Millisecond)
		var got []float32
		r := newResampler(from, captureRate)
		for piece := range slices.Chunk(in, rapid.IntRange(1, 500).Draw(t, "size")) {
			got = r.convert(got, piece)
		}
		if !slices.Equal(got, newResampler(from, captureRate).convert(nil, in)) {
			t.Fatal("the output differs")
		}
	})
}

func TestChoose(t *testing.T) {
	devices := []Device{
		{Name: "hw:0"}, {Name: "default", Default: true}, {Name: "usb"}, {Name: "usb.2", Description: "Jabra Evolve"}, {Name: "mic", Input: true},
	}
	for name, want := range map[string]string{
		"": "default", "USB": "usb", "jabra": "usb.2", "hw": "hw:0",
		"us": `"us" fits more than one speaker; choose one of "usb", "usb.2"`, "mic": `there is no speaker named "mic"; plug it in`,
	} {
		if d, err := choose(devices, name, false); d.Name != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("choose(%q) = %q, %v; want %q", name, d.Name, err, want)
		}
	}
	if _, err := choose(devices[:4], "", true); err == nil || !strings.HasPrefix(err.Error(), "there is no microphone; plug one in") {
		t.Errorf("with no microphone: %v", err)
	}
}

// A card is a device on the test's clock. It hears a tone on its last channel only.
type card struct {
	input          bool
	rate, channels int

	mu      sync.Mutex
	gone    bool
	started time.Time
	moved   int
	buffer  []float32
	sounded []float32
}

func (c *card) open() (stream, error) {
	if _, err := c.ready(); err != nil {
		return nil, err
	}
	return c, c.start()
}

func (c *card) plug(in bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.gone = !in
}

func (c *card) format() (int, int) { return c.rate, c.channels }

func (c *card) start() error {
	c.started, c.moved = time.Now(), 0
	return nil
}

func (c *card) elapsed() int { return framesIn(time.Since(c.started), c.rate) }

func (c *card) abort() {
	c.sounded, c.buffer = append(c.sounded, c.buffer[:min(len(c.buffer), c.elapsed())]...), nil
}

func (c *card) close() {}

func (c *card) ready() (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.gone:
		return 0, errUnplugged
	case c.input:
		return c.elapsed() - c.moved, nil
	}
	return c.rate/5 - max(0, c.moved-c.elapsed()), nil
}

func (c *card) move(frames []float32) error {
	for frame := range slices.Chunk(frames, c.channels) {
		if c.input {
			clear(frame)
			frame[c.channels-1] = float32(0.5 * float64(c.channels) * math.Sin(2*math.Pi*440*float64(c.moved)/float64(c.rate)))
		} else {
			c.buffer = append(c.buffer, frame[c.channels-1])
		}
		c.moved++
	}
	return nil
}

func readAll(m *Microphone) (all []float32) {
	_ = m.Close()
	for buffer := make([]float32, 512); ; {
		n, err := m.Read(buffer)
		if all = append(all, buffer[:n]...); errors.Is(err, io.EOF) {
			return all
		}
	}
}

func TestMicrophoneKeepsAllForABusyReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, _ := newMicrophone(t.Context(), (&card{input: true, rate: 44100, channels: 4}).open, nil)
		for _, dozing := range []bool{false, true, false} {
			m.Doze(dozing)
			time.Sleep(1040 * time.Millisecond)
		}
		got := readAll(m)
		for i, want := range tone(440, captureRate, 3*time.Second) {
			if i > 100 && math.Abs(float64(got[i]-want)) > 1e-3 {
				t.Fatalf("sample %d is %v, want %v", i, got[i], want)
			}
		}
	})
}

func TestMicrophoneSaysWhenItDrops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var notices []string
		m, _ := newMicrophone(t.Context(), (&card{input: true, rate: captureRate, channels: 1}).open, func(s string) { notices = append(notices, s) })
		time.Sleep(125 * time.Second)
		if kept := len(readAll(m)); kept != backlog || len(notices) != 1 {
			t.Errorf("kept %d samples, and said %q", kept, notices)
		}
	})
}

func TestMicrophoneComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var notices []string
		c := &card{input: true, rate: captureRate, channels: 1}
		m, _ := newMicrophone(t.Context(), c.open, func(s string) { notices = append(notices, s) })
		for _, in := range []bool{true, false, true} {
			c.plug(in)
			time.Sleep(2 * time.Second)
		}
		got := readAll(m)
		if len(got) < 5.9*captureRate || slices.Max(got[3*captureRate:][:100]) != 0 || slices.Max(got[5*captureRate:]) < 0.4 || len(notices) != 2 {
			t.Errorf("heard %d samples, and said %q", len(got), notices)
		}
	})
}

// ramp has no sample twice, and none that is silent.
func ramp(n int) []float32 {
	samples := make([]float32, n)
	for i := range samples {
		samples[i] = float32(i + 1)
	}
	return samples
}

func withoutSilence(samples []float32) []float32 {
	return slices.DeleteFunc(samples, func(s float32) bool { return s == 0 })
}

func TestSpeakerPlaysAllAcrossGaps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, want := &card{rate: 8000, channels: 2}, ramp(9001)
		s, _ := newSpeaker(c.open, 8000)
		for i, piece := range [][]float32{want[:3001], want[3001:3100], want[3100:]} {
			time.Sleep(time.Duration(i) * 400 * time.Millisecond)
			s.Queue(piece)
		}
		if err, played := s.Drain(t.Context()), s.Close(); err != nil || played != len(want) || !slices.Equal(withoutSilence(c.sounded), want) {
			t.Errorf("played %d of %d: %v", played, len(want), err)
		}
	})
}

func TestSpeakerStopsAtOnceAndKnowsWhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &card{rate: 48000, channels: 2}
		s, _ := newSpeaker(c.open, 22050)
		s.Queue(tone(440, 22050, 5*time.Second))
		time.Sleep(1234 * time.Millisecond)
		played := time.Duration(s.Close()) * time.Second / 22050
		if sounded := time.Duration(len(c.sounded)) * time.Second / 48000; sounded != 1234*time.Millisecond || played > sounded || played < sounded-block {
			t.Errorf("%v came out, and it counts %v", sounded, played)
		}
		if err := s.Wait(t.Context(), 5*22050); !errors.Is(err, errClosed) {
			t.Errorf("waiting for what was cut: %v", err)
		}
	})
}

func TestSpeakerWaitsForItsDeviceButNotForever(t *testing.T) {
	for away, wantErr := range map[time.Duration]error{2 * time.Second: nil, time.Minute: errUnplugged} {
		synctest.Test(t, func(t *testing.T) {
			c, want := &card{rate: 8000, channels: 1}, ramp(16000)
			s, _ := newSpeaker(c.open, 8000)
			s.Queue(want)
			time.Sleep(time.Second)
			c.plug(false)
			time.Sleep(away)
			c.plug(true)
			err := s.Drain(context.Background())
			s.Close()
			if !errors.Is(err, wantErr) || err == nil && !slices.Equal(slices.Compact(slices.Sorted(slices.Values(withoutSilence(c.sounded)))), want) {
				t.Errorf("away for %v: %v, and %d samples came out", away, err, len(c.sounded))
			}
		})
	}
}

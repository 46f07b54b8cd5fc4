//go:build linux

package e2e

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/sensestest"
	"github.com/oa/oa/senses/sensestest/soundserver"
)

type listenEvent struct {
	Type, Text, Status, Error string
	Final                     *bool
}

func (c *client) listened(w *world) (events []listenEvent) {
	for line := range strings.Lines(c.stdout.String()) {
		events = append(events, decode[listenEvent](w, line))
	}
	return events
}

// utter returns the texts in the steady voice, each with seconds of silence after it.
func (w *world) utter(silence int, texts ...string) (sound []float32) {
	parts, path := sensestest.Parts(w.T), w.root+"/uttered.wav"
	for _, text := range texts {
		w.oa("say", "--voice", w.steadyVoice(), "--out", path, text)
		file, err := audio.Open(w.Context(), parts.FFmpeg, path)
		w.must(err)
		for block := make([]float32, audio.SampleRate); !errors.Is(err, io.EOF); {
			w.must(err)
			var n int
			n, err = file.Read(block)
			sound = append(sound, block[:n]...)
		}
		_ = file.Close()
		sound = append(sound, make([]float32, silence*audio.SampleRate)...)
	}
	return sound
}

func (w *world) writeSound(name string, sound []float32) {
	var file strings.Builder
	w.must(audio.NewWAV(&file, audio.SampleRate).Write(sound))
	w.write(name, file.String())
}

func TestVoiceListensOnlyAfterTheWakePhrase(t *testing.T) {
	w := newVoiceWorld(t)
	w.setenv("OA_VOICE_WAKE_PHRASE=computer", "OA_VOICE_FOLLOW_UP=2", "OA_VOICE_LANGUAGE=en")
	w.writeSound("room.wav", w.utter(4, sentence, "Computer, what time is it in London?", sentence))
	c := w.start("listen", "--json", "--input", "room.wav").exits(0)
	var outline []string
	for _, e := range c.listened(w) {
		switch {
		case e.Type != "heard":
			outline = append(outline, e.Type+e.Status)
		case *e.Final:
			outline = append(outline, strings.ToLower(e.Text))
		}
	}
	if want := []string{"wake", "speech", "what time is it in london?", "asleep", "donecomplete"}; !slices.Equal(outline, want) {
		t.Errorf("heard %q, want %q", outline, want)
	}
	if strings.Contains(c.stdout.String()+c.stderr.String(), keyword) || filesWith(w.root, keyword) != nil || w.daemon() != 0 {
		t.Errorf("other talk was passed on, or a daemon started:\n%s%s", &c.stdout, &c.stderr)
	}
}

func TestVoiceTellsTheWordsAtAPause(t *testing.T) {
	w := newVoiceWorld(t)
	w.writeSound("room.wav", w.utter(4, sentence))
	events := w.start("listen", "--json", "--final-only", "--language", "en", "--input", "room.wav").exits(0).listened(w)
	if !slices.ContainsFunc(events, func(e listenEvent) bool { return e.Type == "waiting" && strings.Contains(e.Text, keyword) }) {
		t.Errorf("heard %+v", events)
	}
}

func TestVoiceListensToAMicrophone(t *testing.T) {
	w := newVoiceWorld(t)
	server := soundserver.New(t)
	w.setenv(server.Environ()...)
	w.must(server.Plug("headset", 44100, 1))
	w.holds(w.oa("listen", "--devices"), "headset")
	w.holds(w.start("listen", "--device", "webcam").exits(1).stderr.String(), `no microphone named "webcam"`)

	c := w.start("listen", "--json", "--language", "en", "--device", "headset").shows("The microphone is on")
	w.must(server.Play(t.Context(), "headset", w.utter(0, sentence)))
	c.shows(`"final":true`)
	w.must(c.cmd.Process.Signal(os.Interrupt))
	events := c.exits(130).listened(w)
	done := events[len(events)-1]
	w.holds(done.Type+" "+done.Status+" "+done.Text, "done stopped ", keyword)
	w.holds(c.stderr.String(), "The microphone is off")
}

func TestListenRefusesBadInputBeforeAnyInstall(t *testing.T) {
	w := newWorld(t)
	w.holds(w.start("listen", "--input", "").exits(2).stderr.String(), "--input is empty")
	w.holds(w.start("listen", "--input", "a.wav", "--device", "usb").exits(2).stderr.String(), "leave out --device")
	w.holds(w.start("config", "set", "voice.wakePhrase", "?!").exits(2).stderr.String(), "can be said")
	w.holds(w.start("config", "set", "voice.pause", "800").exits(2).stderr.String(), "800ms")
	events := w.start("listen", "--json", "--input", "missing.wav").exits(1).listened(w)
	if len(events) != 1 || events[0].Status != "failed" || !strings.Contains(events[0].Error, "missing.wav") {
		t.Errorf("a missing file gives %+v", events)
	}
}

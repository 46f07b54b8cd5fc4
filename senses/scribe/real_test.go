//go:build cgo

package scribe

import (
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/ort"
	"github.com/oa/oa/senses/sensestest"
	"github.com/oa/oa/senses/vad"
	"github.com/oa/oa/senses/whisper"
)

type recording []float32

func (r *recording) Read(samples []float32) (int, error) {
	n := copy(samples, *r)
	if *r = (*r)[n:]; n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func load(t *testing.T, path string) (all recording) {
	t.Helper()
	file, err := audio.Open(t.Context(), sensestest.Parts(t).FFmpeg, path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for samples := make([]float32, audio.SampleRate); err == nil; {
		var n int
		n, err = file.Read(samples)
		all = append(all, samples[:n]...)
	}
	return all
}

func corpus(t *testing.T, name string) recording {
	t.Helper()
	if os.Getenv("OA_CORPUS") == "" {
		t.Skip("OA_CORPUS is not set")
	}
	return load(t, filepath.Join(os.Getenv("OA_CORPUS"), name))
}

// fan is a rumble with a motor's hum.
func fan(seconds int) recording {
	random, samples, rumble := rand.New(rand.NewPCG(1, 2)), make(recording, seconds*audio.SampleRate), 0.0
	for i := range samples {
		rumble = 0.9*rumble + random.NormFloat64()
		samples[i] = float32(0.005*rumble + 0.01*math.Sin(2*math.Pi*120*float64(i)/audio.SampleRate))
	}
	return samples
}

func (r recording) with(sound recording, second int) recording {
	for i, sample := range sound {
		r[second*audio.SampleRate+i] += sample
	}
	return r
}

// deaf takes all for speech, so that only the model's own evidence counts.
type deaf struct{}

func (deaf) Step([]float32) (float32, error) { return 1, nil }

func (deaf) Reset() {}

func TestRealModels(t *testing.T) {
	parts := sensestest.Parts(t)
	rt, err := ort.Load(parts.Runtime, 2)
	if err != nil {
		t.Fatal(err)
	}
	silero, err := vad.Open(rt, parts.Detector)
	if err != nil {
		t.Fatal(err)
	}
	defer silero.Close()
	model, err := whisper.Open(rt, parts.Whisper)
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	transcribe := func(t *testing.T, r recording, detector Detector, o whisper.Options) (segments []Segment) {
		t.Helper()
		if err := Transcribe(t.Context(), &r, detector, model, o, func(s Segment) error { segments = append(segments, s); return nil }, nil); err != nil {
			t.Fatal(err)
		}
		return segments
	}

	t.Run("F15 a minute of a fan, with a sneeze, gives no text", func(t *testing.T) {
		if got := transcribe(t, fan(60).with(corpus(t, "noise/person-sneeze-1-26143-A.flac"), 20), silero, whisper.Options{}); got != nil {
			t.Errorf("heard %v", got)
		}
	})
	t.Run("F15 noise that passes the detector gives no text, nor the prompt", func(t *testing.T) {
		for _, o := range []whisper.Options{{}, {Language: "de"}, {Language: "en", Prompt: "Hey computer."}} {
			if got := transcribe(t, fan(3), deaf{}, o); got != nil {
				t.Errorf("with %+v, heard %v", o, got)
			}
		}
	})
	t.Run("F15 a real thank you is heard", func(t *testing.T) {
		// The clip is espeak-ng's voice.
		got := transcribe(t, fan(60).with(load(t, "testdata/thank-you.flac"), 40), silero, whisper.Options{})
		if len(got) != 1 || !strings.HasPrefix(strings.ToLower(got[0].Text), "thank you") || (got[0].Start-40*time.Second).Abs() > time.Second {
			t.Errorf("heard %v", got)
		}
	})
	t.Run("each speaker's language is detected", func(t *testing.T) {
		got := transcribe(t, slices.Concat(corpus(t, "speech/fleurs/fleurs-de-000.flac"), fan(3), corpus(t, "speech/librispeech/1688-142285-0001.flac")), silero, whisper.Options{})
		if len(got) < 2 || got[0].Language != "de" || !strings.Contains(strings.ToLower(got[len(got)-1].Text), "boy") {
			t.Errorf("heard %v", got)
		}
	})
}

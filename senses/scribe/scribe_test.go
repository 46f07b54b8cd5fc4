package scribe

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/vad"
	"github.com/oa/oa/senses/whisper"
)

// A stream is stretches of silence and speech in turn, counted in frames. A sample of speech is 1.
type stream struct {
	stretches []int
	speaking  bool
	left      int
	err       error
}

func (s *stream) Read(samples []float32) (int, error) {
	for s.left == 0 {
		if len(s.stretches) == 0 {
			return 0, s.err
		}
		s.left, s.stretches, s.speaking = s.stretches[0]*vad.Frame, s.stretches[1:], !s.speaking
	}
	n := min(len(samples), s.left, 300)
	clear(samples[:n])
	for i := 0; s.speaking && i < n; i++ {
		samples[i] = 1
	}
	s.left -= n
	return n, nil
}

func newStream(stretches ...int) *stream {
	return &stream{stretches: stretches, speaking: true, err: io.EOF}
}

// ears hear a segment in every piece, in German if it is the first.
type ears struct {
	pieces    [][]float32
	languages []string
	segments  []Segment
	progress  []time.Duration
}

func (*ears) Step(frame []float32) (float32, error) { return frame[0], nil }

func (*ears) Reset() {}

func (*ears) CheckLanguage(name string) error {
	if name == "Klingon" {
		return errors.ErrUnsupported
	}
	return nil
}

func (e *ears) Recognise(_ context.Context, samples []float32, o whisper.Options) (whisper.Result, error) {
	e.pieces, e.languages = append(e.pieces, slices.Clone(samples)), append(e.languages, o.Language)
	language := "fr"
	if len(e.pieces) == 1 {
		language = "de"
	}
	return whisper.Result{Text: "x", Language: language, Segments: []whisper.Segment{{End: audio.Duration(len(samples)), Text: "x"}}}, nil
}

func (e *ears) transcribe(ctx context.Context, s *stream, language string) error {
	return Transcribe(ctx, s, e, e, whisper.Options{Language: language},
		func(s Segment) error { e.segments = append(e.segments, s); return nil },
		func(done time.Duration) { e.progress = append(e.progress, done) })
}

func hear(t *testing.T, stretches ...int) *ears {
	t.Helper()
	e := new(ears)
	if err := e.transcribe(t.Context(), newStream(stretches...), ""); err != nil {
		t.Fatal(err)
	}
	return e
}

func frames(n int) time.Duration { return audio.Duration(n * vad.Frame) }

func TestSegmentsAreTimedFromTheStreamsStart(t *testing.T) {
	e := hear(t, 1000, 50, 20, 50, 500, 30)
	want := []Segment{{frames(1000 - margin), frames(1120 + margin), "x", "de"}, {frames(1620 - margin), frames(1650), "x", "fr"}}
	if !slices.Equal(e.segments, want) {
		t.Errorf("segments = %v, want %v", e.segments, want)
	}
	if len(e.progress) < 30 || !slices.IsSorted(e.progress) || e.progress[len(e.progress)-1] != frames(1650) {
		t.Errorf("progress = %v", e.progress)
	}
}

func TestSilenceAndClicksNeverReachTheRecogniser(t *testing.T) {
	if e := hear(t, 2000, shortestWord-1, 30, 1, 2000, 2); len(e.pieces) > 0 {
		t.Errorf("%d pieces were recognised", len(e.pieces))
	}
}

func TestLongSpeechIsCutInItsLongestPause(t *testing.T) {
	e := hear(t, 0, 500, 4, 100, 10, 200, 4, 400)
	if len(e.segments) != 2 || e.segments[0].End < frames(606) || e.segments[1].Start > frames(612) {
		t.Errorf("segments = %v, want a cut near %v", e.segments, frames(609))
	}
}

func TestEverySpokenSampleIsRecognisedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var stretches []int
		spoken := 0
		for range rapid.IntRange(1, 6).Draw(t, "phrases") {
			pause, phrase := rapid.IntRange(1, 100).Draw(t, "pause"), rapid.IntRange(shortestWord, 1200).Draw(t, "phrase")
			stretches, spoken = append(stretches, pause, phrase), spoken+phrase*vad.Frame
		}
		e := new(ears)
		if err := e.transcribe(t.Context(), newStream(stretches...), ""); err != nil {
			t.Fatal(err)
		}
		for i, p := range e.pieces {
			if len(p) > whisper.MaxSamples || i > 0 && e.segments[i].Start < e.segments[i-1].End {
				t.Fatalf("piece %d of %v is too long or overlaps", i, e.segments)
			}
			for _, sample := range p {
				spoken -= int(sample)
			}
		}
		if spoken != 0 {
			t.Errorf("%d spoken samples were lost", spoken)
		}
	})
}

func TestMemoryDoesNotGrowWithLength(t *testing.T) {
	var c cutter
	frame := make([]float32, vad.Frame)
	for i := range 20 * longestPiece {
		c.add(frame, float32(i/(5*longestPiece)%2))
		c.next(false)
	}
	if held := cap(c.samples) + cap(c.taken); held > 3*whisper.MaxSamples {
		t.Errorf("the cutter holds %d samples", held)
	}
}

func TestAShortPieceTakesTheLanguageOfTheLongOneBefore(t *testing.T) {
	e := hear(t, 0, 300, 100, 20, 100, 300, 100, 20)
	if want := []string{"", "de", "", "fr"}; !slices.Equal(e.languages, want) {
		t.Errorf("languages = %q, want %q", e.languages, want)
	}
}

func TestFailures(t *testing.T) {
	e, broken := new(ears), newStream(0, 100)
	broken.err = io.ErrUnexpectedEOF
	if err := e.transcribe(t.Context(), broken, ""); !errors.Is(err, io.ErrUnexpectedEOF) || len(e.segments) != 1 {
		t.Errorf("a stream that breaks off gives %v, %v", e.segments, err)
	}
	if err := e.transcribe(t.Context(), newStream(10), "Klingon"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a wrong language gives %v", err)
	}
	if err := Transcribe(t.Context(), newStream(0, 100), e, e, whisper.Options{}, func(Segment) error { return io.ErrClosedPipe }, nil); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed write gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := e.transcribe(ctx, newStream(1000), ""); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gives %v", err)
	}
}

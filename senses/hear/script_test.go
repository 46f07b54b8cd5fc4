package hear

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A script is audio in which every sample of a sound holds that sound's number, so
// that the fake recogniser knows exactly what it was given. It is its own detector.
//
// "Open it. 2 Now." is two words, two seconds of silence, and a word. "~" is a cough,
// "'" a click, and "_word" begins too softly for the detector.
type script struct {
	sounds  []string
	samples []float32
	// chances has a value for each frame.
	chances []float32
	stepped int
}

const wordFrames = 10

func newScript(text string) *script {
	s := new(script)
	for token := range strings.FieldsSeq(text) {
		if silence, err := strconv.ParseFloat(token, 64); err == nil {
			s.add(0, 0, framesIn(time.Duration(silence*float64(time.Second))))
			continue
		}
		word, soft := strings.CutPrefix(token, "_")
		s.sounds = append(s.sounds, word)
		switch number := len(s.sounds); {
		case word == "'":
			s.add(number, 0.9, 2)
		case soft:
			s.add(number, 0.2, 4)
			s.add(number, 0.9, wordFrames-4)
		default:
			s.add(number, 0.9, wordFrames-2)
			s.add(number, 0.4, 2)
		}
	}
	return s
}

func (s *script) add(number int, chance float32, frames int) {
	s.samples = append(s.samples, slices.Repeat([]float32{float32(number)}, frames*Frame)...)
	s.chances = append(s.chances, slices.Repeat([]float32{chance}, frames)...)
}

func (s *script) Step([]float32) (float32, error) {
	s.stepped++
	return s.chances[s.stepped-1], nil
}

// recognise misses a word of which it has only a part. Like Whisper, it makes words up for silence and clicks.
func (s *script) recognise(_ context.Context, samples []float32, hints Hints) (Words, error) {
	if len(samples) > 30*16000 {
		return Words{}, fmt.Errorf("%d samples do not fit the window", len(samples))
	}
	heard := make([]int, len(s.sounds)+1)
	for _, sample := range samples {
		heard[int(sample)]++
	}
	var words []string
	coughed := false
	for i, sound := range s.sounds {
		if sound == "~" {
			coughed = coughed || heard[i+1] > 0
		} else if heard[i+1] == wordFrames*Frame {
			words = append(words, sound)
		}
	}
	if len(words) == 0 && !coughed && !hints.Draft {
		words = []string{"Thanks for watching!"}
	}
	return Words{strings.Join(words, " "), "en"}, nil
}

// A feed gives samples in pieces of a size, each after a delay.
type feed struct {
	samples []float32
	size    int
	// due, if set, is when the next piece is there.
	due time.Time
	end error
}

func (f *feed) Read(into []float32) (int, error) {
	if len(f.samples) == 0 {
		return 0, f.end
	}
	n := copy(into[:min(len(into), f.size)], f.samples)
	f.samples = f.samples[n:]
	if !f.due.IsZero() {
		f.due = f.due.Add(time.Duration(n) * time.Second / 16000)
		time.Sleep(time.Until(f.due))
	}
	return n, nil
}

func (s *script) feed() *feed { return &feed{samples: s.samples, size: Frame, end: io.EOF} }

var (
	always = Options{Pause: 3 * time.Second}
	gated  = Options{Pause: 3 * time.Second, WakePhrase: "Jarvis", FollowUp: 8 * time.Second}
)

func listen(t *testing.T, text string, options Options) (events []Event) {
	t.Helper()
	s := newScript(text)
	if err := Listen(t.Context(), s.feed(), s, s.recognise, options, func(e Event) { events = append(events, e) }); err != nil {
		t.Fatal(err)
	}
	return events
}

func finals(events []Event) []Event {
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !e.Final })
}

func withoutPartials(events []Event) []Event {
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Type == Heard && !e.Final })
}

// outline has the types of the events, and the text in place of a final one.
func outline(events []Event) string {
	var parts []string
	for _, e := range withoutPartials(events) {
		if e.Final {
			parts = append(parts, "«"+e.Text+"»")
		} else {
			parts = append(parts, string(e.Type))
		}
	}
	return strings.Join(parts, " ")
}

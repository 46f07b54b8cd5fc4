package whisper

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// An answer is one scripted reading. In its text, <n> is a timestamp of n ticks.
type answer struct {
	text string
	// unsure spreads each token's chance over many rivals.
	unsure bool
}

// A script is a network that gives its answers in turn, and then the last again.
type script struct {
	*vocabulary
	answers []answer
	silence bool
	// vague spreads each timestamp's chance over its neighbours.
	vague    bool
	onDecode func()

	windows  []int
	openings [][]int
	pending  []int
	unsure   bool
}

func (s *script) encode(mel []float32) error {
	s.windows = append(s.windows, len(mel)/toy.Mels/2)
	return nil
}

func (s *script) close() error { return nil }

func (s *script) decode(tokens []int, kept int) ([]float32, error) {
	if s.onDecode != nil {
		s.onDecode()
	}
	logits := make([]float32, toy.Vocabulary)
	if kept == 0 && len(tokens) == 1 {
		if logits[s.languages["de"]] = 30; s.silence {
			logits[s.noSpeech] = 32
		}
		return logits, nil
	}
	if kept == 0 {
		a := s.answers[min(len(s.openings), len(s.answers)-1)]
		s.openings, s.pending, s.unsure = append(s.openings, tokens), s.tokens(a.text), a.unsure
	}
	next := s.end
	if len(s.pending) > 0 {
		next, s.pending = s.pending[0], s.pending[1:]
	}
	if logits[next] = 40; s.unsure {
		for rival := 'A'; rival <= 'Z'; rival++ {
			logits[rival] = 39
		}
	}
	if s.vague && next >= s.firstTime {
		for i := range 30 {
			logits[next+1+i] = 39.9
		}
	}
	logits[s.end] = max(logits[s.end], 20)
	return logits, nil
}

func (s *script) tokens(text string) (tokens []int) {
	for _, part := range strings.FieldsFunc(text, func(r rune) bool { return r == '<' || r == '>' }) {
		if ticks, err := strconv.Atoi(part); err == nil {
			tokens = append(tokens, s.firstTime+ticks)
		} else {
			tokens = append(tokens, s.vocabulary.encode(part)...)
		}
	}
	return tokens
}

func (s *script) model(t *testing.T) *Model {
	s.vocabulary = toyVocabulary(t, toy)
	return newModel(s, s.vocabulary, toy.Mels)
}

func TestReadings(t *testing.T) {
	good, unsure := answer{text: "<0>Thank you.<150>"}, answer{"<0>Thank you.<150>", true}
	loop := answer{text: "<0>" + strings.Repeat("and so on ", 30)}
	short, both := []int{500}, []int{500, fullWindow}
	for name, test := range map[string]struct {
		script   script
		draft    bool
		text     string
		windows  []int
		readings int
	}{
		"clear speech needs one short look": {script{answers: []answer{good}}, false, "Thank you.", short, 1},
		"nothing follows the sound's end":   {script{answers: []answer{{text: good.text + "<150>Bye.<200>"}}}, false, "Thank you.", short, 1},
		"a loop gets the full window":       {script{answers: []answer{loop, good}}, false, "Thank you.", both, 2},
		"so does an early end":              {script{answers: []answer{{text: "<0>Thank<30>"}, good}}, false, "Thank you.", both, 2},
		"and then a higher temperature":     {script{answers: []answer{loop, loop, good}}, false, "Thank you.", both, 3},
		"a loop that stays is no text":      {script{answers: []answer{loop}}, false, "", both, 7},
		"a draft has one try":               {script{answers: []answer{loop, good}}, true, "", short, 1},
		"doubt in silence is no text":       {script{answers: []answer{unsure}, silence: true}, false, "", both, 2},
		"a sure word at a vague time stays": {script{answers: []answer{{text: "<0>No<150>"}}, vague: true}, false, "No", short, 1},
		"a sound's label is no text":        {script{answers: []answer{{text: "<0>[MUSIC]<150>"}}}, false, "", both, 2},
		"nor is punctuation":                {script{answers: []answer{{text: "<0>...<150>"}}}, false, "", both, 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := &test.script
			got, err := s.model(t).Recognise(t.Context(), tone(3, 200), Options{Draft: test.draft})
			if err != nil || got.Text != test.text || !slices.Equal(s.windows, test.windows) || len(s.openings) != test.readings {
				t.Errorf("got %q, %v after %d readings in the windows %v", got.Text, err, len(s.openings), s.windows)
			}
		})
	}
}

func TestSpeechThatTheModelLeavesIsReadNext(t *testing.T) {
	s := &script{answers: []answer{{text: "<10>One.<500><550>Two.<1200><1200>"}, {text: "<5>Three."}}}
	got, err := s.model(t).Recognise(t.Context(), tone(30, 200), Options{})
	want := []Segment{{10 * tick, 10 * time.Second, "One."}, {11 * time.Second, 24 * time.Second, "Two."}, {1205 * tick, 30 * time.Second, "Three."}}
	if err != nil || got.Text != "One. Two. Three." || got.Language != "de" || !slices.Equal(got.Segments, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestThePromptsEndAndTheLanguageOpenTheReading(t *testing.T) {
	s := &script{answers: []answer{{text: "<0>Yes.<50>"}}}
	if _, err := s.model(t).Recognise(t.Context(), tone(1, 200), Options{Language: "English", Prompt: strings.Repeat("x", 1000) + "z"}); err != nil {
		t.Fatal(err)
	}
	opening := s.openings[0]
	if len(opening) != textWindow/2 || opening[0] != s.previous || !slices.Equal(opening[len(opening)-4:], []int{'z', s.start, s.languages["en"], s.transcribe}) {
		t.Errorf("opening = %v", opening)
	}
}

func TestCancellingStopsBetweenTokens(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	steps := 0
	s := &script{answers: []answer{{text: "<0>A longer sentence.<50>"}}, onDecode: func() {
		if steps++; steps == 4 {
			cancel()
		}
	}}
	m := s.model(t)
	if _, err := m.Recognise(ctx, tone(1, 200), Options{}); !errors.Is(err, context.Canceled) || steps != 4 {
		t.Errorf("got %v after %d steps", err, steps)
	}
	if got, err := m.Recognise(t.Context(), tone(1, 200), Options{}); err != nil || got.Text != "A longer sentence." {
		t.Errorf("the next call gives %+v, %v", got, err)
	}
}

func TestSoundThatIsNotRead(t *testing.T) {
	s := new(script)
	m := s.model(t)
	for _, silence := range [][]float32{nil, {1}, make([]float32, MaxSamples), slices.Repeat([]float32{0.25}, sampleRate)} {
		if got, err := m.Recognise(t.Context(), silence, Options{}); err != nil || got.Text != "" {
			t.Errorf("silence gives %+v, %v", got, err)
		}
	}
	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	for want, samples := range map[string][]float32{"30 seconds": tone(31, 200), "not numbers": {float32(math.NaN())}, "closed": tone(1, 200)} {
		if _, err := m.Recognise(t.Context(), samples, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

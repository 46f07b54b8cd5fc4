package whisper

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	sampleRate = 16000
	// MaxSamples is the most that Recognise takes: 30 seconds.
	MaxSamples = 30 * sampleRate

	// The encoder and the timestamps count in ticks of 20 ms.
	tick        = 20 * time.Millisecond
	tickSamples = 2 * hop
	second      = int(time.Second / tick)
	fullWindow  = MaxSamples / tickSamples
	// textWindow is the decoder's. The prompt and the result may each fill half.
	textWindow = 448
)

// Options steer one recognition.
type Options struct {
	// Language is a code such as "de" or an English name. It is detected if empty or "auto".
	Language string
	// Prompt is text that the speech is likely to resemble, such as names and their spelling. Its last 220 tokens count.
	Prompt string
	// Bias, if set, tips the choice between likely words of English.
	Bias Bias
	// Draft asks for one quick reading, with no second try, of speech that is still going on.
	Draft bool
}

// A Result is what was said. It is empty if nothing was.
type Result struct {
	Text string
	// Language is the code of the language that was given or detected.
	Language string
	Segments []Segment
}

// A Segment is a sentence or so, timed from the first sample.
type Segment struct {
	Start, End time.Duration
	Text       string
}

// A network does a model's arithmetic.
type network interface {
	// encode takes a spectrogram, to which decode then attends.
	encode(mel []float32) error
	// decode appends tokens to the kept ones, which are none or all so far. The logits last until the next call.
	decode(tokens []int, kept int) (logits []float32, err error)
	close() error
}

// A Model is a loaded Whisper. It is safe for concurrent use: calls take turns.
type Model struct {
	*vocabulary
	mel *melBank
	// turn is held by the call that uses the network, which is nil once closed.
	turn    chan struct{}
	network network
}

func newModel(n network, v *vocabulary, mels int) *Model {
	return &Model{v, newMelBank(mels), make(chan struct{}, 1), n}
}

// Close waits for the recognition in progress and frees the model.
func (m *Model) Close() (err error) {
	m.turn <- struct{}{}
	defer func() { <-m.turn }()
	if m.network != nil {
		err, m.network = m.network.close(), nil
	}
	return err
}

// CheckLanguage returns the error that Recognise would give for the language.
func (m *Model) CheckLanguage(name string) error {
	_, err := m.language(name)
	return err
}

// Recognise transcribes up to MaxSamples of 16 kHz sound. It notices the end of ctx between tokens.
func (m *Model) Recognise(ctx context.Context, samples []float32, o Options) (result Result, err error) {
	if o.Language, err = m.language(o.Language); err != nil {
		return Result{}, err
	}
	if len(samples) > MaxSamples {
		return Result{}, fmt.Errorf("at most 30 seconds can be recognised at a time, not %.1f", float64(len(samples))/sampleRate)
	}
	if slices.ContainsFunc(samples, func(s float32) bool { return math.IsNaN(float64(s)) || math.IsInf(float64(s), 0) }) {
		return Result{}, errors.New("the sound is damaged: some of its samples are not numbers")
	}
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	if m.network == nil {
		return Result{}, errors.New("the Whisper model is closed")
	}
	var text strings.Builder
	for offset := 0; ; {
		c := newClip(samples[offset*tickSamples:])
		if c.soundEnd == 0 {
			break
		}
		r, err := m.bestReading(ctx, c, o)
		if err != nil {
			return Result{}, err
		}
		if r.invented() {
			break
		}
		for _, span := range r.spans {
			text.WriteString(span.text)
			result.Segments = append(result.Segments, Segment{time.Duration(offset+span.start) * tick, time.Duration(offset+span.end) * tick, strings.TrimSpace(span.text)})
		}
		result.Language, o.Language = r.language, r.language
		if r.resume == 0 || o.Draft {
			break
		}
		offset += r.resume
	}
	result.Text = strings.TrimSpace(text.String())
	return result, nil
}

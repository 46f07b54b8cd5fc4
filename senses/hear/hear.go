package hear

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/oa/oa/senses/audio"
)

// Frame is the number of samples that a Detector takes: 32 ms.
const Frame = 512

// A Detector gives the probability that the next frame of a stream is speech.
type Detector interface {
	Step(frame []float32) (float32, error)
}

// A Recogniser reads up to 30 seconds, and gives no text where it finds no speech.
// It stops soon after ctx ends, and may be called again before it has.
type Recogniser func(ctx context.Context, samples []float32, hints Hints) (Words, error)

// Hints go with the samples.
type Hints struct {
	// Language is as in Options, or what an earlier part of the turn was in.
	Language string
	// Prompt is text whose spelling is to be favoured.
	Prompt string
	// Draft asks for one quick reading, where a second try is not worth its time.
	Draft bool
}

// Words are what was said, and the code of its language.
type Words struct{ Text, Language string }

// Options say how to listen.
type Options struct {
	// Language is passed to the recogniser, which detects it if it is empty.
	Language string `json:"language,omitempty"`
	// Pause is the silence that ends an unfinished sentence. The other waits follow from it.
	Pause time.Duration `json:"pause"`
	// WakePhrase, if set, must begin a turn, unless that comes within FollowUp of the last.
	WakePhrase string        `json:"wakePhrase,omitempty"`
	FollowUp   time.Duration `json:"followUp,omitempty"`
	// FinalOnly saves the work of partial results.
	FinalOnly bool `json:"finalOnly,omitempty"`
	// Live is for a source that gives sound as it happens, and keeps it while Listen is busy.
	// Recognition then runs ahead of need, and a partial result that is late is left out.
	Live bool `json:"-"`
	// Partner is set where oa speaks too.
	Partner Partner `json:"-"`
}

// A Partner is oa's side of a conversation. It learns of every turn, even of one that causes no event. Its methods must not wait.
type Partner interface {
	// Voiced is told of each frame of speech. While it doubts that the turn is a person's, only words begin that.
	Voiced() (doubts bool)
	// Over comes before a turn's last event, and as soon as a turn is known not to be addressed to oa.
	Over(said bool)
	// Speaking reports whether oa has the floor. An order to be silent then needs no wake phrase.
	Speaking() bool
	// Awake gives, once, a new time from now in which speech needs no wake phrase.
	Awake() (length time.Duration, changed bool)
}

// alone is the partner of a listener that has none.
type alone struct{}

func (alone) Voiced() bool { return false }

func (alone) Over(bool) {}

func (alone) Speaking() bool { return false }

func (alone) Awake() (time.Duration, bool) { return 0, false }

// Listen calls emit, on its own goroutine, until the source or ctx ends. The source's
// end, or its failure, also ends the turn that is open.
func Listen(ctx context.Context, source audio.Reader, detector Detector, recognise Recogniser, options Options, emit func(Event)) error {
	l := &listener{Options: options, recognise: recognise, emit: emit, phrase: split(options.WakePhrase), prompt: promptFor(options.WakePhrase)}
	if l.Partner == nil {
		l.Partner = alone{}
	}
	defer l.readers.Wait()
	defer l.abandon()
	for frame := make([]float32, Frame); ctx.Err() == nil; {
		n, ended := audio.Fill(source, frame)
		if n > 0 {
			chance, err := detector.Step(frame)
			if err == nil {
				err = l.step(ctx, frame, chance)
			}
			if err != nil {
				return err
			}
		}
		if ended != nil && ctx.Err() == nil {
			if errors.Is(ended, io.EOF) {
				ended = nil
			}
			return errors.Join(ended, l.flush(ctx))
		}
	}
	return context.Cause(ctx)
}

func framesIn(d time.Duration) int { return int(d / audio.Duration(Frame)) }

func seconds(frames int) float64 { return float64(frames*Frame) / audio.SampleRate }

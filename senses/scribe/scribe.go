// Package scribe transcribes a stream of any length. It cuts the stream at pauses into pieces that
// fit Whisper's window, and holds one at a time. Sound in which the voice detector finds no speech
// never reaches the recogniser. No piece is prompted with the text before it, so a mistake does not spread.
package scribe

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/vad"
	"github.com/oa/oa/senses/whisper"
)

// A Detector gives the probability that each next frame is speech.
type Detector interface {
	Step(frame []float32) (float32, error)
	Reset()
}

// A Recogniser transcribes one piece.
type Recogniser interface {
	CheckLanguage(name string) error
	Recognise(ctx context.Context, samples []float32, o whisper.Options) (whisper.Result, error)
}

// A Segment is a sentence or so, timed from the start of the stream.
type Segment struct {
	Start, End time.Duration
	Text       string
	// Language is a code such as "de".
	Language string
}

// Transcribe reads to the end, and calls onSegment in order; its error ends the work. If reading fails,
// what came before is still transcribed. onProgress, unless nil, learns how much of the stream is done.
func Transcribe(ctx context.Context, source audio.Reader, detector Detector, recogniser Recogniser, options whisper.Options,
	onSegment func(Segment) error, onProgress func(done time.Duration),
) error {
	if err := recogniser.CheckLanguage(options.Language); err != nil {
		return err
	}
	detector.Reset()
	w := writer{recogniser: recogniser, options: options, onSegment: onSegment}
	var c cutter
	var reported time.Duration
	frame := make([]float32, vad.Frame)
	for total := 0; ; {
		if err := ctx.Err(); err != nil {
			return err
		}
		n, readErr := audio.Fill(source, frame)
		total += n
		w.length = audio.Duration(total)
		speech, err := detector.Step(frame)
		if err != nil {
			return err
		}
		c.add(frame, speech)
		for p, ok := c.next(readErr != nil); ok; p, ok = c.next(readErr != nil) {
			if err := w.write(ctx, p); err != nil {
				return err
			}
		}
		done := min(audio.Duration(c.dropped*vad.Frame), w.length)
		if onProgress != nil && (done >= reported+time.Second || readErr != nil) {
			reported = done
			onProgress(done)
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return readErr
		}
	}
}

// A writer turns pieces into segments.
type writer struct {
	recogniser Recogniser
	options    whisper.Options
	onSegment  func(Segment) error
	// language is that of the last long piece, and length is how much of the stream has been read.
	language string
	length   time.Duration
}

func (w *writer) write(ctx context.Context, p piece) error {
	// A few words are too few to tell a language by.
	long := audio.Duration(len(p.samples)) >= 5*time.Second
	options := w.options
	if !long && w.language != "" {
		options.Language = w.language
	}
	result, err := w.recogniser.Recognise(ctx, p.samples, options)
	if err != nil {
		return err
	}
	if long && result.Text != "" {
		w.language = result.Language
	}
	start := audio.Duration(p.first * vad.Frame)
	for _, s := range result.Segments {
		if err := w.onSegment(Segment{min(start+s.Start, w.length), min(start+s.End, w.length), s.Text, result.Language}); err != nil {
			return err
		}
	}
	return nil
}

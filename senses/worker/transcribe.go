//go:build cgo

package worker

import (
	"context"
	"time"

	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/scribe"
	"github.com/oa/oa/senses/vad"
	"github.com/oa/oa/senses/whisper"
	"github.com/oa/oa/senses/wire"
)

// recogniser returns one that lasts as long as ctx.
func (w *worker) recogniser(ctx context.Context, parts wire.Parts) (*whisper.Model, error) {
	rt, err := w.runtime(parts)
	if err != nil {
		return nil, err
	}
	return w.whispers.use(ctx, parts.Whisper, func() (*whisper.Model, error) { return whisper.Open(rt, parts.Whisper) })
}

// detector returns one that the caller closes, since it follows a single stream.
func (w *worker) detector(parts wire.Parts) (*vad.Detector, error) {
	rt, err := w.runtime(parts)
	if err != nil {
		return nil, err
	}
	return vad.Open(rt, parts.Detector)
}

func (w *worker) recording(ctx context.Context, parts wire.Parts, path string) (*audio.File, error) {
	decoder, err := keep(&w.shelf, parts.FFmpeg, func() (none audio.Decoder, err error) {
		// The children end with this process.
		children, err := proc.Open("")
		if err != nil {
			return none, err
		}
		box, err := sandbox.New(children, sandbox.Options{})
		if err != nil {
			return none, err
		}
		return audio.Confine(box, parts.FFmpeg), nil
	})
	if err != nil {
		return nil, err
	}
	return decoder.Open(ctx, path)
}

func (w *worker) transcribe(ctx context.Context, r wire.TranscribeRequest, emit func(wire.Transcribed)) (wire.Recording, error) {
	file, err := w.recording(ctx, r.Parts, r.Path)
	if err != nil {
		return wire.Recording{}, err
	}
	defer file.Close()
	progress := wire.Transcribed{Total: file.Duration}
	emit(progress)
	recogniser, err := w.recogniser(ctx, r.Parts)
	if err != nil {
		return wire.Recording{}, err
	}
	detector, err := w.detector(r.Parts)
	if err != nil {
		return wire.Recording{}, err
	}
	defer detector.Close()
	err = scribe.Transcribe(ctx, file, detector, recogniser, whisper.Options{Language: r.Language},
		func(s scribe.Segment) error {
			progress.Done = max(progress.Done, s.End)
			emit(wire.Transcribed{Done: progress.Done, Total: progress.Total, Segment: new(wire.Segment(s))})
			return nil
		},
		func(done time.Duration) {
			progress.Done = max(progress.Done, done)
			emit(progress)
		})
	return wire.Recording{Length: file.Position(), Damage: file.Damage(), Silent: file.Silent()}, err
}

//go:build cgo

package worker

import (
	"context"
	"io"
	"runtime"
	"sync/atomic"

	"github.com/oa/oa/internal/version"
	"github.com/oa/oa/senses/ocr/paddle"
	"github.com/oa/oa/senses/ort"
	"github.com/oa/oa/senses/piper"
	"github.com/oa/oa/senses/whisper"
	"github.com/oa/oa/senses/wire"
)

// mostThreads is where more threads stop helping models of this size.
const mostThreads = 8

type worker struct {
	shelf      shelf
	whispers   rack[*whisper.Model]
	voices     rack[*piper.Voice]
	readers    rack[*paddle.Reader]
	utterances utterances
	// taken is held from the start of a Listen with a Room, and talk is set once that is open.
	taken chan struct{}
	talk  atomic.Pointer[conversation]
}

// Serve answers requests until they end.
func Serve(requests io.Reader, replies io.Writer) {
	w := &worker{taken: make(chan struct{}, 1)}
	wire.Serve(requests, replies,
		wire.Handle(wire.Hello, hello),
		wire.Handle(wire.Recognise, w.recognise),
		wire.Handle(wire.Load, w.load),
		wire.Handle(wire.Listen, w.listen),
		wire.Handle(wire.Transcribe, w.transcribe),
		wire.Handle(wire.Devices, devices),
		wire.Handle(wire.Say, w.say),
		wire.Handle(wire.SayMore, w.sayMore),
		wire.Handle(wire.Attune, w.attune),
		wire.Handle(wire.Cue, w.cue),
		wire.Handle(wire.Read, w.read),
		wire.Handle(wire.Embed, w.embed),
	)
}

func hello(context.Context, wire.None, func(wire.None)) (wire.Identity, error) {
	return wire.Identity{Protocol: wire.Protocol, Version: version.Name()}, nil
}

func (w *worker) runtime(parts wire.Parts) (*ort.Runtime, error) {
	return keep(&w.shelf, parts.Runtime, func() (*ort.Runtime, error) {
		return ort.Load(parts.Runtime, min(runtime.GOMAXPROCS(0), mostThreads))
	})
}

func (w *worker) load(ctx context.Context, parts wire.Parts, _ func(wire.None)) (wire.None, error) {
	_, err := w.runtime(parts)
	if err == nil && parts.Whisper != "" {
		_, err = w.recogniser(ctx, parts)
	}
	if err == nil && parts.Detector != "" {
		var detector io.Closer
		if detector, err = w.detector(parts); err == nil {
			err = detector.Close()
		}
	}
	if err == nil && parts.Voice != "" {
		err = w.warmVoice(ctx, parts)
	}
	return wire.None{}, err
}

//go:build cgo

package worker

import (
	"context"
	"errors"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/sound"
	"github.com/oa/oa/senses/wire"
)

func (w *worker) listen(ctx context.Context, r wire.ListenRequest, emit func(wire.Listened)) (none wire.Recording, err error) {
	switch {
	case r.Room != nil && r.Input != "":
		return none, errors.New("a conversation needs a microphone, not a recording")
	case r.Room != nil:
		return w.converse(ctx, r, emit)
	case r.Input != "":
		file, err := w.recording(ctx, r.Parts, r.Input)
		if err != nil {
			return none, err
		}
		defer file.Close()
		err = w.follow(ctx, file, r, emit)
		return wire.Recording{Length: file.Position(), Damage: file.Damage(), Silent: file.Silent()}, err
	}
	// The microphone keeps what is said while the models load.
	microphone, err := sound.OpenMicrophone(ctx, r.Device, func(notice string) { emit(wire.Listened{Notice: notice}) })
	if err != nil {
		return none, err
	}
	defer microphone.Close()
	emit(wire.Listened{Open: true})
	r.Options.Live = true
	return none, w.follow(ctx, microphone, r, emit)
}

func (w *worker) follow(ctx context.Context, source audio.Reader, r wire.ListenRequest, emit func(wire.Listened)) error {
	return w.withEar(ctx, r, emit, func(ear *ear, detector hear.Detector, tell func(hear.Event)) error {
		return hear.Listen(ctx, source, detector, ear.recognise, r.Options, tell)
	})
}

// withEar loads the models for the length of listen.
func (w *worker) withEar(ctx context.Context, r wire.ListenRequest, emit func(wire.Listened), listen func(*ear, hear.Detector, func(hear.Event)) error) error {
	ear, err := w.ear(ctx, r)
	if err != nil {
		return err
	}
	detector, err := w.detector(r.Parts)
	if err != nil {
		return err
	}
	defer detector.Close()
	return listen(ear, hear.Resting(detector), func(e hear.Event) { emit(wire.Listened{Event: new(ear.resolve(e))}) })
}

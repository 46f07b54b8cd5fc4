//go:build cgo

package worker

import (
	"context"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/sound"
	"github.com/oa/oa/senses/wire"
)

func (w *worker) listen(ctx context.Context, r wire.ListenRequest, emit func(wire.Listened)) (none wire.Recording, err error) {
	ear, err := w.ear(r)
	if err != nil {
		return none, err
	}
	detector, err := w.detector(r.Parts)
	if err != nil {
		return none, err
	}
	defer detector.Close()
	follow := func(source audio.Reader) error {
		return hear.Listen(ctx, source, hear.Resting(detector), ear.recognise, r.Options, func(e hear.Event) { emit(wire.Listened{Event: new(ear.resolve(e))}) })
	}

	if r.Input != "" {
		file, err := w.recording(ctx, r.Parts, r.Input)
		if err != nil {
			return none, err
		}
		defer file.Close()
		err = follow(file)
		return wire.Recording{Length: file.Position(), Damage: file.Damage(), Silent: file.Silent()}, err
	}
	microphone, err := sound.OpenMicrophone(ctx, r.Device, func(notice string) { emit(wire.Listened{Notice: notice}) })
	if err != nil {
		return none, err
	}
	defer microphone.Close()
	emit(wire.Listened{Open: true})
	r.Options.Live = true
	return none, follow(microphone)
}

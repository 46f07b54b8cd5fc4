//go:build cgo

package worker

import (
	"context"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/sound"
	"github.com/oa/oa/senses/whisper"
	"github.com/oa/oa/senses/wire"
)

func (w *worker) listen(ctx context.Context, r wire.ListenRequest, emit func(wire.Listened)) (none wire.Recording, err error) {
	recogniser, err := w.recogniser(r.Parts)
	if err == nil {
		err = recogniser.CheckLanguage(r.Options.Language)
	}
	if err != nil {
		return none, err
	}
	detector, err := w.detector(r.Parts)
	if err != nil {
		return none, err
	}
	defer detector.Close()
	recognise := func(ctx context.Context, samples []float32, h hear.Hints) (hear.Words, error) {
		result, err := recogniser.Recognise(ctx, samples, whisper.Options{Language: h.Language, Prompt: h.Prompt, Draft: h.Draft})
		return hear.Words{Text: result.Text, Language: result.Language}, err
	}
	follow := func(source audio.Reader) error {
		return hear.Listen(ctx, source, hear.Resting(detector), recognise, r.Options, func(e hear.Event) { emit(wire.Listened{Event: &e}) })
	}

	if r.Input != "" {
		file, err := audio.Open(ctx, r.Parts.FFmpeg, r.Input)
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

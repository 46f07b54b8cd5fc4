//go:build cgo

package worker

import (
	"context"
	"encoding/binary"

	"github.com/oa/oa/senses/whisper"
	"github.com/oa/oa/senses/wire"
)

func (w *worker) recognise(ctx context.Context, u wire.Utterance, _ func(wire.None)) (string, error) {
	recogniser, err := w.recogniser(ctx, u.Parts)
	if err != nil {
		return "", err
	}
	samples := make([]float32, len(u.Samples)/4)
	if _, err := binary.Decode(u.Samples, binary.LittleEndian, samples); err != nil {
		return "", err
	}
	result, err := recogniser.Recognise(ctx, samples, whisper.Options{Language: u.Language})
	return result.Text, err
}

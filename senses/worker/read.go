//go:build cgo

package worker

import (
	"context"

	"github.com/oa/oa/senses/ocr"
	"github.com/oa/oa/senses/ocr/paddle"
	"github.com/oa/oa/senses/wire"
)

func (w *worker) read(ctx context.Context, r wire.ReadRequest, _ func(wire.None)) ([]ocr.Line, error) {
	img, err := r.Picture.Unpack()
	if err != nil {
		return nil, err
	}
	rt, err := w.runtime(r.Parts)
	if err != nil {
		return nil, err
	}
	// A cancelled request is still inside the models for a moment, and must keep them open.
	held, release := context.WithCancel(context.WithoutCancel(ctx))
	defer release()
	reader, err := w.readers.use(held, r.Parts.TextDetection+"\n"+r.Parts.TextRecognition, func() (*paddle.Reader, error) {
		return paddle.Open(rt, r.Parts.TextDetection, r.Parts.TextRecognition)
	})
	if err != nil {
		return nil, err
	}
	return reader.Read(ctx, img)
}

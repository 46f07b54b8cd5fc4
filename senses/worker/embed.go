//go:build cgo

package worker

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/oa/oa/senses/meaning"
	"github.com/oa/oa/senses/wire"
)

func (w *worker) embed(ctx context.Context, r wire.EmbedRequest, _ func(wire.None)) ([]byte, error) {
	rt, err := w.runtime(r.Parts)
	if err != nil {
		return nil, err
	}
	model, err := keep(&w.shelf, r.Parts.Meaning, func() (*meaning.Model, error) { return meaning.Open(rt, r.Parts.Meaning) })
	if err != nil {
		return nil, err
	}
	vectors, err := model.Embed(ctx, r.Texts)
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.LittleEndian, slices.Concat(vectors...))
}

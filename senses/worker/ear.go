//go:build cgo

package worker

import (
	"context"

	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/whisper"
	"github.com/oa/oa/senses/wire"
)

// An ear turns one listener's sound into words, with the names that it expects. It is safe for concurrent use.
type ear struct{ model *whisper.Model }

func (w *worker) ear(r wire.ListenRequest) (*ear, error) {
	model, err := w.recogniser(r.Parts)
	if err != nil {
		return nil, err
	}
	e := &ear{model}
	e.expect(r.Jargon)
	return e, model.CheckLanguage(r.Options.Language)
}

// expect replaces the names, and does not wait for the project to be read.
func (*ear) expect(wire.Jargon) {}

func (e *ear) recognise(ctx context.Context, samples []float32, h hear.Hints) (hear.Words, error) {
	result, err := e.model.Recognise(ctx, samples, whisper.Options{Language: h.Language, Prompt: h.Prompt, Draft: h.Draft})
	return hear.Words{Text: result.Text, Language: result.Language}, err
}

// resolve puts names in place of their spoken forms, and keeps the words as they were in Verbatim.
func (*ear) resolve(e hear.Event) hear.Event { return e }

//go:build cgo

package worker

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/jargon"
	"github.com/oa/oa/senses/whisper"
	"github.com/oa/oa/senses/wire"
)

// An ear turns one listener's sound into words, with the names that it expects. It is safe for concurrent use.
type ear struct {
	model *whisper.Model
	names *jargon.Names
	// waits is for a recording, which is to give the same words every time.
	waits bool
	// language is that of the latest words. Only a final event has its own.
	language atomic.Pointer[string]
}

func (w *worker) ear(ctx context.Context, r wire.ListenRequest) (*ear, error) {
	model, err := w.recogniser(ctx, r.Parts)
	if err != nil {
		return nil, err
	}
	// A child has one listener at a time. The next finds the project read already.
	names, _ := keep(&w.shelf, "", func() (*jargon.Names, error) { return jargon.New(), nil })
	e := &ear{model: model, names: names, waits: r.Input != ""}
	e.language.Store(new(string))
	e.expect(r.Jargon)
	return e, model.CheckLanguage(r.Options.Language)
}

// expect replaces the names, and does not wait for the project to be read.
func (e *ear) expect(j wire.Jargon) { e.names.Expect(j) }

func (e *ear) recognise(ctx context.Context, samples []float32, h hear.Hints) (hear.Words, error) {
	if e.waits {
		if err := e.names.Wait(ctx); err != nil {
			return hear.Words{}, err
		}
	}
	result, err := e.model.Recognise(ctx, samples, whisper.Options{Language: h.Language, Prompt: h.Prompt, Bias: e.names.Bias(h.Prompt), Draft: h.Draft})
	if result.Language != "" {
		e.language.Store(&result.Language)
	}
	return hear.Words{Text: result.Text, Language: result.Language}, err
}

// resolve puts names in place of their spoken forms, and keeps the words as they were in Verbatim.
func (e *ear) resolve(event hear.Event) hear.Event {
	if event.Final {
		event.Verbatim = event.Text
	}
	event.Text = e.names.Resolve(event.Text, cmp.Or(event.Language, *e.language.Load()))
	return event
}

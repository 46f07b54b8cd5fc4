package hear

import (
	"context"
	"slices"
)

// A reading is the recogniser at work in the background.
type reading struct {
	cancel context.CancelFunc
	done   chan struct{}
	words  Words
	err    error
}

// read starts on samples, and gives up the reading before.
func (l *listener) read(ctx context.Context, samples []float32, draft bool) {
	l.abandon()
	ctx, cancel := context.WithCancel(ctx)
	r := &reading{cancel: cancel, done: make(chan struct{})}
	l.reading = r
	samples, hints := slices.Clone(samples), Hints{Language: l.turn.language, Prompt: l.prompt, Draft: draft}
	l.readers.Go(func() {
		defer close(r.done)
		defer cancel()
		r.words, r.err = l.recognise(ctx, samples, hints)
	})
}

func (l *listener) abandon() {
	if l.reading != nil {
		l.reading.cancel()
		l.reading = nil
	}
}

func (r *reading) ready() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// await waits for the reading.
func (l *listener) await() (Words, error) {
	r := l.reading
	l.reading = nil
	<-r.done
	return r.words, r.err
}

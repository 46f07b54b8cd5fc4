//go:build cgo

package worker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/oa/oa/senses/piper"
	"github.com/oa/oa/senses/recite"
	"github.com/oa/oa/senses/room"
	"github.com/oa/oa/senses/sound"
	"github.com/oa/oa/senses/wire"
)

// utterances are the texts that are being said, by number.
type utterances struct {
	last atomic.Uint64
	open sync.Map
}

type utterance struct {
	pieces chan string
	over   chan struct{}
}

// voice returns one that lasts as long as ctx.
func (w *worker) voice(ctx context.Context, parts wire.Parts) (*piper.Voice, error) {
	rt, err := w.runtime(parts)
	if err != nil {
		return nil, err
	}
	return w.voices.use(ctx, parts.Voice, func() (*piper.Voice, error) { return piper.Open(rt, parts.Voice, parts.Espeak) })
}

// warmVoice says a word to nobody, since a model's first run is its slowest.
func (w *worker) warmVoice(ctx context.Context, parts wire.Parts) error {
	v, err := w.voice(ctx, parts)
	if err == nil {
		_, _, err = v.Synthesise(ctx, "All is ready.", piper.Manner{Speed: 1})
	}
	return err
}

func (w *worker) say(ctx context.Context, r wire.SayRequest, emit func(wire.SayEvent)) (wire.Said, error) {
	config, err := piper.ReadConfig(r.Parts.Voice)
	if err != nil {
		return wire.Said{}, err
	}
	manner, rate := piper.Manner{Speed: r.Speed}, config.Audio.SampleRate
	if manner.Speaker, err = config.Speaker(r.Speaker); err != nil {
		return wire.Said{}, err
	}
	id, u := w.utterances.last.Add(1), utterance{make(chan string), make(chan struct{})}
	w.utterances.open.Store(id, u)
	defer w.utterances.open.Delete(id)
	defer close(u.over)
	emit(wire.SayEvent{Utterance: id})

	// The voice loads while the device opens.
	loaded := sync.OnceValues(func() (*piper.Voice, error) { return w.voice(ctx, r.Parts) })
	go func() { _, _ = loaded() }()
	voice := recite.Voice{Language: config.Espeak.Voice, Rate: rate, Synthesise: func(ctx context.Context, text string) ([]float32, int, error) {
		v, err := loaded()
		if err != nil {
			return nil, 0, err
		}
		return v.Synthesise(ctx, text, manner)
	}}
	seconds := func(samples int) float64 { return float64(int64(samples)*1000/int64(rate)) / 1000 }
	follower := recite.Follower{Begun: func(c recite.Clause) {
		emit(wire.SayEvent{Clause: &wire.Clause{Text: c.Text, Start: c.Start, End: c.End, At: seconds(c.From), Seconds: seconds(c.To - c.From)}})
	}}
	if !r.Record {
		follower.Reached = func(offset int) { emit(wire.SayEvent{Reached: offset}) }
	}
	var progress recite.Progress
	switch talk := w.talk.Load(); {
	case r.Record:
		progress, err = recite.Say(ctx, u.pieces, voice, &recorder{rate: rate, emit: emit}, follower)
	case talk != nil:
		progress, err = talk.room.Say(ctx, u.pieces, voice, follower)
	default:
		var speaker *sound.Speaker
		if speaker, err = sound.OpenSpeaker(r.Device, rate); err == nil {
			progress, err = recite.Say(ctx, u.pieces, voice, speaker, follower)
		}
	}
	said := wire.Said{Heard: progress.Heard, Reached: progress.Reached, Seconds: seconds(progress.Played)}
	if errors.Is(err, room.ErrInterrupted) {
		said.Interrupted, err = true, nil
	}
	return said, err
}

var errOver = errors.New("the utterance is over")

// sayMore takes an utterance's pieces one call at a time.
func (w *worker) sayMore(ctx context.Context, piece wire.Piece, _ func(wire.None)) (wire.None, error) {
	found, _ := w.utterances.open.Load(piece.Utterance)
	u, ok := found.(utterance)
	if !ok {
		return wire.None{}, errOver
	}
	select {
	case u.pieces <- piece.Text:
	case <-u.over:
		return wire.None{}, errOver
	case <-ctx.Done():
		return wire.None{}, ctx.Err()
	}
	if piece.Last {
		w.utterances.open.Delete(piece.Utterance)
		close(u.pieces)
	}
	return wire.None{}, nil
}

// A recorder is an output that sends its sound to the client, and so has played it at once.
type recorder struct {
	rate int
	emit func(wire.SayEvent)
	sent atomic.Int64
}

func (r *recorder) Queue(samples []float32) {
	r.emit(wire.SayEvent{Sound: &wire.Sound{Rate: r.rate, Samples: samples}})
	r.sent.Add(int64(len(samples)))
}

func (*recorder) Wait(ctx context.Context, _ int) error { return ctx.Err() }

func (*recorder) Drain(ctx context.Context) error { return ctx.Err() }

func (r *recorder) Close() int { return int(r.sent.Load()) }

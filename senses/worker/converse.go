//go:build cgo

package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/room"
	"github.com/oa/oa/senses/sound"
	"github.com/oa/oa/senses/wire"
)

// A conversation is the Listen that has a Room.
type conversation struct {
	room *room.Room

	mu sync.Mutex
	// ear is nil while the models load, and jargon then waits for it.
	ear    *ear
	jargon *wire.Jargon
}

// attend takes the ear or new names, in either order.
func (c *conversation) attend(e *ear, jargon *wire.Jargon) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e != nil {
		c.ear = e
	}
	if jargon != nil {
		c.jargon = jargon
	}
	if c.ear != nil && c.jargon != nil {
		c.ear.expect(*c.jargon)
		c.jargon = nil
	}
}

type duplex struct{ *sound.Duplex }

func (d duplex) OpenSpeaker(rate int) (room.Speaker, error) { return d.Duplex.OpenSpeaker(rate) }

func (w *worker) converse(ctx context.Context, r wire.ListenRequest, emit func(wire.Listened)) (heard wire.Recording, err error) {
	if r.Room.Echo != wire.CancelEcho && r.Room.Echo != wire.MuteEcho {
		return heard, fmt.Errorf("%q is no way to deal with echo; use %q or %q", r.Room.Echo, wire.CancelEcho, wire.MuteEcho)
	}
	// The one before may have been given up while its model was loading, which cannot be cut short.
	select {
	case w.taken <- struct{}{}:
		defer func() { <-w.taken }()
	case <-ctx.Done():
		return heard, ctx.Err()
	}
	devices, err := sound.OpenDuplex(ctx, r.Device, r.Room.Speaker, r.Room.Echo == wire.CancelEcho, func(notice string) { emit(wire.Listened{Notice: notice}) })
	if err != nil {
		return heard, err
	}
	defer devices.Close()
	talk := &conversation{room: room.New(duplex{devices}, r.Room.Echo, emit)}
	defer talk.room.Close()
	w.talk.Store(talk)
	defer w.talk.Store(nil)
	emit(wire.Listened{Open: true})
	err = w.withEar(ctx, r, emit, func(ear *ear, detector hear.Detector, tell func(hear.Event)) (err error) {
		talk.attend(ear, nil)
		heard.Length, err = talk.room.Listen(ctx, detector, ear.recognise, r.Options, tell)
		return err
	})
	return heard, err
}

func (w *worker) attune(_ context.Context, t wire.Tuning, _ func(wire.None)) (none wire.None, err error) {
	talk := w.talk.Load()
	if talk == nil {
		return none, errors.New("no conversation has the microphone")
	}
	if talk.attend(nil, t.Jargon); t.AwakeFor != nil {
		talk.room.AwakeFor(*t.AwakeFor)
	}
	if t.Finish {
		talk.room.Finish()
	}
	return none, nil
}

func (w *worker) cue(ctx context.Context, r wire.CueRequest, _ func(wire.None)) (none wire.None, err error) {
	samples, err := room.Chime(r.Chime)
	if err != nil {
		return none, err
	}
	if talk := w.talk.Load(); talk != nil {
		return none, talk.room.Cue(ctx, samples)
	}
	speaker, err := sound.OpenSpeaker(r.Device, room.ChimeRate)
	if err != nil {
		return none, err
	}
	defer speaker.Close()
	speaker.Queue(samples)
	return none, speaker.Drain(ctx)
}

package room

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/recite"
	"github.com/oa/oa/senses/wire"
)

// Devices are a microphone and a speaker, as a sound.Duplex is.
type Devices interface {
	audio.Reader
	// Behind is how much sound waits to be read.
	Behind() time.Duration
	Away() bool
	// Doze lets sound arrive a little later, which costs less.
	Doze(on bool)
	// Uncancelled says why the microphone hears the speaker, or is nil.
	Uncancelled() error
	// Close ends the microphone's sound, and leaves the speakers open.
	Close() error
	OpenSpeaker(rate int) (Speaker, error)
}

// A Speaker is as a sound.Speaker.
type Speaker interface {
	recite.Output
	Cut() (played int)
}

// keptSpeakers stay open, so that neither speech nor a chime beside it waits for a device.
const keptSpeakers = 2

// A Room is safe for concurrent use.
type Room struct {
	devices Devices
	echo    wire.Echo
	emit    func(wire.Listened)
	// muting and deaf are what was last told. They belong to the one who listens.
	muting, deaf bool

	mu     sync.Mutex
	closed bool
	kept   []keptSpeaker
	// sounds are oa's latest, oldest first.
	sounds   []*sound
	speeches []*speech
	turn     turn
	// beset closes the microphone while oa speaks, as if there were no canceller.
	beset bool
	// awakeUntil is zero once the listener has it.
	awakeUntil time.Time
}

type keptSpeaker struct {
	Speaker
	rate int
}

// New says at once if it has to fall back. emit gets that, and each change of Deaf.
func New(devices Devices, echo wire.Echo, emit func(wire.Listened)) *Room {
	r := &Room{devices: devices, echo: echo, emit: emit}
	r.followCanceller()
	go func() {
		// Most voices have the chimes' rate. A failure is left for the first sound to report.
		for range keptSpeakers {
			if speaker, err := devices.OpenSpeaker(ChimeRate); err == nil {
				r.keep(speaker, ChimeRate, nil)
			}
		}
	}()
	return r
}

// Close lets what is being said go on to its end.
func (r *Room) Close() {
	r.endTurn(false)
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.closeKept()
}

func (r *Room) closeKept() (closed int) {
	r.mu.Lock()
	kept := r.kept
	r.kept = nil
	r.mu.Unlock()
	for _, speaker := range kept {
		speaker.Close()
	}
	return len(kept)
}

// AwakeFor sets how long from now speech needs no wake phrase.
func (r *Room) AwakeFor(length time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.awakeUntil = time.Now().Add(length)
}

// Finish closes the microphone, so that Listen ends the open turn and returns.
func (r *Room) Finish() { _ = r.devices.Close() }

// Cue plays a Chime beside any speech, and returns when it is over.
func (r *Room) Cue(ctx context.Context, samples []float32) (err error) {
	speaker, err := r.take(ChimeRate)
	if err != nil {
		return err
	}
	defer func() { r.keep(speaker, ChimeRate, err) }()
	chime := r.begin("", samples, ChimeRate)
	end := speaker.Cut() + len(samples)
	speaker.Queue(samples)
	err = speaker.Wait(ctx, end)
	r.note(chime, len(samples), true)
	if err != nil {
		return err
	}
	return speaker.Drain(ctx)
}

func (r *Room) take(rate int) (Speaker, error) {
	r.mu.Lock()
	if i := slices.IndexFunc(r.kept, func(k keptSpeaker) bool { return k.rate == rate }); i >= 0 {
		defer r.mu.Unlock()
		speaker := r.kept[i].Speaker
		r.kept = slices.Delete(r.kept, i, i+1)
		return speaker, nil
	}
	r.mu.Unlock()
	speaker, err := r.devices.OpenSpeaker(rate)
	if err != nil && r.closeKept() > 0 {
		// A card with no mixer takes one stream at a time.
		return r.devices.OpenSpeaker(rate)
	}
	return speaker, err
}

// keep takes a speaker back, with the error that its use ended in.
func (r *Room) keep(speaker Speaker, rate int, err error) {
	speaker.Cut()
	r.mu.Lock()
	if !r.closed && (err == nil || stopped(err)) {
		r.kept, speaker = append(r.kept, keptSpeaker{speaker, rate}), nil
		if len(r.kept) > keptSpeakers {
			speaker, r.kept = r.kept[0].Speaker, r.kept[1:]
		}
	}
	r.mu.Unlock()
	if speaker != nil {
		speaker.Close()
	}
}

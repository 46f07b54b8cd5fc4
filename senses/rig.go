package senses

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/jargon"
	"github.com/oa/oa/senses/talk"
	"github.com/oa/oa/senses/wire"
)

// A rig is talk.Senses on oa-senses.
type rig struct {
	client *Client
	// room leads to the child that is listening. All sound has to go through that one, or it would be heard as a person's.
	room atomic.Pointer[Link]
}

func (*rig) Settings(c *feature.Caller) talk.Settings {
	v, how := c.Settings, HowToListen(c, "")
	return talk.Settings{
		Speak: Speak.Get(v), Cues: cues.Get(v), WakePhrase: how.WakePhrase, Pause: how.Pause, FollowUp: how.FollowUp,
		Hearing: fmt.Sprint(how, []string{whisperModel.Get(v), Microphone.Get(v), Output.Get(v), echo.Get(v)}),
	}
}

func (r *rig) link(c *feature.Caller, job Job) (Link, error) {
	link, err := r.client.Link(c, job)
	if room := r.room.Load(); room != nil {
		link.program, link.environ, link.Parts.Runtime = room.program, room.environ, room.Parts.Runtime
	}
	return link, err
}

func (r *rig) Listen(ctx context.Context, c *feature.Caller, gated bool, recent []string, on func(wire.Listened)) error {
	link, err := r.client.Link(c, Listening)
	if err != nil {
		return err
	}
	request := wire.ListenRequest{
		Parts: link.Parts, Device: Microphone.Get(c.Settings), Options: HowToListen(c, ""), Jargon: JargonOf(c, recent),
		Room: &wire.Room{Speaker: Output.Get(c.Settings), Echo: wire.Echo(echo.Get(c.Settings))},
	}
	if !gated {
		request.Options.WakePhrase = ""
	}
	r.room.Store(&link)
	defer r.room.Store(nil)
	_, err = Call(ctx, link, wire.Listen, request, on)
	return err
}

func (r *rig) Attune(ctx context.Context, tuning wire.Tuning) error {
	room := r.room.Load()
	if room == nil {
		return errors.New("the microphone is off")
	}
	_, err := Call(ctx, *room, wire.Attune, tuning, nil)
	return err
}

func (r *rig) Expect(ctx context.Context, c *feature.Caller, recent []string) error {
	return r.Attune(ctx, wire.Tuning{Jargon: new(JargonOf(c, recent))})
}

func (*rig) Learn(c *feature.Caller, heard, meant string) error {
	return jargon.Learn(jargon.VocabularyFile(c.Home), heard, meant)
}

func (*rig) SoundAlike(a, b string) bool { return jargon.SoundAlike(a, b) }

func (r *rig) Say(ctx context.Context, c *feature.Caller, text io.Reader, begun func(wire.Clause)) (wire.Said, error) {
	link, err := r.link(c, Speaking)
	if err != nil {
		return wire.Said{}, err
	}
	return Say(ctx, link, c.Settings, text, Listener{Clause: begun})
}

func (r *rig) Ready(ctx context.Context, c *feature.Caller) error {
	link, err := r.link(c, Speaking)
	if err == nil {
		_, err = Call(ctx, link, wire.Load, link.Parts, nil)
	}
	return err
}

func (r *rig) Cue(ctx context.Context, c *feature.Caller, chime wire.Chime) error {
	link, err := r.link(c, Listening)
	if err == nil {
		_, err = Call(ctx, link, wire.Cue, wire.CueRequest{Chime: chime, Device: Output.Get(c.Settings)}, nil)
	}
	return err
}

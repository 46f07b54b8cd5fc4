package senses

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/wire"
)

// Messages reads the recordings that come in a chat, and makes those that go back. It works once the Service has started.
type Messages struct {
	Service *Service
	// Sandbox confines ffmpeg.
	Sandbox func() *sandbox.Sandbox
}

// errEnough ends work whose result is as long as was wanted.
var errEnough = errors.New("enough")

// Hear is Transcribe that stops, with whole unset, once it has size bytes of words.
func (m Messages) Hear(ctx context.Context, c *feature.Caller, path string, size int) (t Transcript, whole bool, err error) {
	link, err := m.Service.client.Link(c, Transcribing)
	if err != nil {
		return t, false, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	t, err = Transcribe(ctx, link, path, LanguageOf(c, ""), func(p Progress) {
		if p.Segment != nil {
			if size -= len(p.Segment.Text) + 1; size < 0 {
				stop(errEnough)
			}
		}
	})
	if err != nil && errors.Is(context.Cause(ctx), errEnough) {
		return t, false, nil
	}
	return t, err == nil, err
}

// Stills returns at most count frames of a film. It needs only ffmpeg.
func (m Messages) Stills(ctx context.Context, c *feature.Caller, path string, count int) ([]audio.Still, error) {
	ffmpeg, err := m.ffmpeg(c)
	if err != nil {
		return nil, err
	}
	return ffmpeg.Stills(ctx, path, count)
}

// Picture returns a picture of any common format as a PNG of bounded size. It needs only ffmpeg.
func (m Messages) Picture(ctx context.Context, c *feature.Caller, file []byte) ([]byte, error) {
	ffmpeg, err := m.ffmpeg(c)
	if err != nil {
		return nil, err
	}
	return ffmpeg.Picture(ctx, file)
}

func (m Messages) ffmpeg(c *feature.Caller) (audio.Decoder, error) {
	found, err := locateParts(c, Transcribing, slices.DeleteFunc(partsFor(Transcribing), func(p part) bool { return p.name != "ffmpeg" }))
	if err != nil {
		return audio.Decoder{}, err
	}
	getenv := func(name string) string {
		if name == "OA_HOME" {
			return c.Home.Dir
		}
		return c.Getenv(name)
	}
	return audio.ConfineFor(getenv, m.Sandbox(), found.FFmpeg), nil
}

// A VoiceNote is speech as Ogg Opus. It has no Data if there was nothing to say.
type VoiceNote struct {
	Data   []byte
	Length time.Duration
	// Cut is set when the text went on.
	Cut bool
}

// Record speaks Markdown into a voice note, which ends with the clause that reaches the longest time.
func (m Messages) Record(ctx context.Context, c *feature.Caller, markdown string, longest time.Duration) (note VoiceNote, err error) {
	link, err := m.Service.client.Link(c, Speaking)
	if err != nil {
		return note, err
	}
	ffmpeg, err := m.ffmpeg(c)
	if err != nil {
		return note, err
	}
	var all wire.Sound
	text := strings.ReplaceAll(strings.ToValidUTF8(markdown, " "), "\x00", " ")
	_, err = Say(ctx, link, c.Settings, strings.NewReader(text), Listener{Sound: func(s wire.Sound) error {
		if note.Cut = note.Length >= longest; note.Cut {
			return errEnough
		}
		all.Rate, all.Samples = s.Rate, append(all.Samples, s.Samples...)
		note.Length = time.Duration(len(all.Samples)) * time.Second / time.Duration(max(s.Rate, 1))
		return nil
	}})
	if err != nil && !errors.Is(err, errEnough) {
		return VoiceNote{}, err
	}
	if len(all.Samples) == 0 {
		return VoiceNote{}, nil
	}
	note.Data, err = ffmpeg.Opus(ctx, all.Rate, all.Samples)
	return note, err
}

package senses

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/senses/wire"
)

// The settings of speech. A command's flags override them by their Names.
var (
	Speed  = config.Int("voice.speed", 100, slowest, "How fast oa speaks, in percent of the voice's own pace.").Check(checkSpeed)
	Output = config.String("voice.output", "", "The sound device that oa speaks through, by its name or a part of it; empty for the system's default.")
)

const slowest, fastest = 50, 300

func checkSpeed(percent int) error {
	if percent > fastest {
		return errors.New("must be a percentage from 50 to 300")
	}
	return nil
}

// A Listener follows what is said. Either function may be nil.
type Listener struct {
	Clause func(wire.Clause)
	// Sound, if set, gets the sound in place of the speaker. Its error ends the speech.
	Sound func(wire.Sound) error
}

// Say speaks Markdown as it arrives, until it ends or ctx does. The result says how far it got, after an error too.
// A Read of text may still be waiting when it returns.
func Say(ctx context.Context, l Link, settings *config.Values, text io.Reader, listener Listener) (wire.Said, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	_, speaker := cutSpeaker(VoiceName.Get(settings))
	request := wire.SayRequest{
		Parts: l.Parts, Speaker: speaker, Speed: float64(Speed.Get(settings)) / 100, Device: Output.Get(settings), Record: listener.Sound != nil,
	}
	var begun wire.Clause
	var reached int
	said, err := Call(ctx, l, wire.Say, request, func(e wire.SayEvent) {
		switch {
		case e.Utterance != 0:
			go func() {
				if err := feed(ctx, l, e.Utterance, text); err != nil {
					fail(err)
				}
			}()
		case e.Clause != nil:
			if begun = *e.Clause; listener.Clause != nil {
				listener.Clause(begun)
			}
		case e.Reached != 0:
			reached = e.Reached
		case e.Sound != nil && ctx.Err() == nil:
			if err := listener.Sound(*e.Sound); err != nil {
				fail(err)
			}
		}
	})
	// A child that died gave no result, but had finished all before the clause that it began last.
	said.Heard, said.Seconds = max(said.Heard, begun.Start), max(said.Seconds, begun.At)
	if said.Reached = max(said.Reached, said.Heard, reached); said.Reached >= begun.End {
		said.Heard = max(said.Heard, begun.End)
	}
	// The child may have finished before it learnt of a failure here.
	return said, cmp.Or(context.Cause(ctx), err)
}

// ErrNotText means that what was to be said is binary, or not in UTF-8.
var ErrNotText = errors.New("the input is not text in UTF-8; convert it first, as with iconv")

// feed fails only for the text. Why a piece was refused is for the Say request to tell.
func feed(ctx context.Context, l Link, utterance uint64, text io.Reader) error {
	buffer := make([]byte, 4096)
	for held := 0; ; {
		n, err := text.Read(buffer[held:])
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		piece, rest := cutUnfinished(buffer[:held+n])
		if !utf8.Valid(piece) || bytes.IndexByte(piece, 0) >= 0 {
			return ErrNotText
		}
		if _, err := Call(ctx, l, wire.SayMore, wire.Piece{Utterance: utterance, Text: string(piece), Last: last}, nil); err != nil || last {
			return nil
		}
		held = copy(buffer, rest)
	}
}

// cutUnfinished parts off a last character that lacks some of its bytes.
func cutUnfinished(data []byte) (whole, rest []byte) {
	for i := max(0, len(data)-utf8.UTFMax+1); i < len(data); i++ {
		if !utf8.FullRune(data[i:]) {
			return data[:i], data[i:]
		}
	}
	return data, nil
}

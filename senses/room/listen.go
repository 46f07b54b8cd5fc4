package room

import (
	"context"
	"slices"
	"time"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/wire"
)

const (
	// faintest is the power, 48 dB under full scale, below which a voice during oa's own is taken for what the canceller has left.
	faintest = 1.6e-5
	// alike is the correlation with oa's own sound above which a voice is an echo that the canceller has let through.
	alike = 0.6
	// compared is how many frames that is judged by.
	compared = 3
	// possibleSpeech is under any chance that a listener takes for speech.
	possibleSpeech = 0.3
)

// Listen is hear.Listen on the room's microphone. It returns how much sound it has read.
func (r *Room) Listen(ctx context.Context, detector hear.Detector, recognise hear.Recogniser, options hear.Options, emit func(hear.Event)) (time.Duration, error) {
	g := &gate{Room: r, detector: detector, recent: make([]float32, compared*hear.Frame)}
	options.Live, options.Partner = true, g
	err := hear.Listen(ctx, r.devices, g, func(ctx context.Context, samples []float32, hints hear.Hints) (hear.Words, error) {
		words, err := recognise(ctx, samples, hints)
		if r.ownWords(words.Text) {
			words.Text = ""
		}
		return words, err
	}, options, emit)
	return audio.Duration(g.frames * hear.Frame), err
}

// A gate is a detector that does not hear oa, and the listener's partner.
type gate struct {
	*Room
	detector hear.Detector
	frames   int
	// recent ends with the latest frame, which the microphone gave at the time in at, while oa was audible or not.
	recent     []float32
	at         time.Time
	overlapped bool
}

// Step silences a frame of echo in place, which keeps it from the recogniser too.
func (g *gate) Step(frame []float32) (float32, error) {
	g.frames++
	g.at = time.Now().Add(-g.devices.Behind())
	g.followCanceller()
	own, held := g.audible(g.at)
	// A chime must not take words out of a turn that is under way.
	closed := g.muting && len(own) > 0 && !held
	if deaf := closed || g.devices.Away(); deaf != g.deaf {
		g.deaf = deaf
		g.emit(wire.Listened{Deaf: &deaf})
	}
	if closed {
		clear(frame)
	}
	g.recent = append(g.recent[:copy(g.recent, g.recent[len(frame):])], frame...)
	chance, err := g.detector.Step(frame)
	g.overlapped = len(own) > 0
	switch {
	case !g.overlapped || chance < possibleSpeech:
	case closed, !held && dot(frame, frame) < faintest*hear.Frame:
		chance = 0
	case !held && g.echoes(own):
		clear(frame)
		chance = 0
	}
	return chance, err
}

func (g *gate) echoes(own []sound) bool {
	heard := traceOf(g.recent, audio.SampleRate)
	return slices.ContainsFunc(own, func(s sound) bool { return s.likeness(heard, g.at) > alike })
}

func (r *Room) audible(at time.Time) (own []sound, held bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.sounds {
		if s.audible(at) {
			own = append(own, *s)
		}
	}
	return own, r.turn.holds()
}

func (r *Room) followCanceller() {
	lack := r.devices.Uncancelled()
	if muting := lack != nil; muting == r.muting {
		return
	}
	switch r.muting = lack != nil; {
	case r.echo == wire.MuteEcho:
	case r.muting:
		r.emit(wire.Listened{Notice: "There is no echo canceller: " + lack.Error() + ". The microphone is closed while oa speaks, so a voice cannot interrupt it."})
	default:
		r.emit(wire.Listened{Notice: "The echo canceller is back, so a voice can interrupt oa again."})
	}
}

func (g *gate) Voiced() (doubts bool) { return g.voiced(g.at, g.overlapped) }

func (g *gate) Over(said bool) { g.endTurn(said) }

func (g *gate) Awake() (length time.Duration, changed bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	until := g.awakeUntil
	g.awakeUntil = time.Time{}
	return until.Sub(g.at), !until.IsZero()
}

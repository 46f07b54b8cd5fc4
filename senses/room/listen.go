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
	// faintest is the power, 42 dB under full scale, below which a voice during oa's own is taken for what the canceller has left.
	faintest = 6e-5
	// alike is the correlation with oa's own sound above which a voice is an echo that the canceller has let through.
	alike = 0.5
	// The canceller chops a voice that overlaps oa's, and the detector is then late. So a sound is taken for a voice without it
	// if it has the power loud (37 dB under full scale), stands out from the quietest of late, and is less like oa's than unlike.
	loud, standsOut, unlike = 2e-4, 30, 0.4
	// waryFor is how long only the detector counts once a sound was no speech to oa, so that typing does not keep oa silent.
	waryFor = 10 * time.Second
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
	// powers are those of the last two seconds' frames, in no order.
	powers [62]float32
	// guessed is set when the open turn was taken for a voice by its level.
	guessed   bool
	waryUntil time.Time
}

// Step silences a frame of echo in place, which keeps it from the recogniser too.
func (g *gate) Step(frame []float32) (float32, error) {
	g.frames++
	g.at = time.Now().Add(-g.devices.Behind())
	g.followCanceller()
	own, held := g.audible(g.at)
	g.overlapped = len(own) > 0
	beset := g.updateBeset(g.overlapped)
	// A chime must not take words out of a turn that is under way.
	closed := (g.muting || beset) && g.overlapped && !held
	away := g.devices.Away()
	if away {
		// PortAudio looks for the device that comes back only once all its streams are closed.
		g.closeKept()
	}
	if deaf := closed || away; deaf != g.deaf {
		g.deaf = deaf
		g.emit(wire.Listened{Deaf: &deaf})
	}
	if closed {
		clear(frame)
	}
	g.recent = append(g.recent[:copy(g.recent, g.recent[len(frame):])], frame...)
	chance, err := g.detector.Step(frame)
	g.powers[g.frames%len(g.powers)] = dot(frame, frame) / hear.Frame
	if closed {
		chance = 0
	} else if g.overlapped {
		chance = g.judge(frame, chance, own, held)
	}
	g.devices.Doze(!g.overlapped && chance < possibleSpeech && g.still())
	return chance, err
}

// judge gives the chance that a frame holds a person's voice, while oa's own sounds are audible.
func (g *gate) judge(frame []float32, chance float32, own []sound, held bool) float32 {
	power := g.powers[g.frames%len(g.powers)]
	sudden := power > max(loud, standsOut*slices.Min(g.powers[:])) && g.at.After(g.waryUntil) &&
		slices.ContainsFunc(own, func(s sound) bool { return !s.chime() })
	if !sudden && (held || chance < possibleSpeech) {
		return chance
	}
	if power < faintest {
		return 0
	}
	var likeness float64
	heard := traceOf(g.recent, audio.SampleRate)
	for _, s := range own {
		likeness = max(likeness, s.likeness(heard, g.at))
	}
	switch {
	case likeness > alike && !held:
		clear(frame)
		return 0
	case likeness < unlike && sudden:
		g.guessed = true
		return 1
	}
	return chance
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

// still reports that nobody has the floor, so that nothing hangs on the next frame.
func (r *Room) still() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.speeches) == 0 && r.turn.voiced == 0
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

func (g *gate) Over(said bool) {
	if _, held := g.audible(g.at); held && g.guessed && !said {
		g.waryUntil = g.at.Add(waryFor)
	}
	g.guessed = false
	g.endTurn(said)
}

func (g *gate) Speaking() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.speeches) > 0
}

func (g *gate) Awake() (length time.Duration, changed bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	until := g.awakeUntil
	g.awakeUntil = time.Time{}
	return until.Sub(g.at), !until.IsZero()
}

package room

import (
	"context"
	"errors"
	"slices"

	"github.com/oa/oa/senses/recite"
)

// ErrInterrupted ends the speech over which a person had words to say.
var ErrInterrupted = errors.New("interrupted by a person's voice")

func stopped(err error) bool { return errors.Is(err, context.Canceled) }

// stepsPerSecond is how often the speaker's progress is noted.
const stepsPerSecond = 10

// Say is recite.Say on the room's speaker. It is silent while a person has the floor.
func (r *Room) Say(ctx context.Context, pieces <-chan string, voice recite.Voice, follower recite.Follower) (progress recite.Progress, err error) {
	speaker, err := r.take(voice.Rate)
	if err != nil {
		return progress, err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	s := &speech{room: r, speaker: speaker, rate: voice.Rate, ctx: ctx, end: end, changed: make(chan struct{})}
	synthesise := voice.Synthesise
	voice.Synthesise = func(ctx context.Context, text string) ([]float32, int, error) {
		samples, pause, err := synthesise(ctx, text)
		s.made = clause{text: text, length: len(samples)}
		return samples, pause, err
	}
	r.mu.Lock()
	if r.speeches = append(r.speeches, s); !r.turn.holds() {
		s.resume()
	}
	r.mu.Unlock()
	progress, err = recite.Say(ctx, pieces, voice, s, follower)
	if r.keep(speaker, voice.Rate, err); err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return progress, err
}

// A clause has its pause after length samples.
type clause struct {
	text         string
	samples      []float32
	from, length int
}

// A speech is a recite.Output that can go back to the start of a clause. Its positions do not go back.
type speech struct {
	room    *Room
	speaker Speaker
	rate    int
	ctx     context.Context
	end     context.CancelCauseFunc
	// made is the clause that is queued next.
	made clause

	// The room's mutex guards the rest. unsaid are the clauses that have not been played to their end.
	unsaid         []clause
	queued, played int
	// holds are those of the first unsaid clause.
	holds int
	// run is nil while the speech is held.
	run     *run
	changed chan struct{}
}

// A run is playing from one hold to the next.
type run struct {
	ctx  context.Context
	stop context.CancelFunc
	// offset leads from a position in the speech to the speaker's.
	offset int
}

func (s *speech) signal() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// until calls reached with the room's mutex held.
func (s *speech) until(ctx context.Context, reached func() bool) error {
	for {
		s.room.mu.Lock()
		ok, changed := reached(), s.changed
		s.room.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *speech) Queue(samples []float32) {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	s.made.samples, s.made.from = samples, s.queued
	s.unsaid, s.queued = append(s.unsaid, s.made), s.queued+len(samples)
	if s.run != nil {
		s.speaker.Queue(samples)
	}
	s.signal()
}

func (s *speech) Wait(ctx context.Context, position int) error {
	return s.until(ctx, func() bool { return s.played >= position })
}

// Drain does not wait for a person who speaks in the last pause, since they have interrupted nothing.
func (s *speech) Drain(ctx context.Context) error {
	var last *run
	if err := s.until(ctx, func() bool { last = s.run; return len(s.unsaid) == 0 }); err != nil || last == nil {
		return err
	}
	// All was said, whatever happens to the silence.
	_ = s.speaker.Drain(last.ctx)
	return nil
}

func (s *speech) Close() (played int) {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	s.hold()
	s.room.speeches = slices.DeleteFunc(s.room.speeches, func(other *speech) bool { return other == s })
	return s.played
}

// hold and resume need the room's mutex.
func (s *speech) hold() {
	if s.run != nil {
		s.run.stop()
		s.advance(s.speaker.Cut() - s.run.offset)
		s.run = nil
		if len(s.unsaid) > 0 {
			s.holds++
		}
	}
}

func (s *speech) resume() {
	if s.run != nil || s.ctx.Err() != nil {
		return
	}
	from := s.queued
	if len(s.unsaid) > 0 {
		from = s.unsaid[0].from
	}
	s.run = &run{offset: s.speaker.Cut() - from}
	s.run.ctx, s.run.stop = context.WithCancel(s.ctx)
	for _, c := range s.unsaid {
		s.speaker.Queue(c.samples)
	}
	go func(r *run) {
		if err := s.follow(r); r.ctx.Err() == nil {
			s.end(err)
		}
	}(s.run)
}

func (s *speech) advance(position int) {
	s.played = max(s.played, position)
	for len(s.unsaid) > 0 && s.unsaid[0].from+s.unsaid[0].length <= position {
		s.unsaid, s.holds = slices.Delete(s.unsaid, 0, 1), 0
	}
	s.signal()
}

// follow notes what the speaker plays, until the run ends or the speaker fails.
func (s *speech) follow(r *run) error {
	for {
		var c clause
		err := s.until(r.ctx, func() bool {
			if len(s.unsaid) > 0 {
				c = s.unsaid[0]
			}
			return c.samples != nil && r.ctx.Err() == nil
		})
		if err == nil {
			err = s.followClause(r, c)
		}
		if err == nil {
			err = s.pass(r, c.from+len(c.samples))
		}
		if err != nil {
			return err
		}
	}
}

func (s *speech) followClause(r *run, c clause) error {
	sounding := s.room.begin(c.text, c.samples[:c.length], s.rate)
	for at := 1; ; at = min(at+s.rate/stepsPerSecond, c.length) {
		if err := s.pass(r, c.from+at); err != nil {
			s.room.note(sounding, 0, true)
			return err
		}
		if s.room.note(sounding, at, at == c.length); at == c.length {
			return nil
		}
	}
}

func (s *speech) pass(r *run, position int) error {
	if err := s.speaker.Wait(r.ctx, r.offset+position); err != nil {
		return err
	}
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	// After a hold, the speaker's positions are another run's.
	if r.ctx.Err() == nil {
		s.advance(position)
	}
	return r.ctx.Err()
}

// Package recite says a text as it streams in. It makes each clause while the one before
// is heard, stops at once when it is cancelled, and knows how much of the text got out.
package recite

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oa/oa/senses/spoken"
)

// lead is how far synthesis runs ahead of the speaker: enough for a busy machine, and little to throw away.
const lead = 15 * time.Second

// A Voice gives a clause's sound, and the samples of silence that follow it.
type Voice struct {
	Language   string
	Rate       int
	Synthesise func(ctx context.Context, text string) (samples []float32, pause int, err error)
}

// An Output plays sound, as a sound.Speaker does. Positions count the queued samples.
type Output interface {
	Queue(samples []float32)
	Wait(ctx context.Context, position int) error
	Drain(ctx context.Context) error
	Close() (played int)
}

// A Clause is one that has begun to sound.
type Clause struct {
	spoken.Clause
	// From and To are its positions in the output.
	From, To int
	marks    []mark
}

// Progress is how far a text got.
type Progress struct {
	// Heard is the bytes of the text whose clauses were played to their end.
	Heard int
	// Reached is Heard and the whole words that were played of the next clause.
	Reached int
	// Played is in samples.
	Played int
}

// A Follower is told how the speech goes on. Reached, which may be nil, gets Progress.Reached word by word.
type Follower struct {
	Begun   func(Clause)
	Reached func(offset int)
}

func (f Follower) follow(ctx context.Context, out Output, clause Clause) error {
	if f.Begun(clause); f.Reached == nil {
		return nil
	}
	for _, m := range clause.marks {
		if err := out.Wait(ctx, m.position); err != nil {
			return err
		}
		f.Reached(m.offset)
	}
	return nil
}

// Say speaks the pieces of Markdown until their channel is closed, and then closes out.
// The progress holds after an error too.
func Say(ctx context.Context, pieces <-chan string, voice Voice, out Output, follower Follower) (Progress, error) {
	group, ctx := errgroup.WithContext(ctx)
	// Even clauses of one word fill the lead before they fill this.
	queued := make(chan Clause, 64)
	r := recital{voice: voice, out: out, queued: queued}
	group.Go(func() error {
		defer close(queued)
		return r.read(ctx, pieces)
	})
	var progress Progress
	var sounded []Clause
	group.Go(func() error {
		// Closing here does not wait for the synthesis to notice that it is cancelled.
		defer func() { progress.Played = out.Close() }()
		for {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case clause, more := <-queued:
				if !more {
					return out.Drain(ctx)
				}
				if err := out.Wait(ctx, clause.From+1); err != nil {
					return err
				}
				// Only the last two can matter: the one that sounds, and the one before.
				sounded = append(sounded[max(0, len(sounded)-1):], clause)
				if err := follower.follow(ctx, out, clause); err != nil {
					return err
				}
			}
		}
	})
	err := group.Wait()
	for _, clause := range sounded {
		if clause.To <= progress.Played {
			progress.Heard = clause.End
		}
		for _, m := range clause.marks {
			if m.position <= progress.Played {
				progress.Reached = m.offset
			}
		}
	}
	return progress, err
}

type recital struct {
	voice  Voice
	out    Output
	queued chan<- Clause
	// position is the end of what is queued.
	position int
	// unsaid is the text after the last clause.
	unsaid []byte
}

func (r *recital) read(ctx context.Context, pieces <-chan string) error {
	splitter := spoken.New(r.voice.Language)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case piece, more := <-pieces:
			if !more {
				return r.queue(ctx, splitter.End())
			}
			r.unsaid = append(r.unsaid, piece...)
			if err := r.queue(ctx, splitter.Add(piece)); err != nil {
				return err
			}
		}
	}
}

func (r *recital) queue(ctx context.Context, clauses []spoken.Clause) error {
	for _, clause := range clauses {
		source := string(r.unsaid[:clause.End-clause.Start])
		r.unsaid = r.unsaid[len(source):]
		if err := r.out.Wait(ctx, r.position-int(lead.Seconds())*r.voice.Rate); err != nil {
			return err
		}
		samples, pause, err := r.voice.Synthesise(ctx, clause.Text)
		if err != nil {
			return err
		}
		if len(samples) == 0 {
			continue
		}
		// A pause goes in with its clause, so that it passes while a slow writer finds the next.
		r.out.Queue(append(samples, make([]float32, pause)...))
		select {
		case r.queued <- Clause{clause, r.position, r.position + len(samples), marksOf(clause, source, r.position, len(samples))}:
		case <-ctx.Done():
			return ctx.Err()
		}
		r.position += len(samples) + pause
	}
	return nil
}

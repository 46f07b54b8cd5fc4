package recite

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// With this rate a position is a time in milliseconds.
const rate = 1000

// A player plays on the test's clock.
type player struct {
	mu     sync.Mutex
	queued int
	// ends is when all that is queued will have been played.
	ends, closed time.Time
}

func (p *player) played() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.queued - int(max(0, time.Until(p.ends)).Milliseconds())
}

func (p *player) Queue(samples []float32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queued += len(samples)
	p.ends = time.Now().Add(max(0, time.Until(p.ends)) + time.Duration(len(samples))*time.Millisecond)
}

func (p *player) Wait(ctx context.Context, position int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Duration(position-p.played()) * time.Millisecond):
		return nil
	}
}

func (p *player) Drain(ctx context.Context) error { return p.Wait(ctx, p.queued) }

func (p *player) Close() int {
	p.closed = time.Now()
	return p.played()
}

var errHoarse = errors.New("hoarse")

// slowVoice takes half a second, which cannot be interrupted, for a clause of two seconds and a pause of one.
func slowVoice(made *int) Voice {
	return Voice{Language: "en", Rate: rate, Synthesise: func(_ context.Context, text string) ([]float32, int, error) {
		if time.Sleep(time.Second / 2); text == "Cough." {
			return nil, 0, errHoarse
		}
		*made++
		return make([]float32, 2*rate), rate, nil
	}}
}

func piecesOf(pieces ...string) chan string {
	all := make(chan string, len(pieces))
	for _, piece := range pieces {
		all <- piece
	}
	return all
}

func TestSpeechStartsBeforeTheTextEndsAndHasNoGaps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pieces, start := piecesOf("One, tw", "o. Three. Fo"), time.Now()
		time.AfterFunc(time.Minute, func() { pieces <- "ur"; close(pieces) })
		var began []int64
		progress, err := Say(t.Context(), pieces, slowVoice(new(int)), new(player), Follower{Begun: func(Clause) { began = append(began, time.Since(start).Milliseconds()) }})
		if err != nil || progress != (Progress{len("One, two. Three. Four"), len("One, two. Three. Four"), 12 * rate}) || !slices.Equal(began, []int64{501, 3501, 6501, 60501}) {
			t.Errorf("clauses began at %v ms; %+v, %v", began, progress, err)
		}
	})
}

func TestAnInterruptionKeepsWhatWasHeard(t *testing.T) {
	for after, heard := range map[time.Duration]int{time.Second: 0, 2700 * time.Millisecond: 5, 7200 * time.Millisecond: 11} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), after)
			defer cancel()
			out, made, start := new(player), 0, time.Now()
			progress, err := Say(ctx, piecesOf(slices.Repeat([]string{"Step. "}, 100)...), slowVoice(&made), out, Follower{Begun: func(Clause) {}})
			if !errors.Is(err, context.DeadlineExceeded) || progress.Heard != heard || out.closed.Sub(start) != after || made > 9 {
				t.Errorf("cut after %v: silent after %v with %d clauses made; %+v, %v", after, out.closed.Sub(start), made, progress, err)
			}
		})
	}
}

func TestAFailingVoiceEndsTheSpeech(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := new(player)
		if _, err := Say(t.Context(), piecesOf("Fine. Cough. "), slowVoice(new(int)), out, Follower{Begun: func(Clause) {}}); !errors.Is(err, errHoarse) || out.closed.IsZero() {
			t.Errorf("got %v", err)
		}
	})
}

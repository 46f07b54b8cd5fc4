package sound

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// runOut is the silence that pushes the last of the sound through the mixer behind the device's buffer.
	runOut = 100 * time.Millisecond
	// speakerRetries is how often a lost speaker is looked for before the sound is given up.
	speakerRetries = 11
)

var (
	errClosed = errors.New("the speaker is closed")
	errCut    = errors.New("the sound was cut")
)

// A Speaker plays mono sound in the order in which it is queued. Positions count the
// queued samples, and not the silence between them. With nothing to play it costs nothing.
type Speaker struct {
	open opener
	rate int
	stop context.CancelFunc
	done chan struct{}

	mu sync.Mutex
	// unplayed begins at played, so that what a lost device held can be sent again.
	unplayed []float32
	played   int
	running  bool
	err      error
	// cuts counts the calls of Cut, and wake ends the device's wait for one.
	cuts int
	wake context.CancelFunc
	// changed is closed, and replaced, when any of those has changed.
	changed chan struct{}
}

func newSpeaker(open opener, rate int) (*Speaker, error) {
	device, err := open()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Speaker{open: open, rate: rate, stop: stop, wake: func() {}, done: make(chan struct{}), changed: make(chan struct{})}
	go s.run(ctx, device)
	return s, nil
}

// Queue adds sound without waiting.
func (s *Speaker) Queue(samples []float32) {
	s.change(func() { s.unplayed = append(s.unplayed, samples...) })
}

// Wait returns when that many samples have been played.
func (s *Speaker) Wait(ctx context.Context, position int) error {
	return s.until(ctx, func() bool { return s.played >= position })
}

// Drain returns when all has been played, and closing would cut nothing off.
func (s *Speaker) Drain(ctx context.Context) error {
	return s.until(ctx, func() bool { return len(s.unplayed) == 0 && !s.running })
}

// Cut silences the speaker, drops what is queued, and returns the position that the next sound will have. It does not wait.
func (s *Speaker) Cut() (played int) {
	s.change(func() {
		s.unplayed, s.cuts, played = nil, s.cuts+1, s.played
		s.wake()
	})
	return played
}

// Close silences the speaker at once, and returns how many samples it has played.
func (s *Speaker) Close() (played int) {
	s.stop()
	<-s.done
	return s.played
}

func (s *Speaker) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Speaker) until(ctx context.Context, reached func() bool) error {
	for {
		s.mu.Lock()
		ok, err, changed := reached(), s.err, s.changed
		s.mu.Unlock()
		if ok {
			return nil
		}
		if err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Speaker) run(ctx context.Context, device stream) {
	defer close(s.done)
	failure := errClosed
	for retries := speakerRetries; ; {
		before := s.played
		err := s.serve(ctx, device)
		device.close()
		if s.played > before {
			retries = speakerRetries
		} else if retries < speakerRetries {
			sleep(ctx, retryTime)
		}
		// A device that went and came back while nothing was played is there at once.
		for wait := time.Duration(0); err != nil && retries > 0 && ctx.Err() == nil && sleep(ctx, wait); retries-- {
			device, err = s.open()
			wait = retryTime
		}
		if err == nil {
			continue
		}
		if ctx.Err() == nil {
			failure = fmt.Errorf("the speaker is gone: %w", err)
		}
		s.change(func() { s.err = failure })
		return
	}
}

// serve runs the device only while there is sound, so that none has to wait behind buffered silence.
func (s *Speaker) serve(ctx context.Context, device stream) error {
	rate, _ := device.format()
	converter := newResampler(s.rate, rate)
	for {
		if err := s.until(ctx, func() bool { return len(s.unplayed) > 0 }); err != nil {
			return err
		}
		uncut, wake := context.WithCancel(ctx)
		var cuts int
		s.change(func() { s.running, s.wake, cuts = true, wake, s.cuts })
		err := device.start()
		if err == nil {
			err = s.play(uncut, device, converter, cuts)
			device.abort()
		}
		wake()
		s.change(func() { s.running = false })
		if errors.Is(err, errCut) {
			converter.reset()
		} else if err != nil {
			return err
		}
	}
}

// A parcel is a block in the device's buffer: its frames, and how many queued samples those stand for.
type parcel struct{ frames, samples int }

// play feeds the device until the queue has run out.
func (s *Speaker) play(ctx context.Context, device stream, converter *resampler, cuts int) error {
	rate, channels := device.format()
	var (
		parcels           []parcel
		converted, frames []float32
		// The device has room for capacity frames. It holds those of parcels, which stand for sent samples.
		capacity, held, sent int
	)
	next := make([]float32, framesIn(block, s.rate))
	for quiet := time.Duration(0); quiet < runOut; {
		room, err := await(ctx, device, framesIn(block, rate)+1)
		capacity = max(capacity, room)
		heard := 0
		for ; len(parcels) > 0 && held-parcels[0].frames >= capacity-room; parcels = parcels[1:] {
			held, heard = held-parcels[0].frames, heard+parcels[0].samples
		}
		var n int
		s.change(func() {
			if s.cuts != cuts {
				err = errCut
				return
			}
			s.unplayed, s.played, sent = s.unplayed[heard:], s.played+heard, sent-heard
			n = copy(next, s.unplayed[sent:])
		})
		if err != nil {
			return err
		}
		clear(next[n:])
		converted, frames = converter.convert(converted[:0], next), frames[:0]
		for _, sample := range converted {
			for range channels {
				frames = append(frames, sample)
			}
		}
		if err := device.move(frames); err != nil {
			return err
		}
		parcels, held, sent = append(parcels, parcel{len(converted), n}), held+len(converted), sent+n
		if quiet += block; sent > 0 {
			quiet = 0
		}
	}
	return nil
}

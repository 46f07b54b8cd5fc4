package sound

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	captureRate = 16000
	// backlog is how far a reader may fall behind before the oldest sound is dropped.
	backlog = 2 * 60 * captureRate
	// dozingBlock is how much sound a dozing microphone takes at once.
	dozingBlock = 64 * time.Millisecond
)

// A Microphone is an audio.Reader of what a device hears. While the device is away it gives silence.
type Microphone struct {
	open   opener
	notify func(string)
	stop   context.CancelFunc
	done   chan struct{}
	// arrived is signalled when heard has grown.
	arrived chan struct{}

	away, dozing atomic.Bool

	mu       sync.Mutex
	heard    []float32
	dropping bool
}

func newMicrophone(ctx context.Context, open opener, notify func(string)) (*Microphone, error) {
	s, err := open()
	if err != nil {
		return nil, err
	}
	if notify == nil {
		notify = func(string) {}
	}
	ctx, stop := context.WithCancel(ctx)
	m := &Microphone{open: open, notify: notify, stop: stop, done: make(chan struct{}), arrived: make(chan struct{}, 1)}
	go m.run(ctx, s)
	return m, nil
}

// Read waits for sound, and may return less than was asked for. Once the microphone
// is closed or its context has ended, it gives what is left and then io.EOF.
func (m *Microphone) Read(samples []float32) (int, error) {
	for closed := false; ; {
		m.mu.Lock()
		n := copy(samples, m.heard)
		m.heard = m.heard[n:]
		m.dropping = m.dropping && len(m.heard) > 0
		m.mu.Unlock()
		if n > 0 || len(samples) == 0 {
			return n, nil
		}
		if closed {
			return 0, io.EOF
		}
		select {
		case <-m.arrived:
		case <-m.done:
			closed = true
		}
	}
}

// Behind is how much sound waits to be read.
func (m *Microphone) Behind() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Duration(len(m.heard)) * time.Second / captureRate
}

// Away reports whether the device is gone for now.
func (m *Microphone) Away() bool { return m.away.Load() }

// Doze makes sound arrive later, in larger pieces, and loses none. Waking up is most of what a quiet room costs.
func (m *Microphone) Doze(on bool) { m.dozing.Store(on) }

// Close returns when the device is released.
func (m *Microphone) Close() error {
	m.stop()
	<-m.done
	return nil
}

func (m *Microphone) run(ctx context.Context, s stream) {
	defer close(m.done)
	for {
		err := m.record(ctx, s)
		s.close()
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, errRewired) {
			if s, err = m.open(); err == nil {
				continue
			}
		}
		m.away.Store(true)
		m.notify("The microphone is gone: " + err.Error() + ". Waiting for it to come back.")
		for err != nil {
			if !sleep(ctx, retryTime) {
				return
			}
			// The silence ends the utterance that was cut off, and keeps the reader's clock going.
			m.keep(make([]float32, framesIn(retryTime, captureRate)))
			s, err = m.open()
		}
		m.away.Store(false)
		m.notify("The microphone is back.")
	}
}

func (m *Microphone) record(ctx context.Context, s stream) error {
	rate, channels := s.format()
	converter := newResampler(rate, captureRate)
	frames := make([]float32, framesIn(time.Second/4, rate)*channels)
	var converted []float32
	for {
		want := block
		if m.dozing.Load() {
			want = dozingBlock
		}
		ready, err := await(ctx, s, framesIn(want, rate))
		if err != nil {
			return err
		}
		taken := frames[:min(len(frames), ready*channels)]
		if err := s.move(taken); err != nil {
			return err
		}
		converted = converter.convert(converted[:0], mixDown(taken, channels))
		m.keep(converted)
	}
}

// mixDown averages the channels, in place.
func mixDown(frames []float32, channels int) []float32 {
	mono := frames[:len(frames)/channels]
	for i := range mono {
		var sum float32
		for _, sample := range frames[i*channels:][:channels] {
			sum += sample
		}
		mono[i] = sum / float32(channels)
	}
	return mono
}

func (m *Microphone) keep(samples []float32) {
	m.mu.Lock()
	m.heard = append(m.heard, samples...)
	excess := max(0, len(m.heard)-backlog)
	m.heard = m.heard[excess:]
	began := excess > 0 && !m.dropping
	m.dropping = m.dropping || began
	m.mu.Unlock()
	if began {
		m.notify("Listening is two minutes behind the microphone, so the oldest sound is dropped. A smaller model would keep up.")
	}
	select {
	case m.arrived <- struct{}{}:
	default:
	}
}

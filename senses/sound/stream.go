package sound

import (
	"context"
	"errors"
	"time"
)

const (
	// block is how much sound moves to or from a device at once.
	block = 20 * time.Millisecond
	// A device that moves nothing for this many looks is gone. Looks are counted, not
	// seconds, so that a machine that was frozen or asleep does not blame its device.
	patience  = 300
	shortNap  = 5 * time.Millisecond
	retryTime = 500 * time.Millisecond
)

var (
	errStalled   = errors.New("it stopped answering")
	errUnplugged = errors.New("it was unplugged")
	// errRewired asks for a stream to be opened again, since another device now serves for it.
	errRewired = errors.New("the sound devices have changed")
)

// A stream is an open device, for one goroutine.
type stream interface {
	format() (rate, channels int)
	start() error
	// abort stops it and drops what it holds.
	abort()
	// ready is the number of frames that move takes without waiting.
	ready() (int, error)
	// move reads or writes interleaved frames.
	move(frames []float32) error
	close()
}

// An opener looks for the device anew each time.
type opener func() (stream, error)

func framesIn(d time.Duration, rate int) int { return int(int64(d) * int64(rate) / int64(time.Second)) }

// await returns how many frames are ready, once that is at least want. It sleeps here
// since PortAudio's own waits cannot be cancelled, and on some systems outlast their device.
func await(ctx context.Context, s stream, want int) (int, error) {
	rate, _ := s.format()
	for range patience {
		ready, err := s.ready()
		if err != nil || ready >= want {
			return ready, errors.Join(err, ctx.Err())
		}
		if !sleep(ctx, max(shortNap, time.Duration(want-ready)*time.Second/time.Duration(rate))) {
			return ready, ctx.Err()
		}
	}
	return 0, errStalled
}

// sleep reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

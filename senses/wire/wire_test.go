package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

const (
	count Op[int, int, string] = "count"
	play  Op[None, None, int]  = "play"
	stuck Op[None, None, None] = "stuck"
	other Op[None, None, None] = "other"
)

type pair struct {
	*Conn
	replies *io.PipeWriter
}

func connect(t *testing.T) pair {
	serverIn, requests := io.Pipe()
	clientIn, replies := io.Pipe()
	freed := make(chan struct{})
	t.Cleanup(func() { close(freed); requests.Close(); replies.Close() })
	go Serve(serverIn, replies,
		Handle(count, func(_ context.Context, n int, emit func(int)) (string, error) {
			for i := range n {
				emit(i)
			}
			if n < 0 {
				return "none", errors.New("cannot count down")
			}
			return fmt.Sprint("to ", n), nil
		}),
		Handle(play, func(ctx context.Context, _ None, emit func(None)) (int, error) {
			emit(None{})
			<-ctx.Done()
			return 7, ctx.Err()
		}),
		Handle(stuck, func(_ context.Context, _ None, emit func(None)) (None, error) {
			emit(None{})
			<-freed
			return None{}, nil
		}))
	return pair{Dial(clientIn, requests), replies}
}

func TestEventsComeInOrderPastANativeLibrarysChatter(t *testing.T) {
	p := connect(t)
	fmt.Fprint(p.replies, "ALSA lib: no such card\n{\"id\":\nhalf a line")
	var seen []int
	got, err := Call(t.Context(), p.Conn, count, 500, func(i int) { seen = append(seen, i) })
	if got != "to 500" || err != nil || len(seen) != 500 || !slices.IsSorted(seen) {
		t.Errorf("got %q, %v after %d events", got, err, len(seen))
	}
}

func TestAFailureBringsItsResult(t *testing.T) {
	p := connect(t)
	if got, err := Call(t.Context(), p.Conn, count, -1, nil); got != "none" || err == nil || err.Error() != "cannot count down" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Call(t.Context(), p.Conn, other, None{}, nil); err == nil || !strings.Contains(err.Error(), "oa setup voice") {
		t.Errorf("an unknown operation gives %v", err)
	}
}

func TestCancellingTellsHowFarTheWorkGotAndHoldsUpNoOther(t *testing.T) {
	p, interrupted := connect(t), errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	played, err := Call(ctx, p.Conn, play, None{}, func(None) {
		if _, err := Call(t.Context(), p.Conn, count, 3, nil); err != nil {
			t.Error(err)
		}
		cancel(interrupted)
	})
	if played != 7 || !errors.Is(err, interrupted) {
		t.Errorf("got %d, %v", played, err)
	}
}

func TestWorkThatIgnoresItsCancellationIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := Call(ctx, connect(t).Conn, stuck, None{}, func(None) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAReaderWhoIsFarBehindHoldsTheWorkBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const flood, pieces = Op[None, string, None]("flood"), 40
		serverIn, requests := io.Pipe()
		clientIn, replies := io.Pipe()
		defer requests.Close()
		defer replies.Close()
		var sent atomic.Int32
		go Serve(serverIn, replies, Handle(flood, func(_ context.Context, _ None, emit func(string)) (None, error) {
			for range pieces {
				emit(strings.Repeat("a", inboxBytes/8))
				sent.Add(1)
			}
			return None{}, nil
		}))
		taken := 0
		_, err := Call(t.Context(), Dial(clientIn, requests), flood, None{}, func(string) {
			synctest.Wait()
			// One inbox is being read, and the next is full.
			if taken++; int(sent.Load())-taken > 20 {
				t.Errorf("%d pieces were sent when %d were taken", sent.Load(), taken)
			}
		})
		if taken != pieces || err != nil {
			t.Errorf("took %d pieces: %v", taken, err)
		}
	})
}

func TestTheEndOfTheRepliesFailsTheCall(t *testing.T) {
	p := connect(t)
	if _, err := Call(t.Context(), p.Conn, play, None{}, func(None) { p.replies.Close() }); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

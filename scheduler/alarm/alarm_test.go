package alarm

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestWaitEndsAtItsTimeAndNotBefore(t *testing.T) {
	clock := System()
	until := clock.Now().Add(50 * time.Millisecond)
	waits := 0
	for ; clock.Now().Before(until); waits++ {
		if err := clock.Wait(t.Context(), until, nil); err != nil {
			t.Fatal(err)
		}
	}
	// A second wait is right if the machine's clock was set meanwhile.
	if waits > 2 {
		t.Errorf("it took %d waits", waits)
	}
	if now := clock.Now(); now != now.Round(0) {
		t.Error("Now has a monotonic reading")
	}
}

func TestWaitEndsOnWakeAndWithItsContextAndLeavesNoFileOpen(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	wait := func() {
		for _, until := range []time.Time{{}, time.Now().AddDate(500, 0, 0)} {
			wake := make(chan struct{})
			time.AfterFunc(time.Millisecond, func() { close(wake) })
			if err := System().Wait(t.Context(), until, wake); err != nil {
				t.Fatal(err)
			}
			if err := System().Wait(ended, until, nil); !errors.Is(err, context.Canceled) {
				t.Fatalf("with its context ended: %v", err)
			}
		}
	}
	wait()
	before, _ := os.ReadDir("/proc/self/fd")
	for range 20 {
		wait()
	}
	if after, _ := os.ReadDir("/proc/self/fd"); len(after) > len(before) {
		t.Errorf("open files went from %d to %d", len(before), len(after))
	}
}

func TestGlancingNoticesASleepAndAStepBack(t *testing.T) {
	for step, want := range map[time.Duration]time.Duration{0: time.Hour, 8 * time.Hour: 15 * time.Second, -time.Minute: 15 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			var offset atomic.Int64
			now := func() time.Time { return time.Now().Add(time.Duration(offset.Load())).Round(0) }
			time.AfterFunc(12*time.Second, func() { offset.Store(int64(step)) })
			began := time.Now()
			if err := glance(t.Context(), now, now().Add(time.Hour), nil); err != nil || time.Since(began) != want {
				t.Errorf("with a step of %v it returns %v after %v, want %v", step, err, time.Since(began), want)
			}
		})
	}
}

package agent

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestClockStandsStillWhileAPersonThinks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var broken atomic.Bool
		c := startClock(time.Hour, 10*time.Minute, func() { broken.Store(true) })
		check := func(after time.Duration, expired, brokenOff bool) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			if c.expired() != expired || broken.Load() != brokenOff {
				t.Errorf("expired %t, broken off %t", c.expired(), broken.Load())
			}
		}
		check(30*time.Minute, false, false)
		c.stop()
		time.Sleep(24 * time.Hour)
		c.resume()
		check(29*time.Minute, false, false)
		check(time.Minute, true, false)
		check(10*time.Minute, true, true)
	})
}

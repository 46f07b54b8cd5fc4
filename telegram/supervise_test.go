package telegram

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyThePartThatFailedIsStartedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var f faults
		var steady, shaky atomic.Int32
		go f.supervise(t.Context(), //nolint:errcheck // It ends with the test.
			part{"outbox", func(ctx context.Context) error {
				steady.Add(1)
				<-ctx.Done()
				return ctx.Err()
			}},
			part{"polling", func(ctx context.Context) error {
				switch shaky.Add(1) {
				case 1:
					panic("a test's own")
				case 2:
					return nil
				case 3:
					return errors.New("no room")
				}
				<-ctx.Done()
				return ctx.Err()
			}})
		time.Sleep(time.Second)
		if err := f.recent(); steady.Load() != 1 || shaky.Load() != 4 || err == nil || !strings.Contains(err.Error(), "polling failed, and is started again: no room") {
			t.Errorf("started %d and %d times, with the fault %v", steady.Load(), shaky.Load(), err)
		}
		if time.Sleep(time.Hour); f.recent() != nil {
			t.Errorf("an hour later: %v", f.recent())
		}
	})
}

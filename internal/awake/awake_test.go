package awake

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestKeeperHoldsOnlyWhenWantedAndOnMains(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var wanted, battery, refusing, weak atomic.Bool
		var holds, looks atomic.Int32
		k := NewKeeper(wanted.Load)
		k.onMains = func(context.Context) bool {
			looks.Add(1)
			return !battery.Load()
		}
		k.take = func(context.Context) (hold, error) {
			if refusing.Load() {
				return hold{}, errors.New("denied")
			}
			holds.Add(1)
			return hold{release: func() { holds.Add(-1) }, caveat: map[bool]string{true: "weak"}[weak.Load()]}, nil
		}
		ctx, stop := context.WithCancel(t.Context())
		go func() { _ = k.Serve(ctx) }()
		after := func(what string, wait time.Duration, phase Phase, detail string, held int32) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			if got, why := k.Phase(); got != phase || why != detail || holds.Load() != held {
				t.Errorf("after %s: %s (%s) with %d holds", what, got, why, holds.Load())
			}
		}
		want := func(on bool) {
			wanted.Store(on)
			k.Changed()
		}
		if after("an idle day", 24*time.Hour, Idle, "", 0); looks.Load() != 0 {
			t.Errorf("the power was looked at %d times while idle", looks.Load())
		}
		want(true)
		after("work begins", time.Millisecond, Holding, "", 1)
		battery.Store(true)
		after("the plug is pulled", recheck, OnBattery, "", 0)
		refusing.Store(true)
		battery.Store(false)
		after("a refusal", recheck, Refused, "denied", 0)
		weak.Store(true)
		refusing.Store(false)
		after("a weak grant", recheck, Holding, "weak", 1)
		weak.Store(false)
		after("a login", recheck, Holding, "", 1)
		want(false)
		after("work ends", time.Millisecond, Idle, "", 0)
		want(true)
		after("more work", time.Millisecond, Holding, "", 1)
		stop()
		after("the stop", time.Millisecond, Idle, "", 0)
	})
}

// Package awake keeps the machine from going to sleep while that is wanted and it is on mains power.
// The hold belongs to the process, so it ends with it, also after kill -9.
package awake

import (
	"context"
	"sync"
	"time"
)

// recheck is how often the power is looked at while the machine is wanted awake. Otherwise nothing runs.
const recheck = 30 * time.Second

// A Phase is what a Keeper is doing.
type Phase string

// The phases, as `oa status` shows them.
const (
	Idle      Phase = "idle"
	Holding   Phase = "holding"
	OnBattery Phase = "on battery"
	Refused   Phase = "refused"
)

// A hold is one promise of the system's not to sleep.
type hold struct {
	release func()
	// caveat, when set, says why it is less than was asked for.
	caveat string
}

// A Keeper holds off sleep.
type Keeper struct {
	wanted  func() bool
	onMains func(context.Context) bool
	take    func(context.Context) (hold, error)
	changed chan struct{}

	mu     sync.Mutex
	phase  Phase
	detail string
}

// NewKeeper returns one that asks wanted at its start and after each Changed.
func NewKeeper(wanted func() bool) *Keeper {
	return &Keeper{wanted: wanted, onMains: OnMains, take: take, changed: make(chan struct{}, 1), phase: Idle}
}

// Changed says that the answer of wanted may have changed. It never blocks.
func (k *Keeper) Changed() {
	select {
	case k.changed <- struct{}{}:
	default:
	}
}

// Phase returns what it is doing, and what stands in its way if anything does.
func (k *Keeper) Phase() (Phase, string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.phase, k.detail
}

func (k *Keeper) report(phase Phase, detail string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.phase, k.detail = phase, detail
}

// Serve runs until ctx ends, and then lets go.
func (k *Keeper) Serve(ctx context.Context) error {
	for ctx.Err() == nil {
		if k.wanted() {
			k.keep(ctx)
			continue
		}
		select {
		case <-ctx.Done():
		case <-k.changed:
		}
	}
	return ctx.Err()
}

// keep returns when the machine is no longer wanted awake.
func (k *Keeper) keep(ctx context.Context) {
	var held hold
	replace := func(next hold) {
		if held.release != nil {
			held.release()
		}
		held = next
	}
	defer k.report(Idle, "")
	defer replace(hold{})
	ticker := time.NewTicker(recheck)
	defer ticker.Stop()
	for {
		switch {
		case !k.onMains(ctx):
			replace(hold{})
			k.report(OnBattery, "")
		// What is refused before a login may be granted after it.
		case held.release == nil || held.caveat != "":
			if next, err := k.take(ctx); err == nil {
				replace(next)
				k.report(Holding, next.caveat)
			} else if held.release == nil {
				k.report(Refused, err.Error())
			}
		}
		if !k.stillWanted(ctx, ticker.C) {
			return
		}
	}
}

// stillWanted waits for the next tick, unless the answer is no.
func (k *Keeper) stillWanted(ctx context.Context, tick <-chan time.Time) bool {
	for k.wanted() {
		select {
		case <-ctx.Done():
			return false
		case <-tick:
			return k.wanted()
		case <-k.changed:
		}
	}
	return false
}

// Try takes a hold and lets it go, to see whether one can be had. The caveat says why it would be a weak one.
func Try(ctx context.Context) (caveat string, err error) {
	held, err := take(ctx)
	if err == nil {
		held.release()
	}
	return held.caveat, err
}

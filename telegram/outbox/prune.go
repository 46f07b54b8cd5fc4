package outbox

import (
	"log/slog"
	"maps"
	"time"
)

const (
	pruneEvery = time.Hour
	keepKeys   = 7 * 24 * time.Hour
	keepLanes  = 24 * time.Hour
)

// prune forgets what is old. It rides on the traffic, so that an idle outbox has no timer.
func (o *Outbox) prune() {
	now := time.Now()
	o.mu.Lock()
	due := now.Sub(o.prunedAt) >= pruneEvery
	if due {
		o.prunedAt = now
		if o.serving != nil && o.serving.ctx.Err() == nil {
			// While Serve runs, a lane with anything to do is running.
			maps.DeleteFunc(o.lanes, func(_ int64, l *lane) bool { return !l.running && now.Sub(l.used) > keepLanes })
		}
	}
	o.mu.Unlock()
	if !due {
		return
	}
	wanted, err := o.tables.spooledNames()
	if err == nil {
		o.spool.sweep(wanted, now.Add(-pruneEvery))
		err = o.tables.prune(now.Add(-keepKeys))
	}
	if err != nil {
		slog.Warn("telegram: cannot prune the outbox", "error", err)
	}
}

// Package retain says what is old enough to be deleted. It goes by a time that it has reason to
// believe, so that a clock which jumps years ahead wipes nothing.
package retain

import (
	"time"

	"github.com/oa/oa/internal/config"
)

const day = 24 * time.Hour

// A Round is one pass of pruning.
type Round struct {
	Settings *config.Values
	// Now is never later than the clock, and earlier if that has jumped.
	Now time.Time
}

// Before returns the time before which key keeps nothing. ok is false if it keeps all for ever.
func (r Round) Before(key config.Key[config.Days]) (before time.Time, ok bool) {
	days := key.Get(r.Settings)
	return r.Now.Add(-time.Duration(days) * day), days != config.Forever
}

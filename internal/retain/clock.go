package retain

import "time"

// LongestGap is the most by which the clock may have moved on since the last round and still be believed at once.
const LongestGap = 30 * day

// A Clock remembers between rounds, and between daemons, what time it has reason to believe.
type Clock struct {
	// Read is what the machine's clock said at the last round.
	Read     time.Time `json:"read"`
	Believed time.Time `json:"believed"`
}

// Advance takes the machine's time, and returns the one for a Round.
//
// A long absence looks just like a clock that has jumped. So neither counts at first, and then each day that is
// seen to pass counts as two: the truth is caught up with, and a wrong clock costs only days.
func (c *Clock) Advance(now time.Time) time.Time {
	now = now.Round(0)
	passed := now.Sub(c.Read)
	c.Read = now
	switch {
	case now.Before(c.Believed):
		// What was believed stays, so that a clock which was set back is believed again once it is put right.
		return now
	case c.Believed.IsZero(), now.Sub(c.Believed) <= LongestGap:
		c.Believed = now
	case passed > 0 && passed <= LongestGap:
		c.Believed = c.Believed.Add(min(2*passed, LongestGap))
	}
	return c.Believed
}

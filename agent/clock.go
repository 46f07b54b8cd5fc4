package agent

import "time"

// A clock counts a turn's working time down, and stands still while the turn waits for a person.
type clock struct {
	left, grace time.Duration
	started     time.Time
	timer       *time.Timer
}

// startClock calls breakOff when limit and grace are both used up. A limit of 0 never is.
func startClock(limit, grace time.Duration, breakOff func()) *clock {
	if limit <= 0 {
		return &clock{}
	}
	return &clock{limit, grace, time.Now(), time.AfterFunc(limit+grace, breakOff)}
}

// expired reports whether a running clock is past its limit.
func (c *clock) expired() bool { return c.timer != nil && time.Since(c.started) >= c.left }

func (c *clock) stop() {
	if c.timer != nil {
		c.timer.Stop()
		c.left -= time.Since(c.started)
	}
}

func (c *clock) resume() {
	if c.timer != nil {
		c.started = time.Now()
		c.timer.Reset(c.left + c.grace)
	}
}

package retain

import (
	"testing"
	"time"
)

var start = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func TestAClockThatLeapsAgesNothing(t *testing.T) {
	for _, years := range []int{10, -50} {
		var c Clock
		c.Advance(start)
		wrong := start.AddDate(years, 0, 0)
		// Each start of the daemon is a round.
		for minute := range 600 {
			if now := c.Advance(wrong.Add(time.Duration(minute) * time.Minute)); now.After(start.Add(day)) {
				t.Fatalf("%d years off, round %d goes by %v", years, minute, now)
			}
		}
		if right := start.Add(2 * day); !c.Advance(right).Equal(right) {
			t.Errorf("%d years off and then put right, the clock is %+v", years, c)
		}
	}
}

func TestALongAbsenceIsCaughtUpWith(t *testing.T) {
	var c Clock
	c.Advance(start)
	holiday := start.Add(21 * day)
	if !c.Advance(holiday).Equal(holiday) {
		t.Errorf("three weeks are not believed: %+v", c)
	}
	days := 0
	for now := holiday.Add(50 * day); c.Advance(now).Before(now) && days < 100; now = now.Add(day) {
		days++
	}
	if days < 10 || days > 25 {
		t.Errorf("50 days are believed after %d more", days)
	}
}

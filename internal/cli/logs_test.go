package cli

import (
	"testing"
	"time"
)

func TestSinceIsAMomentInThePast(t *testing.T) {
	now := time.Date(2027, 3, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"10m": "03-10 11:50", "1h30m": "03-10 10:30", "3d": "03-07 12:00", "2 hours ago": "03-10 10:00", "Today": "03-10 00:00", "yesterday": "03-09 00:00",
		"9:15": "03-10 09:15", "14:30": "03-09 14:30", "2027-01-31": "01-31 00:00", "2027-01-31 14:30": "01-31 14:30", "2027-01-31T14:30:00Z": "01-31 15:30",
		"2027-01-31 14:30:00.123 +02:00": "01-31 13:30", "": "", "soon": "", "-5m": "", "25:00": "", "5": "",
	} {
		at, err := parseSince(text, now)
		if got := at.In(now.Location()).Format("01-02 15:04"); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q is %s, %v; want %q", text, got, err, want)
		}
	}
}

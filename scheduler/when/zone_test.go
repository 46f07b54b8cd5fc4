package when

import (
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestZoneNames(t *testing.T) {
	for name, want := range map[string]string{
		"europe/ROME": "Europe/Rome", "new york": "America/New_York", "Buenos_Aires": "America/Argentina/Buenos_Aires", "est": "America/New_York",
		"gmt": "UTC", "UTC+0": "UTC", "+0530": "UTC+05:30", "utc-3": "UTC-03:00", "UTC+05:45": "UTC+05:45", "etc/gmt+5": "Etc/GMT+5", "Mumbai": "Asia/Kolkata",
	} {
		if got := zoneOf(t, name).String(); got != want {
			t.Errorf("%q is %s, want %s", name, got, want)
		}
	}
	for name := range strings.FieldsSeq(zoneNames) {
		zoneOf(t, strings.ToLower(name))
	}
	for line := range strings.Lines(zoneAliases) {
		name, _, _ := strings.Cut(line, ":")
		zoneOf(t, name)
	}
	for _, name := range []string{"CST", "Atlantis", "../zone", "+", "utc+1:99", "north"} {
		if zone, err := Zone(name); err == nil {
			t.Errorf("%q is taken for %v", name, zone)
		}
	}
}

func TestMachineZoneIsReadAgain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no TZ")
	}
	for tz, want := range map[string]string{"Asia/Tokyo": "+09:00", ":Europe/Rome": "+02:00", "": "+00:00", "<+0100>-1:00<+0200>-2:00,M3.5.0/2:00:00,M10.5.0/3:00:00": "+02:00"} {
		t.Setenv("TZ", tz)
		if got := time.Date(2026, 7, 1, 0, 0, 0, 0, zoneOf(t, "")).Format("-07:00"); got != want {
			t.Errorf("with TZ=%s July is at %s, want %s", tz, got, want)
		}
	}
}

func TestOnlyAnUnnamedZoneFollowsTheOwner(t *testing.T) {
	now := wednesday(t)
	for text, want := range map[string]string{"daily at 9": "2026-03-05T09:00:00+09:00", "daily at 9 Rome": "2026-03-05T09:00:00+01:00"} {
		s, err := Parse(text, now, now.Location())
		if next, _ := s.Next(now, zoneOf(t, "Tokyo")); err != nil || stamp(next) != want {
			t.Errorf("after a move to Tokyo, %q runs at %v, %v; want %s", text, next, err, want)
		}
	}
}

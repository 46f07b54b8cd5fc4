package when

import (
	"fmt"
	"time"

	"golang.org/x/sys/windows"
)

// machineZone asks again each time: time.Local is read once, and a laptop travels while the daemon runs.
func machineZone() *time.Location {
	var info windows.Timezoneinformation
	if _, err := windows.GetTimeZoneInformation(&info); err != nil {
		return time.Local
	}
	// Windows and POSIX both count westwards, and both write the last week of a month as 5.
	offset := func(west int32) string {
		if west < 0 {
			return fmt.Sprintf("<+%02d%02d>-%[1]d:%02[2]d", -west/60, -west%60)
		}
		return fmt.Sprintf("<-%02d%02d>%[1]d:%02[2]d", west/60, west%60)
	}
	change := func(t windows.Systemtime) string {
		return fmt.Sprintf(",M%d.%d.%d/%d:%02d:%02d", t.Month, t.Day, t.DayOfWeek, t.Hour, t.Minute, t.Second)
	}
	rule := offset(info.Bias)
	if info.StandardDate.Month != 0 {
		rule = offset(info.Bias+info.StandardBias) + offset(info.Bias+info.DaylightBias) + change(info.DaylightDate) + change(info.StandardDate)
	}
	name := windows.UTF16ToString(info.StandardName[:])
	zone, err := zones.get(name+rule, func(string) (*time.Location, error) { return ruleZone(name, rule) })
	if err != nil {
		return time.Local
	}
	return zone
}

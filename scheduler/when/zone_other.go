//go:build !windows

package when

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// machineZone looks again each time: time.Local is read once, and a laptop travels while the daemon runs.
func machineZone() *time.Location {
	name, set := os.LookupEnv("TZ")
	if name = strings.TrimPrefix(name, ":"); !set {
		name = "/etc/localtime"
	}
	var zone *time.Location
	var err error
	if filepath.IsAbs(name) {
		zone, err = fileZone(name)
	} else if zone, err = zones.get(name, time.LoadLocation); err != nil && strings.ContainsAny(name, "0123456789") {
		zone, err = ruleZone(name, name)
	}
	if err != nil {
		return time.Local
	}
	return zone
}

func fileZone(file string) (*time.Location, error) {
	target, _ := os.Readlink(file)
	if _, name, ok := strings.Cut(target, "zoneinfo/"); ok {
		if zone, err := zones.get(name, time.LoadLocation); err == nil {
			return zone, nil
		}
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return time.LoadLocationFromTZData("Local", data)
}

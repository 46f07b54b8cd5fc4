package awake

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// OnMains is false only when the machine is known to run on a battery.
func OnMains(context.Context) bool { return suppliedByMains("/sys/class/power_supply") }

func suppliedByMains(dir string) bool {
	supplies, _ := os.ReadDir(dir)
	var hasBattery, hasCharger, draining bool
	for _, supply := range supplies {
		read := func(name string) string {
			text, _ := os.ReadFile(filepath.Join(dir, supply.Name(), name))
			return strings.TrimSpace(string(text))
		}
		switch kind := read("type"); {
		// A mouse has a battery too.
		case read("scope") == "Device", read("present") == "0":
		case kind == "Battery", kind == "UPS":
			hasBattery, draining = true, draining || read("status") == "Discharging"
		case read("online") == "1", read("online") == "2":
			return true
		case kind == "Mains":
			hasCharger = true
		}
	}
	return !hasBattery || !hasCharger && !draining
}

// Package envlist reads a list of NAME=value entries as a process started with it would.
package envlist

import (
	"runtime"
	"slices"
	"strings"
)

// Get returns the value of a name's last entry, or "". Windows ignores the name's case.
func Get(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// Getter returns the likes of os.Getenv for environ.
func Getter(environ []string) func(name string) string {
	return func(name string) string { return Get(environ, name) }
}

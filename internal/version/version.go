// Package version tells one build of oa from another.
package version

import (
	"os"
	"runtime/debug"
	"time"

	"golang.org/x/mod/semver"
)

// A Build identifies a program file.
type Build struct {
	Version string `json:"version"`
	// Built is the file's time, which orders builds that have no version of their own.
	Built time.Time `json:"built"`
}

// Devel is the Name of a build that has no version.
const Devel = "devel"

// Name returns the module's version, or Devel.
func Name() string {
	if info, ok := debug.ReadBuildInfo(); ok && semver.IsValid(info.Main.Version) {
		return info.Main.Version
	}
	return Devel
}

// Current returns the running program's build.
func Current() Build {
	build := Build{Version: Name()}
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			build.Built = info.ModTime()
		}
	}
	return build
}

// Newer reports whether b should replace other.
func (b Build) Newer(other Build) bool {
	if order := semver.Compare(b.Version, other.Version); order != 0 && semver.IsValid(b.Version) && semver.IsValid(other.Version) {
		return order > 0
	}
	return b.Built.After(other.Built)
}

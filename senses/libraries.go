package senses

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/senses/wire"
)

// runtimeLibraries returns the variables that make oa-senses take the C++ library that came with the runtime, if one did.
// A process holds only one, and PortAudio would load the system's first, by way of JACK. That may be too old for the runtime.
func runtimeLibraries(c *feature.Caller, runtime string) []string {
	dir := filepath.Dir(runtime)
	if runtime == "" || !ondisk.IsFile(filepath.Join(dir, "libstdc++.so.6")) {
		return nil
	}
	own := c.Getenv(wire.LibraryPath)
	list := string(os.PathListSeparator)
	// An empty entry would mean the current folder.
	return []string{wire.LibraryPath + "=" + strings.TrimSuffix(dir+list+own, list), wire.UsersLibraryPath + "=" + own}
}

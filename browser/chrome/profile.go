package chrome

import (
	"fmt"
	"os"
)

// claimProfile returns the folder to start in, and what to call when Chrome has gone.
func claimProfile(o Options) (folder string, release func(), err error) {
	if o.Profile != "" {
		return o.Profile, func() {}, os.MkdirAll(o.Profile, 0o700)
	}
	if folder, err = os.MkdirTemp(o.Scratch, "oa-chrome-"); err != nil {
		return "", nil, fmt.Errorf("make a profile for the browser: %w", err)
	}
	return folder, func() { _ = os.RemoveAll(folder) }, nil
}

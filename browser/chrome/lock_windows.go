package chrome

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// clearDeadLock relies on Windows, which removes no file that a running Chrome holds open.
func clearDeadLock(profile string) error {
	if err := os.Remove(filepath.Join(profile, "lockfile")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("the profile %s is %w; close that browser first", profile, ErrInUse)
	}
	return nil
}

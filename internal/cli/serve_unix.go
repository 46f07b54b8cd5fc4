//go:build unix

package cli

import (
	"fmt"
	"os"
	"syscall"

	"github.com/oa/oa/internal/autostart"
)

// becomeService runs another oa as this process, which the manager goes on supervising. It returns only if that fails.
func becomeService(program string) error {
	err := syscall.Exec(program, []string{program, "serve", autostart.Supervised.Argument()}, os.Environ())
	return fmt.Errorf("hand over to %s: %w", program, err)
}

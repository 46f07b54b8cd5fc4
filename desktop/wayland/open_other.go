//go:build !linux

package wayland

import (
	"context"
	"errors"
	"fmt"

	"github.com/oa/oa/desktop/screen"
)

// Open fails, since this is not Linux.
func Open(context.Context, []string, string) (screen.Display, error) {
	return nil, fmt.Errorf("oa speaks Wayland on Linux only: %w", errors.ErrUnsupported)
}

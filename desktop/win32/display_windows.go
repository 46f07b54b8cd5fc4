package win32

import (
	"context"
	"errors"
	"fmt"

	"github.com/oa/oa/desktop/screen"
)

// Open connects to the desktop of this session.
func Open(context.Context) (screen.Display, error) {
	return nil, fmt.Errorf("the desktop of Windows: %w", errors.ErrUnsupported)
}

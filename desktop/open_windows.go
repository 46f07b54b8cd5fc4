package desktop

import (
	"context"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/win32"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
)

const hasTree = false

func openDisplay(ctx context.Context, _ *feature.Caller, _ []string, _ *proc.Manager) (screen.Display, error) {
	return win32.Open(ctx)
}

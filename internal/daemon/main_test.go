package daemon

import (
	"os"
	"testing"

	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

func TestMain(m *testing.M) {
	proc.Main()
	sandbox.Main()
	// No notice of a test may pop up on the desktop of whoever runs it.
	os.Unsetenv("DBUS_SESSION_BUS_ADDRESS")
	os.Unsetenv("XDG_RUNTIME_DIR")
	os.Exit(m.Run())
}

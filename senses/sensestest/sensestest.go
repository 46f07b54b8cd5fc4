// Package sensestest gives tests the real runtime and models, where `oa setup voice` has installed them.
package sensestest

import (
	"os"
	"testing"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/wire"
)

// Parts returns all that is installed for the default settings, or skips the test. It downloads nothing.
func Parts(t testing.TB) wire.Parts {
	t.Helper()
	home, err := config.FindHome(os.Getenv)
	if err != nil {
		t.Skip(err)
	}
	parts, err := senses.FindParts(&feature.Caller{Home: home, Environ: os.Environ()}, senses.Everything)
	if err != nil {
		t.Skip(err)
	}
	return parts
}

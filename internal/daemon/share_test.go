package daemon

import (
	"errors"
	"strings"
	"testing"

	"github.com/oa/oa/browser/share"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

func TestWindowOpensForNeitherAVoiceNorAnUntrustedProject(t *testing.T) {
	run := sharing{new(share.Service)}.Feature().Commands[0].Run
	c := &feature.Caller{Home: config.Home{Dir: t.TempDir()}}
	if err := c.Locate(config.NewLoader(Schema(), c.Home), t.TempDir(), nil); err != nil {
		t.Fatal(err)
	}
	_, err := run(t.Context(), c, "open")
	if need, ok := errors.AsType[*api.Error](err); !ok || need.Code != api.NeedsTrust {
		t.Errorf("typed: %v", err)
	}
	c.Spoken = true
	if _, err := run(t.Context(), c, "open --as admin"); err == nil || !strings.Contains(err.Error(), "a voice cannot") {
		t.Errorf("spoken: %v", err)
	}
}

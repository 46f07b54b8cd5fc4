package browser

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A rig is the feature as the daemon would start it, with a gate that records what it is asked.
type rig struct {
	*Service
	t      *testing.T
	caller *feature.Caller
	env    *tool.Env
	parts  feature.Parts
	// asked holds what the last call put before the gate, and refuse may turn it down.
	asked  []tool.Access
	refuse func(tool.Access) error
}

func newRig(t *testing.T, environ ...string) *rig {
	t.Helper()
	browsertest.Path(t)
	project, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	r := &rig{Service: new(Service), t: t, env: &tool.Env{Session: "first", Project: project, Dir: project, Limit: 6000, InPerson: true}}
	r.caller = &feature.Caller{Home: config.Home{Dir: t.TempDir()}, Environ: append([]string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}, environ...)}
	f := r.Feature()
	must(t, r.caller.Locate(config.NewLoader(config.NewSchema(f.Settings...), r.caller.Home), project, nil))
	children, err := proc.Open("")
	must(t, err)
	t.Cleanup(children.Close)
	r.parts, err = f.Start(feature.Host{
		Home: r.caller.Home, Settings: r.caller.Settings, Children: children, Changed: func() {},
		CallerOf: func(context.Context) *feature.Caller { return r.caller },
	})
	must(t, err)
	t.Cleanup(r.parts.Close)
	return r
}

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, want string) {
	if t.Helper(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

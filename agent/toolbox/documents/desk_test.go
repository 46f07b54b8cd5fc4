package documents

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/files"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/project"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

// A desk is a project with the document tools and the file tools.
type desk struct {
	*testing.T
	service *Service
	caller  *feature.Caller
	env     *tool.Env
	tools   *tool.Registry
}

func newDesk(t *testing.T, programs ...string) *desk {
	t.Parallel()
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			t.Skip(err)
		}
	}
	d := &desk{T: t, service: new(Service)}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	d.must(err)
	children, err := proc.Open("")
	d.must(err)
	t.Cleanup(children.Close)
	d.env = &tool.Env{Session: "s", Project: dir, Dir: dir, Limit: 30_000}
	d.caller = &feature.Caller{Home: config.Home{Dir: t.TempDir(), Cache: t.TempDir()}, Environ: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}}
	d.must(d.caller.Locate(config.NewLoader(config.NewSchema(project.SharedFolders), d.caller.Home), dir, nil))
	parts, err := d.service.start(feature.Host{Children: children, CallerOf: func(context.Context) *feature.Caller { return d.caller }})
	d.must(err)
	fileTools := files.New()
	fileTools.Documents = d.service
	d.tools = tool.NewRegistry(append(parts.Tools, fileTools.Tools()...)...)
	return d
}

func (d *desk) must(err error) {
	if d.Helper(); err != nil {
		d.Fatal(err)
	}
}

func (d *desk) put(name string, content []byte) {
	d.must(os.WriteFile(filepath.Join(d.env.Dir, name), content, 0o600))
}

// call takes further arguments as names and values by turns.
func (d *desk) call(name, path string, pairs ...string) (tool.Result, error) {
	args := map[string]string{"path": path}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i]] = pairs[i+1]
	}
	text, _ := json.Marshal(args)
	found, err := d.tools.Find(name)
	d.must(err)
	call, err := found.Prepare(d.env, string(text))
	if err != nil {
		return tool.Result{}, err
	}
	return call.Run(d.Context())
}

func (d *desk) read(name, path string, pairs ...string) tool.Result {
	d.Helper()
	result, err := d.call(name, path, pairs...)
	if d.must(err); result.Untrusted != path || len(result.Output) > d.env.Limit {
		d.Errorf("%s gave %d bytes from %q", name, len(result.Output), result.Untrusted)
	}
	return result
}

func (d *desk) refuses(want, name, path string, pairs ...string) {
	d.Helper()
	if result, err := d.call(name, path, pairs...); err == nil || !strings.Contains(err.Error(), want) {
		d.Errorf("%s %s: %q, %v; want %q", name, path, result.Output, err, want)
	}
}

// holds wants the parts in their order.
func (d *desk) holds(text string, parts ...string) {
	d.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			d.Errorf("%q is missing or out of order in:\n%s", part, text)
			return
		}
	}
}

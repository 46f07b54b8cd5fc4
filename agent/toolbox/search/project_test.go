package search

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/testkit/property"
)

func TestMain(m *testing.M) { property.Main(m) }

type project struct {
	testing.TB
	env   *tool.Env
	tools []tool.Tool
}

// args are a call's arguments as a model would write them.
type args = map[string]any

func (p *project) path(name string) string { return filepath.Join(p.env.Project, name) }

func (p *project) put(name, content string) {
	p.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.must(os.WriteFile(p.path(name), []byte(content), 0o644))
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) prepare(name string, a args) (*tool.Call, error) {
	raw, _ := json.Marshal(a)
	i := slices.IndexFunc(p.tools, func(t tool.Tool) bool { return t.Name == name })
	return p.tools[i].Prepare(p.env, string(raw))
}

func (p *project) call(name string, a args) (tool.Result, error) {
	call, err := p.prepare(name, a)
	if err != nil {
		return tool.Result{}, err
	}
	return call.Run(p.Context())
}

func (p *project) ok(name string, a args) tool.Result {
	p.Helper()
	result, err := p.call(name, a)
	if err != nil || result.Failed || len(result.Output) > p.env.Limit {
		p.Fatalf("%s(%v) = %q, %v", name, a, result.Output, err)
	}
	return result
}

func (p *project) refused(name string, a args, want string) {
	p.Helper()
	if result, err := p.call(name, a); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > p.env.Limit {
		p.Errorf("%s(%v) = %q, %v; want an error with %q", name, a, result.Output, err, want)
	}
}

func tempDir(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func newProject(t testing.TB, files map[string]string) *project {
	dir := tempDir(t)
	p := &project{t, &tool.Env{Project: dir, Dir: dir, Limit: 1000}, Tools()}
	for name, content := range files {
		p.put(name, content)
	}
	return p
}

func (p *project) says(name string, a args, want string) {
	p.Helper()
	if got := p.ok(name, a).Output; got != want {
		p.Errorf("%s(%v) =\n%s\nwant\n%s", name, a, got, want)
	}
}

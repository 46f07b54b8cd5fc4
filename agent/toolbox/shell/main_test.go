//go:build unix

package shell

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

func TestMain(m *testing.M) {
	proc.Main()
	sandbox.Main()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A bench is a Toolbox with a made-up home and project. Its PATH holds only
// the programs that a test links there, so none can reach a real Docker.
type bench struct {
	testing.TB
	*Toolbox
	env       *tool.Env
	home, bin string
}

func newBench(t testing.TB, kind sandbox.Kind) *bench {
	home := must(filepath.EvalSymlinks(t.TempDir()))
	procs := must(proc.Open(home + "/.oa/children"))
	t.Cleanup(procs.Close)
	box := must(sandbox.New(procs, sandbox.Options{Prefer: kind}))
	if box.Kind() != kind && (kind != sandbox.Auto || box.Kind() == sandbox.None) {
		t.Skip(box.Check()[0].Detail)
	}
	b := &bench{TB: t, Toolbox: must(New(procs, box, home+"/.oa/scratch")), home: home, bin: home + "/bin"}
	t.Cleanup(b.Close)
	environ := []string{"HOME=" + home, "PATH=" + b.bin, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Ann", "GIT_COMMITTER_NAME=Ann", "EMAIL=ann@example.com"}
	b.env = &tool.Env{Session: "one", Project: home + "/project", Dir: home + "/project", Hidden: []string{home + "/.oa", home + "/.ssh"},
		Environ: environ, LoginEnviron: append([]string{"LOGIN=yes"}, environ...), Limit: 2000}
	must(0, os.Mkdir(b.env.Project, 0o755))
	b.write("../.ssh/id", "fake key")
	must(0, os.Mkdir(b.bin, 0o755))
	b.need("bash", "cat", "sleep", "touch", "yes", "seq", "ls")
	return b
}

func eachKind(t *testing.T, test func(*bench)) {
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.Landlock, sandbox.None} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(newBench(t, kind))
		})
	}
}

// need links programs into the PATH, the system's own before a version manager's.
func (b *bench) need(names ...string) {
	for _, name := range names {
		path := lookPath(append([]string{"/usr/bin", "/bin"}, searchPath(os.Environ())...), name)
		if path == "" {
			b.Skipf("%s is not installed", name)
		}
		must(0, os.Symlink(path, filepath.Join(b.bin, name)))
	}
}

func (b *bench) write(name, content string) {
	path := filepath.Join(b.env.Project, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, []byte(content), 0o755))
}

func (b *bench) asOwner(script string) {
	b.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = b.env.Project, b.env.Environ
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v: %s", script, err, output)
	}
}

// try calls a tool as the loop does, from JSON.
func (b *bench) try(ctx context.Context, name string, args any) (tool.Result, error) {
	for _, t := range b.Tools() {
		if t.Name == name {
			call, err := t.Prepare(b.env, string(must(json.Marshal(args))))
			if err != nil {
				return tool.Result{}, err
			}
			return call.Run(ctx)
		}
	}
	panic("no tool " + name)
}

// call also checks that the output holds each of want.
func (b *bench) call(name string, args any, want ...string) tool.Result {
	b.Helper()
	result, err := b.try(b.Context(), name, args)
	if err != nil {
		b.Fatalf("%s %+v: %v", name, args, err)
	}
	for _, text := range want {
		if !strings.Contains(result.Output, text) {
			b.Errorf("%s %.200v: no %q in:\n%.2000s", name, args, text, result.Output)
		}
	}
	return result
}

func (b *bench) refuses(name string, args any, want string) {
	b.Helper()
	if _, err := b.try(b.Context(), name, args); err == nil || !strings.Contains(err.Error(), want) {
		b.Errorf("%s %+v: error %v, want %q", name, args, err, want)
	}
}

// cancelAt returns a context that ends once a command has created the named file.
func (b *bench) cancelAt(name string) context.Context {
	ctx, cancel := context.WithCancel(b.Context())
	go func() {
		defer cancel()
		for ctx.Err() == nil && !exists(b.env.Project, name) {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	return ctx
}

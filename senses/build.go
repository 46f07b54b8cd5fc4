package senses

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/subtree"
	"github.com/oa/oa/internal/trusted"
)

const programName = "oa-senses"

// keepBuilds is how long another oa, or another checkout, finds its own build after a newer one was made.
const keepBuilds = 30 * 24 * time.Hour

func programFile() string {
	if runtime.GOOS == "windows" {
		return programName + ".exe"
	}
	return programName
}

// An origin is the code that the running oa was built from.
type origin struct {
	// id differs whenever oa-senses would.
	id string
	// Exactly one is set: module is a path with its version.
	module, checkout string
}

func findOrigin() (origin, bool) {
	// Only a module that Go has fetched has a sum. A checkout's own version may never have been published.
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" {
		return origin{id: info.Main.Version, module: info.Main.Path + "/cmd/" + programName + "@" + info.Main.Version}, true
	}
	_, file, _, _ := runtime.Caller(0)
	checkout := filepath.Dir(filepath.Dir(file))
	id, err := fingerprint(os.DirFS(checkout))
	return origin{id: id, checkout: checkout}, err == nil && filepath.IsAbs(checkout)
}

func fingerprint(checkout fs.FS) (string, error) {
	sum := sha256.New()
	for _, root := range []string{"go.mod", "cmd/" + programName, "senses"} {
		err := fs.WalkDir(checkout, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
				return err
			}
			text, err := fs.ReadFile(checkout, name)
			fmt.Fprintf(sum, "%s %d %s", name, len(text), text)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("checkout-%.6x", sum.Sum(nil)), nil
}

func (o origin) program(c *feature.Caller) string { return inCache(c, "builds", o.id, programFile()) }

// built is oa-senses: the one beside oa, or one that is built from the same code.
type built struct{}

func (built) find(c *feature.Caller) (string, error) {
	from, known := findOrigin()
	// A build comes first, since one is made only when the copy beside oa will not do.
	if known && ondisk.IsFile(from.program(c)) {
		return from.program(c), nil
	}
	if beside := filepath.Join(ownFolder(), programFile()); filepath.IsAbs(beside) && ondisk.IsFile(beside) {
		return beside, nil
	}
	if !known {
		return recorded(c, programName)
	}
	return "", fmt.Errorf("%w for this version of oa", errAbsent)
}

func ownFolder() string {
	self, _ := os.Executable()
	if resolved, err := filepath.EvalSymlinks(self); err == nil {
		self = resolved
	}
	return filepath.Dir(self)
}

func (built) verify(ctx context.Context, s *setup, path string) error {
	ch, err := s.client.start(ctx, path, childEnviron(s.Caller))
	if need, ok := errors.AsType[*feature.NeedsSetup](err); ok {
		return fmt.Errorf("not usable: %w", need.Cause)
	}
	if err == nil {
		ch.Stop(0)
	}
	return err
}

func (built) plan(ctx context.Context, s *setup) (steps []step, err error) {
	const orBeside = "put the " + programName + " of the same version beside oa"
	from, known := findOrigin()
	if !known {
		return nil, errors.New(programName + " cannot be built, since the code of this oa is not on this machine; install oa with `go install`, or " + orBeside)
	}
	goTool, err := s.installer().Find(ctx, install.Program{Name: "go", Dirs: trusted.Dirs(s.Caller, filepath.Join(s.Getenv("GOROOT"), "bin"), "/usr/local/go/bin")})
	if err != nil {
		return nil, errors.New("building " + programName + " needs Go; put it on PATH, outside the project and the build caches (https://go.dev/dl/), or " + orBeside)
	}
	for _, p := range []install.Program{compiler(), portAudio()} {
		if _, err := s.installer().Find(ctx, p); err != nil {
			steps = append(steps, s.stepsFor(p)...)
		}
	}
	return append(steps, step{
		what: programName + ", built from " + from.module + from.checkout,
		// scripts/run has just built oa itself from there.
		unasked: subtree.Within(filepath.Join(s.Home.Cache, "builds"), ownFolder()),
		run:     func(ctx context.Context) error { return s.build(ctx, goTool, from) },
	}), nil
}

func (s *setup) build(ctx context.Context, goTool string, from origin) error {
	fmt.Fprintf(s.console.Out, "Building %s.\n", programName)
	cc, err := s.installer().Find(ctx, compiler())
	if err != nil {
		return err
	}
	builds, fresh := inCache(s.Caller, "builds"), inCache(s.Caller, "builds", "unfinished")
	removeOlder(builds, time.Now().Add(-keepBuilds))
	if err := errors.Join(os.RemoveAll(fresh), os.MkdirAll(fresh, 0o755)); err != nil {
		return download.DiskError(err, builds)
	}
	defer os.RemoveAll(fresh)
	cmd := exec.CommandContext(ctx, goTool, "install", "-ldflags=-w", from.module)
	if cmd.Dir = fresh; from.checkout != "" {
		// Git refuses to describe a checkout that belongs to another user.
		cmd.Dir, cmd.Args = from.checkout, []string{goTool, "install", "-ldflags=-w", "-buildvcs=false", "-mod=readonly", "./cmd/" + programName}
	}
	said := new(proc.Tail)
	// A later entry wins, so the user's own CC does.
	cmd.Env = slices.Concat([]string{"CC=" + filepath.Base(cc)}, s.Environ, []string{"PATH=" + trusted.Path(s.Caller), "CGO_ENABLED=1", "GOOS=", "GOARCH=", "GOWORK=off", "GOBIN=" + fresh})
	cmd.Stdout, cmd.Stderr = said, said
	child, err := s.client.children.Start(cmd)
	if err == nil {
		err = child.Wait()
	}
	if err != nil {
		return fmt.Errorf("build %s: %w: %s", programName, err, said)
	}
	program := from.program(s.Caller)
	if err := errors.Join(os.MkdirAll(filepath.Dir(program), 0o755), os.Rename(filepath.Join(fresh, programFile()), program)); err != nil {
		return err
	}
	return record(s.Caller, programName, program)
}

func removeOlder(dir string, than time.Time) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(than) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

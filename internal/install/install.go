// Package install finds a program, or installs it with the owner's consent:
// from conda-forge or with pip into oa's cache, through the system's package manager,
// or from its makers' checked archive. An install in the cache counts only once it has
// finished and its program has passed its check.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/ondisk"
)

// ErrNotFound is wrapped when a program is not on this machine.
var ErrNotFound = errors.New("not installed")

// A Program says how to recognise a program and what each package manager calls it.
// A manager with no name for it is not tried.
type Program struct {
	// Name is used in messages and for its folder in the cache.
	Name string
	// Commands are the names its executable may have; just Name if empty.
	Commands []string
	// Files, for a library or a model, are patterns for its name. They replace Commands, and PATH is not searched.
	Files []string
	// Dirs are searched after PATH, and may hold $VARIABLES.
	Dirs []string
	// Size is roughly what installing it downloads, in bytes.
	Size int64

	Conda, Apt, Dnf, Pacman, Brew, Winget string
	// Pip is a wheel that is wanted for its files. It is unpacked without its dependencies, and none of its code runs.
	Pip     string
	Archive *Archive
	// SystemFirst prefers the system's package to conda-forge's.
	SystemFirst bool

	// Check, unless nil, turns down a copy that is broken or too old.
	Check func(ctx context.Context, path string) error
}

// An Installer installs for one user. Only Cache and Getenv are needed to Find.
type Installer struct {
	Cache  string
	Getenv func(string) string
	// Confirm is asked before anything is installed. Its error is returned unchanged.
	Confirm func(question string) error
	Out     io.Writer
	// Terminal says that a person can type a password and see a redrawn line.
	Terminal bool
}

// Find returns the path of the program: oa's own copy, else the user's.
func (in Installer) Find(ctx context.Context, p Program) (string, error) {
	var candidates []string
	if path, ok := Cached(in.Cache, p.Name); ok || p.Files != nil && ondisk.IsFile(path) {
		candidates = append(candidates, path)
	}
	var dirs []string
	if p.Files == nil {
		dirs = filepath.SplitList(in.Getenv("PATH"))
	}
	for _, dir := range p.Dirs {
		dirs = append(dirs, os.Expand(dir, in.Getenv))
	}
	candidates = append(candidates, p.among(dirs)...)
	missing := fmt.Errorf("%s is %w", p.Name, ErrNotFound)
	for _, path := range candidates {
		err := p.check(ctx, path)
		if err == nil {
			return path, nil
		}
		missing = fmt.Errorf("a usable %s is %w (%s: %w)", p.Name, ErrNotFound, path, err)
	}
	return "", missing
}

// Cached returns the path of the copy of a program that oa has installed in its cache. It runs nothing.
func Cached(cache, name string) (string, bool) {
	relative, err := os.ReadFile(filepath.Join(home(cache, name), currentFile))
	path := filepath.Join(home(cache, name), string(relative))
	return path, err == nil && isExecutable(path)
}

// Offers reports whether this machine has a way to install the program.
func (in Installer) Offers(p Program) bool { return len(in.methods(p)) > 0 }

// Ensure returns the path of the program, installing it first if it must. When one way fails it says so and offers the next.
func (in Installer) Ensure(ctx context.Context, p Program) (string, error) {
	if path, err := in.Find(ctx, p); err == nil {
		return path, nil
	}
	unlock, err := download.Lock(ctx, home(in.Cache, p.Name)+".lock", func() {
		fmt.Fprintf(in.Out, "Waiting for another oa to install %s.\n", p.Name)
	})
	if err != nil {
		return "", err
	}
	defer unlock()
	path, missing := in.Find(ctx, p)
	if missing == nil {
		return path, nil
	}
	failure := fmt.Errorf("%w, and no package manager here has it", missing)
	for i, m := range in.methods(p) {
		if i > 0 {
			fmt.Fprintf(in.Out, "%v\n", failure)
		}
		path, err := in.try(ctx, p, m)
		if refusal, ok := errors.AsType[refusalError](err); ok {
			return "", refusal.error
		}
		if err == nil || ctx.Err() != nil {
			return path, ctx.Err()
		}
		failure = fmt.Errorf("cannot install %s %s: %w", p.Name, m.how, err)
		if errors.Is(err, download.ErrDiskFull) {
			return "", failure
		}
	}
	return "", fmt.Errorf("%w\ninstall %s yourself and put it on PATH", failure, p.Name)
}

// A method is one way to install one program.
type method struct {
	// how completes "Install X …".
	how string
	// plan, unless nil, finds the exact size and whether the method can work, changing nothing.
	plan func(ctx context.Context) (size int64, err error)
	// Exactly one is set: into fills a new folder in the cache, system installs for the whole machine.
	into   func(ctx context.Context, dir string) error
	system func(ctx context.Context) error
}

type refusalError struct{ error }

func (in Installer) try(ctx context.Context, p Program, m method) (path string, err error) {
	size, about := p.Size, "about "
	if m.plan != nil {
		exact, err := m.plan(ctx)
		if err != nil {
			return "", err
		}
		if exact > 0 {
			size, about = exact, ""
		}
	}
	what := p.Name + " " + m.how
	if size > 0 {
		what += " (" + about + download.Size(size) + " to download)"
	}
	if m.into != nil {
		const unpacked = 3 // The archive and its content are on disk together.
		if err := download.CheckSpace(in.Cache, unpacked*size); err != nil {
			return "", err
		}
	}
	if err := in.Confirm("Install " + what + "?"); err != nil {
		return "", refusalError{err}
	}
	fmt.Fprintf(in.Out, "Installing %s.\n", what)
	if m.into != nil {
		return in.intoCache(ctx, p, m)
	}
	if err := m.system(ctx); err != nil {
		return "", err
	}
	return in.Find(ctx, p)
}

// currentFile names the finished install's executable. Writing it is what completes an install:
// a conda environment cannot be built elsewhere and renamed into place.
const currentFile = "current"

const attemptPrefix = "install-"

func (in Installer) intoCache(ctx context.Context, p Program, m method) (path string, err error) {
	base := home(in.Cache, p.Name)
	if err := os.MkdirAll(base, 0o755); err != nil {
		return "", download.DiskError(err, base)
	}
	// Whatever is here was left unfinished or has failed its check.
	old, _ := os.ReadDir(base)
	for _, entry := range old {
		if strings.HasPrefix(entry.Name(), attemptPrefix) {
			_ = os.RemoveAll(filepath.Join(base, entry.Name()))
		}
	}
	attempt, err := os.MkdirTemp(base, attemptPrefix)
	if err != nil {
		return "", download.DiskError(err, base)
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(attempt)
		}
	}()
	dir := filepath.Join(attempt, "root")
	if err := errors.Join(os.Chmod(attempt, 0o755), m.into(ctx, dir)); err != nil {
		return "", download.DiskError(err, base)
	}
	if path, err = p.locate(dir); err != nil {
		return "", err
	}
	if err := p.check(ctx, path); err != nil {
		return "", err
	}
	relative := strings.TrimPrefix(path, base+string(filepath.Separator))
	return path, download.DiskError(atomicfile.Write(filepath.Join(base, currentFile), []byte(relative), 0o644), base)
}

// locate finds the program in a new install: the copy nearest the top.
func (p Program) locate(dir string) (string, error) {
	for level := []string{dir}; len(level) > 0; {
		if found := p.among(level); len(found) > 0 {
			return found[0], nil
		}
		var below []string
		for _, parent := range level {
			entries, _ := os.ReadDir(parent)
			for _, entry := range entries {
				if entry.IsDir() {
					below = append(below, filepath.Join(parent, entry.Name()))
				}
			}
		}
		level = below
	}
	return "", fmt.Errorf("the package holds no %s", strings.Join(p.commands(), " or "))
}

// among lists the copies of the program that lie directly in dirs.
func (p Program) among(dirs []string) (found []string) {
	if p.Files == nil {
		return executables(dirs, p.commands())
	}
	for _, dir := range dirs {
		for _, pattern := range p.Files {
			names, _ := fs.Glob(os.DirFS(dir), pattern)
			for _, name := range names {
				if path := filepath.Join(dir, name); filepath.IsAbs(dir) && ondisk.IsFile(path) {
					found = append(found, path)
				}
			}
		}
	}
	return found
}

// executables lists the commands found in dirs. A relative folder is skipped, since it would run a project's files.
func executables(dirs, commands []string) (found []string) {
	for _, dir := range dirs {
		for _, command := range commands {
			if runtime.GOOS == "windows" {
				command += ".exe"
			}
			if path := filepath.Join(dir, command); filepath.IsAbs(dir) && isExecutable(path) {
				found = append(found, path)
			}
		}
	}
	return found
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0)
}

func home(cache, name string) string {
	if absolute, err := filepath.Abs(cache); err == nil {
		cache = absolute
	}
	return filepath.Join(cache, "programs", name)
}

func (p Program) commands() []string {
	if p.Files != nil {
		return p.Files
	}
	if len(p.Commands) == 0 {
		return []string{p.Name}
	}
	return p.Commands
}

func (p Program) check(ctx context.Context, path string) error {
	if p.Check == nil {
		return nil
	}
	return p.Check(ctx, path)
}

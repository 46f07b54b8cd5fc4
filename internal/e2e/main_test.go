//go:build linux

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/oa/oa/internal/proc"
)

// program is the oa that TestMain has built.
var program string

func TestMain(m *testing.M) {
	proc.Main()
	dir, err := os.MkdirTemp("", "oa-e2e-")
	if err == nil {
		program = filepath.Join(dir, "oa")
		err = build(program)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, "build oa:", err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func build(path string) error {
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", path)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		cmd.Args = append(cmd.Args, "-race")
	}
	cmd.Args = append(cmd.Args, "./cmd/oa")
	cmd.Dir, cmd.Stderr = repository, os.Stderr
	return cmd.Run()
}

// noteSources lists the repository, which makes the test cache depend on the program's sources.
var noteSources = sync.OnceValue(func() error {
	return filepath.WalkDir(repository, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return nil
	})
})

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// files are texts by their slash-separated path.
type files map[string]string

func (f files) write(dir string) error {
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// git runs without the user's configuration, and leaves no maintenance running behind it.
func git(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"-c", "user.name=Dana Reyes", "-c", "user.email=dana@example.com", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(out))
	}
	return nil
}

// commit writes files and commits them, in a new repository if the folder has none.
func commit(ctx context.Context, dir string, content files, options ...string) error {
	if err := content.write(dir); err != nil {
		return err
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, append([]string{"commit", "--quiet"}, options...)} {
		if err := git(ctx, dir, args...); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) newProject(ctx context.Context, content files) (string, error) {
	dir, err := os.MkdirTemp(b.work, "project-")
	if err != nil {
		return "", err
	}
	return dir, commit(ctx, dir, content, "-m", "Start the project")
}

const largeFiles, fileBytes = 10_000, 1024

// largeProject is new for each use, so that no run meets another's edits.
func (b *bench) largeProject(ctx context.Context) (string, error) {
	content := make(files, largeFiles)
	for i := range largeFiles {
		text := fileMark(i) + "\n" + strings.Repeat("The quick brown fox jumps over the lazy dog, and then it rests.\n", 16)
		content[fileName(i)] = text[:fileBytes-1] + "\n"
	}
	return b.newProject(ctx, content)
}

func fileName(i int) string { return fmt.Sprintf("part%02d/file%05d.txt", i/100, i) }

// fileMark is the first line of a file of the large project, and is in no other.
func fileMark(i int) string { return fmt.Sprintf("mark-%05d", i) }

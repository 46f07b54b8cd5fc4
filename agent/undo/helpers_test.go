//go:build unix

package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/store"
)

type bench struct {
	testing.TB
	*Journal
	home, root string
}

func tempDir(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// newBench makes a project with the shell text setup.
func newBench(t testing.TB, setup string) *bench {
	b := &bench{TB: t, home: tempDir(t), root: tempDir(t)}
	b.start()
	b.sh(setup)
	return b
}

// start opens the journal anew, as the next daemon would.
func (b *bench) start() {
	db, err := store.Open(filepath.Join(b.home, "state.db"), Tables)
	b.check(err)
	j := New(db, filepath.Join(b.home, "undo"))
	b.Journal = j
	b.Cleanup(func() {
		j.Release()
		_ = db.Close()
	})
}

func (b *bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.root, name) }

func (b *bench) sh(script string) {
	b.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = b.root
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func (b *bench) track(turn string, access tool.Access, run func()) string {
	b.Helper()
	changed, err := b.Track(b.Context(), Scope{Project: b.root, Turn: turn, Label: turn, Hidden: []string{b.path("secrets")}}, access, run)
	b.check(err)
	return strings.ReplaceAll(strings.Join(changed, " "), b.root+"/", "")
}

func (b *bench) command(turn, script string) (changed string) {
	b.Helper()
	return b.track(turn, tool.Access{Command: script}, func() { b.sh(script) })
}

func (b *bench) write(turn, name, content string) (changed string) {
	b.Helper()
	return b.track(turn, tool.Access{Writes: []string{b.path(name)}}, func() {
		b.check(os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
		b.check(os.WriteFile(b.path(name), []byte(content), 0o644))
	})
}

func (b *bench) undo(options ...Option) string {
	b.Helper()
	report, err := b.Undo(b.Context(), b.root, options...)
	b.check(err)
	return report.String()
}

func (b *bench) redo() string {
	b.Helper()
	report, err := b.Redo(b.Context(), b.root)
	b.check(err)
	return report.String()
}

// refused checks that Undo names the conflict and the way on, and changes nothing.
func (b *bench) refused(name string) {
	b.Helper()
	before := b.picture()
	_, err := b.Undo(b.Context(), b.root)
	if _, ok := errors.AsType[*ConflictError](err); !ok {
		b.Fatalf("Undo: %v, want a conflict", err)
	}
	b.says(err.Error(), " "+name+" (", "/undo rest")
	b.looksLike(before)
}

func (b *bench) says(got string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			b.Errorf("no %q in:\n%s", part, got)
		}
	}
}

func (b *bench) equal(got, want string) {
	b.Helper()
	if got != want {
		b.Errorf("got %q, want %q", got, want)
	}
}

// holds takes "missing" for a file that must not exist.
func (b *bench) holds(name, want string) {
	b.Helper()
	got, err := os.ReadFile(b.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		got = []byte("missing")
	}
	if strings.TrimSpace(string(got)) != want {
		b.Errorf("%s: got %.80q, want %q", name, got, want)
	}
}

// picture describes every path: mode, content or target, and number of names.
func (b *bench) picture() map[string]string {
	all := map[string]string{}
	b.check(filepath.Walk(b.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		var detail string
		if info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			detail = fmt.Sprintf("%q ×%d", content, stampOf(info).Links)
		} else {
			detail, _ = os.Readlink(path)
		}
		all[strings.TrimPrefix(path, b.root)] = info.Mode().String() + " " + detail
		return nil
	}))
	return all
}

func (b *bench) looksLike(want map[string]string) {
	b.Helper()
	if got := b.picture(); !maps.Equal(got, want) {
		b.Fatalf("got  %v\nwant %v", got, want)
	}
}

// eachScan runs a test with the watch, where the system has one, and with walks alone.
func eachScan(t *testing.T, setup string, test func(b *bench)) {
	t.Run("watch", func(t *testing.T) {
		b := newBench(t, setup)
		b.command("warm", "true")
		test(b)
	})
	t.Run("walk", func(t *testing.T) { test(newBench(t, setup)) })
}

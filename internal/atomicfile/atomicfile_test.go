package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestWriteReplacesWithoutTouchingTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path, old := filepath.Join(dir, "file"), filepath.Join(dir, "old")
	if err := errors.Join(Write(path, []byte("old"), 0o600), os.Link(path, old), Write(path, []byte("new"), 0o640)); err != nil {
		t.Fatal(err)
	}
	now, _ := os.ReadFile(path)
	before, _ := os.ReadFile(old)
	if entries, _ := os.ReadDir(dir); string(now) != "new" || string(before) != "old" || len(entries) != 2 {
		t.Errorf("now %q, before %q, folder %v", now, before, entries)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode() != 0o640 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestFailedWriteLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "folder")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	err := Write(folder, []byte("new"), 0o600)
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) != 1 {
		t.Errorf("error %v, folder %v", err, entries)
	}
}

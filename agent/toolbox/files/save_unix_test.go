//go:build linux || darwin

package files

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestF06ModeOwnerAndLinksStay(t *testing.T) {
	p, _ := newProject(t)
	p.put("f", "one\n")
	owner := os.Getuid()
	if owner == 0 && os.Chown(p.path("f"), 1234, 1234) == nil {
		owner = 1234
	}
	p.must(os.Chmod(p.path("f"), 0o750))
	p.must(os.Symlink("f", p.path("soft")))
	hasAttributes := unix.Setxattr(p.path("f"), "user.note", []byte("n"), 0) == nil
	p.ok("file_edit", replace("soft", "one", "three"))
	p.must(os.Link(p.path("f"), p.path("hard")))
	p.ok("file_edit", replace("f", "three", "4"))
	p.refused("file_patch", args{"patch": "--- a/soft\n+++ /dev/null\n"}, "symbolic link")

	p.holds("hard", "4\n")
	p.lists("f", "hard", "soft")
	info, err := os.Lstat(p.path("f"))
	if err != nil || info.Mode() != 0o750 || int(info.Sys().(*syscall.Stat_t).Uid) != owner {
		t.Errorf("f is %+v, %v", info, err)
	}
	if target, _ := os.Readlink(p.path("soft")); target != "f" {
		t.Errorf("soft leads to %q", target)
	}
	if _, err := unix.Getxattr(p.path("f"), "user.note", nil); hasAttributes && err != nil {
		t.Errorf("the attribute is lost: %v", err)
	}
}

func TestF28ProtectedFilesAreKept(t *testing.T) {
	p, _ := newProject(t)
	p.env.Session = "tool:project"
	p.put("f", "a")
	for _, mode := range []os.FileMode{0o444, 0} {
		p.must(os.Chmod(p.path("f"), mode))
		p.refused("file_write", args{"path": "f", "content": "b"}, "f: ")
	}
	p.must(os.Chmod(p.path("f"), 0o644))
	p.holds("f", "a")
	p.lists("f")
}

func TestF28FailedWriteLosesNothing(t *testing.T) {
	p, _ := newProject(t)
	p.put("a", "1")
	p.put("b", "1")
	var limit unix.Rlimit
	p.must(unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	p.must(unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 4 << 20, Max: limit.Max}))
	_, err := p.call("batch_edit", args{"edits": []args{replace("a", "1", "2"), replace("b", "1", strings.Repeat("x", 5<<20))}})
	p.must(unix.Setrlimit(unix.RLIMIT_FSIZE, &limit))
	if err == nil || !strings.Contains(err.Error(), "could not write b") {
		t.Errorf("a write with no room = %v", err)
	}
	p.holds("a", "1")
	p.holds("b", "1")
	p.lists("a", "b")
}

func TestPipeIsAnsweredAtOnce(t *testing.T) {
	p, _ := newProject(t)
	p.must(unix.Mkfifo(p.path("fifo"), 0o644))
	p.refused("file_read", args{"path": "fifo"}, "pipe")
	p.refused("file_write", args{"path": "fifo", "content": "x"}, "pipe")
}

func TestLinkMadeAfterTheGateLeadsNowhere(t *testing.T) {
	for swapped, target := range map[string]string{"d": "", "d/f": "f"} {
		p, _ := newProject(t)
		outside := tempDir(t)
		p.must(os.WriteFile(filepath.Join(outside, "f"), []byte("a"), 0o644))
		p.put("d/f", "a")
		read, err := p.prepare("file_read", args{"path": "d/f"})
		p.must(err)
		edit, err := p.prepare("file_edit", replace("d/f", "a", "b"))
		p.must(err)
		p.must(os.RemoveAll(p.path(swapped)))
		p.must(os.Symlink(filepath.Join(outside, target), p.path(swapped)))
		_, readErr := read.Run(t.Context())
		if _, editErr := edit.Run(t.Context()); readErr == nil || editErr == nil {
			t.Errorf("with %s swapped: read %v, edit %v", swapped, readErr, editErr)
		}
		p.holds("d/f", "a")
	}
}

//go:build unix

package install

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A bench is an Installer whose PATH holds only fake programs, which log their arguments.
type bench struct {
	Installer
	t         *testing.T
	bin       string
	questions []string
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, bin: t.TempDir()}
	b.Installer = Installer{
		Cache: t.TempDir(), Out: io.Discard,
		Getenv:  func(name string) string { return map[string]string{"PATH": b.bin}[name] },
		Confirm: func(question string) error { b.questions = append(b.questions, question); return nil },
	}
	return b
}

func (b *bench) fake(name, script string) string {
	path := filepath.Join(b.bin, name)
	text := "#!/bin/sh\nPATH=/usr/bin:/bin; bin='" + b.bin + "'\necho \"" + name + " $*\" >>\"$bin/log\"\n" +
		"provide() { mkdir -p \"$1\"; echo '#!/bin/sh' >\"$1/rg\"; chmod +x \"$1/rg\"; }\n" + script
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		b.t.Fatal(err)
	}
	return path
}

func (b *bench) log() string {
	data, _ := os.ReadFile(filepath.Join(b.bin, "log"))
	return string(data)
}

var ripgrep = Program{Name: "ripgrep", Commands: []string{"rg"}, Size: 2e6, Conda: "ripgrep", Apt: "ripgrep"}

func TestCondaInstallsOnceIntoTheCache(t *testing.T) {
	for manager, script := range map[string]string{"micromamba": `provide "$5/bin"`, "pixi": `provide "$PIXI_HOME/bin"`} {
		b := newBench(t)
		b.fake(manager, script)
		for range 2 {
			if path, err := b.Ensure(t.Context(), ripgrep); err != nil || !strings.HasPrefix(path, b.Cache) {
				t.Fatalf("%s: Ensure = %q, %v", manager, path, err)
			}
		}
		if len(b.questions) != 1 || !strings.Contains(b.questions[0], "2.0 MB") || strings.Count(b.log(), "--channel conda-forge ripgrep") != 1 {
			t.Errorf("asked %q and ran %q", b.questions, b.log())
		}
	}
}

func TestAHalfFinishedInstallDoesNotCount(t *testing.T) {
	b := newBench(t)
	b.fake("micromamba", `provide "$5/bin"; echo connection lost; exit 1`)
	if _, err := b.Ensure(t.Context(), ripgrep); err == nil || !strings.Contains(err.Error(), "connection lost") {
		t.Errorf("Ensure = %v", err)
	}
	// As a killed install leaves it.
	left := filepath.Join(home(b.Cache, "ripgrep"), attemptPrefix+"1")
	if err := errors.Join(os.MkdirAll(left, 0o755), os.WriteFile(filepath.Join(left, "rg"), nil, 0o755)); err != nil {
		t.Fatal(err)
	}
	if _, err := b.Find(t.Context(), ripgrep); !errors.Is(err, ErrNotFound) {
		t.Errorf("Find = %v", err)
	}
	b.fake("micromamba", `provide "$5/bin"`)
	_, err := b.Ensure(t.Context(), ripgrep)
	if _, gone := os.Stat(left); err != nil || gone == nil {
		t.Errorf("Ensure = %v; the leftover: %v", err, gone)
	}
}

func TestARefusalInstallsNothing(t *testing.T) {
	b, no := newBench(t), errors.New("pass --yes")
	b.fake("micromamba", "")
	b.Confirm = func(string) error { return no }
	if _, err := b.Ensure(t.Context(), ripgrep); !errors.Is(err, no) || err.Error() != no.Error() || b.log() != "" {
		t.Errorf("Ensure = %v, and ran %q", err, b.log())
	}
}

func TestAnUnusableCopyIsPassedOverAndAFailedManagerToo(t *testing.T) {
	b, p := newBench(t), ripgrep
	old := b.fake("rg", "")
	elsewhere := t.TempDir()
	p.Dirs, p.Brew = []string{elsewhere}, "ripgrep"
	p.Check = func(_ context.Context, path string) error { return map[string]error{old: errors.New("too old")}[path] }
	b.fake("conda", "exit 1")
	b.fake("brew", "provide '"+elsewhere+"'")
	if path, err := b.Ensure(t.Context(), p); err != nil || filepath.Dir(path) != elsewhere || len(b.questions) != 2 {
		t.Errorf("Ensure = %q, %v after %q", path, err, b.questions)
	}
}

func TestAptAsAPlainUser(t *testing.T) {
	apt := systemManager{command: "apt-get", name: "ripgrep", root: true, install: []string{"install"}, refresh: []string{"update"}}
	b := newBench(t)
	path := b.fake("apt-get", `if [ $1 = update ]; then touch "$bin/lists"; else [ -e "$bin/lists" ] && provide "$bin"; fi`)

	b.fake("sudo", "exit 1")
	_, err := b.try(t.Context(), ripgrep, b.system(apt, path, 1000))
	if err == nil || !strings.Contains(err.Error(), "`apt-get install ripgrep`") || b.log() != "sudo -n true\n" {
		t.Fatalf("with a password: %v, and ran %q", err, b.log())
	}

	b.fake("sudo", `[ "$1" = -n ] && shift && exec "$@"`)
	if _, err = b.try(t.Context(), ripgrep, b.system(apt, path, 1000)); err != nil || !strings.Contains(b.log(), "\napt-get update\n") {
		t.Errorf("with no password: %v, and ran %q", err, b.log())
	}
}

func TestALibraryComesFromAWheelWithoutItsDependencies(t *testing.T) {
	b := newBench(t)
	library := Program{Name: "sums", Files: []string{"libsums.so.*"}, Pip: "sums>=2", Apt: "libsums2"}
	b.fake("libsums.so.1", "")
	if _, err := b.Find(t.Context(), library); b.Offers(library) || err == nil {
		t.Errorf("with no manager, and a namesake on PATH: %v", err)
	}
	b.fake("pip3", `for word; do dir=$last last=$word; done; mkdir -p "$dir/sums/capi"; : >"$dir/sums/capi/libsums.so.2"`)
	for range 2 {
		if path, err := b.Ensure(t.Context(), library); err != nil || !strings.HasSuffix(path, "/capi/libsums.so.2") {
			t.Fatalf("Ensure = %q, %v", path, err)
		}
	}
	if log := b.log(); strings.Count(log, "--no-deps") != 1 || !strings.Contains(log, "--only-binary :all:") {
		t.Errorf("ran %q", log)
	}
}

func TestSystemFirstLeavesCondaForLast(t *testing.T) {
	b, p := newBench(t), ripgrep
	p.Brew, p.SystemFirst = "ripgrep", true
	b.fake("micromamba", `provide "$5/bin"`)
	b.fake("brew", "exit 1")
	if _, err := b.Ensure(t.Context(), p); err != nil || !strings.HasPrefix(b.log(), "brew install") {
		t.Errorf("got %v after %q", err, b.log())
	}
}

package senses

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/trusted"
)

// oldestRuntime is the first ONNX Runtime with the C API that the binding asks for.
const oldestRuntime = "1.24"

func onnxRuntime() install.Program {
	return install.Program{
		Name: "onnxruntime", Size: 20e6, Files: []string{"libonnxruntime.so.1.*", "libonnxruntime.1.*.dylib", "onnxruntime.dll"},
		Dirs:  []string{"/usr/local/lib", "/opt/homebrew/lib", "/usr/lib", "/usr/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu"},
		Conda: "onnxruntime-cpp[version='>=" + oldestRuntime + "',build='*cpu*']", Pip: "onnxruntime>=" + oldestRuntime, Brew: "onnxruntime",
		Check: func(_ context.Context, path string) error {
			have := strings.Trim(filepath.Base(path), "abcdefghijklmnopqrstuvwxyz.")
			if runtime.GOOS != "windows" && semver.Compare("v"+have, "v"+oldestRuntime) < 0 {
				return fmt.Errorf("version %s is older than %s", have, oldestRuntime)
			}
			return nil
		},
	}
}

func ffmpeg() install.Program {
	return install.Program{
		Name: "ffmpeg", Size: 100e6, Check: runs("", "-version"), Dirs: []string{"$LOCALAPPDATA/Microsoft/WinGet/Links"},
		// conda-forge's build brings several times as much with it.
		SystemFirst: true, Conda: "ffmpeg", Apt: "ffmpeg", Dnf: "ffmpeg-free", Pacman: "ffmpeg", Brew: "ffmpeg", Winget: "Gyan.FFmpeg",
	}
}

func espeak() install.Program {
	return install.Program{
		Name: "espeak-ng", Size: 5e6, Check: runs("", "-q", "--ipa", "a"), Dirs: []string{"$ProgramFiles/eSpeak NG"},
		Apt: "espeak-ng", Dnf: "espeak-ng", Pacman: "espeak-ng", Brew: "espeak-ng", Winget: "eSpeak-NG.eSpeak-NG",
	}
}

// portAudio is known by pkg-config's word for it, as the build will look for it.
func portAudio() install.Program {
	return install.Program{
		Name: "PortAudio", Size: 3e6, Commands: []string{"pkg-config"}, Check: runs("", "--exists", "portaudio-2.0"),
		// The plug-ins lead ALSA to the desktop's sound server.
		Apt: "portaudio19-dev pkg-config libasound2-plugins", Dnf: "portaudio-devel pkgconf-pkg-config", Pacman: "portaudio pkgconf", Brew: "portaudio pkgconf",
	}
}

func compiler() install.Program {
	return install.Program{
		Name: "gcc", Size: 50e6, Commands: []string{"cc", "gcc", "clang"}, Check: runs("#include <stdlib.h>\n", "-fsyntax-only", "-x", "c", "-"),
		Apt: "gcc libc6-dev", Dnf: "gcc", Pacman: "gcc",
	}
}

func pip() install.Program {
	return install.Program{Name: "pip", Size: 15e6, Commands: []string{"pip3", "pip"}, Apt: "python3-pip", Dnf: "python3-pip", Pacman: "python-pip", Brew: "python"}
}

// runs checks that a program succeeds on an input.
func runs(input string, args ...string) func(context.Context, string) error {
	return func(ctx context.Context, path string) error {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		cmd, said := exec.CommandContext(ctx, path, args...), &proc.Tail{Size: 300}
		cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), said, time.Second
		// A wrapper script or a compiler runs other programs by name.
		cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(path)+string(filepath.ListSeparator)+trusted.SystemPath)
		if err := cmd.Run(); err != nil {
			return errors.New(strings.TrimSuffix(err.Error()+": "+said.String(), ": "))
		}
		return nil
	}
}

// packaged is a part from a package manager. Its place is recorded by the set-up and never searched for later:
// the daemon runs it outside the sandbox, and a client's PATH may hold folders that a task can write.
type packaged struct{ install.Program }

func (p packaged) find(c *feature.Caller) (string, error) { return recorded(c, p.Name) }

func (p packaged) verify(ctx context.Context, _ *setup, path string) error {
	if err := p.Check(ctx, path); err != nil {
		return fmt.Errorf("not usable (%s: %w)", path, err)
	}
	return nil
}

func (p packaged) plan(ctx context.Context, s *setup) ([]step, error) {
	if path, err := s.installer().Find(ctx, p.Program); err == nil {
		return nil, record(s.Caller, p.Name, path)
	}
	return s.stepsFor(p.Program), nil
}

// stepsFor installs a program that is missing, after pip if nothing else here has it.
func (s *setup) stepsFor(p install.Program) (steps []step) {
	in := s.installer()
	if p.Pip != "" && !in.Offers(p) {
		steps = s.stepsFor(pip())
	}
	return append(steps, step{what: p.Name + ", from a package manager", size: p.Size, run: func(ctx context.Context) error {
		path, err := in.Ensure(ctx, p)
		if err != nil {
			return err
		}
		return record(s.Caller, p.Name, path)
	}})
}

func record(c *feature.Caller, name, path string) error {
	return writeCached(inCache(c, "found", name), []byte(path))
}

func recorded(c *feature.Caller, name string) (string, error) {
	path, err := os.ReadFile(inCache(c, "found", name))
	switch {
	case err != nil:
		return "", errAbsent
	case !ondisk.IsFile(string(path)):
		return "", fmt.Errorf("no longer at %s", path)
	}
	return string(path), nil
}

func writeCached(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = atomicfile.Write(path, data, 0o644)
	}
	return download.DiskError(err, path)
}

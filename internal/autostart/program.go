package autostart

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/version"
)

// Self returns the path by which this program was run. A package manager's link outlives the file that it points to today.
func Self() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil && filepath.IsAbs(called) && sameFile(called, self) {
		return called, nil
	}
	return self, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// isTemporary reports whether a program, or what it links to, may be gone after a reboot.
func (s Service) isTemporary(program string) bool {
	target, _ := filepath.EvalSymlinks(program)
	folders := []string{s.getenv("TMPDIR"), s.getenv("TEMP"), s.getenv(runtimeDir), "/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/folders"}
	return slices.ContainsFunc([]string{program, target}, func(path string) bool {
		return strings.Contains(filepath.ToSlash(path), "/go-build") || slices.ContainsFunc(folders, func(folder string) bool {
			return folder != "" && strings.HasPrefix(path, filepath.Clean(folder)+string(filepath.Separator))
		})
	})
}

// copyPath is in neither the home, which the sandbox hides, nor the cache, which may be emptied.
func (s Service) copyPath() string {
	file := "oa"
	if s.system == "windows" {
		file += ".exe"
	}
	return filepath.Join(s.userFolder("XDG_DATA_HOME", ".local", "share"), "open-agents", s.name(), file)
}

func (s Service) userFolder(variable string, fallback ...string) string {
	if dir := s.getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(config.UserHome(s.getenv), filepath.Join(fallback...))
}

// copyProgram keeps the file's time, by which builds are ordered.
func copyProgram(from, to string) error {
	if from == to {
		return nil
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if kept, err := os.Stat(to); err == nil && kept.Size() == info.Size() && kept.ModTime().Equal(info.ModTime()) {
		return nil
	}
	data, err := os.ReadFile(from)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o700)
	}
	if err == nil {
		err = atomicfile.Write(to, data, 0o700)
	}
	if err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// removeCopy leaves a copy that Windows is still running.
func (s Service) removeCopy() {
	_ = os.Remove(s.copyPath())
	_ = os.Remove(filepath.Dir(s.copyPath()))
}

// isNewer is false if the first program is gone, and true if only the second is.
func isNewer(program, than string) bool {
	a, ok := buildOf(program)
	b, _ := buildOf(than)
	return ok && a.Newer(b)
}

func buildOf(program string) (build version.Build, ok bool) {
	file, err := os.Stat(program)
	if err != nil {
		return build, false
	}
	if info, err := buildinfo.ReadFile(program); err == nil {
		build.Version = info.Main.Version
	}
	build.Built = file.ModTime()
	return build, true
}

// Newest returns the oa that should serve in place of self, which may be self. An older one may be unable to read what a newer has stored.
func (s Service) Newest(self string) string {
	if r, ok := s.Installed(); ok && isNewer(r.Newer, self) {
		return r.Newer
	}
	return self
}

// Adopt has the service run program from now on, if that is newer than its own.
// It reports whether the service is now at least as new, which a program in a temporary folder cannot bring about.
func (s Service) Adopt(program string) bool {
	r, ok := s.Installed()
	if !ok || !isNewer(program, s.Newest(r.Program)) {
		return ok
	}
	r.Newer = program
	return !s.isTemporary(program) && s.save(r) == nil
}

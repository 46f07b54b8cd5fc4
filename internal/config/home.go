package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/oa/oa/internal/config/statefile"
)

// Home is where oa keeps what belongs to the owner. Both paths are absolute.
type Home struct {
	// Dir holds settings, secrets, state and logs.
	Dir string
	// Cache holds what can be fetched again: models and runtimes.
	Cache string
}

// FindHome reads OA_HOME and OA_CACHE, with their defaults, and touches nothing on disk.
func FindHome(getenv func(string) string) (Home, error) {
	user := UserHome(getenv)
	dir, cache := getenv("OA_HOME"), getenv("OA_CACHE")
	if dir == "" {
		if user == "" {
			return Home{}, &Error{Message: "cannot tell where your home folder is; set HOME or OA_HOME"}
		}
		dir = filepath.Join(user, ".open-agents")
	}
	if cache == "" {
		cache = defaultCache(getenv, user, dir)
	}
	dir, err := filepath.Abs(ExpandHome(dir, user))
	if err != nil {
		return Home{}, err
	}
	cache, err = filepath.Abs(ExpandHome(cache, user))
	return Home{Dir: dir, Cache: cache}, err
}

// OpenHome is FindHome, and then creates both folders for the owner alone and
// resolves the links in Dir, so that it compares with the paths that the gate sees.
func OpenHome(getenv func(string) string) (Home, error) {
	home, err := FindHome(getenv)
	if err != nil {
		return Home{}, err
	}
	if err := makePrivate(home.Dir); err != nil {
		return Home{}, fmt.Errorf("prepare oa's home: %w; set OA_HOME to a folder of your own", err)
	}
	_ = os.MkdirAll(home.Cache, 0o700) // Only a download needs it, and that reports its own failure.
	home.Dir, err = filepath.EvalSymlinks(home.Dir)
	return home, err
}

func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil || runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	if info.Mode()&os.ModeSticky != 0 {
		return fmt.Errorf("%s is shared by all users", dir)
	}
	return os.Chmod(dir, 0o700)
}

// UserHome returns the user's home folder, or "" when the environment names none.
func UserHome(getenv func(string) string) string {
	if profile := getenv("USERPROFILE"); runtime.GOOS == "windows" && profile != "" {
		return profile
	}
	return getenv("HOME")
}

// ExpandHome replaces a leading ~ in path with the user's home folder.
func ExpandHome(path, userHome string) string {
	if userHome != "" && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		return filepath.Join(userHome, path[1:])
	}
	return path
}

func defaultCache(getenv func(string) string, user, dir string) string {
	const name = "open-agents"
	switch {
	case runtime.GOOS == "windows" && getenv("LOCALAPPDATA") != "":
		return filepath.Join(getenv("LOCALAPPDATA"), name)
	case filepath.IsAbs(getenv("XDG_CACHE_HOME")):
		return filepath.Join(getenv("XDG_CACHE_HOME"), name)
	case user == "":
		return filepath.Join(dir, "cache")
	case runtime.GOOS == "darwin":
		return filepath.Join(user, "Library", "Caches", name)
	}
	return filepath.Join(user, ".cache", name)
}

// ConfigFile is the path of the owner's settings.
func (h Home) ConfigFile() string { return filepath.Join(h.Dir, "config.json") }

// ProjectDir is the folder in the home for what is kept about one project, out of that project's reach.
func (h Home) ProjectDir(root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(h.Dir, "projects", fmt.Sprintf("%.40s-%x", filepath.Base(root), sum[:12]))
}

// Target is the owner's settings file, for Schema.Set and Schema.Unset.
func (h Home) Target() Target {
	path := h.ConfigFile()
	return Target{Path: path, Update: func(change statefile.Change) error { return statefile.Update(path, change) }}
}

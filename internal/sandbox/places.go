package sandbox

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/subtree"
)

var (
	//go:embed credentials.txt
	credentialList string
	//go:embed caches.txt
	cacheList string
)

// Credentials lists where the owner's keys, tokens, browser profiles and
// histories may lie, whether they exist or not.
func Credentials(getenv func(string) string) []string {
	var paths []string
	for _, line := range entries(credentialList) {
		for _, path := range expand(line, getenv) {
			// A variable that names the whole home, or a device, names no credential.
			if subtree.Within(path, homeOf(getenv)) || subtree.Within("/dev", path) {
				continue
			}
			paths = append(paths, path)
			if resolved := resolve(path); resolved != "" {
				paths = append(paths, resolved)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Services lists the sockets through which a login environment reaches its
// desktop, agents and containers. They belong in Policy.Hidden.
func Services(getenv func(string) string) []string {
	var paths []string
	for _, name := range []string{"SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS", "DOCKER_HOST",
		"CONTAINER_HOST", "TMUX", "WAYLAND_DISPLAY", "SWAYSOCK", "I3SOCK", "PULSE_SERVER", "NVIM", "KITTY_LISTEN_ON"} {
		address, _, _ := strings.Cut(getenv(name), ",")
		for _, scheme := range []string{"unix:path=", "unix://", "unix:"} {
			address = strings.TrimPrefix(address, scheme)
		}
		if filepath.IsAbs(address) {
			paths = append(paths, address)
		}
	}
	if dir := getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(dir) && dir != "/tmp" && !subtree.Within(filepath.Clean(dir), homeOf(getenv)) {
		paths = append(paths, dir)
	}
	return paths
}

// BuildCaches lists the existing build caches, with links resolved, that a command may have been let write.
func BuildCaches(getenv func(string) string) (dirs []string) {
	getenv = withGoSettings(getenv)
	for _, line := range entries(cacheList) {
		dir := firstExpansion(strings.Fields(line)[1:], getenv)
		if dir == "" {
			continue
		}
		if dir = resolve(dir); dir != "" && !subtree.Within(dir, resolve(homeOf(getenv))) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// addCaches makes the build caches writable. A missing one is created if its
// program is installed, since the command could not create it.
func (l *layout) addCaches(getenv func(string) string, protected []string) {
	getenv = withGoSettings(getenv)
	programDirs := filepath.SplitList(getenv("PATH"))
	offLimits := slices.Concat(programDirs, protected, []string{homeOf(getenv), resolve(homeOf(getenv))})
	allowed := func(dir string) bool {
		return dir != "" && l.governing(dir).Path == "" && dir != "/tmp" &&
			!slices.ContainsFunc(offLimits, func(path string) bool { return subtree.Within(dir, path) }) &&
			!slices.ContainsFunc(protected, func(path string) bool { return subtree.Within(path, dir) })
	}
	for _, line := range entries(cacheList) {
		fields := strings.Fields(line)
		program, dir := fields[0], firstExpansion(fields[1:], getenv)
		if !allowed(dir) {
			continue
		}
		if !ondisk.Exists(dir) && slices.ContainsFunc(programDirs, func(bin string) bool { return ondisk.Exists(filepath.Join(bin, program)) }) {
			_ = os.MkdirAll(dir, 0o755)
		}
		if dir = resolve(dir); allowed(dir) {
			l.add(dir, writable)
		}
	}
}

// withGoSettings adds what `go env -w` saved.
func withGoSettings(getenv func(string) string) func(string) string {
	file := firstExpansion([]string{"$GOENV", "$CONFIG/go/env"}, getenv)
	saved, _ := os.ReadFile(file)
	getSaved := envlist.Getter(strings.Split(string(saved), "\n"))
	return func(name string) string { return cmp.Or(getenv(name), getSaved(name)) }
}

func firstExpansion(patterns []string, getenv func(string) string) string {
	for _, pattern := range patterns {
		if paths := expand(pattern, getenv); len(paths) > 0 {
			return paths[0]
		}
	}
	return ""
}

// expand turns "$NAME/rest" into a path for each absolute folder in the
// variable. CACHE and CONFIG stand for the system's folders of those kinds.
func expand(pattern string, getenv func(string) string) []string {
	if !strings.HasPrefix(pattern, "$") {
		return []string{pattern}
	}
	name, rest, _ := strings.Cut(pattern[1:], "/")
	home := homeOf(getenv)
	var value string
	switch {
	case name == "HOME":
		value = home
	case name == "CACHE" && runtime.GOOS == "darwin":
		value = filepath.Join(home, "Library", "Caches")
	case name == "CONFIG" && runtime.GOOS == "darwin":
		value = filepath.Join(home, "Library", "Application Support")
	case name == "CACHE", name == "XDG_CACHE_HOME":
		value = cmp.Or(getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	case name == "CONFIG", name == "XDG_CONFIG_HOME":
		value = getenv("XDG_CONFIG_HOME") + string(filepath.ListSeparator) + filepath.Join(home, ".config")
	case name == "XDG_DATA_HOME":
		value = getenv(name) + string(filepath.ListSeparator) + filepath.Join(home, ".local", "share")
	default:
		value = getenv(name)
	}
	var paths []string
	for _, dir := range filepath.SplitList(value) {
		if filepath.IsAbs(dir) {
			paths = append(paths, filepath.Join(dir, rest))
		}
	}
	return paths
}

func homeOf(getenv func(string) string) string { return cmp.Or(getenv("HOME"), getenv("USERPROFILE")) }

// entries returns the lines of a list that are not blank or comments.
func entries(list string) []string {
	var lines []string
	for line := range strings.Lines(list) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// storeName is the name of the repositories that package worktree keeps in oa's home.
const storeName = "store"

// isStore reports whether gitDir is where oa keeps the repository of the worktree at top. A name is not enough:
// a command can write in oa's home too, in its caches, and can point its .git file there.
func isStore(gitDir, top string) bool {
	trees := filepath.Dir(top)
	return filepath.Base(trees) == "trees" && gitDir == filepath.Join(filepath.Dir(trees), storeName)
}

// addStore lets git read the repository of the worktree at top, with the objects that it borrows.
func (l *layout) addStore(gitDir, top string) {
	if gitDir == "" {
		return
	}
	// Only a list that no command can have written is followed.
	if l.hides(gitDir) && isStore(gitDir, top) {
		l.cache = cacheBeside(gitDir)
		for line := range strings.Lines(readRegular(filepath.Join(gitDir, "objects", "info", "alternates"))) {
			if objects := resolve(strings.TrimSpace(line)); filepath.Base(objects) == "objects" {
				l.add(objects, readable)
			}
		}
	}
	l.add(gitDir, readable)
}

// cacheBeside returns the folder for the build caches of the worktrees of a store.
func cacheBeside(store string) string {
	dir := filepath.Join(filepath.Dir(store), "cache")
	_ = os.Mkdir(dir, 0o700)
	return resolve(dir)
}

// withOwnCaches points the build tools at caches below dir, since the owner's next build would run what
// was planted in theirs. Downloaded packages stay where they are, read-only, unless more can be fetched.
func withOwnCaches(environ []string, dir string, offline bool) []string {
	names := "GOCACHE GOLANGCI_LINT_CACHE STATICCHECK_CACHE npm_config_cache YARN_CACHE_FOLDER BUN_INSTALL_CACHE_DIR PIP_CACHE_DIR " +
		"UV_CACHE_DIR POETRY_CACHE_DIR COMPOSER_CACHE_DIR CCACHE_DIR ZIG_GLOBAL_CACHE_DIR TRITON_CACHE_DIR TORCHINDUCTOR_CACHE_DIR " +
		"CUDA_CACHE_PATH MPLCONFIGDIR"
	if !offline {
		names += " GOMODCACHE npm_config_store_dir DENO_DIR NUGET_PACKAGES GRADLE_USER_HOME"
	}
	// Without this variable, Cargo builds in the worktree.
	environ = slices.DeleteFunc(slices.Clone(environ), func(entry string) bool { return strings.HasPrefix(entry, "CARGO_TARGET_DIR=") })
	for name := range strings.FieldsSeq(names) {
		environ = append(environ, name+"="+filepath.Join(dir, strings.ToLower(name)))
	}
	return environ
}

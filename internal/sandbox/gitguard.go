package sandbox

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/subtree"
)

// rejectedSuffix marks a changed control file that was set aside. It is kept
// because the change may have been the owner's, made while the command ran.
const rejectedSuffix = ".oa-rejected"

// A gitGuard keeps a command from making the owner's next git command run its
// code. What exists is frozen where the mechanism can do that. The rest, such
// as a commondir file that does not exist yet or a file that has thawed, is
// compared afterwards and put back.
type gitGuard []repositoryState

type repositoryState struct {
	repository
	dirs  []string
	files map[string]controlFile
	// frozen lists what the command cannot change, so that any change is the owner's.
	frozen []string
	// mounted holds open what only a mount freezes, so that no new file can take its identity.
	mounted []*os.File
}

// A controlFile's content is a link's target or a plain file's text.
type controlFile struct {
	mode    fs.FileMode
	content string
}

func guardGit(l *layout, kind Kind) gitGuard {
	canFreeze := kind != Landlock
	var guard gitGuard
	for _, repo := range l.repositories {
		state := repositoryState{repository: repo, dirs: repo.gitDirs()}
		for _, dir := range state.dirs {
			if canFreeze && ondisk.Exists(filepath.Join(dir, "objects")) {
				_ = os.Mkdir(filepath.Join(dir, "hooks"), 0o755)
			}
		}
		for _, path := range repo.controlPaths(state.dirs) {
			if canFreeze {
				l.freeze(path)
			}
			// Freezing a link freezes its target and leaves the link replaceable.
			if canFreeze && resolve(path) == path && (kind != Bubblewrap || state.hold(path)) {
				state.frozen = append(state.frozen, path)
			}
		}
		state.files = state.read(state.dirs)
		guard = append(guard, state)
	}
	return guard
}

func (s *repositoryState) hold(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err == nil {
		s.mounted = append(s.mounted, file)
	}
	return err == nil
}

// thaw strikes from frozen what was replaced from outside, as `git config` does
// to its file. The kernel then drops the mount, and the command can write there.
func (s *repositoryState) thaw() {
	for _, file := range s.mounted {
		held, _ := file.Stat()
		if now, err := os.Lstat(file.Name()); err != nil || !os.SameFile(held, now) {
			s.frozen = slices.DeleteFunc(s.frozen, func(path string) bool { return path == file.Name() })
		}
	}
}

func (g gitGuard) release() {
	for _, state := range g {
		for _, file := range state.mounted {
			_ = file.Close()
		}
	}
}

// controlPaths lists the names that tell git what to run or where to look for that.
func (r repository) controlPaths(dirs []string) []string {
	var paths []string
	if dotGit := filepath.Join(r.root, ".git"); !slices.Contains(dirs, dotGit) {
		paths = append(paths, dotGit)
	}
	for _, dir := range dirs {
		for _, name := range []string{"config", "config.worktree", "commondir", "hooks"} {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func (s *repositoryState) read(dirs []string) map[string]controlFile {
	files := map[string]controlFile{}
	for _, top := range s.controlPaths(dirs) {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || strings.HasSuffix(path, ".sample") || strings.HasSuffix(path, rejectedSuffix) {
				return nil
			}
			if entry.IsDir() && filepath.Base(top) != "hooks" {
				return fs.SkipDir
			}
			if info, err := entry.Info(); err == nil && !entry.IsDir() {
				target, _ := os.Readlink(path)
				files[path] = controlFile{info.Mode(), target + readRegular(path)}
			}
			return nil
		})
	}
	return files
}

// restore puts back what changed and returns those paths.
func (g gitGuard) restore() []string {
	defer g.release()
	var reverted []string
	for _, state := range g {
		reverted = append(reverted, state.restore()...)
	}
	return reverted
}

func (s *repositoryState) restore() []string {
	s.thaw()
	dirs := s.gitDirs()
	now := s.read(dirs)
	wanted := map[string]controlFile{}
	// A new pointer may stay if it leads to one of those.
	if dotGit := filepath.Join(s.root, ".git"); len(dirs) > 0 && now[dotGit].content != "" {
		wanted[dotGit] = now[dotGit]
	}
	for path, file := range s.files {
		// A worktree or submodule that was removed whole stays removed.
		if dir := subtree.Deepest(path, s.dirs...); dir == "" || slices.Contains(dirs, dir) {
			wanted[path] = file
		}
	}
	for path, file := range now {
		// What runs nothing may stay: it may be the owner's, or belong to a new repository.
		if dir := filepath.Dir(path); slices.Contains(dirs, dir) {
			wanted[path] = inertPart(path, s.files[path], file, !slices.Contains(s.dirs, dir))
		}
	}

	paths := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(wanted))
	slices.Sort(paths)
	var reverted []string
	for _, path := range slices.Compact(paths) {
		if now[path] != wanted[path] && subtree.Deepest(path, s.frozen...) == "" {
			s.replace(path, wanted[path])
			reverted = append(reverted, path)
		}
	}
	return reverted
}

// replace sets path aside and writes file there, unless that is empty. It runs
// outside the sandbox, so it must not follow a link out of the repository.
func (s *repositoryState) replace(path string, file controlFile) {
	base := s.root
	if !subtree.Within(base, path) {
		base = cmp.Or(s.outside, base)
	}
	root, err := os.OpenRoot(base)
	if err != nil {
		return
	}
	defer root.Close()
	name, _ := filepath.Rel(base, path)
	// The command may have taken away the right to write, or occupied the other name.
	_ = root.Chmod(filepath.Dir(name), writableMode(filepath.Dir(path)))
	_ = root.RemoveAll(name + rejectedSuffix)
	if root.Rename(name, name+rejectedSuffix) != nil {
		_ = root.RemoveAll(name)
	}
	_ = root.MkdirAll(filepath.Dir(name), 0o755)
	switch {
	case file.mode&fs.ModeSymlink != 0:
		_ = root.Symlink(file.content, name)
	case file.content != "":
		_ = root.WriteFile(name, []byte(file.content), file.mode.Perm())
	}
}

func writableMode(dir string) fs.FileMode {
	info, err := os.Stat(dir)
	if err != nil {
		return 0o755
	}
	return info.Mode() | 0o700
}

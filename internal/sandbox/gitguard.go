package sandbox

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// rejectedSuffix marks a changed control file that was set aside. It is kept
// because the change may have been the owner's, made while the command ran.
const rejectedSuffix = ".oa-rejected"

// A gitGuard keeps a command from making the owner's next git command run its
// code. What exists is frozen where the mechanism can do that. The rest, such
// as a commondir file that does not exist yet, is compared afterwards and put back.
type gitGuard []repositoryState

type repositoryState struct {
	repository
	dirs  []string
	files map[string]controlFile
	// frozen lists what the command cannot have changed, so that any change is the owner's.
	frozen []string
}

// A controlFile's content is a link's target or a plain file's text.
type controlFile struct {
	mode    fs.FileMode
	content string
}

func guardGit(l *layout, canFreeze bool) gitGuard {
	var guard gitGuard
	for _, repo := range l.repositories {
		state := repositoryState{repository: repo, dirs: repo.gitDirs()}
		for _, dir := range state.dirs {
			if canFreeze && exists(filepath.Join(dir, "objects")) {
				_ = os.Mkdir(filepath.Join(dir, "hooks"), 0o755)
			}
		}
		for _, path := range repo.controlPaths(state.dirs) {
			if canFreeze {
				l.freeze(path)
			}
			// Freezing a link freezes its target and leaves the link replaceable.
			if canFreeze && resolve(path) == path {
				state.frozen = append(state.frozen, path)
			}
		}
		state.files = state.read(state.dirs)
		guard = append(guard, state)
	}
	return guard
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
		if slices.Contains(s.frozen, top) {
			continue
		}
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
	var reverted []string
	for _, state := range g {
		reverted = append(reverted, state.restore()...)
	}
	return reverted
}

func (s *repositoryState) restore() []string {
	dirs := s.gitDirs()
	now := s.read(dirs)
	wanted := map[string]controlFile{}
	for path, file := range now {
		// A new repository, worktree or submodule may keep what runs nothing.
		if dir := filepath.Dir(path); slices.Contains(dirs, dir) && !slices.Contains(s.dirs, dir) && file.mode.IsRegular() {
			wanted[path] = controlFile{file.mode, inertPart(path, file.content)}
		}
	}
	// A new pointer may stay if it leads to one of those.
	if dotGit := filepath.Join(s.root, ".git"); len(dirs) > 0 && now[dotGit].content != "" {
		wanted[dotGit] = now[dotGit]
	}
	for path, file := range s.files {
		// A worktree or submodule that was removed whole stays removed.
		if dir := owningDir(s.dirs, path); dir == "" || slices.Contains(dirs, dir) {
			wanted[path] = file
		}
	}

	paths := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(wanted))
	slices.Sort(paths)
	var reverted []string
	for _, path := range slices.Compact(paths) {
		if !sameEffect(path, now[path], wanted[path]) {
			s.replace(path, wanted[path])
			reverted = append(reverted, path)
		}
	}
	return reverted
}

func owningDir(dirs []string, path string) (owner string) {
	for _, dir := range dirs {
		if within(dir, path) && len(dir) > len(owner) {
			owner = dir
		}
	}
	return owner
}

// replace sets path aside and writes file there, unless that is empty. It runs
// outside the sandbox, so it must not follow a link out of the repository.
func (s *repositoryState) replace(path string, file controlFile) {
	base := s.root
	if !within(base, path) {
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

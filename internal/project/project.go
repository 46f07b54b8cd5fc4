// Package project finds the project that a folder belongs to, remembers whether
// the owner trusts it, and reads its instructions.
//
// Trust is kept in oa's home, where nothing in the project can reach it. Nothing
// is created in a project until something has to be stored there.
package project

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/subtree"
)

// DirName is the folder in a project's root that belongs to oa.
const DirName = ".oa"

// A Project is a place to work in. Its paths are absolute, with links resolved.
type Project struct {
	// Root is the project's top folder and Dir the working folder, at or below it.
	Root, Dir string
	// Workspace is set when the folder could not be a project, and oa's own workspace stands in.
	Workspace bool
}

// Find returns the project of dir: the nearest folder at or above it that holds
// .git or .oa, or else dir itself. The user's home folder and the folders above it
// are never a project, and neither is oa's home. There, Find gives oa's workspace.
func Find(dir, userHome string, home config.Home) (Project, error) {
	dir, err := resolve(dir)
	if err != nil {
		return Project{}, fmt.Errorf("find the working folder: %w; change to a folder that exists", err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Project{}, fmt.Errorf("%s is not a folder", dir)
	}
	own := resolveIfThere(home.Dir)
	workspace := workspaceDir(home)
	if subtree.Within(workspace, dir) {
		return Project{Root: workspace, Dir: dir, Workspace: true}, nil
	}
	if userHome != "" {
		userHome = resolveIfThere(userHome)
	}
	tooWide := func(folder string) bool {
		return folder == filepath.Dir(folder) || folder == own || userHome != "" && subtree.Within(folder, userHome)
	}
	if tooWide(dir) || subtree.Within(filepath.Join(own, "projects"), dir) {
		return Project{Root: workspace, Dir: workspace, Workspace: true}, os.MkdirAll(workspace, 0o700)
	}
	for folder := dir; !tooWide(folder); folder = filepath.Dir(folder) {
		if isRoot(folder, own) && (folder == dir || !isPublic(folder)) {
			return Project{Root: folder, Dir: dir}, nil
		}
	}
	return Project{Root: dir, Dir: dir}, nil
}

func workspaceDir(home config.Home) string {
	return filepath.Join(resolveIfThere(home.Dir), "workspace")
}

func isRoot(folder, oaHome string) bool {
	if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
		return true
	}
	marker := filepath.Join(folder, DirName)
	info, err := os.Stat(marker)
	return err == nil && info.IsDir() && marker != oaHome
}

// isPublic tells a folder like /tmp, where any user could plant a marker and settings.
func isPublic(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && info.Mode()&os.ModeSticky != 0 && info.Mode().Perm()&0o002 != 0
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func resolveIfThere(path string) string {
	if resolved, err := resolve(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

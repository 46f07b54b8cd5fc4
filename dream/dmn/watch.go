package dmn

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"github.com/fsnotify/fsnotify"

	"github.com/oa/oa/dream/cycle"
	"github.com/oa/oa/internal/project"
)

const (
	mostWatched = 512
	// mostOpened bounds the files in the watched folders on macOS, where each of them takes a descriptor.
	mostOpened = 2048
)

// foldersOf returns the root, git's logs, and the folders in which files have changed last.
func foldersOf(root string, files []cycle.File) []string {
	folders, listed := []string{root, filepath.Join(root, path.Dir(headLog))}, map[string]bool{".": true}
	for _, f := range files {
		for dir := path.Dir(f.Path); !listed[dir] && len(folders) < mostWatched; dir = path.Dir(dir) {
			listed[dir], folders = true, append(folders, filepath.Join(root, dir))
		}
	}
	return folders
}

// watchProject ends at the first change, so that a file which is written all the time costs one look and not one for each write.
func watchProject(root string, files []cycle.File, stirred func()) (stop func(), _ error) {
	folders, counts := foldersOf(root, files), map[string]bool{filepath.Join(root, headLog): true}
	for _, f := range files {
		counts[filepath.Join(root, f.Path)] = true
	}
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		if err = watcher.Add(folders[0]); err != nil {
			_ = watcher.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be watched: %w; on Linux, raise fs.inotify.max_user_instances and max_user_watches with sysctl", folders[0], err)
	}
	opened := 0
	for _, folder := range folders[1:] {
		if runtime.GOOS == "darwin" {
			entries, _ := os.ReadDir(folder)
			if opened+len(entries) > mostOpened {
				continue
			}
			opened += len(entries)
		}
		// It may be gone, or the system's watches used up. The others still count.
		_ = watcher.Add(folder)
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer watcher.Close()
		for {
			select {
			case <-quit:
				return
			case event := <-watcher.Events:
				// A new file is created first, so one that is only written and was not listed is an ignored one.
				if event.Op == fsnotify.Chmod || event.Op == fsnotify.Write && !counts[event.Name] || filepath.Base(event.Name) == project.DirName {
					continue
				}
			case <-watcher.Errors:
			}
			stirred()
			return
		}
	}()
	return func() { close(quit); <-done }, nil
}

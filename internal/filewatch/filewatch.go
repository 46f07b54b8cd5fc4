// Package filewatch tells of changes to files with no polling, also when an editor replaces a file or it is a link.
package filewatch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fsnotify/fsnotify"
)

// Watch calls changed once the watch stands, and then after each change of one of the files, until ctx ends.
// The files need not exist, but their folders must. Calls do not overlap, and some are for nothing.
func Watch(ctx context.Context, changed func() error, files ...string) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return explain(files[0], err)
	}
	defer watcher.Close()
	var watched []string
	for {
		// A file that is replaced loses a watch of its own, so its folder has it. A link may lead elsewhere by now.
		watched = withTargets(files, watched)
		for i, file := range watched {
			if err := watcher.Add(filepath.Dir(file)); err != nil && i < len(files) {
				return explain(file, err)
			}
		}
		if err := changed(); err != nil {
			return err
		}
		if err := next(ctx, watcher, watched); err != nil {
			return err
		}
	}
}

// withTargets keeps the targets of before, since a link leads nowhere while an editor replaces its target.
func withTargets(files, before []string) []string {
	all := slices.Clone(files)
	for _, file := range files {
		if target, err := filepath.EvalSymlinks(file); err == nil {
			before = append(before, target)
		}
	}
	for _, target := range before {
		if !slices.Contains(all, target) {
			all = append(all, target)
		}
	}
	return all
}

func next(ctx context.Context, watcher *fsnotify.Watcher, files []string) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case event := <-watcher.Events:
			if slices.Contains(files, event.Name) {
				return nil
			}
		case err := <-watcher.Errors:
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				return nil
			}
			return explain(files[0], err)
		}
	}
}

func explain(file string, err error) error {
	return fmt.Errorf("cannot watch %s: %w; on Linux, raise fs.inotify.max_user_instances and max_user_watches with sysctl", file, err)
}

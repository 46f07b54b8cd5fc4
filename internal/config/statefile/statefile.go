// Package statefile reads and changes the small files that hold settings, keys
// and grants. Writers take turns under a lock and replace a file atomically, and
// a file that cannot be read is reported, never taken for empty and overwritten.
package statefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/oa/oa/internal/atomicfile"
)

const (
	maxSize   = 4 << 20
	maxLinks  = 40
	lockWait  = 30 * time.Second
	lockRetry = 5 * time.Millisecond
)

// Read returns a file's bytes, or nil when there is no such file.
func Read(path string) ([]byte, error) {
	data, cut, err := Head(path, maxSize)
	if cut {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxSize>>20)
	}
	return data, err
}

// Head returns at most limit bytes of a file and whether more follow. A missing
// file gives nil. A pipe or a device is an error, since reading one may never end.
func Head(path string, limit int) (data []byte, cut bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) || isFile(filepath.Dir(path)) {
			err = nil
		}
		return nil, false, err
	}
	if !info.Mode().IsRegular() {
		return nil, false, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer f.Close()
	if data, err = io.ReadAll(io.LimitReader(f, int64(limit)+1)); err != nil {
		return nil, false, err
	}
	return data[:min(len(data), limit)], len(data) > limit, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// A Change maps a file's old bytes, nil when it is missing, to its new bytes.
type Change func(old []byte) ([]byte, error)

// Update applies change to one of the owner's private files, under a lock that lies beside it.
func Update(path string, change Change) error {
	return Locked(path+".lock", func() error { return Rewrite(path, 0o600, change) })
}

// Locked runs work while it holds the lock file, against other processes and goroutines alike.
func Locked(lockPath string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(lockPath), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(lockPath)
	if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another oa has held %s for %s; end it and try again", lockPath, lockWait)
	} else if err != nil {
		return fmt.Errorf("lock %s: %w", lockPath, err)
	}
	return errors.Join(work(), lock.Unlock())
}

// Rewrite applies change to a file whose lock the caller holds. It writes nothing
// when the bytes stay the same, and a symbolic link stays a link. The file gets
// mode, less the bits that it lacked before.
func Rewrite(path string, mode fs.FileMode, change Change) error {
	old, err := Read(path)
	if err != nil {
		return err
	}
	data, err := change(old)
	if err != nil || bytes.Equal(old, data) {
		return err
	}
	target := linkTarget(path)
	if info, err := os.Stat(target); err == nil {
		mode &= info.Mode().Perm()
	}
	if err = os.MkdirAll(filepath.Dir(target), 0o755); err == nil {
		err = atomicfile.Write(target, data, mode)
	}
	if errors.Is(err, syscall.ENOSPC) {
		err = fmt.Errorf("%w; free some disk space and try again", err)
	}
	if err != nil {
		return fmt.Errorf("save %s (the file is unchanged): %w", path, err)
	}
	return nil
}

// linkTarget follows links by hand, because the last one may point at a file still to be made.
func linkTarget(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

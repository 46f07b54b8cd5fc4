package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"
)

// ErrDiskFull is wrapped by every error that more free space would cure.
var ErrDiskFull = errors.New("not enough disk space")

const diskRepair = "free some space, or set OA_CACHE to a folder on a larger disk"

// Size writes a number of bytes as a person would.
func Size(bytes int64) string { return humanize.Bytes(uint64(max(0, bytes))) }

// FreeSpace is the room on the disk that holds dir, which need not exist yet.
func FreeSpace(dir string) (int64, error) {
	for {
		free, err := freeSpace(dir)
		if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
			return free, err
		}
		dir = filepath.Dir(dir)
	}
}

// CheckSpace fails when need bytes would not fit under dir. A disk that cannot be measured passes.
func CheckSpace(dir string, need int64) error {
	const margin = 64 << 20
	if free, err := FreeSpace(dir); err == nil && need > 0 && free-margin < need {
		return fmt.Errorf("%w: %s is needed in %s and %s is free; %s", ErrDiskFull, Size(need+margin), dir, Size(free), diskRepair)
	}
	return nil
}

// DiskError adds the repair to an error that a full disk caused, and passes any other on.
func DiskError(err error, path string) error {
	if err == nil || !diskFull(err) {
		return err
	}
	return fmt.Errorf("%w to write %s; %s", ErrDiskFull, path, diskRepair)
}

// Lock takes a lock that every process sees and that ends with its holder. It calls waiting once if it has to wait.
func Lock(ctx context.Context, path string, waiting func()) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, DiskError(fmt.Errorf("%w; set OA_CACHE to a folder that you can write to", err), path)
	}
	lock := flock.New(path)
	held, err := lock.TryLock()
	if err == nil && !held {
		waiting()
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, DiskError(err, path)
	}
	return func() { _ = lock.Unlock() }, nil
}

// Place makes target hold the content of source, sharing its disk space where the file system can.
func Place(source, target string) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return DiskError(err, target)
	}
	temp := target + ".part-copy"
	_ = os.Remove(temp)
	// A rename between two links to one file leaves both.
	defer os.Remove(temp)
	if os.Link(source, temp) != nil {
		if err := copyFile(source, temp); err != nil {
			return DiskError(err, target)
		}
	}
	return os.Rename(temp, target)
}

func copyFile(source, target string) error {
	if err := CheckSpace(filepath.Dir(target), sizeOf(source)); err != nil {
		return err
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Sync(), out.Close())
}

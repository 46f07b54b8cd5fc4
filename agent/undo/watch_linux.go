package undo

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A watch tells which paths have been touched since the last scan. The kernel
// queues an event before the call that causes it returns, and the queue is read
// only by a scan, so there is no goroutine, no delay and no idle cost.
type watch struct {
	fd int
	// folders maps watch descriptors to paths. It is nil while fd is not open.
	folders map[int]string
	root    identity
	// exact is set when every folder was watched before the last walk began.
	exact bool
	// refused is set once the system has had no watch to give.
	refused bool
	// remote is set where another machine, with its own clock, may change files unseen.
	remote bool
	buffer []byte
}

const watched = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE |
	unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW

func (w *watch) distrust()     { w.exact = false }
func (w *watch) isLocal() bool { return !w.remote }

func (w *watch) close() {
	if w.folders != nil {
		_ = unix.Close(w.fd)
	}
	w.folders, w.exact = nil, false
}

// drain empties the queue. A path's value says whether its name was created.
func (w *watch) drain(root string) (touched map[string]bool, exact bool) {
	if w.folders == nil {
		return nil, false
	}
	touched = map[string]bool{}
	for {
		n, err := unix.Read(w.fd, w.buffer)
		if err != nil {
			return touched, w.exact && errors.Is(err, unix.EAGAIN) && identityOf(root) == w.root
		}
		for events := w.buffer[:n]; len(events) > 0; {
			descriptor, mask := int(int32(binary.NativeEndian.Uint32(events))), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := strings.TrimRight(string(events[unix.SizeofInotifyEvent:end]), "\x00")
			events = events[end:]
			if dir, ok := w.folders[descriptor]; ok && name != "" {
				path := filepath.Join(dir, name)
				touched[path] = touched[path] || mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0
			} else if ok || mask&unix.IN_Q_OVERFLOW != 0 {
				w.exact = false
			}
		}
	}
}

func identityOf(path string) identity {
	info, err := os.Lstat(path)
	if err != nil {
		return identity{}
	}
	return stampOf(info).identity()
}

// cover watches the folders of a walk that has just ended, the root first. A
// folder new to the watch may have changed since it was listed, so one more walk follows.
func (w *watch) cover(folders []string) {
	if w.remote = w.remote || !isLocalFolder(folders[0]); w.refused || w.remote {
		return
	}
	if w.folders == nil {
		var err error
		if w.fd, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err != nil {
			w.refused = true
			return
		}
		w.folders, w.buffer = map[int]string{}, make([]byte, 16<<10)
	}
	old := w.folders
	w.folders, w.root, w.exact = make(map[int]string, len(folders)), identityOf(folders[0]), true
	for _, dir := range folders {
		descriptor, err := unix.InotifyAddWatch(w.fd, dir, watched)
		if isGone(err) {
			w.exact = false
			continue
		}
		fresh := old[descriptor] != dir
		if w.remote = fresh && !isLocalFolder(dir); err != nil || w.remote || w.folders[descriptor] != "" {
			w.refused = true
			w.close()
			return
		}
		w.folders[descriptor], w.exact = dir, w.exact && !fresh
		delete(old, descriptor)
	}
	for descriptor := range old {
		_, _ = unix.InotifyRmWatch(w.fd, uint32(descriptor)) // That of a deleted folder is gone already.
	}
}

func isLocalFolder(dir string) bool {
	const zfs = 0x2fc12fc1
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return isGone(err)
	}
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

// bornBefore reports whether the file is known to be older than t, whatever its name was then.
func bornBefore(path string, t time.Time) bool {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	return err == nil && stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec > 0 && time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)).Before(t)
}

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/oa/oa/internal/subtree"
)

const (
	readRights  = ll.AccessFSExecute | ll.AccessFSReadFile
	writeRights = readRights | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym |
		ll.AccessFSRefer | ll.AccessFSResolveUnix
	// fileRights are those that the kernel accepts for something that is no folder.
	fileRights = readRights | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSResolveUnix | ll.AccessFSIoctlDev
)

// A ruleset is Landlock's list of what is allowed.
type ruleset struct {
	fd      int
	handled uint64
}

func newRuleset(abi int) (ruleset, error) {
	attr := ll.RulesetAttr{HandledAccessFS: ll.AccessFSTruncate<<1 - 1}
	if abi >= abiDeviceIoctl {
		attr.HandledAccessFS |= ll.AccessFSIoctlDev
	}
	if abi >= abiSocketPaths {
		attr.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	if abi >= abiScopes {
		attr.Scoped = ll.ScopeAbstractUnixSocket | ll.ScopeSignal
	}
	fd, err := ll.LandlockCreateRuleset(&attr, 0)
	return ruleset{fd, attr.HandledAccessFS}, err
}

func (r ruleset) allow(l *layout) error {
	l.add("/", readable)
	l.add("/dev", hidden)
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty", "shm"} {
		l.add("/dev/"+name, writable)
	}
	l.sort()
	// Many tools list the folders above the project, and Landlock cannot allow
	// that without allowing it for the hidden folders beside it.
	errs := []error{r.grant("/", ll.AccessFSReadDir), r.grant(l.Socket, ll.AccessFSResolveUnix)}
	if l.GPU {
		for _, device := range gpuDevices() {
			errs = append(errs, r.grant(device, ll.AccessFSReadFile|ll.AccessFSWriteFile|ll.AccessFSIoctlDev))
		}
		// CUDA does not start unless it can name its threads in /proc. Root could change the kernel's settings there.
		threads := "/proc"
		if os.Geteuid() == 0 {
			threads = "/proc/self/task"
		}
		errs = append(errs, r.grant(threads, ll.AccessFSWriteFile|ll.AccessFSTruncate))
	}
	for _, rule := range l.Rules {
		switch rule.Access {
		case writable:
			errs = append(errs, r.grantAround(l, rule.Path, writeRights))
		case readable, exposed, frozen:
			errs = append(errs, r.grantAround(l, rule.Path, readRights))
		}
	}
	return errors.Join(errs...)
}

// grantAround grants rights to path but for what lies under a narrower rule.
// A right always covers a whole tree, so it goes to that one's siblings instead.
func (r ruleset) grantAround(l *layout, path string, rights uint64) error {
	narrower := func(inner rule) bool {
		return subtree.Within(path, inner.Path) && (inner.Access == hidden || inner.Access == frozen && rights == writeRights)
	}
	if !slices.ContainsFunc(l.Rules, narrower) {
		return r.grant(path, rights)
	}
	if narrower(l.governing(path)) {
		return nil
	}
	var errs []error
	children, _ := os.ReadDir(path)
	for _, child := range children {
		errs = append(errs, r.grantAround(l, filepath.Join(path, child.Name()), rights))
	}
	return errors.Join(errs...)
}

// grant passes over what has vanished, and over links: their targets have rules of their own.
func (r ruleset) grant(path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return nil
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	if rights &= r.handled; rights == 0 {
		return nil
	}
	if err := ll.LandlockAddPathBeneathRule(r.fd, &ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0); err != nil {
		return fmt.Errorf("allow %s: %w", path, err)
	}
	return nil
}

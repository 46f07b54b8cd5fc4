package proc

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptsOrphans is false because macOS gives every orphan to launchd. A keeper
// finds them by their process group and their mark.
const adoptsOrphans = false

const zombie = 5

// Self returns a path that runs this program, or the version that replaced it.
func Self() (string, error) { return os.Executable() }

// becomeKeeper returns the attributes for a keeper's program.
func becomeKeeper() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

func processes() []process {
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var all []process
	for i := range rows {
		if rows[i].Proc.P_stat != zombie {
			all = append(all, fromRow(&rows[i]))
		}
	}
	return all
}

// lookup finds a living process.
func lookup(pid int) (process, bool) {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || row.Proc.P_stat == zombie {
		return process{}, false
	}
	return fromRow(row), true
}

func fromRow(row *unix.KinfoProc) process {
	return process{
		pid: int(row.Proc.P_pid), parent: int(row.Eproc.Ppid), group: int(row.Eproc.Pgid),
		started: uint64(row.Proc.P_starttime.Nano()),
	}
}

func environOf(pid int) []byte {
	argsAndEnviron, _ := unix.SysctlRaw("kern.procargs2", pid)
	return argsAndEnviron
}

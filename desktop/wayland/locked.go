//go:build linux

package wayland

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/session"
)

// lockers begin the names of programs that run exactly while they lock the screen.
var lockers = [...]string{"swaylock", "hyprlock", "waylock", "gtklock", "nlock", "shaderlock", "cthulock"}

// unlocked fails with ErrLocked.
//
// Neither ext-session-lock nor the input inhibitor can be asked about, only taken, and taking the first would lock the screen.
// So beyond what the session says of itself, the sign is a locker's process.
func (d *display) unlocked(ctx context.Context) error {
	if session.Locked(ctx, d.environ) || d.lockerRuns() {
		return screen.ErrLocked
	}
	return ctx.Err()
}

func (d *display) lockerRuns() bool {
	processes, _ := os.ReadDir("/proc")
	return slices.ContainsFunc(processes, func(p os.DirEntry) bool {
		if p.Name()[0] > '9' {
			return false
		}
		comm, _ := os.ReadFile("/proc/" + p.Name() + "/comm")
		// Nix runs a program as ".NAME-wrapped".
		name := strings.TrimPrefix(string(comm), ".")
		return slices.ContainsFunc(lockers[:], func(locker string) bool { return strings.HasPrefix(name, locker) }) && d.mayBeClient("/proc/"+p.Name())
	})
}

// mayBeClient tells this display's locker from another's. One that hides its variables counts if it is the same user's.
func (d *display) mayBeClient(process string) bool {
	status, _ := os.ReadFile(filepath.Join(process, "status"))
	if len(status) == 0 || strings.Contains(string(status), "\nState:\tZ") {
		return false
	}
	environ, err := os.ReadFile(filepath.Join(process, "environ"))
	if err == nil {
		if path, err := socketPath(strings.Split(string(environ), "\x00")); err == nil {
			its, _ := os.Stat(path)
			ours, _ := os.Stat(d.socket)
			return os.SameFile(its, ours)
		}
	}
	return strings.Contains(string(status), "\nUid:\t"+strconv.Itoa(int(d.compositor.Uid))+"\t")
}

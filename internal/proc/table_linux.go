package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptsOrphans says that the system hands a keeper its orphaned descendants.
const adoptsOrphans = true

// Self returns a path that runs this program, even after its file was replaced.
func Self() (string, error) { return "/proc/self/exe", nil }

// becomeKeeper prepares this process and returns the attributes for its program.
func becomeKeeper() *syscall.SysProcAttr {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	// Process lists would otherwise call it "exe".
	_ = os.WriteFile("/proc/self/comm", []byte("oa-keeper"), 0)
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	// Ids mean something else in another container that shares the home.
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return strings.TrimSpace(string(id)) + " " + namespace
}

func processes() []process {
	entries, _ := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := lookup(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
}

// lookup finds a living process.
func lookup(pid int) (process, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return process{}, false
	}
	// The fields after the program's name, which may itself hold spaces and brackets.
	const state, parent, group, threads, started = 0, 1, 2, 17, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	// A process whose first thread has exited shows as a zombie while the others run.
	if len(fields) <= started || fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1" {
		return process{}, false
	}
	p := process{pid: pid}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.group, _ = strconv.Atoi(fields[group])
	p.started, _ = strconv.ParseUint(fields[started], 10, 64)
	return p, true
}

func environOf(pid int) []byte {
	environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return environ
}

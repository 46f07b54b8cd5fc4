package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/subtree"
)

// hideRuntime hides /run, where the buses and container engines listen, but
// for the name resolver's settings and the programs that some systems keep there.
func (l *layout) hideRuntime(getenv func(string) string) {
	l.add(resolve("/run"), hidden)
	l.add(resolve("/mnt/wslg"), hidden)
	keep := []string{resolve("/etc/resolv.conf"), "/run/current-system", "/run/opengl-driver", "/run/media"}
	for _, dir := range filepath.SplitList(getenv("PATH")) {
		// Node's version managers link a whole installation below /run/user/ID.
		if parent := filepath.Dir(dir); subtree.Within("/run/user", parent) && strings.Count(parent, "/") > 3 {
			keep = append(keep, parent)
		}
	}
	for _, path := range keep {
		if subtree.Within("/run", path) && ondisk.Exists(path) {
			l.add(path, exposed)
		}
	}
}

// privatiseTemp puts the command's temporary folder in the place of /tmp, which
// holds other programs' sockets and is where many tools insist on writing. The
// entries of the real one that the policy or a variable points into stay
// readable. It returns the command's TMPDIR.
func (l *layout) privatiseTemp(environ []string) string {
	const tmp = "/tmp"
	if l.Temp == "" || resolve(tmp) != tmp || l.governing(tmp).Access == writable {
		return l.Temp
	}
	var wanted []string
	for _, r := range l.Rules {
		if r.Access != hidden && r.Path != l.Temp {
			wanted = append(wanted, r.Path)
		}
	}
	for _, entry := range environ {
		_, value, _ := strings.Cut(entry, "=")
		for _, path := range filepath.SplitList(value) {
			wanted = append(wanted, filepath.Clean(path))
		}
	}
	for _, path := range wanted {
		if rest, ok := strings.CutPrefix(path, tmp+"/"); ok {
			first, _, _ := strings.Cut(rest, "/")
			if top := filepath.Join(tmp, first); resolve(top) == top {
				l.add(top, exposed)
			}
		}
	}
	l.add(tmp, private)
	return tmp
}

// hideSockets covers every socket that is bound outside the writable folders,
// since a read-only mount does not stop a connection.
func (l *layout) hideSockets() {
	table, _ := os.ReadFile("/proc/net/unix")
	seen := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		_, path, named := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if !named || seen[path] {
			continue
		}
		seen[path] = true
		if path = "/" + path; !l.visibleOnly(path) {
			continue
		}
		if path = resolve(path); path != l.Socket && l.visibleOnly(path) && isSocket(path) {
			l.add(path, hidden)
		}
	}
}

// visibleOnly reports whether the command can see path and not write it.
func (l *layout) visibleOnly(path string) bool {
	a := l.governing(path).Access
	return a != hidden && a != private && a != writable && !subtree.Within("/dev", path)
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeSocket != 0
}

// gpuDevices lists the device files of this machine's GPUs.
func gpuDevices() (devices []string) {
	for _, pattern := range []string{"/dev/nvidia*", "/dev/dri/renderD*", "/dev/kfd", "/dev/dxg"} {
		found, _ := filepath.Glob(pattern)
		devices = append(devices, found...)
	}
	return devices
}

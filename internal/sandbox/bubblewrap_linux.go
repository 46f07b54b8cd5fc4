package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"slices"

	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/proc"
)

// initScript is process 1 of the sandbox, whose end ends all the others. It
// gives those left by the command a moment to finish, and otherwise reports
// them on descriptor 3.
const initScript = `"$@" 3>&-; status=$?
others() { [ $$ = 1 ] && kill -"$1" -1 2>/dev/null; }
if others 0; then
	command -p sleep 0.2
	if others TERM; then echo >&3; command -p sleep 0.2; fi
fi 2>/dev/null
exit $status`

func backends() []backend { return []backend{&bubblewrap{}, &landlock{}} }

type bubblewrap struct {
	path string
	// scoped is set when Landlock closes abstract sockets, which belong to the
	// network and so are shared with the desktop.
	scoped bool
}

func (*bubblewrap) kind() Kind { return Bubblewrap }

func (b *bubblewrap) prepare() error {
	// A project's PATH is never searched: a command could plant a bwrap on it.
	for _, name := range []string{"/usr/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap", "bwrap"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		info, err := os.Stat(path)
		// Landlock would rob a set-user-id bubblewrap of its privileges.
		b.path, b.scoped = path, err == nil && info.Mode()&os.ModeSetuid == 0 && landlockABI() >= abiScopes
		return nil
	}
	return errors.New("bwrap is not installed")
}

func (b *bubblewrap) gaps() []string {
	if b.scoped {
		return nil
	}
	return []string{"abstract sockets, such as that of an X server, stay reachable"}
}

func (b *bubblewrap) start(procs *proc.Manager, cmd *exec.Cmd, l *layout) (*Process, error) {
	reports, reporter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	l.hideRuntime(envlist.Getter(cmd.Env))
	cmd.Env = withTemp(cmd.Env, l.privatiseTemp(cmd.Env))
	l.hideSockets()
	m := &mounts{files: []*os.File{reporter}}
	defer m.close()
	m.build(l)

	args := []string{b.path, "--die-with-parent", "--unshare-pid", "--as-pid-1", "--unshare-ipc"}
	if l.Offline {
		args = append(args, "--unshare-net")
	}
	if os.Geteuid() == 0 {
		// These three let root work in a project that belongs to someone else, and undo no mount.
		args = append(args, "--cap-drop", "ALL", "--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER", "--cap-add", "CAP_CHOWN")
	}
	cmd.Args = slices.Concat(args, m.args, []string{"--chdir", cmd.Dir, "--", "/bin/sh", "-c", initScript, "sh", cmd.Path}, cmd.Args[1:])
	cmd.Path, cmd.ExtraFiles = b.path, m.files
	var confine func() error
	if b.scoped {
		confine = closeAbstractSockets
	}
	child, err := procs.StartContained(cmd, confine)
	if err != nil {
		return nil, errors.Join(err, reports.Close())
	}
	return &Process{Child: child, stragglers: func() bool {
		defer reports.Close()
		n, _ := reports.Read(make([]byte, 1))
		return n > 0
	}}, nil
}

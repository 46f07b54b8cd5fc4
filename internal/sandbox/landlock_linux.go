package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/proc"
)

// The versions of Landlock that brought what the sandbox uses.
const (
	abiTruncate    = 3
	abiDeviceIoctl = 5
	abiScopes      = 6
	abiSocketPaths = 9
)

const confineFlag = "-oa.landlock"

func landlockABI() int {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return abi
}

// landlock runs this program again, which confines itself and becomes the command.
type landlock struct{}

func (*landlock) kind() Kind { return Landlock }

func (*landlock) prepare() error {
	// Earlier versions let a command empty any of the owner's files.
	if landlockABI() < abiTruncate {
		return errors.New("it needs Linux 6.2 or later with Landlock enabled")
	}
	return nil
}

func (*landlock) gaps() []string {
	gaps := []string{"changes to git's hooks and configuration are put back only when the command ends"}
	if landlockABI() < abiSocketPaths {
		gaps = append(gaps, "the session bus and other local sockets stay reachable")
	}
	if landlockABI() < abiScopes {
		gaps = append(gaps, "commands can signal your other programs")
	}
	return gaps
}

func (*landlock) start(procs *proc.Manager, cmd *exec.Cmd, l *layout) (*Process, error) {
	self, err := proc.Self()
	if err != nil {
		return nil, err
	}
	l.hideRuntime(envlist.Getter(cmd.Env))
	encoded, err := json.Marshal(l)
	if err != nil {
		return nil, err
	}
	cmd.Args = append([]string{"oa-sandbox", confineFlag, string(encoded), cmd.Path}, cmd.Args...)
	cmd.Path, cmd.Env = self, withTemp(cmd.Env, l.Temp)
	child, err := procs.Start(cmd)
	return &Process{Child: child}, err
}

// Main takes over, and never returns, when this process was started to confine
// a command. Call it after proc.Main in main and in TestMain.
func Main() {
	// oa-sandbox -oa.landlock LAYOUT PATH ARGV0 ARG...
	if len(os.Args) < 5 || os.Args[1] != confineFlag {
		return
	}
	// Each restriction applies to one thread, which is the one that exec keeps.
	runtime.LockOSThread()
	var l layout
	err := json.Unmarshal([]byte(os.Args[2]), &l)
	if err == nil {
		err = confine(&l)
	}
	if err == nil {
		err = syscall.Exec(os.Args[3], os.Args[4:], os.Environ())
	}
	fmt.Fprintf(os.Stderr, "oa: start %s in the sandbox: %v\n", os.Args[3], err)
	os.Exit(126)
}

func confine(l *layout) error {
	rules, err := newRuleset(landlockABI())
	if err != nil {
		return err
	}
	if err := errors.Join(rules.allow(l), restrictThread(rules.fd), dropCapabilities()); err != nil || !l.Offline {
		return err
	}
	return forbidNetwork()
}

// closeAbstractSockets restricts the calling thread in nothing else, so that
// bubblewrap may still mount.
func closeAbstractSockets() error {
	fd, err := ll.LandlockCreateRuleset(&ll.RulesetAttr{Scoped: ll.ScopeAbstractUnixSocket}, 0)
	if err != nil {
		return err
	}
	return restrictThread(fd)
}

func restrictThread(ruleset int) error {
	defer unix.Close(ruleset)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return ll.LandlockRestrictSelf(ruleset, 0)
}

// dropCapabilities leaves root only the right to work in another user's project.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept := sets[0].Permitted & (1 << unix.CAP_DAC_OVERRIDE)
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&header, &sets[0])
}

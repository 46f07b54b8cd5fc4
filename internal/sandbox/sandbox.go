// Package sandbox runs a command so that the operating system keeps it to a
// Policy: it writes only where the policy says, reads nothing hidden, leaves
// git's hooks and configuration alone, and reaches no service of the desktop.
// It uses bubblewrap, else Landlock, and Seatbelt on macOS.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/proc"
)

// A Kind is a mechanism of isolation.
type Kind string

// Auto is only a preference: the strongest kind that works.
const (
	Auto       Kind = "auto"
	Bubblewrap Kind = "bubblewrap"
	Landlock   Kind = "landlock"
	Seatbelt   Kind = "seatbelt"
	None       Kind = "none"
)

const probeTimeout = 20 * time.Second

// ErrUnavailable is returned by Start when the Kind is None.
var ErrUnavailable = errors.New("no sandbox works here; run `oa doctor` for the repair")

// Options configure a Sandbox.
type Options struct {
	// Prefer picks the mechanism; "" is Auto. One that does not work gives
	// None, and never silently a weaker one.
	Prefer Kind
	// Socket is the daemon's socket. It stays reachable, also inside a hidden folder.
	Socket string
	// Protected lists folders that no command may write even if a variable
	// names them as a cache: oa's own engines and models.
	Protected []string
}

// A backend is one mechanism.
type backend interface {
	kind() Kind
	// prepare finds what the mechanism needs.
	prepare() error
	start(procs *proc.Manager, cmd *exec.Cmd, l *layout) (*Process, error)
	// gaps lists the promises that it cannot keep on this system.
	gaps() []string
}

// A Sandbox starts confined commands. It probes the system once, on first use.
type Sandbox struct {
	procs   *proc.Manager
	options Options
	choice  atomic.Pointer[choice]
}

// A choice is what a preference has come to.
type choice struct {
	prefer  Kind
	probe   sync.Once
	backend backend
	// failures says why each stronger mechanism was passed over.
	failures []string
}

// New returns a Sandbox whose commands are children of procs.
func New(procs *proc.Manager, options Options) (*Sandbox, error) {
	if options.Prefer == "" {
		options.Prefer = Auto
	}
	if !slices.Contains([]Kind{Auto, Bubblewrap, Landlock, Seatbelt, None}, options.Prefer) {
		return nil, fmt.Errorf("unknown sandbox %q; use auto, bubblewrap, landlock, seatbelt or none", options.Prefer)
	}
	s := &Sandbox{procs: procs, options: options}
	s.Prefer(options.Prefer)
	return s, nil
}

// Prefer replaces Options.Prefer. Commands that run stay as they are. The caller sees to it that no
// command is between being judged, which goes by Kind, and being started.
func (s *Sandbox) Prefer(kind Kind) {
	if now := s.choice.Load(); now == nil || now.prefer != kind {
		s.choice.Store(&choice{prefer: kind})
	}
}

// Preferred returns the preference that is in force.
func (s *Sandbox) Preferred() Kind { return s.choice.Load().prefer }

// Kind returns the mechanism in use. With None, commands are not confined.
func (s *Sandbox) Kind() Kind { return s.chosen().kind() }

func (c *choice) kind() Kind {
	if c.backend == nil {
		return None
	}
	return c.backend.kind()
}

func (s *Sandbox) chosen() *choice {
	c := s.choice.Load()
	c.probe.Do(func() {
		for _, b := range backends() {
			if c.prefer != Auto && c.prefer != b.kind() {
				continue
			}
			if err := s.try(b); err != nil {
				c.failures = append(c.failures, fmt.Sprintf("%s: %v", b.kind(), err))
				continue
			}
			c.backend = b
			return
		}
	})
	return c
}

// try runs a real command, since an installed bubblewrap may be forbidden its namespaces.
func (s *Sandbox) try(b backend) error {
	if err := b.prepare(); err != nil {
		return err
	}
	output := &proc.Tail{}
	cmd := exec.Command("/bin/sh", "-c", ":")
	cmd.Dir, cmd.Env, cmd.Stderr = string(os.PathSeparator), []string{}, output
	p, err := b.start(s.procs, cmd, s.layOut(Policy{}, nil))
	if err != nil {
		return err
	}
	defer time.AfterFunc(probeTimeout, func() { p.Stop(0) }).Stop()
	if err := p.Finish().Err; err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// Start runs cmd under the policy, as proc.Manager.Start does. cmd.Env must be
// set and cmd.ExtraFiles must not. The caller must call Finish.
func (s *Sandbox) Start(cmd *exec.Cmd, policy Policy) (*Process, error) {
	c := s.chosen()
	if c.kind() == None {
		return nil, ErrUnavailable
	}
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	l := s.layOut(policy, cmd.Env)
	if cache := cmp.Or(l.cache, l.Temp); policy.Confined && cache != "" {
		cmd.Env = withOwnCaches(cmd.Env, cache, policy.Offline)
	}
	guard := guardGit(l, c.kind())
	p, err := c.backend.start(s.procs, cmd, l)
	if err != nil {
		guard.release()
		return nil, fmt.Errorf("start the %s sandbox: %w", c.kind(), err)
	}
	p.guard = guard
	return p, nil
}

// A Process is a running command. One that wraps a bare Child is unconfined.
type Process struct {
	*proc.Child
	// stragglers, where set, answers in place of the Child.
	stragglers func() bool
	guard      gitGuard
}

// An Outcome is how a command ended.
type Outcome struct {
	// Err is a *proc.ExitError if the command failed.
	Err error
	// Stragglers is set if it left processes behind. They were ended.
	Stragglers bool
	// Reverted lists the git hooks and settings that it changed. They were put back.
	Reverted []string
}

// Finish waits for the command and undoes what it did to git's control files. Call it once.
func (p *Process) Finish() Outcome {
	outcome := Outcome{Err: p.Wait(), Stragglers: p.LeftStragglers()}
	if p.stragglers != nil {
		outcome.Stragglers = p.stragglers()
	}
	outcome.Reverted = p.guard.restore()
	return outcome
}

// withTemp points the usual variables at the private temporary folder.
func withTemp(environ []string, dir string) []string {
	if dir == "" {
		return environ
	}
	return append(slices.Clip(environ), "TMPDIR="+dir, "TMP="+dir, "TEMP="+dir)
}

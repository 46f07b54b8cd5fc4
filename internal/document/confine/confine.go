// Package confine runs the programs that parse strangers' files. One gets the file on its standard input, a bare
// environment, a limit on its time, memory and output, and, where there is a sandbox, neither the network nor the owner's files.
package confine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

const (
	// limits allows 2 GiB, and the processor's seconds in $0. macOS takes no limit on memory, and the program then runs without.
	limits = `{ ulimit -v 2097152; ulimit -c 0; ulimit -S -t "$0"; } 2>/dev/null; exec "$@"`
	// outOfTime is the exit status after SIGXCPU.
	outOfTime = 128 + 24
	// slowdown is how much longer than its own time a program may take on a busy machine.
	slowdown = 6
)

// The limits that a program can meet.
var (
	ErrTooSlow       = errors.New("it takes too long")
	ErrTooMuchOutput = errors.New("it gives too much output")
)

// A Runner starts programs for one caller.
type Runner struct {
	Children *proc.Manager
	// Sandbox may be nil.
	Sandbox *sandbox.Sandbox
	Getenv  func(string) string
	// Hidden lists folders to hide beside the home, the temporary folder and the credentials.
	Hidden []string
	// Trials, unless nil, remembers which programs start in the sandbox.
	Trials *sync.Map
}

// A Job is one run of a program that takes -v.
type Job struct {
	Program string
	Args    []string
	Input   io.Reader
	// Time is that of the processor, so that a file is not refused because the machine is busy.
	Time      time.Duration
	MaxOutput int
}

// Run returns what the program wrote, and the end of its complaints. A failure wraps a limit's error or a *proc.ExitError.
func (r Runner) Run(ctx context.Context, job Job) (output []byte, said string, err error) {
	// Its link may lie in a hidden folder.
	program, _ := filepath.EvalSymlinks(job.Program)
	job.Program = cmp.Or(program, job.Program)
	return r.run(ctx, job, r.canConfine(job.Program))
}

// canConfine is false where a program cannot start in the sandbox, as a snap cannot. That is tried with no file, so that none can cause it.
func (r Runner) canConfine(program string) bool {
	if r.Sandbox == nil || r.Sandbox.Kind() == sandbox.None {
		return false
	}
	if r.Trials != nil {
		if _, passed := r.Trials.Load(program); passed {
			return true
		}
	}
	_, _, err := r.run(context.Background(), Job{Program: program, Args: []string{"-v"}, Time: 5 * time.Second, MaxOutput: 1 << 16}, true)
	if err == nil && r.Trials != nil {
		r.Trials.Store(program, true)
	}
	// A busy machine is no reason to do without.
	return err == nil || errors.Is(err, ErrTooSlow)
}

func (r Runner) run(ctx context.Context, job Job, confined bool) ([]byte, string, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(slowdown*job.Time, func() { stop(ErrTooSlow) }).Stop()

	cmd := exec.Command(job.Program, job.Args...)
	if runtime.GOOS != "windows" {
		cmd = exec.Command("/bin/sh", slices.Concat([]string{"-c", limits, strconv.Itoa(int(job.Time/time.Second) + 1), job.Program}, job.Args)...)
	}
	output, said := &bounded{left: job.MaxOutput, full: func() { stop(ErrTooMuchOutput) }}, new(proc.Tail)
	cmd.Dir, cmd.Env = filepath.Dir(cmd.Path), r.environ()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = job.Input, output, said
	var process *sandbox.Process
	var err error
	if confined {
		process, err = r.Sandbox.Start(cmd, r.policy(job.Program))
	} else {
		process = new(sandbox.Process)
		process.Child, err = r.Children.Start(cmd)
	}
	if err != nil {
		return nil, "", fmt.Errorf("start %s: %w", filepath.Base(job.Program), err)
	}
	spare := context.AfterFunc(ctx, func() { process.Stop(0) })
	err = process.Finish().Err
	if spare(); ctx.Err() != nil {
		return nil, said.String(), context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*proc.ExitError](err); ok && exit.Code == outOfTime {
		err = ErrTooSlow
	}
	return output.kept.Bytes(), said.String(), err
}

// environ has only what a program needs to start. Tesseract's threads spin, and cost more than they save.
func (r Runner) environ() []string {
	environ := []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "OMP_THREAD_LIMIT=1"}
	for _, name := range []string{"SystemRoot", "TESSDATA_PREFIX"} {
		if value := r.Getenv(name); value != "" {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}

// policy shows the program with the libraries and data of its prefix, wherever that lies.
func (r Runner) policy(program string) sandbox.Policy {
	read := []string{program, r.Getenv("TESSDATA_PREFIX")}
	for _, below := range []string{"lib", "fonts", "etc/fonts", "share/poppler", "share/tessdata"} {
		read = append(read, filepath.Join(program, "../..", below))
	}
	// A service's home may be the root.
	folders := slices.DeleteFunc([]string{r.Getenv("HOME"), "/tmp", os.TempDir()}, func(dir string) bool { return dir == "/" })
	return sandbox.Policy{
		Hidden:  slices.Concat(r.Hidden, folders, sandbox.Credentials(r.Getenv), sandbox.Services(r.Getenv)),
		Read:    slices.DeleteFunc(read, func(path string) bool { return !ondisk.Exists(path) }),
		Offline: true, NoSocket: true,
	}
}

type bounded struct {
	kept bytes.Buffer
	left int
	full func()
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.left -= len(p); b.left < 0 {
		b.full()
		return len(p), nil
	}
	return b.kept.Write(p)
}

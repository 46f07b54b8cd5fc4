package audio

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/oa/oa/internal/sandbox"
)

// A Decoder is ffmpeg, and the sandbox that it runs in, if any.
type Decoder struct {
	ffmpeg string
	box    *sandbox.Sandbox
	// getenv tells where the user's home and credentials are.
	getenv func(string) string
}

// Confine returns a Decoder for strangers' files. It runs ffmpeg as it is where there is no sandbox, or where ffmpeg
// cannot start in one, as a snap cannot. That is tried with no recording, so that none can cause it.
func Confine(box *sandbox.Sandbox, ffmpeg string) Decoder { return ConfineFor(os.Getenv, box, ffmpeg) }

// ConfineFor is Confine in a process whose own environment is not the user's.
func ConfineFor(getenv func(string) string, box *sandbox.Sandbox, ffmpeg string) Decoder {
	d := Decoder{ffmpeg, box, getenv}
	wait, err := d.start(context.Background(), d.command("-version"), "")
	if err != nil || wait() != nil {
		d.box = nil
	}
	return d
}

func (d Decoder) command(args ...string) *exec.Cmd {
	cmd := exec.Command(d.ffmpeg, args...)
	cmd.Env = []string{"AV_LOG_FORCE_NOCOLOR=1"}
	// Of the user's variables it gets only those that it needs to start.
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SystemRoot"} {
		if value := os.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// start runs cmd until ctx ends, and lets it read the recording.
func (d Decoder) start(ctx context.Context, cmd *exec.Cmd, recording string) (func() error, error) {
	var wait func() error
	var kill func()
	if d.box == nil {
		if err := cmd.Start(); err != nil {
			return nil, err
		}
		wait, kill = cmd.Wait, func() { _ = cmd.Process.Kill() }
	} else {
		// The program's own link may lie in the hidden home.
		program, _ := filepath.EvalSymlinks(cmd.Path)
		cmd.Path, cmd.Dir = cmp.Or(program, cmd.Path), "/"
		process, err := d.box.Start(cmd, policyFor(d.getenv, cmd.Path, recording))
		if err != nil {
			return nil, err
		}
		wait, kill = func() error { return process.Finish().Err }, func() { process.Stop(0) }
	}
	spare := context.AfterFunc(ctx, kill)
	return func() error {
		defer spare()
		return wait()
	}, nil
}

// policyFor shows nothing of the user's home but the recording, and ffmpeg with the libraries of its prefix.
func policyFor(getenv func(string) string, program, recording string) sandbox.Policy {
	// Each socket in a visible folder is covered by itself, and bubblewrap fails if one goes meanwhile, as temporary ones do.
	folders := []string{getenv("HOME"), getenv("OA_HOME"), "/tmp", os.TempDir()}
	return sandbox.Policy{
		Hidden:  slices.Concat(folders, sandbox.Credentials(getenv), sandbox.Services(getenv)),
		Read:    []string{recording, program, filepath.Join(program, "../../lib")},
		Offline: true, NoSocket: true,
	}
}

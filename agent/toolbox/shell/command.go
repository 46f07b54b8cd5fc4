package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/sandbox"
)

// maxInlineCommand is below the system's limit on one argument. A longer command goes through a file.
func maxInlineCommand() int {
	if runtime.GOOS == "windows" {
		return 8000
	}
	return 120_000
}

type shellArgs struct {
	Command     string  `json:"command" alias:"cmd,script,code"`
	Timeout     float64 `json:"timeout,omitempty" desc:"Seconds" alias:"timeout_seconds,timeout_s"`
	Unsandboxed bool    `json:"unsandboxed,omitempty" desc:"Only after a denial"`
}

func (a shellArgs) Access(*tool.Env) (tool.Access, error) {
	switch {
	case strings.TrimSpace(a.Command) == "":
		return tool.Access{}, errors.New(`command is empty; give one, such as {"command":"ls"}`)
	case strings.ContainsRune(a.Command, 0):
		return tool.Access{}, errors.New(`command holds a NUL byte; write it as printf '\0'`)
	}
	_, err := timeLimit(a.Timeout)
	return tool.Access{Command: a.Command, Unsandboxed: a.Unsandboxed, Network: needsNetwork(a.Command)}, err
}

func shellDoc() string {
	if runtime.GOOS == "windows" {
		return "Run a command in the project (Git Bash, else PowerShell)."
	}
	return "Run a bash command in the project."
}

func (b *Toolbox) shell(ctx context.Context, env *tool.Env, args shellArgs) (tool.Result, error) {
	timeout, err := timeLimit(args.Timeout)
	if err != nil {
		return tool.Result{}, err
	}
	j, err := b.shellJob(env, args.Command, args.Unsandboxed)
	if err != nil {
		return tool.Result{}, err
	}
	j.takeStreams(ctx, env)
	run, err := b.run(ctx, j, cmp.Or(env.CommandTime, timeout))
	if err != nil {
		return tool.Result{}, err
	}
	notes := explain(env, args.Command, &run, j.policy)
	if run.TimedOut {
		notes = append(notes, fmt.Sprintf("Raise timeout (at most %g), or use background_run for a command that keeps running.", maxTimeout.Seconds()))
	}
	if j.policy != nil && j.policy.Offline && missedNetwork(args.Command, &run) {
		notes = []string{askForNetwork(ctx, env, args.Command)}
	}
	result := run.result(notes...)
	result.Untrusted = strangerIn(args.Command)
	return result, nil
}

// projectJob returns a job, still without its argv, that may change the project.
func (b *Toolbox) projectJob(env *tool.Env) (job, error) {
	policy := b.projectPolicy(env)
	if err := os.MkdirAll(policy.Temp, 0o700); err != nil {
		return job{}, fmt.Errorf("create the command's temporary folder: %w; free some disk space", err)
	}
	return job{dir: env.Dir, environ: env.Environ, policy: b.confined(policy)}, nil
}

func (b *Toolbox) projectPolicy(env *tool.Env) sandbox.Policy {
	policy := sandbox.Policy{
		Write: workspace(env), Hidden: hiddenPaths(env), Temp: b.scratch.sessionDir(env.Session), Caches: true,
		Offline: env.Offline != nil && env.Offline(),
	}
	if env.Confined {
		policy.Read, policy.Write, policy.Caches, policy.Confined = policy.Write, nil, false, true
		if env.Writable != "" {
			policy.Write = []string{env.Writable}
		}
	}
	return policy
}

func (b *Toolbox) shellJob(env *tool.Env, command string, unsandboxed bool) (job, error) {
	j, err := b.projectJob(env)
	if err != nil {
		return j, err
	}
	if unsandboxed {
		j.policy, j.environ = nil, b.unsandboxedEnviron(env)
	}
	sh, err := findShell(env)
	if err != nil {
		return j, err
	}
	// Sandboxed commands can write the temporary folder, so an approved command never passes through it.
	if len(command) <= maxInlineCommand() || unsandboxed {
		j.argv = slices.Concat(sh.inline, []string{command})
		return j, nil
	}
	script, err := os.CreateTemp(b.scratch.sessionDir(env.Session), "command-*"+sh.extension)
	if err != nil {
		return j, fmt.Errorf("save the long command: %w", err)
	}
	_, err = script.WriteString(command)
	j.argv = slices.Concat(sh.fromFile, []string{script.Name()})
	return j, errors.Join(err, script.Close())
}

// An interpreter is a shell, with the arguments that come before a command or a file.
type interpreter struct {
	inline, fromFile []string
	extension        string
}

func findShell(env *tool.Env) (interpreter, error) {
	dirs := trustedPath(env)
	if runtime.GOOS != "windows" {
		dirs = append(dirs, "/bin", "/usr/bin")
	}
	path := findBash(dirs)
	if path == "" && runtime.GOOS != "windows" {
		path = lookPath(dirs, "sh")
	}
	if path != "" {
		return interpreter{[]string{path, "-c"}, []string{path}, ".sh"}, nil
	}
	if path = lookPath(dirs, "pwsh", "powershell"); path != "" {
		return interpreter{
			[]string{path, "-NoProfile", "-NonInteractive", "-Command"},
			[]string{path, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"}, ".ps1",
		}, nil
	}
	return interpreter{}, errors.New("no shell is on PATH; install bash (on Windows, Git for Windows)")
}

func findBash(dirs []string) string {
	if runtime.GOOS != "windows" {
		return lookPath(dirs, "bash")
	}
	// The bash.exe on a Windows PATH starts WSL, which sees other files and programs.
	git := lookPath(dirs, "git")
	if git == "" {
		return ""
	}
	return lookPath([]string{filepath.Join(git, "..", "..", "bin"), filepath.Join(git, "..", "..", "..", "bin")}, "bash")
}

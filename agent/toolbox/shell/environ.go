package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/internal/subtree"
)

// unattended tells programs that nobody will answer a prompt, leave a pager or see a colour.
const unattended = `TERM=dumb NO_COLOR=1 CLICOLOR=0 FORCE_COLOR=0 PAGER=cat GIT_PAGER=cat MANPAGER=cat AWS_PAGER=
GIT_TERMINAL_PROMPT=0 GCM_INTERACTIVE=never GH_PROMPT_DISABLED=1 GIT_EDITOR=true GIT_SEQUENCE_EDITOR=true
EDITOR=false VISUAL=false SSH_ASKPASS_REQUIRE=never DEBIAN_FRONTEND=noninteractive PIP_NO_INPUT=1 PYTHONUNBUFFERED=1
npm_config_update_notifier=false`

func loginEnviron(env *tool.Env) []string {
	if env.LoginEnviron == nil {
		return env.Environ
	}
	return env.LoginEnviron
}

// searchPath returns the absolute folders of a client's PATH. The daemon's own is of no use.
func searchPath(environ []string) []string {
	return slices.DeleteFunc(filepath.SplitList(envlist.Get(environ, "PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// trustedPath is searchPath without the conversation's folders, in which a command could plant a program.
func trustedPath(env *tool.Env) []string {
	return subtree.OutOfReach(searchPath(env.Environ), func(path string) bool { return withinAny(workspace(env), path) })
}

// unsandboxedEnviron is the login environment with a PATH on which no sandboxed
// command can have put a program, so that leave to run git is leave to run the owner's git.
func (b *Toolbox) unsandboxedEnviron(env *tool.Env) []string {
	login := loginEnviron(env)
	dirs := subtree.OutOfReach(searchPath(login), b.box.MayWrite(b.projectPolicy(env), env.Environ))
	// To a shell, an empty PATH means the working folder.
	if len(dirs) == 0 {
		dirs = []string{"/usr/bin", "/bin"}
	}
	return append(slices.Clip(login), "PATH="+strings.Join(dirs, string(filepath.ListSeparator)))
}

// lookPath returns the first of the programs that is in one of dirs, or "".
func lookPath(dirs []string, names ...string) string {
	for _, name := range names {
		for _, dir := range dirs {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return path
			}
		}
	}
	return ""
}

// workspace lists the folders that a conversation may change.
func workspace(env *tool.Env) []string { return append([]string{env.Project}, env.Shared...) }

// hiddenPaths lists all that a sandboxed command may not reach.
func hiddenPaths(env *tool.Env) []string {
	return slices.Concat(env.Hidden, sandbox.Services(envlist.Getter(loginEnviron(env))))
}

func withinAny(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return tool.Within(root, path) })
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

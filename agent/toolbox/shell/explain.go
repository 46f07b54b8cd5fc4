package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/sandbox"
)

const (
	denialNote = "The sandbox may have denied this: commands write only to the project and $TMPDIR, and cannot reach " +
		"credentials, git's config and hooks, or system services. If it is needed, use shell(unsandboxed=true), which asks the owner."
	stragglerNote = "Processes that the command left running were ended. Use background_run, without &, to keep one running."
	confinedNote  = "The sandbox may have refused something. Only the working folder and $TMPDIR can be changed, git can only be read, and nobody can allow more."

	// denialWindow is how much of the output's end is searched for a denial.
	denialWindow = 16 << 10
	// notExecutable is the shell's status for a file that lacks its x bit, which is no denial.
	notExecutable = 126
)

// explain returns what the model should know beyond the output and the status.
func explain(env *tool.Env, command string, run *Run, policy *sandbox.Policy) []string {
	var notes []string
	if run.Stragglers && !run.stopped() {
		notes = append(notes, stragglerNote)
	}
	if policy == nil {
		return notes
	}
	end := run.Output[max(0, len(run.Output)-denialWindow):]
	switch {
	case env.Confined && (len(run.Reverted) > 0 || namesHidden(env, command) || looksDenied(end, run)):
		return append(notes, confinedNote)
	case env.Confined:
	case len(run.Reverted) > 0:
		paths := make([]string, len(run.Reverted))
		for i, path := range run.Reverted {
			paths[i] = env.Display(path)
		}
		return append(notes, "The sandbox put back "+strings.Join(paths, ", ")+
			" and kept the changed version as *.oa-rejected. To change git's config or hooks, use shell(unsandboxed=true).")
	case namesHidden(env, command) || looksDenied(end, run) || run.failed() && missesUnseenPath(env, end):
		return append(notes, denialNote)
	}
	return notes
}

func looksDenied(output string, run *Run) bool {
	if mentions(output, ": read-only file system") {
		return true
	}
	return run.failed() && run.ExitCode != notExecutable && mentions(output,
		"read-only file system", "permission denied", "operation not permitted", "device or resource busy", "erofs", "eacces",
		"no new privileges", "cannot open display", "can't open display", "connect to bus", "docker daemon",
		"authentication agent", "host key verification failed", "could not read username")
}

// namesHidden catches what fails without an error: a hidden folder looks empty.
func namesHidden(env *tool.Env, command string) bool {
	home := env.Getenv("HOME") + "/"
	return slices.ContainsFunc(pathsIn(strings.NewReplacer("~/", home, "$HOME/", home, "${HOME}/", home).Replace(command)),
		func(path string) bool { return withinAny(env.Hidden, path) && !withinAny(workspace(env), path) })
}

// missesUnseenPath reports whether a file was not found in a folder of which the sandbox has its own.
func missesUnseenPath(env *tool.Env, output string) bool {
	for line := range strings.Lines(output) {
		if !mentions(line, "no such file", "directory nonexistent", "enoent") {
			continue
		}
		for _, path := range pathsIn(line) {
			dir := filepath.Dir(path)
			outside := withinAny([]string{"/tmp", "/run", "/var/run"}, path) && (exists(path) || dir != "/tmp" && exists(dir))
			if (outside || withinAny(env.Hidden, path)) && !withinAny(workspace(env), path) {
				return true
			}
		}
	}
	return false
}

func pathsIn(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n:;,'\"`‘’()<>|&=", r) })
	return slices.DeleteFunc(words, func(word string) bool { return !filepath.IsAbs(word) })
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

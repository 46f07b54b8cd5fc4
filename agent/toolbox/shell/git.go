package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/inertgit"
	"github.com/oa/oa/internal/sandbox"
)

const (
	gitTimeout = time.Minute
	logLength  = "30"

	// inertDiff runs no program, and stays out of submodules, which have settings of their own.
	inertDiff = " --no-ext-diff --no-textconv --ignore-submodules=dirty"
)

type gitArgs struct {
	Action string `json:"action,omitempty" enum:"status,diff,log,show,branches,blame" alias:"command,operation"`
	Path   string `json:"path,omitempty" alias:"file,file_path"`
	Ref    string `json:"ref,omitempty" desc:"Commit, branch or range" alias:"commit,revision,branch"`
}

// A GitInfo is the Data of git_info.
type GitInfo struct {
	Action string `json:"action"`
	Output string `json:"output"`
}

func (a gitArgs) Access(env *tool.Env) (tool.Access, error) {
	switch {
	case strings.HasPrefix(a.Ref, "-") || filepath.IsAbs(a.Ref) || strings.HasPrefix(a.Ref, "../"):
		return tool.Access{}, fmt.Errorf("ref %q is no commit, branch or range; give one such as HEAD~1 or main..topic, or use shell for git's options", a.Ref)
	case a.Action == "blame" && a.Path == "":
		return tool.Access{}, errors.New("blame needs a file; set path")
	}
	path, err := env.Resolve(cmp.Or(a.Path, "."))
	if err != nil {
		return tool.Access{}, err
	}
	inRef, err := a.filesInRef(env)
	return tool.Access{Reads: append(inRef, path)}, err
}

func (a gitArgs) argv(path string) ([]string, error) {
	var options string
	ref := a.Ref
	switch a.Action {
	case "status", "":
		options, ref = "status --short --branch --ignore-submodules=dirty", ""
	case "diff":
		options = "diff" + inertDiff
	case "log":
		options = "log --date=short --format=%h%x20%ad%x20%an%x20%s%d --max-count=" + logLength
	case "show":
		options = "show --format=medium --stat --patch" + inertDiff
	case "blame":
		options = "blame --date=short --no-textconv"
	case "branches":
		return []string{"branch", "--all", "--verbose", "--sort=-committerdate"}, nil
	default:
		return nil, fmt.Errorf("action %q is unknown; use status, diff, log, show, branches or blame", a.Action)
	}
	argv := strings.Fields(options)
	if ref != "" {
		argv = append(argv, ref)
	}
	if argv = append(argv, "--"); a.Path != "" {
		argv = append(argv, path)
	}
	return argv, nil
}

func (b *Toolbox) gitInfo(ctx context.Context, env *tool.Env, args gitArgs) (tool.Result, error) {
	path, err := env.Resolve(cmp.Or(args.Path, "."))
	if err != nil {
		return tool.Result{}, err
	}
	git, err := b.openGit(ctx, env)
	if err != nil {
		return tool.Result{}, err
	}
	if err := args.checkNamesCommits(git); err != nil {
		return tool.Result{}, err
	}
	if args.Action == "diff" && args.Ref == "" {
		// Against HEAD, staged changes show too. Before the first commit the empty tree stands in.
		args.Ref = "HEAD"
		if head, err := git("rev-parse", "--verify", "--quiet", "HEAD"); err == nil && head.failed() {
			empty, _ := git("hash-object", "-t", "tree", "--stdin")
			args.Ref = cmp.Or(strings.TrimSpace(empty.Output), args.Ref)
		}
	}
	argv, err := args.argv(path)
	if err != nil {
		return tool.Result{}, err
	}
	withheld, err := args.unreadable(env, git, path)
	if err != nil {
		return tool.Result{}, err
	}
	var notes []string
	if len(withheld) > 0 {
		argv = excluding(argv, withheld)
		notes = append(notes, fmt.Sprintf("left out, as the permission rules keep them from being read: %.200s", strings.Join(withheld, ", ")))
	}
	run, err := git(argv...)
	if err != nil {
		return tool.Result{}, err
	}
	result := tool.Result{Output: cmp.Or(withNotes(run.Output, notes...), "Nothing to show."), Data: GitInfo{cmp.Or(args.Action, "status"), run.Output}, Failed: run.failed()}
	if result.Failed {
		result.Output = withNotes(run.Output, run.ending())
	}
	return result, nil
}

type gitRunner func(args ...string) (Run, error)

// openGit returns a function that runs git so that it changes nothing and runs
// nothing that the repository names, with or without a sandbox.
func (b *Toolbox) openGit(ctx context.Context, env *tool.Env) (gitRunner, error) {
	program := lookPath(trustedPath(env), "git")
	if program == "" {
		return nil, errors.New("git is not on PATH; install it")
	}
	j, err := b.projectJob(env)
	if err != nil {
		return nil, err
	}
	if j.policy != nil {
		j.policy = &sandbox.Policy{Read: workspace(env), Hidden: j.policy.Hidden, Temp: j.policy.Temp, Offline: true, NoSocket: true}
	}
	// GIT_CONFIG would make `git config` list another file than the one in force.
	j.environ = slices.DeleteFunc(slices.Concat(j.environ, inertgit.Variables(), []string{"OA_EMPTY="}),
		func(entry string) bool { return strings.HasPrefix(entry, "GIT_CONFIG=") })
	prefix := append([]string{program}, inertgit.Options()...)
	git := func(args ...string) (Run, error) {
		j.argv = slices.Concat(prefix, args)
		return b.run(ctx, j, gitTimeout)
	}

	config, err := git("config", "--list", "--name-only", "--show-scope")
	switch {
	case err != nil:
		return nil, err
	case config.failed() || config.Truncated:
		return nil, fmt.Errorf("read git's configuration: %.500s", withNotes(config.Output, config.ending()))
	case !strings.Contains("\n"+config.Output, "\nlocal\t"):
		return nil, fmt.Errorf("%s is not in a git repository that git trusts; create one with `git init`, or see what `git status` says", env.Dir)
	}
	for _, key := range localFilters(config.raw) {
		// Unlike -c, this form takes a name that holds "=".
		prefix = append(prefix, "--config-env="+key+"=OA_EMPTY")
	}
	return git, nil
}

// localFilters lists the settings of the repository's own filters, which run on
// every comparison with the working tree. The owner's, such as Git LFS, stay on.
func localFilters(config string) []string {
	var keys []string
	for line := range strings.Lines(config) {
		scope, key, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if (scope == "local" || scope == "worktree") && strings.HasPrefix(key, "filter.") {
			keys = append(keys, key)
		}
	}
	return keys
}

// Package training prepares a project for experiments on a model: a uv environment and, where there is none, a training project.
//
// It replaces no file. Only uv and Python are installed outside the sandbox, by the client; the packages come in by sandboxed
// commands with the caller's own rights, since installing them can run the project's code.
package training

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/ondisk"
)

// stepTime allows for the gigabytes of CUDA on a slow line.
const stepTime = time.Hour

// prepared is what a set-up did.
type prepared struct {
	Written []string
	// Found names the file for whose sake no training project was written.
	Found string
	// Device is what a short training ran on, and Corpus what it learned from.
	Device string
	Corpus string
	// Unlinked are the folders that runs need, and that worktree.links leaves out.
	Unlinked []string
}

// Setup returns the action of that name, for /autoresearch and its tool.
func Setup(d desk.Desk) func(ctx context.Context, c *feature.Caller, args string) (string, error) {
	return func(ctx context.Context, c *feature.Caller, args string) (string, error) {
		if strings.TrimSpace(args) != "" {
			return "", feature.Usagef("setup takes no arguments; to train on your own text, put .txt files in data/ first")
		}
		maker, err := d.MakerOf(ctx)
		if err != nil {
			return "", err
		}
		redactor, err := c.Redactor()
		if err != nil {
			return "", err
		}
		program, err := installer(c).Find(ctx, uv(c.Settings))
		if err != nil {
			return "", &feature.NeedsSetup{Feature: featureName, Job: uvJob, Cause: err}
		}
		s := setup{desk: d, place: desk.Place{Maker: maker, Origin: desk.Starter, Dir: c.Project.Root, Web: true}, uv: program, nvidia: hasNVIDIA()}
		s.environ = slices.DeleteFunc(slices.Clone(c.Environ), func(entry string) bool {
			return !strings.HasPrefix(entry, "UV_") || redactor.Redact(entry) != entry
		})
		p, err := s.run(ctx, worktree.Links.Get(c.Settings))
		if err != nil {
			return "", err
		}
		return p.text(s.nvidia), nil
	}
}

// hasNVIDIA looks for the driver of Linux, or that of WSL. JAX has no CUDA build for other systems.
func hasNVIDIA() bool {
	return ondisk.Exists("/proc/driver/nvidia/version") || ondisk.Exists("/usr/lib/wsl/lib/libcuda.so.1")
}

// A setup is one call's work.
type setup struct {
	desk  desk.Worker
	place desk.Place
	uv    string
	// environ holds the caller's settings for uv, such as their index.
	environ []string
	nvidia  bool
}

func (s setup) run(ctx context.Context, links []string) (p prepared, err error) {
	root, err := os.OpenRoot(s.place.Dir)
	if err != nil {
		return p, err
	}
	defer root.Close()
	p = prepared{Found: ownersWork(root)}
	for _, folder := range []string{".venv", "data"} {
		if !slices.ContainsFunc(links, func(link string) bool { return filepath.Clean(link) == folder }) && (folder == ".venv" || p.Found == "" || has(root, folder)) {
			p.Unlinked = append(p.Unlinked, folder)
		}
	}
	// The sandbox opens uv's cache only where it finds uv on PATH, which oa's own copy is not.
	if exit, err := s.exec(ctx, `cache=$("$UV" cache dir) && mkdir -p "$cache" && `+canWrite(`"$cache"`), false); err != nil {
		return p, err
	} else if exit.Status != 0 {
		s.environ = append(slices.Clip(s.environ), "UV_NO_CACHE=1")
	}
	if p.Found != "" {
		return p, s.environment(ctx, root, false)
	}
	if err := s.probe(ctx); err != nil {
		return p, err
	}
	for _, name := range missingFiles(root) {
		if err := create(root, name); err != nil {
			return p, err
		}
		p.Written = append(p.Written, name)
	}
	if err := s.environment(ctx, root, true); err != nil {
		return p, err
	}
	said, err := s.step(ctx, "prepare the text", ".venv/bin/python -I "+harness+"/prepare.py", false)
	if p.Corpus = after(said, "corpus: "); err != nil {
		return p, err
	}
	// This also leaves the compiled Python in .venv, which runs can only read.
	said, err = s.step(ctx, "train for a moment", ".venv/bin/python -I "+harness+"/evaluate.py --smoke", true)
	p.Device = after(said, "device: ")
	return p, err
}

// probe comes before any file is written. oa writes those itself, so it first shows that the caller's own commands could have.
func (s setup) probe(ctx context.Context) error {
	exit, err := s.exec(ctx, canWrite("."), false)
	if err != nil {
		return err
	}
	if exit.Status != 0 {
		return fmt.Errorf("set-up writes to %s, which this work may not change; the user can type `/autoresearch setup` there", s.place.Dir)
	}
	if exit, err = s.exec(ctx, `"$UV" python find --no-project '`+pythonWanted+`'`, false); err != nil || exit.Status == 0 {
		return err
	}
	return &feature.NeedsSetup{Feature: featureName, Job: pythonJob, Cause: fmt.Errorf("no Python %s was found: %s", pythonWanted, ending(exit))}
}

// canWrite is a command that really writes, since `test -w` knows nothing of Landlock.
func canWrite(folder string) string { return `rmdir "$(mktemp -d ` + folder + `/.oa-probe.XXXXXX)"` }

// environment makes .venv or adds to it. It removes no package, and leaves a lock file as it is.
func (s setup) environment(ctx context.Context, root *os.Root, isStarter bool) error {
	var commands []string
	if !has(root, ".venv") && !declaresProject(root) {
		commands = append(commands, `"$UV" venv .venv`)
		if isStarter {
			commands[0] += " --python '" + pythonWanted + "'"
		}
	}
	const add = `"$UV" pip install --python .venv `
	switch {
	case declaresProject(root) && has(root, "uv.lock"):
		commands = append(commands, `"$UV" sync --inexact --frozen`)
	case declaresProject(root):
		commands = append(commands, `"$UV" sync --inexact`)
	case has(root, "requirements.txt"):
		commands = append(commands, add+"-r requirements.txt")
	}
	if isStarter && s.nvidia {
		commands = append(commands, add+packages+" 'jax[cuda12]'")
	} else if isStarter {
		commands = append(commands, add+packages)
	}
	for _, command := range commands {
		if _, err := s.step(ctx, "prepare .venv", command, false); err != nil {
			return err
		}
	}
	return nil
}

func (s setup) exec(ctx context.Context, text string, gpu bool) (desk.Exit, error) {
	exit, err := s.desk.Exec(ctx, desk.Command{
		Place: s.place, Text: strings.ReplaceAll(text, `"$UV"`, "'"+strings.ReplaceAll(s.uv, "'", `'\''`)+"'"), Timeout: stepTime, GPU: gpu,
		Env: slices.Concat(s.environ, []string{"UV_PYTHON_DOWNLOADS=never", "UV_PROJECT_ENVIRONMENT=.venv", "UV_NO_PROGRESS=1"}),
	})
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w; the user can type `/autoresearch setup` themselves", err)
	}
	return exit, err
}

// step returns the output of a command that has to succeed.
func (s setup) step(ctx context.Context, purpose, text string, gpu bool) (string, error) {
	exit, err := s.exec(ctx, text, gpu)
	if err == nil && exit.Status != 0 {
		err = fmt.Errorf("cannot %s (status %d):\n%s\nMend that and set up again; what is done so far stays", purpose, exit.Status, ending(exit))
	}
	return exit.Output, err
}

func ending(exit desk.Exit) string {
	const most = 1500
	return strings.ToValidUTF8(strings.TrimSpace(exit.Output[max(0, len(exit.Output)-most):]), "")
}

// after returns the rest of the line that holds label.
func after(output, label string) string {
	_, rest, _ := strings.Cut(output, label)
	rest, _, _ = strings.Cut(rest, "\n")
	return strings.TrimSpace(rest)
}

func (p prepared) text(nvidia bool) string {
	lines := []string{"The environment is in .venv. Runs have no network and can only read it, so have them call .venv/bin/python."}
	if len(p.Written) > 0 {
		lines = append(lines, "Wrote "+strings.Join(p.Written, ", ")+".")
	}
	if p.Found != "" {
		lines = append(lines, "The project has its own "+p.Found+", so no training project was written.")
	} else {
		lines = append(lines, "The text is "+p.Corpus+".", "A short training ran on the "+strings.ToUpper(p.Device)+".")
	}
	if nvidia && p.Device == "cpu" {
		lines = append(lines, "This machine has an NVIDIA driver that JAX could not use; `bash autoresearch.sh --smoke` shows why.")
	}
	if len(p.Unlinked) > 0 {
		lines = append(lines, "worktree.links lacks "+strings.Join(p.Unlinked, " and ")+", which runs need; add that with `oa config set`.")
	}
	return strings.Join(append(lines, "Next: /autoresearch create"), "\n")
}

package training

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/trusted"
)

const featureName = "training"

// The jobs of a NeedsSetup. A project of the owner's may want another Python, so uv can be had alone.
const uvJob, pythonJob = "uv", "python"

// pythonWanted is what project/pyproject.toml requires, and pythonOffered what is installed where none fits.
const pythonWanted, pythonOffered = ">=3.11", "3.13"

var uvURL = config.String("training.uvUrl", "https://github.com/astral-sh/uv/releases/latest/download",
	"Where uv's release archives are, for a machine with no package manager that has it.").Guarded()

// Feature is the part that runs in the client: it installs uv, and a Python if there is none.
func Feature() feature.Feature {
	return feature.Feature{
		Name: featureName, OnDemand: true, Settings: []config.Setting{uvURL}, Setup: installTools,
		Start: func(feature.Host) (feature.Parts, error) { return feature.Parts{}, nil },
	}
}

func uv(settings *config.Values) install.Program {
	p := install.Program{
		Name: "uv", Size: 25e6, Dirs: []string{"/opt/homebrew/bin"},
		Conda: "uv", Pip: "uv", Brew: "uv", Dnf: "uv", Pacman: "uv", Winget: "astral-sh.uv",
	}
	cpu := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	system := map[string]string{"linux": "unknown-linux-musl.tar.gz", "darwin": "apple-darwin.tar.gz", "windows": "pc-windows-msvc.zip"}[runtime.GOOS]
	if name := "uv-" + cpu + "-" + system; cpu != "" && system != "" {
		p.Archive = &install.Archive{BaseURL: uvURL.Get(settings), Files: []string{name}, Sums: name + ".sha256"}
	}
	return p
}

// installer looks only in folders that no task can write.
func installer(c *feature.Caller) install.Installer {
	return install.Installer{Cache: c.Home.Cache, Getenv: func(name string) string {
		if name == "PATH" {
			return trusted.Path(c)
		}
		return c.Getenv(name)
	}}
}

func installTools(ctx context.Context, c *feature.Caller, console feature.Console) error {
	in := installer(c)
	in.Confirm, in.Out, in.Terminal = console.Confirm, console.Out, console.Terminal
	program, err := in.Ensure(ctx, uv(c.Settings))
	if err != nil {
		return err
	}
	fmt.Fprintln(console.Out, "uv:", program)
	if console.Job == uvJob {
		return nil
	}
	// This is outside the sandbox, so it stays away from the project's settings and its .venv.
	python := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, program, append([]string{"--no-config", "--no-cache", "python"}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stdout = c.Home.Dir, append(os.Environ(), "PATH="+trusted.Path(c)), console.Out
		return cmd
	}
	if err := os.MkdirAll(c.Home.Dir, 0o700); err != nil || python("find", "--system", "--no-project", pythonWanted).Run() == nil {
		return err
	}
	if err := console.Confirm("Install Python " + pythonOffered + " with uv (about 30 MB to download)?"); err != nil {
		return err
	}
	get := python("install", pythonOffered)
	get.Stderr = console.Out
	if err := get.Run(); err != nil {
		return fmt.Errorf("cannot install Python with uv: %w; install Python 3.11 or newer yourself", err)
	}
	return nil
}

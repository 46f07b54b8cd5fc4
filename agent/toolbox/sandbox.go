package toolbox

import (
	"context"
	"fmt"
	"runtime"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

var sandboxKind = config.Enum("sandbox", sandbox.Auto, "What confines commands. A change counts once no task is running.",
	sandbox.Auto, sandbox.Bubblewrap, sandbox.Landlock, sandbox.Seatbelt, sandbox.None).HomeOnly()

// Sandboxed reports whether commands really run in a sandbox.
func (b *Box) Sandboxed() bool { return b.sandbox.Kind() != sandbox.None }

// TakeUpSandbox makes a changed setting count. No work may be running: the gate lets a command through
// because it will be confined, and it must not then run bare.
func (b *Box) TakeUpSandbox() { b.sandbox.Prefer(sandboxKind.Get(b.settings.Load())) }

// Notices tell a caller whose sandbox setting is not the one in force.
func (b *Box) Notices(settings *config.Values) []string {
	switch wanted, now := sandboxKind.Get(settings), b.sandbox.Preferred(); {
	case wanted == now:
		return nil
	case wanted == sandboxKind.Get(b.settings.Load()):
		return []string{fmt.Sprintf("The daemon has sandbox=%s; %s holds once no task is running.", now, wanted)}
	default:
		return []string{fmt.Sprintf("The daemon started with sandbox=%s; %s holds after `oa shutdown`.", now, wanted)}
	}
}

func (b *Box) status() feature.Status {
	if !b.Sandboxed() {
		return feature.Status{State: string(sandbox.None), Detail: "every command asks first; `oa doctor` names the repair"}
	}
	return feature.Status{Healthy: true, State: string(b.sandbox.Kind())}
}

func checkSandbox(_ context.Context, c *feature.Caller) []doctor.Finding {
	var box *sandbox.Sandbox
	children, err := proc.Open("")
	if err == nil {
		defer children.Close()
		box, err = sandbox.New(children, sandbox.Options{Prefer: sandboxKind.Get(c.Settings)})
	}
	if err != nil {
		return []doctor.Finding{{Name: "sandbox", Level: doctor.Fail, Detail: err.Error(), Repair: "run `oa setup sandbox`"}}
	}
	return box.Check()
}

// setupSandbox installs bubblewrap, the stronger of Linux's two sandboxes.
func setupSandbox(ctx context.Context, c *feature.Caller, console feature.Console) error {
	if runtime.GOOS != "linux" {
		fmt.Fprintln(console.Out, "There is no sandbox to install on this system.")
		return nil
	}
	installer := install.Installer{Cache: c.Home.Cache, Getenv: c.Getenv, Confirm: console.Confirm, Out: console.Out, Terminal: console.Terminal}
	// The system's own package, since some systems let only that copy make namespaces.
	path, err := installer.Ensure(ctx, install.Program{
		Name: "bubblewrap", Commands: []string{"bwrap"}, Size: 100_000, Apt: "bubblewrap", Dnf: "bubblewrap", Pacman: "bubblewrap",
	})
	if err == nil {
		fmt.Fprintf(console.Out, "bubblewrap is at %s.\n", path)
	}
	return err
}

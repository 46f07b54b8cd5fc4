package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/autostart"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/daemon"
)

func (a *app) serviceCommand() *cobra.Command {
	return group("service", "Have the system start oa at login, and again after a crash", a.serviceInstallCommand(),
		&cobra.Command{Use: "uninstall", Short: "Remove the service; your data stays", Args: takes(0, 0), RunE: a.uninstallService},
		&cobra.Command{Use: "status", Short: "Show what starts oa, and what stands in its way", Args: takes(0, 0), RunE: a.serviceStatus})
}

func (a *app) serviceInstallCommand() *cobra.Command {
	const keepAwakeFlag = "keep-awake"
	var options autostart.Options
	var keepAwake bool
	cmd := &cobra.Command{Use: "install", Short: "Install the service or bring it up to date, and start it", Args: takes(0, 0), RunE: func(cmd *cobra.Command, _ []string) error {
		h, err := home()
		if err != nil {
			return err
		}
		if err := a.installService(cmd.Context(), h, options); err != nil {
			return err
		}
		if cmd.Flags().Changed(keepAwakeFlag) {
			if err := daemon.Schema().Set(h.Target(), daemon.KeepAwake.Name(), strconv.FormatBool(keepAwake)); err != nil {
				return err
			}
		}
		if _, err := a.connect(cmd.Context()); err != nil {
			return fmt.Errorf("the service is installed, but oa does not start: %w", err)
		}
		_, err = a.reportService(cmd.Context(), h)
		return err
	}}
	cmd.Flags().BoolVar(&options.Boot, "boot", false, "start at boot with no login, and stay after a logout")
	cmd.Flags().BoolVar(&options.Cron, "cron", false, "use your crontab, although there is a service manager")
	cmd.Flags().BoolVar(&keepAwake, keepAwakeFlag, false, "save the setting keepAwake: no sleep on mains power while Telegram or unattended work is on")
	return cmd
}

func (a *app) installService(ctx context.Context, h config.Home, options autostart.Options) (err error) {
	if options.Program, err = autostart.Self(); err != nil {
		return err
	}
	service := autostart.For(h)
	record, err := service.Install(ctx, options)
	if err != nil {
		return err
	}
	if record.Program != options.Program {
		a.notify(options.Program + " is in a temporary folder, so the service runs a copy. After an upgrade, run `oa service install` again.")
	}
	if _, _, err := running(ctx); err == nil && service.Supervises() && !service.Running(ctx) {
		if err := service.Start(ctx); err != nil {
			a.notify("The service takes over at the next login: " + err.Error())
			return nil
		}
		a.notify("oa was running already. The service takes over as soon as that daemon has finished its work.")
	}
	return nil
}

func (a *app) uninstallService(cmd *cobra.Command, _ []string) error {
	h, err := home()
	if err != nil {
		return err
	}
	service := autostart.For(h)
	before := service.State(cmd.Context())
	found, err := service.Uninstall(cmd.Context())
	if err != nil {
		return err
	}
	if !found {
		a.notify("No service is installed for " + h.Dir + ".")
		return nil
	}
	a.notify("The service is removed.")
	if before.Boot && before.Manager == autostart.Systemd {
		a.notify("Lingering stays on, since other services may need it; `loginctl disable-linger` turns it off.")
	}
	if _, _, err := running(cmd.Context()); err == nil {
		a.notify("oa is still running; `oa shutdown` stops it.")
	} else if waiting := daemon.StatusWhenDown(h).Waiting; len(waiting) > 0 {
		a.notify("Down until oa runs again: "+inWords(waiting)+".", howToStart)
	}
	return nil
}

func (a *app) serviceStatus(cmd *cobra.Command, _ []string) error {
	h, err := home()
	if err != nil {
		return err
	}
	state, err := a.reportService(cmd.Context(), h)
	if err == nil && (!state.Installed || len(state.Faults) > 0) {
		return exitStatus(exitFailed)
	}
	return err
}

// A serviceReport is the JSON of `oa service status`.
type serviceReport struct {
	autostart.State
	Running bool `json:"running"`
	Pid     int  `json:"pid,omitempty"`
}

func (a *app) reportService(ctx context.Context, h config.Home) (autostart.State, error) {
	state := autostart.For(h).State(ctx)
	_, status, err := running(ctx)
	if err != nil && !errors.Is(err, api.ErrNotRunning) {
		return state, err
	}
	if a.asJSON {
		return state, printJSON(a.stdout, serviceReport{state, status.Running, status.Pid})
	}
	say := func(line string) { fmt.Fprintln(a.stdout, printable(line)) }
	if !state.Installed {
		say("The service is not installed; `oa service install` has oa start at every login.")
		return state, nil
	}
	say("The service is installed: " + state.String() + ".")
	if state.File != "" {
		say("  file     " + state.File)
	}
	say("  program  " + state.Program)
	if status.Running {
		say("  daemon   running as process " + strconv.Itoa(status.Pid))
	} else {
		say("  daemon   not running; `oa serve --background` starts it")
	}
	for _, fault := range state.Faults {
		say("Warning: " + fault.Detail + ". Repair: " + fault.Repair + ".")
	}
	return state, nil
}

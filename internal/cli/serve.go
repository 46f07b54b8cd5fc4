package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/autostart"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/logfile"
)

// The flags that only oa itself and an installed service give.
const (
	spawnedFlag    = "spawned"
	serviceFlag    = "service"
	serviceEnvFlag = "service-env"
)

func (a *app) serveCommand() *cobra.Command {
	var spawned, background bool
	var mode string
	var variables []string
	cmd := &cobra.Command{Use: "serve", Short: "Run the daemon in the foreground", Args: takes(0, 0), RunE: func(cmd *cobra.Command, _ []string) error {
		setenv(variables)
		h, err := home()
		if err != nil {
			return err
		}
		if mode != "" {
			return serveForSystem(cmd.Context(), h, autostart.Mode(mode))
		}
		if ignored := ignoredByServe(cmd); len(ignored) > 0 {
			a.notify("No effect on `oa serve`: " + strings.Join(ignored, ", ") +
				". Each task brings its own flags and variables; to save a value for all, use `oa config set` or oa \"/endpoint URL\".")
		}
		if background {
			return a.startInBackground(cmd.Context())
		}
		becomeDaemon(h)
		options := daemon.Options{Home: h, Getenv: os.Getenv, Foreground: !spawned, Ready: func() {
			if spawned {
				reportStart(nil)
			}
		}}
		options.HandOver = func(program string) error { return launch(context.WithoutCancel(cmd.Context()), h, program) }
		err = daemon.Run(cmd.Context(), options)
		if spawned && err != nil {
			reportStart(err)
		}
		switch {
		case err == nil, errors.Is(err, daemon.ErrRunning) && !spawned:
			return err
		case !errors.Is(err, daemon.ErrRunning):
			// The log is on stderr too, so Main has nothing more to say.
			log.Print("oa cannot serve: ", printable(err.Error()))
		}
		return exitStatus(exitOf(cmd.Context(), err))
	}}
	cmd.Flags().BoolVar(&background, "background", false, "start it as a task would, and return")
	cmd.Flags().BoolVar(&spawned, spawnedFlag, false, "")
	cmd.Flags().StringVar(&mode, serviceFlag, "", "")
	cmd.Flags().StringArrayVar(&variables, serviceEnvFlag, nil, "")
	for _, name := range []string{spawnedFlag, serviceFlag, serviceEnvFlag} {
		_ = cmd.Flags().MarkHidden(name)
	}
	return cmd
}

func becomeDaemon(h config.Home) {
	// No child of the daemon may inherit what the terminal that started it held.
	environ := daemonEnviron(h)
	os.Clearenv()
	setenv(environ)
	logfile.Capture(api.LogPath(h), daemon.Redactor(h))
}

func (a *app) startInBackground(ctx context.Context) error {
	return a.withDaemon(ctx, func(client *api.Client) error {
		status, err := client.Status(ctx)
		if err != nil {
			return err
		}
		stays := "It exits when it has had nothing to do for the linger time."
		if len(status.Waiting) > 0 {
			stays = "It stays for " + inWords(status.Waiting) + "."
		} else if h, err := home(); err == nil && autostart.For(h).Running(ctx) {
			stays = "The service runs it."
		}
		a.notify(fmt.Sprintf("oa is running as process %d. %s", status.Pid, stays))
		return nil
	})
}

// ignoredByServe lists the flags and variables that were given and belong to a task.
func ignoredByServe(cmd *cobra.Command) []string {
	var ignored []string
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != spawnedFlag && f.Name != "background" {
			ignored = append(ignored, "--"+f.Name)
		}
	})
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "OA_") && value != "" && name != "OA_HOME" && name != "OA_CACHE" && !slices.Contains(daemonVariables, name) {
			ignored = append(ignored, name)
		}
	}
	return ignored
}

// reportStart tells the client that spawned this daemon whether there is one to talk to.
func reportStart(err error) {
	var refusal *api.Error
	if err != nil && !errors.Is(err, daemon.ErrRunning) {
		refusal = &api.Error{Code: api.Failed, Message: err.Error()}
		if _, badSetting := errors.AsType[*config.Error](err); badSetting {
			refusal.Code = api.Usage
		}
	}
	// A client that has gone must not take the daemon with it. Ignoring the signal would pass on to children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	_ = json.NewEncoder(os.Stdout).Encode(refusal)
}

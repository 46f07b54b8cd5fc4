package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/feature"
)

const spawnedFlag = "spawned"

func (a *app) serveCommand() *cobra.Command {
	var spawned bool
	cmd := &cobra.Command{Use: "serve", Short: "Run the daemon in the foreground", Args: takes(0, 0), RunE: func(cmd *cobra.Command, _ []string) error {
		h, err := home()
		if err != nil {
			return err
		}
		if ignored := ignoredByServe(cmd); len(ignored) > 0 {
			a.notify("No effect on `oa serve`: " + strings.Join(ignored, ", ") +
				". Each task brings its own flags and variables; to save a value for all, use `oa config set` or oa \"/endpoint URL\".")
		}
		// No child of the daemon may inherit what the terminal that started it held.
		environ := daemonEnviron(h)
		os.Clearenv()
		for _, entry := range environ {
			name, value, _ := strings.Cut(entry, "=")
			_ = os.Setenv(name, value)
		}
		options := daemon.Options{Home: h, Getenv: os.Getenv, Foreground: !spawned, Ready: func() {
			a.notify(fmt.Sprintf("%s oa is serving %s as process %d.", time.Now().Format(time.DateTime), h.Dir, os.Getpid()))
			if spawned {
				reportStart(nil)
			}
		}}
		options.HandOver = func(program string) error { return spawn(h, program) }
		if err = daemon.Run(cmd.Context(), options); spawned && err != nil {
			reportStart(err)
		}
		return err
	}}
	cmd.Flags().BoolVar(&spawned, spawnedFlag, false, "")
	_ = cmd.Flags().MarkHidden(spawnedFlag)
	return cmd
}

// ignoredByServe lists the flags and variables that were given and belong to a task.
func ignoredByServe(cmd *cobra.Command) []string {
	var ignored []string
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != spawnedFlag {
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

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{Use: "status", Short: "Show the daemon's services and their health", Args: takes(0, 0), RunE: func(cmd *cobra.Command, _ []string) error {
		_, status, err := running(cmd.Context())
		if err != nil && !errors.Is(err, api.ErrNotRunning) {
			return err
		}
		switch {
		case a.asJSON && err != nil:
			return errors.Join(printJSON(a.stdout, api.Status{Services: []feature.Status{}}), exitStatus(exitFailed))
		case a.asJSON:
			return printJSON(a.stdout, status)
		case err != nil:
			fmt.Fprintln(a.stdout, "oa is not running. Any task starts it.")
			return exitStatus(exitFailed)
		}
		fmt.Fprintf(a.stdout, "oa %s is running as process %d, since %s.\n", status.Build.Version, status.Pid, status.Started.Local().Format(time.DateTime))
		table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		for _, s := range status.Services {
			health := "ok"
			if !s.Healthy {
				health = "NOT OK"
			}
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", s.Name, health, s.State, printable(s.Detail))
		}
		err = table.Flush()
		for _, s := range status.Interrupted {
			fmt.Fprintf(a.stdout, "Interrupted: %q. %s\n", s.Title, s.Advice())
		}
		return err
	}}
}

func (a *app) shutdownCommand() *cobra.Command {
	return &cobra.Command{Use: "shutdown", Short: "Stop the daemon, its tasks and its children", Args: takes(0, 0), RunE: func(cmd *cobra.Command, _ []string) error {
		const patience = 30 * time.Second
		client, status, err := running(cmd.Context())
		if errors.Is(err, api.ErrNotRunning) {
			a.notify("oa is not running.")
			return nil
		}
		if err == nil {
			err = client.Shutdown(cmd.Context(), api.Shutdown{})
		}
		if err != nil && !errors.Is(err, api.ErrLost) && !errors.Is(err, api.ErrNotRunning) {
			return err
		}
		h, err := home()
		if err == nil && !awaitExit(cmd.Context(), h, patience) {
			return fmt.Errorf("the daemon has not exited after %s; end process %d yourself, which loses nothing", patience, status.Pid)
		}
		return err
	}}
}

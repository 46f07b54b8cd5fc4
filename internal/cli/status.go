package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/supervise"
)

const howToStart = "`oa serve --background` starts it again, and `oa service install` does so at every login."

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{Use: "status", Short: "Show the daemon's services and their health", Args: takes(0, 0), RunE: func(cmd *cobra.Command, _ []string) error {
		_, status, err := running(cmd.Context())
		switch {
		case errors.Is(err, api.ErrNotRunning):
			return errors.Join(a.showDown(statusWhenDown()), exitStatus(exitFailed))
		case err != nil:
			return err
		case a.asJSON:
			return printJSON(a.stdout, status)
		}
		fmt.Fprintf(a.stdout, "oa %s is running as process %d, since %s.\n", status.Build.Version, status.Pid, localTime(status.Started))
		table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		for _, s := range status.Services {
			showService(table, s, status.Parts)
		}
		err = table.Flush()
		for _, s := range status.Interrupted {
			fmt.Fprintf(a.stdout, "Interrupted: %q. %s\n", s.Title, s.Advice())
		}
		return err
	}}
}

func statusWhenDown() (status api.Status) {
	if h, err := config.FindHome(os.Getenv); err == nil && !runByOA() {
		status = daemon.StatusWhenDown(h)
	}
	status.Services = []feature.Status{}
	return status
}

func (a *app) showDown(status api.Status) error {
	if a.asJSON {
		return printJSON(a.stdout, status)
	}
	if len(status.Waiting) == 0 {
		fmt.Fprintln(a.stdout, "oa is not running. Any task starts it.")
	} else {
		fmt.Fprintf(a.stdout, "oa is not running. Down until it does: %s.\n%s\n", inWords(status.Waiting), howToStart)
	}
	if stop := status.Stopped; !stop.At.IsZero() {
		fmt.Fprintf(a.stdout, "It stopped at %s: %s.\n", localTime(stop.At), printable(stop.Reason))
	} else if stop.Reason != "" {
		fmt.Fprintf(a.stdout, "It did not stop in order: %s. `oa logs` may say more.\n", printable(stop.Reason))
	}
	return nil
}

// showService gives each part a row, unless it is the service's only one and has nothing to add.
func showService(table io.Writer, s feature.Status, parts []api.Part) {
	row := func(name string, healthy bool, state, detail string) {
		health := "ok"
		if !healthy {
			health = "NOT OK"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", name, health, state, strings.Join(strings.Fields(printable(detail)), " "))
	}
	row(s.Name, s.Healthy, s.State, s.Detail)
	told := s.LastError == ""
	for _, part := range parts {
		if part.Service != s.Name || part.Name == s.Name && part.LastError == "" {
			continue
		}
		detail := failuresInWords(part.Failures)
		if !part.NextTry.IsZero() {
			detail = "next try at " + part.NextTry.Local().Format(time.TimeOnly) + "; " + detail
		}
		row("  "+part.Name, part.Healthy, string(part.State), detail)
		told = told || part.LastError == s.LastError
	}
	switch {
	case told:
	case s.Detail == s.LastError:
		fmt.Fprintf(table, "\t\t\tsince %s\n", localTime(s.LastErrorAt))
	default:
		fmt.Fprintf(table, "\t\t\t%s\n", printable(failuresInWords(s.Failures)))
	}
}

func failuresInWords(f supervise.Failures) (text string) {
	if f.Restarts > 0 {
		text = english.Plural(f.Restarts, "restart", "") + "; "
	}
	if f.LastError != "" {
		text += "last error at " + localTime(f.LastErrorAt) + ": " + f.LastError
	}
	return text
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

func inWords(names []string) string { return printable(english.WordSeries(names, "and")) }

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
		if err != nil {
			return err
		}
		if !awaitExit(cmd.Context(), h, patience) {
			return fmt.Errorf("the daemon has not exited after %s; end process %d yourself, which loses nothing", patience, status.Pid)
		}
		if status.Tasks > 0 {
			a.notify("oa has stopped, and with it " + english.Plural(status.Tasks, "running task", "") + ".")
		}
		if waiting := daemon.StatusWhenDown(h).Waiting; len(waiting) > 0 {
			a.notify("Down until oa runs again: "+inWords(waiting)+".", howToStart)
		}
		return nil
	}}
}

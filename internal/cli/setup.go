package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/local"
)

func installable() (parts []feature.Feature, names []string) {
	for _, f := range daemon.Features() {
		if f.Setup != nil {
			parts, names = append(parts, f), append(names, f.Name)
		}
	}
	return parts, names
}

func (a *app) setupCommand() *cobra.Command {
	_, names := installable()
	return &cobra.Command{
		Use: "setup [PART…]", Short: "Install what a part needs: " + strings.Join(names, ", "), ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error { return a.setup(cmd.Context(), args, "") },
	}
}

// setupNeeded installs what the daemon has asked for: a part, perhaps followed by the one job that is wanted of it.
func (a *app) setupNeeded(ctx context.Context, subject string) error {
	part, job, _ := strings.Cut(subject, " ")
	return a.setup(ctx, []string{part}, job)
}

// setup installs the named parts, or all that every user needs.
func (a *app) setup(ctx context.Context, wanted []string, job string) error {
	parts, names := installable()
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return feature.Usagef("there is no part %q; the parts are %s", name, strings.Join(names, ", "))
		}
	}
	c, err := a.caller()
	console := a.console(ctx)
	console.Job = job
	for _, part := range parts {
		switch {
		case err != nil:
		case len(wanted) == 0 && part.OnDemand:
			a.notify("`oa setup " + part.Name + "` installs " + part.Name + " too; so does its first use.")
		case len(wanted) == 0 || slices.Contains(wanted, part.Name):
			err = part.Setup(ctx, c, console)
		}
	}
	return err
}

func (a *app) modelsCommand() *cobra.Command {
	var names []string
	return group("models", "List, download and remove the models of oa's own engine",
		&cobra.Command{Use: "list", Short: "List the installed models and the catalog", Args: takes(0, 0),
			RunE: func(*cobra.Command, []string) error { return a.listModels() }},
		&cobra.Command{
			Use: "pull [NAME | ORG/REPO[:FILE] | PATH]", Short: "Install a model; with no name, the best for this machine", Args: takes(0, 1),
			ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
				for _, m := range catalog.Builtin().Models {
					names = append(names, m.Name)
				}
				return names, cobra.ShellCompDirectiveDefault
			},
			RunE: func(cmd *cobra.Command, args []string) error {
				return a.pullModel(cmd.Context(), strings.Join(args, ""))
			},
		},
		&cobra.Command{Use: "rm NAME", Short: "Delete a model from the cache", Args: takes(1, 1), RunE: func(_ *cobra.Command, args []string) error {
			h, err := home()
			if err != nil {
				return err
			}
			return local.Remove(h.Cache, args[0])
		}},
	)
}

func (a *app) pullModel(ctx context.Context, name string) error {
	c, err := a.caller()
	if err != nil {
		return err
	}
	installed, err := models.Pull(ctx, c, a.console(ctx), name)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "%s is installed. To use it: oa \"/model %s\"\n", installed.Name, installed.Name)
	if advice := installed.Advice(); advice != "" {
		a.notify(advice)
	}
	return nil
}

// A modelRow is one model as `oa models list --json` prints it.
type modelRow struct {
	Name      string `json:"name"`
	Installed bool   `json:"installed"`
	Bytes     int64  `json:"bytes"`
	Weak      bool   `json:"weak"`
}

func (a *app) listModels() error {
	h, err := home()
	if err != nil {
		return err
	}
	installed, err := local.List(h.Cache)
	if err != nil {
		return err
	}
	var rows []modelRow
	for _, m := range installed {
		rows = append(rows, modelRow{m.Name, true, m.Size, m.Weak})
	}
	for _, m := range catalog.Builtin().Models {
		if !slices.ContainsFunc(rows, func(row modelRow) bool { return row.Name == m.Name }) {
			rows = append(rows, modelRow{m.Name, false, m.Weights, m.Weak})
		}
	}
	if a.asJSON {
		return printJSON(a.stdout, rows)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		state := "in the catalog"
		if row.Installed {
			state = "installed"
		}
		if row.Weak {
			state += ", weak"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", row.Name, humanize.Bytes(uint64(row.Bytes)), state)
	}
	return table.Flush()
}

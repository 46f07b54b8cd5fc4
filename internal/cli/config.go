package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/models"
)

// A setting is one key as `oa config --json` prints it.
type setting struct {
	Key     string `json:"key"`
	Value   string `json:"value"`
	Default string `json:"default"`
	Source  string `json:"source"`
	Type    string `json:"type"`
	Doc     string `json:"description"`
}

func settingOf(item config.Item) setting {
	return setting{item.Key, item.Value, item.Default, item.Source.String(), item.Type, item.Doc}
}

func (a *app) configCommand() *cobra.Command {
	var local bool
	cmd := group("config", "Read and change settings",
		&cobra.Command{Use: "get KEY", Short: "Print the value in force here", Args: takes(1, 1), ValidArgsFunction: firstArgument(completeKeys),
			RunE: func(_ *cobra.Command, args []string) error { return a.getSetting(args[0]) }},
		&cobra.Command{Use: "list", Short: "Print every setting, and where its value comes from", Args: takes(0, 0),
			RunE: func(*cobra.Command, []string) error { return a.listSettings() }},
		&cobra.Command{Use: "set KEY VALUE", Short: "Save a value", Args: takes(2, 2), ValidArgsFunction: a.completeAssignment,
			RunE: func(_ *cobra.Command, args []string) error {
				return a.changeSetting(args[0], local, func(c *feature.Caller) error {
					return models.Save(c, c.Target(local), args[0], args[1])
				})
			}},
		&cobra.Command{Use: "unset KEY", Short: "Remove a saved value", Args: takes(1, 1), ValidArgsFunction: firstArgument(completeKeys),
			RunE: func(_ *cobra.Command, args []string) error {
				return a.changeSetting(args[0], local, func(c *feature.Caller) error { return c.Schema.Unset(c.Target(local), args[0]) })
			}},
	)
	cmd.PersistentFlags().BoolVar(&local, "local", false, "change the project's .oa/settings.json, not your own settings")
	return cmd
}

// settled returns the caller with the settings that a task here would have, and says what was ignored.
func (a *app) settled() (*feature.Caller, error) {
	if err := a.trustIfTold(); err != nil {
		return nil, err
	}
	c, err := a.caller()
	if err == nil {
		a.notify(c.Settings.Notices...)
	}
	return c, err
}

func (a *app) getSetting(key string) error {
	c, err := a.settled()
	if err != nil {
		return err
	}
	item, err := c.Settings.Lookup(key)
	if err != nil {
		return err
	}
	if a.asJSON {
		return printJSON(a.stdout, settingOf(item))
	}
	fmt.Fprintln(a.stdout, item.Value)
	return nil
}

func (a *app) listSettings() error {
	c, err := a.settled()
	if err != nil {
		return err
	}
	var settings []setting
	for _, item := range c.Settings.List() {
		settings = append(settings, settingOf(item))
	}
	if a.asJSON {
		return printJSON(a.stdout, settings)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, s := range settings {
		fmt.Fprintf(table, "%s\t%s  (%s)\n", s.Key, printable(s.Value), s.Source)
	}
	return table.Flush()
}

// changeSetting works while other keys are broken, so that it can repair a file.
func (a *app) changeSetting(key string, local bool, change func(*feature.Caller) error) error {
	if err := a.trustIfTold(); err != nil {
		return err
	}
	c, err := a.caller()
	if c == nil {
		return err
	}
	if err := change(c); err != nil {
		return err
	}
	if caveat := c.Caveat(key, local); caveat != "" {
		a.notify("Saved. " + caveat)
	}
	return nil
}

func (a *app) trustCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use: "trust", Short: "Trust this project, and approve its settings, permissions and hooks as they stand", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := a.caller()
			if c == nil {
				return err
			}
			trust, root := project.NewTrust(c.Home), c.Project.Root
			if revoke {
				defer a.notify(root + " is no longer trusted.")
				return trust.Revoke(root)
			}
			pending, err := trust.Pending(root)
			if err != nil {
				return err
			}
			for _, file := range pending {
				a.notify(file.Path+":", indent(strings.TrimSpace(string(file.Data)), "  "))
			}
			switch {
			case len(pending) == 0 || a.yes:
			case !a.person.present():
				return feature.Usagef("nothing was approved, as there is no terminal to ask in; read the above, then run `oa trust --yes`")
			case !a.person.agrees(cmd.Context(), "Approve this?"):
				return exitStatus(exitFailed)
			}
			if err = trust.Approve(root); err == nil {
				a.notify(root + " is trusted, with its files as they stand.")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take the trust back")
	return cmd
}

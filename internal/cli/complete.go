package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/models"
)

// A completion has nowhere to report a failure, so it then offers nothing.

func completeSlashCommands(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, c := range daemon.Commands() {
		if len(args) == 0 && strings.HasPrefix("/"+c.Name, typed) {
			names = append(names, cobra.CompletionWithDesc("/"+c.Name, c.Doc))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// firstArgument limits a completion to a command's first argument.
func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

func (a *app) completeSessions(cmd *cobra.Command, _ []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if place, err := a.place(); err == nil {
		_ = (&app{stderr: io.Discard}).withDaemon(cmd.Context(), func(client *api.Client) error {
			sessions, err := client.Sessions(cmd.Context(), api.SessionQuery{Place: place})
			for _, s := range sessions {
				ids = append(ids, cobra.CompletionWithDesc(s.ID, printable(s.Heading())))
			}
			return err
		})
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// completeValues offers a setting's choices, or for the server the saved endpoints.
func (a *app) completeValues(key string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) (values []cobra.Completion, _ cobra.ShellCompDirective) {
		c, err := a.caller()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		switch item, _ := c.Settings.Lookup(key); {
		case key == "backendUrl":
			values = models.EndpointNames(c)
		case item.Default == "true" || item.Default == "false":
			values = []string{"true", "false"}
		case strings.Contains(item.Type, "|"):
			values = strings.Split(item.Type, "|")
		}
		return values, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeKeys(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return daemon.Schema().Names(), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeAssignment(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 1 {
		return a.completeValues(args[0])(cmd, args, typed)
	}
	return firstArgument(completeKeys)(cmd, args, typed)
}

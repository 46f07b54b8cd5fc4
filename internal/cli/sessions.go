package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
)

const minuteFormat = "2006-01-02 15:04"

func (a *app) sessionsCommand() *cobra.Command {
	var query api.SessionQuery
	cmd := &cobra.Command{
		Use: "sessions [ID]", Short: "List this project's conversations, or show one", Args: takes(0, 1),
		ValidArgsFunction: firstArgument(a.completeSessions),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if query.Place, err = a.place(); err != nil {
				return err
			}
			show := a.listSessions
			if len(args) == 1 {
				query.ID, show = args[0], a.showSession
			}
			return a.withDaemon(cmd.Context(), func(client *api.Client) error { return show(cmd.Context(), client, query) })
		},
	}
	cmd.Flags().BoolVar(&query.All, "all", false, "list those of every project")
	return cmd
}

func (a *app) listSessions(ctx context.Context, client *api.Client, query api.SessionQuery) error {
	sessions, err := client.Sessions(ctx, query)
	switch {
	case err != nil:
		return err
	case a.asJSON:
		return printJSON(a.stdout, sessions)
	case len(sessions) == 0:
		a.notify("No conversations here yet. `oa sessions --all` looks in every project.")
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	offered, paused := false, false
	for _, s := range sessions {
		state := string(s.Status)
		switch {
		case s.Chat != "":
			// It is taken up in its chat.
		case s.Offer != "":
			state, offered = state+": "+string(s.Offer), true
		case s.Status == history.Paused:
			paused = true
		case s.Planning && s.Status != history.Running:
			state = "plan waiting"
		}
		columns := []string{s.ID, s.Updated.Local().Format(minuteFormat), state, s.Heading()}
		if query.All {
			columns = append(columns, s.Project)
		}
		fmt.Fprintln(table, printable(strings.Join(columns, "\t")))
	}
	if err = table.Flush(); offered {
		a.notify("To take one up: oa --session ID /retry (the model never saw it) or /continue.")
	}
	if paused {
		a.notify("To let a paused one go on: oa --session ID /resume")
	}
	return err
}

func (a *app) showSession(ctx context.Context, client *api.Client, query api.SessionQuery) error {
	transcript, err := client.Transcript(ctx, query)
	if err != nil {
		return err
	}
	if a.asJSON {
		return printJSON(a.stdout, transcript)
	}
	speakers := map[history.Kind]string{history.Said: "You", history.Note: "oa, to the model", history.Reply: "Model", history.Result: "Result"}
	if transcript.Label != "" {
		speakers[history.Said] = history.ChatName(transcript.Label)
	}
	for _, e := range transcript.Entries {
		lines := []string{speakers[e.Kind] + ":"}
		if e.Text != "" {
			lines = append(lines, indent(e.Text, "  "))
		}
		for _, call := range e.Calls {
			lines = append(lines, "  → "+call.Name+" "+call.Args)
		}
		fmt.Fprintln(a.stdout, printable(strings.Join(lines, "\n")))
	}
	if advice := transcript.Advice(); advice != "" {
		a.notify("The last task did not finish. " + advice)
	} else if transcript.Status == history.Paused {
		a.notify("The task is paused; to go on: oa --session " + transcript.ID + " /resume")
	}
	return nil
}

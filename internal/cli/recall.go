package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
)

func (a *app) recallCommand() *cobra.Command {
	var query api.RecallQuery
	cmd := &cobra.Command{
		Use: "recall QUERY", Short: "Search memories, past conversations and archived output", Args: cobra.ArbitraryArgs,
		Example: "  oa recall staging port\n  oa recall --all '\"connection refused\"'",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if query.Text = strings.TrimSpace(strings.Join(args, " ")); query.Text == "" {
				return feature.Usagef("say what to look for: oa recall staging port")
			}
			if query.Limit < 1 {
				return feature.Usagef("--limit takes a number from 1 to %d", recall.MaxLimit)
			}
			if query.Place, err = a.place(); err != nil {
				return err
			}
			if err := a.trustIfTold(); err != nil {
				return err
			}
			var results recall.Results
			err = a.withDaemon(cmd.Context(), func(client *api.Client) (err error) {
				results, err = client.Recall(cmd.Context(), query)
				return err
			})
			if err != nil {
				return err
			}
			return a.showRecalled(query.Query, results)
		},
	}
	cmd.Flags().BoolVar(&query.All, "all", false, "search every project")
	cmd.Flags().IntVarP(&query.Limit, "limit", "n", recall.DefaultLimit, "the most `hits` to show")
	return cmd
}

func (a *app) showRecalled(query recall.Query, results recall.Results) error {
	a.notify(results.Notices...)
	if results.Notices = nil; a.asJSON {
		return printJSON(a.stdout, results)
	}
	if len(results.Hits) > 0 {
		fmt.Fprintln(a.stdout, printable(recall.Format(results.Hits, query.All)))
	}
	if advice := results.Advice(query); advice != "" {
		a.notify(advice)
	}
	return nil
}

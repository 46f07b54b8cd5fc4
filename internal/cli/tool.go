package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
)

func (a *app) toolCommand() *cobra.Command {
	var origin string
	cmd := &cobra.Command{
		Use: "tool [NAME ['JSON' | -]]", Short: "Run one tool with no model, or list the tools", Args: takes(0, 2),
		Example:           `  oa tool grep_search '{"pattern":"TODO"}'`,
		ValidArgsFunction: completeTools,
		RunE: func(cmd *cobra.Command, args []string) error {
			call, err := a.readCall(cmd, args)
			if err != nil {
				return err
			}
			call.Origin = origin
			var result api.ToolResult
			send := func(client *api.Client) (err error) {
				result, err = client.Tool(cmd.Context(), call)
				return err
			}
			err = a.meetNeeds(cmd.Context(), new(bool), func() error { return a.withDaemon(cmd.Context(), send) })
			if errors.Is(err, api.ErrLost) {
				err = fmt.Errorf("%w, so the call may or may not have taken effect; check that before you run it again", err)
			}
			if err != nil && a.asJSON {
				_ = printJSON(a.stdout, api.ToolResult{Output: err.Error()})
			}
			if err != nil {
				return err
			}
			return a.showToolResult(result, len(args) == 0)
		},
	}
	cmd.Flags().StringVar(&origin, "origin", "", "use only the rights of this `origin`, such as telegram-public")
	return cmd
}

func (a *app) readCall(cmd *cobra.Command, args []string) (call api.ToolCall, err error) {
	if call.Place, err = a.place(); err != nil {
		return call, err
	}
	call.Name, call.Args = "explore_tools", "{}"
	if len(args) > 0 {
		call.Name = args[0]
	}
	if len(args) > 1 {
		call.Args = args[1]
	}
	if call.Args == "-" {
		if call.Args, err = a.readPiped(cmd.Context()); err != nil {
			return call, err
		}
	}
	return call, a.trustIfTold()
}

func (a *app) showToolResult(result api.ToolResult, listing bool) (err error) {
	a.notify(result.Notices...)
	result.Notices = nil
	var list agent.ToolList
	switch {
	case a.asJSON:
		err = printJSON(a.stdout, result)
	case listing && result.OK && json.Unmarshal(result.Data, &list) == nil:
		for _, t := range list.Tools {
			fmt.Fprintf(a.stdout, "%s\n    %s\n", t.Signature, t.Doc)
		}
	case isTerminal(os.Stdout):
		fmt.Fprintln(a.stdout, printable(strings.TrimSuffix(result.Output, "\n")))
	default:
		fmt.Fprintln(a.stdout, strings.TrimSuffix(result.Output, "\n"))
	}
	if err == nil && !result.OK {
		return exitStatus(exitFailed)
	}
	return err
}

// completeTools asks a daemon that is running; a key press should not start one.
func completeTools(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var list agent.ToolList
	if client, _, err := running(cmd.Context()); err == nil && len(args) == 0 {
		place, _ := new(app).place()
		result, _ := client.Tool(cmd.Context(), api.ToolCall{Place: place, Name: "explore_tools"})
		_ = json.Unmarshal(result.Data, &list)
	}
	var names []cobra.Completion
	for _, t := range list.Tools {
		names = append(names, cobra.CompletionWithDesc(t.Name, t.Doc))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

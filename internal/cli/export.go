package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
)

func (a *app) exportCommand() *cobra.Command {
	var format, out string
	cmd := &cobra.Command{
		Use: "export [ID]", Short: "Write a conversation as Markdown, or as an event log for `oa replay`", Args: takes(0, 1),
		ValidArgsFunction: firstArgument(a.completeSessions),
		Long: "Write a conversation: with no ID, this project's newest. Markdown holds the branch in use.\n" +
			"The event log holds every turn as --json printed it; --json or an --out that ends in .jsonl chooses it too.",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			query := api.SessionQuery{ID: cmp.Or(strings.Join(args, ""), a.session)}
			if query.All, err = a.wantsEvents(format, out); err != nil {
				return err
			}
			if query.Place, err = a.place(); err != nil {
				return err
			}
			var log api.Log
			if err := a.withDaemon(cmd.Context(), func(client *api.Client) (err error) {
				log, err = client.Log(cmd.Context(), query)
				return err
			}); err != nil {
				return err
			}
			var text bytes.Buffer
			if !query.All {
				text.WriteString(printable(markdownOf(log)))
				return a.writeExport(out, text.Bytes())
			}
			for _, e := range log.Events {
				_ = printJSON(&text, e)
			}
			return a.writeExport(out, text.Bytes())
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "the `kind` of file: markdown or events")
	cmd.Flags().StringVarP(&out, "out", "o", "", "write to this new `file`, not to stdout")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"markdown", "events"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) wantsEvents(format, out string) (bool, error) {
	isLog := func(word string) bool {
		return word == "events" || word == "jsonl" || word == "ndjson" || word == "json" || word == "log"
	}
	switch format = strings.ToLower(format); {
	case format == "":
		return a.asJSON || isLog(strings.TrimPrefix(strings.ToLower(filepath.Ext(out)), ".")), nil
	case format == "markdown", format == "md", isLog(format):
		return isLog(format), nil
	}
	return false, feature.Usagef("there is no format %q; give markdown or events", format)
}

func (a *app) writeExport(path string, text []byte) error {
	if path == "" || path == "-" {
		_, err := a.stdout.Write(text)
		return err
	}
	// A conversation can hold whatever its commands printed, so the file is the owner's alone.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return feature.Usagef("%s is there already; give another name, or replace it with `oa export > %s`", path, path)
	}
	if err != nil {
		return feature.Usagef("--out: %v", err)
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (a *app) replayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "replay LOG", Short: "Print an event log as its run did, with no daemon or model; - reads stdin", Args: takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := readLog(args[0])
			if err != nil {
				return err
			}
			view, number := a.newView(), 0
			for line := range strings.Lines(text) {
				number++
				if line = strings.TrimSpace(line); line == "" {
					continue
				}
				var e agent.Event
				if err := json.Unmarshal([]byte(line), &e); err != nil || e.Type == "" {
					return feature.Usagef("%s:%d: this line is no event, or is cut off; `oa export --format events` and `oa --json` write a log", args[0], number)
				}
				switch {
				case a.asJSON:
					// The line itself, so that fields of a newer oa come through.
					fmt.Fprintln(a.stdout, line)
				case e.Type == agent.EventUser:
					a.notify(indent(e.Said(), "> "))
				default:
					view.show(e)
				}
			}
			return nil
		},
	}
}

func readLog(path string) (string, error) {
	read := func() ([]byte, error) { return os.ReadFile(path) }
	if path == "-" {
		read = func() ([]byte, error) { return io.ReadAll(os.Stdin) }
	}
	data, err := read()
	if err != nil {
		return "", feature.Usagef("%v; give a file that `oa export --format events` wrote", err)
	}
	file, err := textfile.Parse(data)
	if err != nil || strings.TrimSpace(file.Text) == "" {
		return "", feature.Usagef("%s holds no events; give a file that `oa export --format events` wrote", path)
	}
	return file.Text, nil
}

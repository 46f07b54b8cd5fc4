package toolbox

import (
	"context"
	"strings"

	"github.com/oa/oa/agent/undo"
	"github.com/oa/oa/internal/feature"
)

func (b *Box) commands() []feature.Command {
	return []feature.Command{
		b.journalCommand("undo", "Take back the project's last turn that changed files.", (*undo.Journal).Undo),
		b.journalCommand("redo", "Put back what /undo took.", (*undo.Journal).Redo),
	}
}

func (b *Box) journalCommand(name, doc string, step func(*undo.Journal, context.Context, string, ...undo.Option) (undo.Report, error)) feature.Command {
	return feature.Command{Name: name, Usage: "[rest]", Doc: doc, Run: func(ctx context.Context, c *feature.Caller, args string) (string, error) {
		var options []undo.Option
		switch strings.TrimSpace(args) {
		case "":
		case "rest":
			options = append(options, undo.Rest)
		default:
			return "", feature.Usagef("/%s takes nothing, or the word rest to skip files that someone else has changed", name)
		}
		if c.Named && c.Session != "" {
			options = append(options, undo.Of(c.Session))
		}
		report, err := step(b.journal, ctx, c.Project.Root, options...)
		if err != nil {
			return "", err
		}
		return report.String(), nil
	}}
}

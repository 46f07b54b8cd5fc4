package cli

import (
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/wire"
)

// listDevices prints the speakers and microphones, for the command that does job.
func (a *app) listDevices(ctx context.Context, job senses.Job) error {
	return a.withSenses(ctx, job, func(_ *feature.Caller, link senses.Link) error {
		devices, err := senses.Call(ctx, link, wire.Devices, wire.None{}, nil)
		if err != nil {
			return err
		}
		if a.asJSON {
			return printJSON(a.stdout, devices)
		}
		table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		for _, d := range devices {
			kind, note := "speaker", d.Description
			if d.Input {
				kind = "microphone"
			}
			if d.Default {
				note = "the system's default"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", kind, printable(d.Name), printable(note))
		}
		return table.Flush()
	})
}

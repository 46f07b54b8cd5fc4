package cli

import (
	"context"
	"fmt"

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
		_, err = fmt.Fprint(a.stdout, senses.DeviceTable(devices))
		return err
	})
}

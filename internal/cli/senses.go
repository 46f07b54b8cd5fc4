package cli

import (
	"context"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/senses"
)

// withSenses installs what a job lacks, and lends work an oa-senses of this process's own. No daemon takes part.
func (a *app) withSenses(ctx context.Context, job senses.Job, work func(*feature.Caller, senses.Link) error) error {
	c, err := a.caller()
	if err != nil {
		return err
	}
	children, err := proc.Open("")
	if err != nil {
		return err
	}
	defer children.Close()
	link, err := senses.NewClient(children).Ensure(ctx, c, a.console(ctx), job)
	if err != nil {
		return err
	}
	return work(c, link)
}

package vision

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
)

// SetUp installs a local vision model unless the caller has one. The desktop works without, so where none can be
// had it says why and succeeds, unless the console's job is Job. For any other job it does nothing.
func (s *Service) SetUp(ctx context.Context, c *feature.Caller, console feature.Console) error {
	if console.Job != "" && console.Job != Job {
		return nil
	}
	title, _, err := s.inUse(ctx, c)
	if errors.Is(err, sight.ErrNoModel) {
		if title, err = s.Models.Install(ctx, c, console); err != nil {
			err = fmt.Errorf("%w\nTo have one, %s", err, ownModel)
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		fmt.Fprintf(console.Out, "The vision model is %s.\n", title)
	case console.Job == Job:
		return fmt.Errorf("%w: %w", sight.ErrNoModel, err)
	default:
		fmt.Fprintf(console.Out, "Going on without a vision model: %v.\nControls are still found by their names and their text.\n", err)
	}
	return nil
}

// Check reports on the caller's vision model, and sends it no picture. Having none is only a warning.
func (s *Service) Check(ctx context.Context, c *feature.Caller) []doctor.Finding {
	title, kind, err := s.inUse(ctx, c)
	finding := doctor.Finding{Name: "vision model", Level: doctor.OK, Detail: title}
	switch {
	case errors.Is(err, sight.ErrNoModel):
		finding.Level, finding.Detail = doctor.Warn, "none, so pictures are read but not described"
		finding.Repair = "run `oa setup " + part + "`, " + ownModel
	case err != nil:
		finding.Level, finding.Detail = doctor.Fail, err.Error()
		finding.Repair = "mend or unset the settings " + serverURL.Name() + " and " + modelName.Name()
	case kind == "":
		finding.Level, finding.Detail = doctor.Warn, title+"; oa does not know how it gives positions, so it never clicks them"
		finding.Repair = "if it can point, set " + coordinates.Name()
	}
	return []doctor.Finding{finding}
}

func (s *Service) inUse(ctx context.Context, c *feature.Caller) (title string, kind convention, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	e, err := s.choose(ctx, c)
	if err != nil {
		return "", "", err
	}
	defer e.close()
	return e.String(), e.convention(), nil
}

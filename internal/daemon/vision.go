package daemon

import (
	"context"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models"
	"github.com/oa/oa/senses/vision"
)

func (f *features) addVision() {
	f.vision = &vision.Service{Models: seers{f.models}}
	f.all = append(f.all, f.vision.Feature())
}

// seers are the chat models as vision needs them.
type seers struct{ router *models.Router }

func (s seers) Find(ctx context.Context, c *feature.Caller, server, name string) (vision.Seer, error) {
	found, err := models.FindSeer(ctx, c, server, name)
	if err != nil {
		return vision.Seer{}, err
	}
	return vision.Seer{Name: found.Name(), Title: found.String(), Open: func() vision.Lease { return s.router.OpenSeer(c, found) }}, nil
}

func (seers) Install(ctx context.Context, c *feature.Caller, console feature.Console) (string, error) {
	return models.PullSeer(ctx, c, console)
}

func (seers) Installed(c *feature.Caller) string      { return models.InstalledSeer(c) }
func (seers) Discoverable(c *feature.Caller) []string { return models.Discoverable(c) }

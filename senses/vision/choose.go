package vision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
)

// part is the set-up that installs a vision model.
const part = "desktop"

// Job is that of the *feature.NeedsSetup which asks for a vision model.
const Job = "vision"

// noModelError is both sight.ErrNoModel and a *feature.NeedsSetup.
type noModelError struct{ *feature.NeedsSetup }

func (e noModelError) Unwrap() []error { return []error{e.NeedsSetup, sight.ErrNoModel} }

const ownModel = "start Moondream Station, or name a model of your own with the settings vision.url and vision.model"

func (e noModelError) Error() string { return e.NeedsSetup.Error() + ", " + ownModel }

// choose returns the caller's model, which must be closed.
func (s *Service) choose(ctx context.Context, c *feature.Caller) (eye, error) {
	server, name := strings.TrimSpace(serverURL.Get(c.Settings)), strings.TrimSpace(modelName.Get(c.Settings))
	switch {
	case selectsCloud(c, server):
		return openCloud(c)
	case server != "":
		return s.at(ctx, c, server, name)
	case name != "":
		return s.chatModel(ctx, c, "", name)
	}
	// Only the first of these can be on another machine, so none that stops running hands the pictures on to a remote one.
	if own, err := s.chatModel(ctx, c, "", ""); !errors.Is(err, sight.ErrNoModel) {
		return own, err
	}
	client := webClient(c)
	if root := findStation(ctx, client, s.Models.Discoverable(c)); root != "" {
		return &moondream{base: root + "/v1", client: client}, nil
	}
	client.CloseIdleConnections()
	if installed := s.Models.Installed(c); installed != "" {
		return s.chatModel(ctx, c, "", installed)
	}
	return nil, cmp.Or(ctx.Err(), error(noModelError{&feature.NeedsSetup{Feature: part, Job: Job, Cause: sight.ErrNoModel}}))
}

// at finds out what runs at a server that the owner has named.
func (s *Service) at(ctx context.Context, c *feature.Caller, server, name string) (eye, error) {
	root := rootOf(server)
	if root == "" {
		return s.chatModel(ctx, c, server, name)
	}
	station := &moondream{base: root + "/v1", client: webClient(c)}
	defer station.close()
	switch is, err := isStation(ctx, station.client, root, 10*time.Second); {
	case is:
		return station, nil
	case err != nil && strings.Contains(server, "://") && !errors.Is(err, context.DeadlineExceeded):
		return nil, unreachable(root, err)
	}
	found, err := s.chatModel(ctx, c, server, name)
	if errors.Is(err, sight.ErrNoModel) {
		// It offers no chat model, as Moondream's other servers do not.
		return station, nil
	}
	return found, err
}

func (s *Service) chatModel(ctx context.Context, c *feature.Caller, server, name string) (eye, error) {
	seer, err := s.Models.Find(ctx, c, server, name)
	if err != nil && server != "" {
		err = fmt.Errorf("%s: %w", serverURL.Name(), err)
	}
	if err != nil {
		return nil, err
	}
	return &chatEye{seer: seer, kind: cmp.Or(coordinates.Get(c.Settings), conventionOf(seer.Name))}, nil
}

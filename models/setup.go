package models

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/hardware"
	"github.com/oa/oa/models/local"
	"github.com/oa/oa/models/provider"
)

// setup installs an engine and a model, unless the caller has a model already.
func setup(ctx context.Context, c *feature.Caller, console feature.Console) error {
	to, err := findRoute(ctx, c, netenv.Client(c.Getenv))
	if _, needed := errors.AsType[*feature.NeedsSetup](err); needed {
		for _, notice := range to.notices {
			fmt.Fprintln(console.Out, notice)
		}
		name := localName(c)
		if console.Unanswered && !onDisk(name) {
			// The exact size comes from the hub, which is not contacted for an install that cannot be agreed to.
			return console.Confirm("No model is installed, and no server that oa can use was found (--backend-url names one). Install " + candidate(name) + " and an engine for it?")
		}
		_, err = Pull(ctx, c, console, name)
		return err
	}
	if err == nil {
		fmt.Fprintf(console.Out, "The model is %s; there is nothing to install.\n", to)
	}
	return err
}

// candidate names the model that Pull would try first, with its size if the catalog has that.
func candidate(name string) string {
	m, listed := catalog.Builtin().Lookup(name)
	if name == "" {
		m, listed = catalog.Builtin().Candidates(hardware.Detect())[0], true
	}
	if !listed {
		return name
	}
	return fmt.Sprintf("%s (about %s)", m.Name, humanize.Bytes(uint64(m.Weights)))
}

// Pull installs a model for oa's own engine. With no name it takes the best for this machine that can be had.
func Pull(ctx context.Context, c *feature.Caller, console feature.Console, name string) (local.Installed, error) {
	installed, err := local.Setup(ctx, installOptions(c, console), name)
	if errors.Is(err, feature.ErrDeclined) {
		err = fmt.Errorf("%w; to use a server of your own, run oa %q", err, "/endpoint URL")
	}
	return installed, err
}

func installOptions(c *feature.Caller, console feature.Console) local.Options {
	return local.Options{
		Cache: c.Home.Cache, Getenv: c.Getenv, Engine: engineKind.Get(c.Settings), ArchiveURL: archiveURL.Get(c.Settings),
		Confirm: console.Confirm, Out: console.Out, Terminal: console.Terminal,
	}
}

func check(ctx context.Context, c *feature.Caller) []doctor.Finding {
	client := netenv.Client(c.Getenv)
	to, err := findRoute(ctx, c, client)
	if _, needed := errors.AsType[*feature.NeedsSetup](err); needed || to.installed != nil {
		findings := local.Check(c.Home.Cache, c.Getenv)
		for _, notice := range to.notices {
			if needed {
				findings = append(findings, doctor.Finding{Name: featureName, Level: doctor.Warn, Detail: notice})
			}
		}
		return findings
	}
	if err == nil {
		err = reach(ctx, c, &to)
	}
	if err != nil {
		return []doctor.Finding{{Name: featureName, Level: doctor.Fail, Detail: err.Error(),
			Repair: "start the server, choose another with `oa \"/endpoint URL\"`, or go back to this machine with `oa \"/endpoint local\"`"}}
	}
	return []doctor.Finding{{Name: featureName, Level: doctor.OK, Detail: to.String()}}
}

// reach tests a server, its key and its model, and fills in the model that it would choose.
func reach(ctx context.Context, c *feature.Caller, to *route) error {
	client := netenv.Client(c.Getenv)
	if _, _, err := provider.Recognise(ctx, client, to.endpoint.URL, to.endpoint.Key); err != nil {
		return err
	}
	info, err := provider.New(to.endpoint, provider.Options{Model: to.model, Client: client}).Info(ctx)
	to.model = info.Name
	return err
}

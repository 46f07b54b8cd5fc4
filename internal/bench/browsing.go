package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/oa/oa/browser/specimen"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/envlist"
)

// A browsing is oa's browser_action, called on the daemon's socket so that no process start is timed.
type browsing struct {
	*oa
	client *api.Client
	place  api.Place
}

func (b *bench) startBrowsing(ctx context.Context, chromium string) (*browsing, error) {
	o, err := b.scriptedOA()
	if err != nil {
		return nil, err
	}
	o = o.with("OA_BROWSER_PATH="+chromium, "OA_TRUST_PROJECT=1")
	dir, err := b.newProject(ctx, specimen.Uploads())
	if err != nil {
		return nil, err
	}
	home, err := config.FindHome(func(name string) string { return envlist.Get(o.environ, name) })
	if err != nil {
		return nil, err
	}
	// The first command starts the daemon and has it trust the project.
	first := o.command(ctx, "tool", "list_directory", "{}")
	first.Dir = dir
	out, err := first.CombinedOutput()
	client, clientErr := api.OwnerClient(home)
	if err = errors.Join(err, clientErr); err != nil {
		o.shutdown()
		return nil, fmt.Errorf("start oa: %w: %s", err, out)
	}
	return &browsing{o, client, api.Place{Dir: dir, Environ: o.environ}}, nil
}

func (o *browsing) do(ctx context.Context, step specimen.Step) (specimen.Reply, cost) {
	started := time.Now()
	result, err := o.client.Tool(ctx, api.ToolCall{Place: o.place, Name: "browser_action", Args: step.Arguments()})
	spent := cost{replies: len(result.Output), took: time.Since(started)}
	if err != nil {
		result.Output = err.Error()
	}
	return specimen.Reply{OK: result.OK, Output: result.Output, Folder: filepath.Dir(o.place.Dir)}, spent
}

func (o *browsing) rest(ctx context.Context, url string) error {
	if reply, _ := o.do(ctx, specimen.Step{Action: specimen.Navigate, URL: url}); !reply.OK {
		return errors.New(reply.Output)
	}
	return nil
}

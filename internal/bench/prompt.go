package main

import (
	"context"
	"fmt"
	"io"

	"github.com/oa/oa/internal/testkit/modelserver"
)

func (b *bench) prompt(ctx context.Context) error {
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	defer o.shutdown()
	dir, err := b.largeProject(ctx)
	if err != nil {
		return err
	}
	for _, tier := range []struct {
		name  string
		model modelserver.Config
		limit int
	}{
		{"small tier (1.7B, no tool template)", modelserver.Config{Parameters: 1.7e9, Window: 8192, NoTools: true}, 3000},
		{"small tier (4B, no tool template)", modelserver.Config{Parameters: 4e9, Window: 8192, NoTools: true}, 3000},
		{"small tier (4B)", modelserver.Config{Parameters: 4e9, Window: 8192}, 3000},
		{"medium tier (14B)", modelserver.Config{Parameters: 14e9, Window: 32768}, 8000},
		{"large tier (70B)", modelserver.Config{Parameters: 70e9, Window: 131072}, 8000},
	} {
		body, err := o.firstRequest(ctx, dir, tier.model)
		if err != nil {
			return fmt.Errorf("%s: %w", tier.name, err)
		}
		added := len(body) - len(scriptedTask)
		b.report.check(tier.name, fmt.Sprint(added, " bytes"), fmt.Sprint("≤ ", tier.limit), added <= tier.limit)
	}
	if b.noPeer {
		return nil
	}
	server, err := b.runOpencode(ctx, dir, nil)
	if err != nil {
		return err
	}
	if _, err := server.conversation(dir); err != nil {
		return err
	}
	b.report.note(opencodeName, fmt.Sprint(int(server.sizes[0].Load())-len(scriptedTask), " bytes"))
	return nil
}

// firstRequest uses Ollama's API, which can describe a model with no tool template.
func (o *oa) firstRequest(ctx context.Context, dir string, model modelserver.Config) ([]byte, error) {
	model.Script = modelserver.Steps(modelserver.Say("It is a folder of text files."))
	server, err := modelserver.Start(model)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	t, err := o.against(server, "ollama").run(ctx, dir, io.Discard, "--context-tokens", fmt.Sprint(model.Window), "-p", scriptedTask)
	if err != nil {
		return nil, err
	}
	requests := server.Requests()
	if len(requests) == 0 {
		return nil, fmt.Errorf("oa sent no request: %s", t.done.Error)
	}
	return requests[0].Body, nil
}

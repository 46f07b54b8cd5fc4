package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
)

const (
	interruptions   = 30
	interruptTarget = 200 * time.Millisecond
	personsMessage  = "Are you still there?"
)

// dreams times a person's message from the start of their `oa` to the model, while a dream holds the only slot of a scripted engine.
func (b *bench) dreams(ctx context.Context) error {
	for _, during := range []struct {
		what  string
		holds func(*modelserver.Request) bool
	}{
		{"a dream's turn", func(r *modelserver.Request) bool { return len(r.Tools) > 0 }},
		{"a dream's question", func(r *modelserver.Request) bool { return len(r.Schema) > 0 }},
	} {
		times, err := b.interruptDream(ctx, during.holds)
		if err != nil {
			return fmt.Errorf("during %s: %w", during.what, err)
		}
		b.report.check("from a message to the model, during "+during.what, describeTimes(times),
			"worst ≤ "+millis(interruptTarget), slices.Max(times) <= interruptTarget)
	}
	return nil
}

// interruptDream never finishes a request that holds, so the dream sends it again after each message.
func (b *bench) interruptDream(ctx context.Context, holds func(*modelserver.Request) bool) (times []time.Duration, _ error) {
	dreaming, reached := make(chan struct{}, interruptions+1), make(chan time.Time, interruptions)
	server, err := modelserver.Start(modelserver.Config{API: modelserver.LlamaCpp, Script: func(r *modelserver.Request) modelserver.Step {
		switch {
		case bytes.Contains(r.Body, []byte(personsMessage)):
			reached <- r.Received
		case holds(r):
			dreaming <- struct{}{}
			return modelserver.Say("Let me think").ThenHang()
		}
		return modelserver.Say("{}")
	}})
	if err != nil {
		return nil, err
	}
	defer server.Close()
	o, err := b.scriptedOA()
	if err != nil {
		return nil, err
	}
	defer o.shutdown()
	o = o.against(server, "llamacpp")
	dir, err := b.newProject(ctx, files{"calc.py": "def add(a, b):\n    return a - b\n"})
	if err == nil {
		_, err = o.complete(ctx, dir, "/dream --detach")
	}
	for err == nil && len(times) < interruptions {
		select {
		case <-dreaming:
		case <-time.After(time.Minute):
			return nil, errors.New("the dream has not come back to the model")
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		sent := time.Now()
		if _, err = o.complete(ctx, dir, "-p", personsMessage); err == nil {
			times = append(times, (<-reached).Sub(sent))
		}
	}
	return times, err
}

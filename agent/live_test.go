package agent_test

import (
	"context"
	"slices"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/tool"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

func TestLiveOutputGoesRedactedToWatchesAlone(t *testing.T) {
	looked := 0
	printer := newProbe("printer", tool.Command, func(ctx context.Context, _ string) (string, error) {
		for _, text := range []string{"a hunter", "a hunter2hun", "a hunter2hunter2 b\n", "second half\nc", "1\n2\n3\n4\n5\n6\n"} {
			tool.ViewerOf(ctx)(func() string { looked++; return text })
		}
		return "ok", nil
	})
	w := newWorld(t, ms.Config{}, printer.call("1"), ms.Say("One."), printer.call("2"), ms.Say("Two.")).with(printer.Tool)
	w.secrets = []string{"hunter2hunter2", "first half\nsecond half"}
	elsewhere, err := w.agent.Watch("")
	must(t, err)
	defer elsewhere.Close()
	if w.run("go"); looked > 0 {
		t.Error("the output was read although nobody watched")
	}
	watch, err := w.agent.Watch(w.session)
	must(t, err)
	defer watch.Close()
	followed := w.run("again").events
	seen, err := watch.Next(t.Context())
	must(t, err)
	var tails []string
	for _, s := range seen {
		if s.Type == agent.EventOutput {
			tails = append(tails, *s.Output)
		}
	}
	if want := []string{"a ", "a [redacted] b", "\nc", "2\n3\n4\n5\n6"}; !slices.Equal(tails, want) {
		t.Errorf("tails %q, want %q", tails, want)
	}
	logged, err := w.agent.Events(w.session, true)
	must(t, err)
	if slices.ContainsFunc(append(logged, followed...), func(e agent.Event) bool { return e.Type == agent.EventOutput }) {
		t.Error("a tail reached the log or a follower")
	}
}

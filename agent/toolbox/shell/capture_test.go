//go:build unix

package shell

import (
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/sandbox"
)

func TestRecentOutputHoldsNothingHalfWritten(t *testing.T) {
	for _, c := range []struct{ raw, want string }{
		{"\x1b[31mred\x1b[0m key\x1b[3", "red key"},
		{"a\x1b]0;title", "a"},
		{"caf\xc3", "caf"},
		{strings.Repeat("10%\r", recentBytes) + "90%", "90%"},
		{strings.Repeat("x", captureHalf-1) + "\nab\ncd", "ab\ncd"},
		{strings.Repeat("x", 2*recentBytes), ""},
	} {
		output := newCapture()
		must(output.Write([]byte(c.raw)))
		if got := output.recent(); got != c.want {
			t.Errorf("%.30q: got %.30q, want %q", c.raw, got, c.want)
		}
	}
}

func TestOutputIsOfferedWhileTheCommandRuns(t *testing.T) {
	b := newBench(t, sandbox.None)
	ctx := tool.WithViewer(t.Context(), func(recent func() string) {
		if recent() == "early\n" {
			b.write("seen", "")
		}
	})
	result, err := b.try(ctx, "shell", shellArgs{Command: "echo early; until [ -e seen ]; do sleep 0.05; done", Timeout: 30})
	if err != nil || result.Failed {
		t.Errorf("%+v, %v", result, err)
	}
}

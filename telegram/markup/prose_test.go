package markup

import (
	"strings"
	"testing"
)

func TestProseKnowsOnlyPairedBackticks(t *testing.T) {
	for text, want := range map[string]string{
		"run `oa <x>` *now*\n  1. `a`": "run <code>oa &lt;x&gt;</code> *now*\n  1. <code>a</code>",
		"one ` alone\n```go":           "one ` alone\n```go",
	} {
		if parts := ProseWithin(text, MessageLimit); len(parts) != 1 || parts[0].HTML != want {
			t.Errorf("%q gave %q, want %q", text, parts, want)
		}
	}
}

func TestAnIntroductionStaysWithCodeThatMustBeCut(t *testing.T) {
	parts := Render("Here:\n\n" + Fence("go", strings.Repeat("x := 1\n", 800)))
	if len(parts) != 2 || !strings.HasPrefix(parts[0].Plain, "Here:\n\nx := 1") {
		t.Errorf("%d parts, the first %.40q", len(parts), parts[0].Plain)
	}
}

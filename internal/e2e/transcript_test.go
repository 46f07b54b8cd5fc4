//go:build linux

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

// clicks presses and releases the mouse on the row that holds text.
func (p *pane) clicks(text string) *pane {
	p.Helper()
	row := 1 + slices.IndexFunc(strings.Split(p.sees(text).screen(), "\n"), func(line string) bool { return strings.Contains(line, text) })
	return p.types(fmt.Sprintf("\x1b[<0;5;%dM\x1b[<0;5;%[1]dm", row))
}

func TestTUIMarkdownDiffsAndFolds(t *testing.T) {
	w := newWorld(t)
	w.setenv("NO_COLOR=", "TERM=xterm-256color")
	w.write("sum.py", "total = 1\n")
	w.model.queue(call("file_read", "path", "sum.py").WithReasoning("Read it first.\nThen edit."),
		call("file_edit", "path", "sum.py", "old_string", "1", "new_string", "2"), shell("seq 101 110"),
		modelserver.Say("## Result\n- It is **two** now.\n\n```python\nreturn total\n```\n| a | b |\n|---|---|\n| 1 | 2 |"))
	p := w.inTmux(60, 60).sends("make it two").sees("1 │ 2").rests()
	folded := []string{"∴ Thought", "✓ file_edit sum.py +1 −1", "1 - total = 1", "1 + total = 2", "7 earlier lines", "│ 110", "● Result", "• It is two now."}
	p.sees(folded...).loses("│ 101").loses("Then edit.").loses("```")
	for _, coloured := range []string{`\+ total`, `- total`, `return`} {
		if screen := p.tmux("capture-pane", "-p", "-e"); !regexp.MustCompile(`38;5;\d+m` + coloured).MatchString(screen) {
			t.Errorf("%s has no colour:\n%q", coloured, screen)
		}
	}

	p.clicks("shell seq").sees("│ 101").loses("Then edit.").clicks("shell seq").loses("│ 101")
	p.press("C-o").sees("│ 101", "Then edit.").press("C-o").loses("│ 101")
	p.sends("/exit").isRestored().run("--continue").sees(folded...)
	p.sends("/exit").isRestored().run().sees("“make it two” finished", "1 earlier task")
}

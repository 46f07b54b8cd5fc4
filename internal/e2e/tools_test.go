//go:build linux

package e2e

import (
	"fmt"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestF06EditKeepsOtherLineEnds(t *testing.T) {
	w := newWorld(t)
	w.write("mixed.txt", "one\r\ntwo\nload 10%\rload 90%\r\nfour")
	w.write("dos.txt", "a\r\nb\r\nc\r\n")
	w.model.queue(call("file_edit", "path", "mixed.txt", "old_string", "two", "new_string", "2"),
		call("file_edit", "path", "dos.txt", "old_string", "a\nb", "new_string", "x\ny\nz"))
	w.holds(w.start("have a go").exits(0).stderr.String(), "-two", "+2")
	for name, want := range map[string]string{"mixed.txt": "one\r\n2\nload 10%\rload 90%\r\nfour", "dos.txt": "x\r\ny\r\nz\r\nc\r\n"} {
		if got := w.read(name); got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
}

func TestF07BackgroundChildDoesNotHoldTheTurn(t *testing.T) {
	w := newWorld(t)
	w.model.queue(shell("setsid " + w.sleeper() + " & echo up"))
	got := w.task("--allow", "shell", "start it")[0]
	if w.holds(got.output, "up"); !got.ok {
		t.Errorf("the command failed: %s", got.output)
	}
	w.await("the child's end", func() bool { return w.sleepers() == 0 })
}

func TestFirstRequestIsSmall(t *testing.T) {
	t.Parallel()
	const task = "What does this project do?"
	for _, tier := range []struct {
		parameters    int64
		window, limit int
	}{{4e9, 32768, 3000}, {70e9, 8192, 3000}, {9e9, 32768, 8000}, {70e9, 131072, 8000}} {
		t.Run(fmt.Sprintf("%dB in %d", tier.parameters/1e9, tier.window), func(t *testing.T) {
			w := newWorldIn(t, "", modelserver.Config{Parameters: tier.parameters, Window: tier.window, Thinking: true})
			for _, backend := range []string{"ollama", "openai"} {
				w.oa("--backend", backend, "--context-tokens", fmt.Sprint(tier.window), task)
				request := w.model.last()
				added := len(request.Body) - len(task)
				t.Logf("%s: %d bytes with %d tools", backend, added, len(request.Tools))
				if added > tier.limit || len(request.Tools) == 0 || request.Ollama != (backend == "ollama") {
					t.Errorf("the limit is %d bytes; shorten the tools' docs or the prompt:\n%s", tier.limit, request.Body)
				}
			}
		})
	}
}

//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

// readChapters leaves a conversation with some thousands of tokens of tool output.
func (w *world) readChapters() {
	for i := range 8 {
		name := fmt.Sprintf("chapter%d.txt", i)
		w.write(name, strings.Repeat(name+" goes on and on.\n", 100))
		w.model.queue(call("file_read", "path", name))
	}
	w.oa("Read the chapters")
}

func TestCompactAndDeep(t *testing.T) {
	w := newWorld(t)
	w.start("/compact").exits(2).shows("no conversation yet")
	w.readChapters()
	w.start("/compact summry").exits(2).shows(`"summary"`)
	w.model.queue(modelserver.Say("Eight chapters were read."))
	w.holds(w.oa("/compact summary"), "Compacted from", "with a summary")
	w.oa("shutdown")
	w.oa("--continue", "Well?")
	w.holds(string(w.model.last().Body), "(finished): Read the chapters", "Eight chapters were read.", "chapter0.txt, chapter1.txt")
	w.holds(w.oa("tool", "memex_retrieve", `{"id":"i5"}`), "file_read chapter1.txt: ok")

	w.holds(w.oa("/deep"), "is on")
	w.holds(w.oa("/deep off --local"), "is off")
	w.holds(w.read(".oa/settings.json"), `"deep": false`)
	w.start("/deep sea").exits(2).shows("on or off")
}

func TestCompactNeedsNoModelAndHoldsUpNoShutdown(t *testing.T) {
	w := newWorld(t)
	w.readChapters()
	w.model.queue(modelserver.Hang())
	waiting := w.start("/compact structured")
	w.awaitRequests(10)
	w.oa("shutdown")
	waiting.exits(1)
	w.model.queue(modelserver.Fail(400, "the model is gone"))
	w.holds(w.oa("/compact structured"), "Compacted from", "with a digest")
}

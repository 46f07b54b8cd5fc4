//go:build linux

package e2e

import (
	"os"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestTelegramOutlivesADrainThatNoClientWaitsFor(t *testing.T) {
	b := newBridge(t)
	newer, tomorrow := b.root+"/oa", time.Now().Add(24*time.Hour)
	b.command("cp", program, newer).start().exits(0)
	b.must(os.Chtimes(newer, tomorrow, tomorrow))
	gate := make(chan struct{})
	b.model.queue(modelserver.Say("Finished in peace.").When(gate), modelserver.Say("Here again."))
	b.tg.Send(b.admin.Says("hello"))
	b.awaitRequests(1)
	old := b.daemon()

	b.holds(b.command(newer, "/telegram status").start().exits(0).stderr.String(), "will be replaced")
	close(gate)
	b.sees(b.admin.ID, "Finished in peace.")
	b.await("the old daemon to exit", func() bool { return !alive(old) })
	b.ask(b.admin.Says("still there?"), "Here again.")
}

package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
)

// showsNews reports whether a notice on stderr could be read: not if that is the null device, nor in a command that oa runs.
func showsNews() bool {
	info, err := os.Stderr.Stat()
	return err == nil && !runByOA() && (info.Mode()&os.ModeCharDevice == 0 || isTerminal(os.Stderr))
}

// showOwed prints the results and reminders that have waited for the owner. After any failure they go on waiting.
func (a *app) showOwed(ctx context.Context, place api.Place) {
	if !showsNews() || ctx.Err() != nil {
		return
	}
	h, err := home()
	if err != nil {
		return
	}
	client, err := api.OwnerClient(h)
	if err != nil {
		return
	}
	owed, _ := client.Owed(ctx, place)
	for _, n := range owed {
		a.announce(n)
	}
}

func (a *app) announce(n api.Notice) {
	a.notify("", "◆ "+strings.Join(strings.Fields(display.Clean(n.Heading(time.Now()))), " "))
	if text := strings.TrimSpace(display.Clean(n.Text)); text != "" {
		a.notify(indent(text, "  "))
	}
	for _, action := range n.Actions {
		a.notify(fmt.Sprintf("  %s: oa %s", action.Label, action.Command))
	}
	if n.Urgent && isTerminal(os.Stderr) {
		fmt.Fprint(a.stderr, "\a")
	}
}

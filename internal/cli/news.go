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

// Of more than fewNotices only the first action is printed, so that the command's own answer stays on the screen.
const fewNotices = 3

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
		if len(owed) > fewNotices {
			n.Actions = n.Actions[:min(len(n.Actions), 1)]
		}
		if a.announce(n) != nil || client.Receipt(ctx, api.Receipt{Key: n.Key}) != nil {
			return
		}
	}
}

func (a *app) announce(n api.Notice) error {
	lines := []string{"", "◆ " + strings.Join(strings.Fields(display.Clean(n.Heading(time.Now()))), " ")}
	if text := strings.TrimSpace(display.Clean(n.Text)); text != "" {
		lines = append(lines, indent(text, "  "))
	}
	for _, action := range n.Actions {
		lines = append(lines, fmt.Sprintf("  %s: oa %s", action.Label, action.Command))
	}
	text := printable(strings.Join(lines, "\n")) + "\n"
	if n.Urgent && isTerminal(os.Stderr) {
		text += "\a"
	}
	_, err := fmt.Fprint(a.stderr, text)
	return err
}

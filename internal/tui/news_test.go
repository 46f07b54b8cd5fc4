package tui

import (
	"context"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
)

func (r *rig) Receipt(_ context.Context, receipt api.Receipt) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.receipts = append(r.receipts, receipt)
	return nil
}

func (r *rig) isTold(n api.Notice) {
	r.events <- api.Watched{Event: agent.Event{Type: api.EventNews}, Notice: &n}
	r.wait(100 * time.Millisecond)
}

func TestNoticeLeavesTheDraftAndTheAnswerWhole(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.emit(agent.Event{Type: agent.EventText, Text: new("The first half")})
		r.types("half a th")
		r.isTold(api.Notice{
			Key: "a", Title: "Reminder: \x1b]0;owned\atea", Text: "The **green**\x1b[2J one.",
			Actions: []feature.Choice{{Label: "Done", Command: "/remind done 3"}},
		})
		r.emit(agent.Event{Type: agent.EventText, Text: new(" and the second.")})
		r.types("ought")
		r.sees("◆ Reminder: tea", "The green one.", "Done: /remind done 3", "The first half and the second.", "half a thought")
		if screen := r.screen(); strings.Index(screen, "Done:") > strings.Index(screen, "The first half") {
			r.Errorf("the notice has pushed the answer away:\n%s", screen)
		}
		if raw := r.m.View().Content; strings.Contains(raw, "owned") || strings.Contains(raw, "\x1b[2J") {
			r.Errorf("a sequence reaches the terminal: %q", raw)
		}
	})
}

func TestNoticeShowsOnceAndEachReceiptSaysWhetherItIsInSight(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.isTold(api.Notice{Key: "a", Title: "Backup done"})
		r.update(tea.BlurMsg{})
		r.isTold(api.Notice{Key: "a", Title: "Backup done"})
		if n := strings.Count(r.screen(), "Backup done"); n != 1 {
			r.Errorf("it shows %d times", n)
		}
		if len(r.receipts) != 2 || r.receipts[0] != (api.Receipt{Terminal: r.m.terminal, Key: "a"}) || !r.receipts[1].Away {
			r.Errorf("receipts: %+v", r.receipts)
		}
	})
}

func TestNoticeOutlastsAClearedScreenUntilItCanHaveBeenRead(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.isTold(api.Notice{Key: "a", Title: "Old news"})
		r.wait(readingTime)
		r.isTold(api.Notice{Key: "b", Title: "Fresh news"})
		r.update(step(func() { r.m.show("other") }))
		r.wait(time.Second)
		if r.sees("Fresh news"); strings.Contains(r.screen(), "Old news") {
			r.Error("what was read stays")
		}
	})
}

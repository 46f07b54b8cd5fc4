package daemon

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/scheduler"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/when"
	"github.com/oa/oa/telegram"
	"github.com/oa/oa/telegram/remote"
)

// toTelegram sends the notice to one of the admin's chats, or with "" to their private one.
func (r round) toTelegram(ctx context.Context, chat string) error {
	n := r.notice
	// An approval goes there as a card.
	if !r.wants(desk.Telegram) || strings.HasPrefix(n.Key, "approval/") {
		return nil
	}
	err := r.telegram.Notify(ctx, r.reach.told.entry(n.Key, desk.Telegram), chat, remote.Notice{
		Key: n.Key, Title: n.Title, Text: n.Text, Actions: n.Actions,
		Urgent: isUrgent(n), Silent: n.Priority == "low", Now: n.Punctual || n.Priority == "critical",
	})
	if errors.Is(err, telegram.ErrOutOfReach) {
		return nil
	}
	if err == nil {
		r.told[desk.Telegram] = true
	}
	return err
}

// chosenZone lets the quiet hours follow the setting timeZone. It returns nil if that is not set.
func chosenZone(settings *config.Values) *time.Location {
	name := scheduler.TimeZone.Get(settings)
	if zone, err := when.Zone(name); name != "" && err == nil {
		return zone
	}
	return nil
}

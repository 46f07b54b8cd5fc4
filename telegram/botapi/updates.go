package botapi

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"
)

// LongestPoll is the longest wait that Telegram grants.
const LongestPoll = 50 * time.Second

const (
	pollGrace = 10 * time.Second
	// shortestPoll keeps a loop from spinning on a server that does not hold a poll open.
	shortestPoll = 100 * time.Millisecond
)

// GetUpdates confirms the updates below offset and returns the next ones, waiting up to wait for the first.
// Offset 0 starts at the oldest that is unconfirmed. An update that cannot be decoded comes with its ID alone.
// A dead connection is an ErrUnavailable ten seconds after the wait.
func (c *Client) GetUpdates(ctx context.Context, offset int64, wait time.Duration) ([]Update, error) {
	wait = min(max(wait, 0), LongestPoll)
	params := struct {
		Offset  int64 `json:"offset,omitempty"`
		Timeout int   `json:"timeout"`
		// Telegram keeps the last list that anyone sent for this bot, so it is never left out.
		Allowed []string `json:"allowed_updates"`
	}{offset, int((wait + time.Second - 1) / time.Second), []string{"message", "edited_message", "callback_query"}}
	earliest := time.Now().Add(min(wait, shortestPoll))
	var raw []json.RawMessage
	if err := c.call(ctx, "getUpdates", wait+pollGrace, params, &raw); err != nil {
		return nil, err
	}
	updates := make([]Update, 0, len(raw))
	for _, text := range raw {
		if update, ok := decodeUpdate(text); ok {
			updates = append(updates, update)
		}
	}
	if pause := time.Until(earliest); len(updates) == 0 && pause > 0 {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return updates, nil
}

// decodeUpdate keeps nothing of a half-read update: the field that failed may be the one that marks a forward.
func decodeUpdate(text json.RawMessage) (Update, bool) {
	var head struct {
		ID *int64 `json:"update_id"`
	}
	if json.Unmarshal(text, &head) != nil || head.ID == nil {
		return Update{}, false
	}
	var update Update
	if err := json.Unmarshal(text, &update); err != nil {
		slog.Warn("telegram: skipping an update that cannot be read", "update", *head.ID, "error", err)
		return Update{ID: *head.ID}, true
	}
	return update, true
}

// DeleteWebhook makes polling possible again, and keeps the updates that wait.
func (c *Client) DeleteWebhook(ctx context.Context) error {
	return c.call(ctx, "deleteWebhook", patience, struct{}{}, nil)
}

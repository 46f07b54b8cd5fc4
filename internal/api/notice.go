package api

import (
	"context"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/feature"
)

// The routes of notices.
const (
	RouteReceipt = "/v1/notices/receipt"
	RouteOwed    = "/v1/notices/owed"
)

// EventNews is the type of a Watched that has a Notice. It belongs to no conversation, and so is in no past.
// The same one may come again until the terminal has sent its Receipt.
const EventNews agent.EventType = "news"

// A Notice is a job's result, a reminder or the like. Its words are not yet safe to show.
type Notice struct {
	Key   string `json:"key"`
	Title string `json:"title"`
	// Text is Markdown.
	Text string `json:"text,omitempty"`
	// Urgent is set for high and critical priority.
	Urgent  bool             `json:"urgent,omitempty"`
	Actions []feature.Choice `json:"actions,omitempty"`
	At      time.Time        `json:"at"`
	// Progress marks a line of long work that this terminal started. It has only a Text, and wants no Receipt.
	Progress bool `json:"progress,omitempty"`
}

// Heading is the title with the time at which the notice arose, and the day unless that is today.
func (n Notice) Heading(now time.Time) string {
	switch at := n.At.In(now.Location()); {
	case n.At.IsZero():
		return n.Title
	case at.Format(time.DateOnly) == now.Format(time.DateOnly):
		return n.Title + at.Format(" · 15:04")
	default:
		return n.Title + at.Format(" · Mon 2 Jan 15:04")
	}
}

// A Receipt says that a terminal has shown a notice.
type Receipt struct {
	Terminal string `json:"terminal"`
	Key      string `json:"key"`
	// Away is set when another window has the keyboard.
	Away bool `json:"away,omitempty"`
}

// Receipt tells the daemon that a notice need wait no longer.
func (c *Client) Receipt(ctx context.Context, receipt Receipt) error {
	_, err := call[Empty](ctx, c, RouteReceipt, receipt)
	return err
}

// Owed returns the notices that wait for the owner. Each goes on waiting until it has a Receipt.
func (c *Client) Owed(ctx context.Context, place Place) ([]Notice, error) {
	return call[[]Notice](ctx, c, RouteOwed, place)
}

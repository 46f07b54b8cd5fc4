package api

import (
	"context"

	"github.com/oa/oa/agent/recall"
)

// RouteRecall takes a RecallQuery.
const RouteRecall = "/v1/recall"

// A RecallQuery searches memories, past conversations and archives.
type RecallQuery struct {
	Place
	recall.Query
}

// Recall returns the hits of a query.
func (c *Client) Recall(ctx context.Context, query RecallQuery) (recall.Results, error) {
	return call[recall.Results](ctx, c, RouteRecall, query)
}

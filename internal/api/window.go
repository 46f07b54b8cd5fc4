package api

import (
	"context"

	"github.com/oa/oa/browser/share"
)

// The routes of a checkout's shared browser window. The first takes an OpenWindow, and the others a Place.
const (
	RouteWindowOpen  = "/v1/window/open"
	RouteWindow      = "/v1/window"
	RouteWindowClose = "/v1/window/close"
)

// An OpenWindow opens the window of the Place's checkout, or changes it.
type OpenWindow struct {
	Place
	share.Request
}

// A ClosedWindow is what `oa browser close --json` prints.
type ClosedWindow struct {
	// Closed is false when there was none.
	Closed bool `json:"closed"`
}

// OpenWindow returns once the window shows its page.
func (c *Client) OpenWindow(ctx context.Context, request OpenWindow) (share.Opened, error) {
	return call[share.Opened](ctx, c, RouteWindowOpen, request)
}

// Window describes a checkout's window, or returns nil.
func (c *Client) Window(ctx context.Context, place Place) (*share.Window, error) {
	return call[*share.Window](ctx, c, RouteWindow, place)
}

// CloseWindow saves the window's sign-in and closes it.
func (c *Client) CloseWindow(ctx context.Context, place Place) (ClosedWindow, error) {
	return call[ClosedWindow](ctx, c, RouteWindowClose, place)
}

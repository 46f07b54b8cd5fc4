//go:build linux

package portal

import (
	"context"
	"sync"

	"github.com/godbus/dbus/v5"
)

// A session lasts until either side closes it, or the portal or the bus goes.
type session struct {
	client *Client
	path   dbus.ObjectPath
	alive  context.Context
	end    context.CancelFunc
	once   sync.Once
}

// createSession also passes on the signals whose first argument is the session.
func (c *Client) createSession(iface string, on listener) (*session, error) {
	token := newToken()
	s := &session{client: c, path: c.path("session", token)}
	s.alive, s.end = context.WithCancel(c.bus.Context())
	context.AfterFunc(s.alive, c.listen(func(signal *dbus.Signal) {
		switch {
		case quit(signal), signal.Path == s.path && signal.Name == prefix+"Session.Closed":
			s.end()
		case len(signal.Body) > 0 && signal.Body[0] == s.path:
			on(signal)
		}
	}))
	if _, err := c.request(iface+".CreateSession", options{"session_handle_token": dbus.MakeVariant(token)}); err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

func (s *session) close() {
	s.once.Do(func() {
		s.client.callAt(s.alive, s.path, prefix+"Session.Close")
		s.end()
	})
}

// Package vision answers questions about pictures: it reads their text, and has
// a vision model describe them and find things in them.
//
// A picture goes to the one model that the settings lead to. If that fails, no other is tried.
package vision

import (
	"context"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/models/chat"
)

// A Service is vision in a daemon, and a sight.Model. In a client, only SetUp and Check work.
type Service struct {
	Models Models
	// Reader is first called after the start.
	Reader func() sight.Reader

	callerOf func(context.Context) *feature.Caller
}

// Models is what vision needs of oa's chat models.
type Models interface {
	// Find returns the model of a name at a server, and sends it no picture. With no server it looks where
	// the conversation's model is looked for. With no name it takes one that is known to see: the server's, or the
	// conversation's own. Where there is none, the error wraps sight.ErrNoModel.
	Find(ctx context.Context, c *feature.Caller, server, name string) (Seer, error)
	// Installed names the model of oa's own engine that sees, or is "".
	Installed(c *feature.Caller) string
	// Install gets such a model, and returns its name.
	Install(ctx context.Context, c *feature.Caller, console feature.Console) (string, error)
	// Discoverable lists the addresses that may be probed for a running server.
	Discoverable(c *feature.Caller) []string
}

// A Seer is a chat model that takes pictures.
type Seer struct {
	Name string
	// Title is its name with where it runs.
	Title string
	// Open joins its queue.
	Open func() Lease
}

// A Lease is a place in a model's queue. It must be closed.
type Lease interface {
	Stream(ctx context.Context, req chat.Request, onDelta func(chat.Delta)) (chat.Reply, error)
	Close()
}

// Feature returns vision's place in oa.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Name: "vision", Settings: settings(), Start: s.start}
}

func (s *Service) start(host feature.Host) (feature.Parts, error) {
	s.callerOf = host.CallerOf
	return feature.Parts{Tools: s.tools()}, nil
}

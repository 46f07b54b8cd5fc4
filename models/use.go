package models

import (
	"cmp"
	"context"
	"net/url"

	"github.com/oa/oa/models/chat"
	"github.com/oa/oa/models/price"
)

// A Use is one request that a model worked on.
type Use struct {
	// Host is where it ran, with any port, or "" for oa's own engine.
	Host, Model string
	Usage       chat.Usage
	// Estimated is set when the reply was broken off, so that Usage comes from the size of the text.
	Estimated bool
	// Aside is the lease's.
	Aside bool
}

// meter sends a request and reports what it used. Counts come at a reply's end, and one that is broken off is billed without them.
func (l *Lease) meter(ctx context.Context, m chat.Model, req chat.Request, onDelta func(chat.Delta)) (chat.Reply, error) {
	l.requested.Store(true)
	written := 0
	brokenOff := func() {
		if written > 0 {
			l.report(chat.Estimate(req, written), chat.Estimate(req, written), true)
		}
		written = 0
	}
	reply, err := m.Stream(ctx, req, func(d chat.Delta) {
		switch {
		case d.Retry != "":
			brokenOff()
		case d.Progress:
			written += chat.BytesPerToken
		}
		written += len(d.Text) + len(d.Reasoning)
		onDelta(d)
	})
	if err != nil {
		brokenOff()
		return reply, err
	}
	counted := reply.Usage
	if counted.Prompt == 0 {
		// A budget must hold with a server that counts nothing.
		counted = chat.Estimate(req, written)
		counted.Cost = reply.Usage.Cost
	}
	l.report(reply.Usage, counted, false)
	return reply, nil
}

func (l *Lease) report(usage, counted chat.Usage, estimated bool) {
	use := Use{Model: cmp.Or(l.route.model, l.info.Name), Usage: usage, Estimated: estimated, Aside: l.Aside}
	if l.info.Remote {
		use.Host = price.OllamaCloud
	} else if address, err := url.Parse(l.route.endpoint.URL); err == nil {
		use.Host = address.Host
	}
	l.used(use, counted)
}

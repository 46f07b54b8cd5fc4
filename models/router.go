package models

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/models/chat"
	"github.com/oa/oa/models/local"
	"github.com/oa/oa/models/price"
	"github.com/oa/oa/models/provider"
	"github.com/oa/oa/models/queue"
)

// A Router hands out models in the daemon. It owns each endpoint's queue and oa's own engine.
type Router struct {
	// Used, when set, hears of each request that a model worked on, with the caller that its lease was opened for.
	Used func(*feature.Caller, Use)
	// HasGPU, when set, answers in place of the machine.
	HasGPU   func() bool
	children *proc.Manager

	mu     sync.Mutex
	queues map[string]*queue.Queue
	// engines has one entry for each cache folder that a client has named, which is nearly always one.
	engines map[string]*local.Server
	// open holds the leases that are not closed yet, with their callers.
	open map[*Lease]*feature.Caller
	pins []*Pin
	// loans has the queues whose model has given up the GPU.
	loans map[*queue.Queue]*loan
}

// Feature returns the router's place in oa.
func (r *Router) Feature() feature.Feature {
	return feature.Feature{Name: featureName, Settings: settings(), Commands: commands(), Check: check, Setup: setup, Start: r.start}
}

func (r *Router) start(host feature.Host) (feature.Parts, error) {
	r.children, r.queues, r.engines = host.Children, map[string]*queue.Queue{}, map[string]*local.Server{}
	r.open, r.loans = map[*Lease]*feature.Caller{}, map[*queue.Queue]*loan{}
	return feature.Parts{Status: r.status, Close: r.close}, nil
}

// Open returns the caller's model for one turn. It starts nothing; the lease must be closed.
func (r *Router) Open(ctx context.Context, c *feature.Caller, priority queue.Priority) (*Lease, error) {
	client := netenv.Client(c.Getenv)
	to, err := findRoute(ctx, c, client)
	if err != nil {
		client.CloseIdleConnections()
		return nil, err
	}
	return r.lease(c, to, client, priority), nil
}

// PriorityOf returns a caller's place in the queue.
func PriorityOf(c *feature.Caller) queue.Priority {
	switch {
	case c.Unattended:
		return queue.Background
	case c.Stranger:
		return queue.Other
	}
	return queue.Owner
}

func (r *Router) lease(c *feature.Caller, to route, client *http.Client, priority queue.Priority) *Lease {
	lease := &Lease{route: to, priority: priority, options: provider.Options{
		Model: to.model, Window: contextTokens.Get(c.Settings), Client: client,
		KeepAlive: keepAlive.Get(c.Settings), Silence: silence.Get(c.Settings),
		DefaultWindow: func(facts provider.ModelFacts) int { return local.Window(facts.Bytes, facts.Trained) },
	}}
	lease.used = func(use Use, counted chat.Usage) {
		if c.Tab != nil {
			dollars, _ := price.Of(c.Settings, use.Host, use.Model, counted, 1)
			c.Tab.Add(counted.Prompt+counted.Output, dollars)
		}
		if r.Used != nil {
			r.Used(c, use)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	place := to.endpoint.URL
	if to.installed != nil {
		place = c.Home.Cache
		if r.engines[place] == nil {
			r.engines[place] = local.NewServer(local.ServerOptions{Cache: place, Children: r.children})
		}
		lease.engine = r.engines[place]
	}
	if r.queues[place] == nil {
		r.queues[place] = queue.New(0)
	}
	lease.queue = r.queues[place]
	if r.pinOf(lease) != nil {
		lease.options.KeepAlive = forEver
	}
	if r.loans[lease.queue] != nil && priority != queue.Background {
		lease.options.KeepAlive = briefly
	}
	lease.awaitGPU = func(ctx context.Context, wait func()) error { return r.awaitGPU(ctx, lease, wait) }
	if lease.engine != nil && (r.loans[lease.queue] == nil || priority != queue.Background) {
		lease.engine.Configure(c.Getenv, lease.options.KeepAlive)
	}
	lease.ticket = lease.queue.Join(priority)
	r.open[lease] = c
	lease.closed = func() { r.closeLease(lease, c) }
	return lease
}

func (r *Router) status() feature.Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	status := feature.Status{Healthy: true, State: "idle", Detail: "oa's own engine is not running"}
	for _, engine := range r.engines {
		switch now := engine.Status(); now.State {
		case "stopped":
		case "failed":
			status = feature.Status{State: now.State, Detail: now.Error}
		default:
			status = feature.Status{Healthy: true, State: now.State, Detail: now.Model + " on " + now.Engine + " at " + now.URL + ", pid " + strconv.Itoa(now.Pid)}
		}
	}
	return status
}

func (r *Router) close() {
	r.mu.Lock()
	pins := slices.Clone(r.pins)
	r.mu.Unlock()
	// An Ollama outlives the daemon, and would hold the model for ever.
	for _, p := range pins {
		p.Release()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, engine := range r.engines {
		engine.Close()
	}
}

package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"

	"github.com/oa/oa/models/chat"
	"github.com/oa/oa/models/local"
	"github.com/oa/oa/models/price"
	"github.com/oa/oa/models/provider"
	"github.com/oa/oa/models/queue"
)

// A Lease is one turn's use of a model, in its place in the endpoint's queue. It is a chat.Model.
type Lease struct {
	// Aside marks its requests as no step of a task, and Warming as those that cache the owner's prefix.
	Aside, Warming bool

	route    route
	options  provider.Options
	queue    *queue.Queue
	ticket   *queue.Ticket
	priority queue.Priority
	// requested is set once it has sent a request.
	requested atomic.Bool
	// queued and served, when set, are called around a wait for the model.
	queued, served func()
	// engine is set for oa's own, and running is where it was last found.
	engine  *local.Server
	running local.Running
	model   chat.Model
	// info is the last that the server said of the model, and used hears of each request.
	info chat.Info
	used func(use Use, counted chat.Usage)
	// awaitGPU returns when the model may be loaded.
	awaitGPU func(ctx context.Context, wait func()) error
	// closed tells the router.
	closed func()
}

// Notices tell the user which model oa chose, and whether it is weak.
func (l *Lease) Notices() []string { return l.route.notices }

// Key returns the API key in use, so that it can be kept out of everything else.
func (l *Lease) Key() string { return l.route.endpoint.Key }

// Supplied returns the server and the key for it that the caller brought, as it was written. A saved key gives "".
func (l *Lease) Supplied() (url, key string) { return l.route.endpoint.URL, l.route.supplied }

// Where returns the server's URL, which is "" for oa's own engine, and the model's name, which is "" if the server chooses.
func (l *Lease) Where() (url, model string) { return l.route.endpoint.URL, l.route.model }

// Identity names the endpoint, the model and the window as they were chosen.
func (l *Lease) Identity() string { return fmt.Sprint(l.route, " ", l.options.Window) }

// Local reports whether the model runs on the owner's own machines.
func (l *Lease) Local() bool {
	at, err := url.Parse(l.route.endpoint.URL)
	return err == nil && price.Local(at.Host, l.route.model)
}

// WhileQueued has begin and end called, on Stream's goroutine, around each wait for other conversations.
func (l *Lease) WhileQueued(begin, end func()) { l.queued, l.served = begin, end }

// Yield lets other conversations use the model while this one waits.
func (l *Lease) Yield() { l.ticket.Yield() }

// Close ends the turn's claim.
func (l *Lease) Close() {
	l.ticket.Leave()
	l.closed()
	l.options.Client.CloseIdleConnections()
}

// Info describes the model, starting oa's own engine if that is where it runs.
func (l *Lease) Info(ctx context.Context) (info chat.Info, err error) {
	if err := l.requireChoice(ctx); err != nil {
		return info, err
	}
	if err := l.awaitGPU(ctx, func() {}); err != nil {
		return info, err
	}
	err = l.use(ctx, func(m chat.Model) error {
		info, err = m.Info(ctx)
		return err
	})
	if err != nil {
		return info, err
	}
	if installed := l.route.installed; installed != nil {
		info.Parameters, info.Slots = cmp.Or(info.Parameters, installed.Parameters), 1
	}
	l.info = info
	l.queue.SetSlots(info.Slots)
	return info, nil
}

func (l *Lease) requireChoice(ctx context.Context) error {
	if l.route.model != "" {
		return nil
	}
	if listed, _ := provider.Models(ctx, l.options.Client, l.route.endpoint); mustChoose(l.route.endpoint, listed) {
		return fmt.Errorf("%s has %d models, and oa will not choose one that may cost money; `oa /model` lists them, and --model NAME picks one",
			l.route.endpoint.URL, len(listed))
	}
	return nil
}

// Stream waits for the turn's place in the queue and sends a request.
func (l *Lease) Stream(ctx context.Context, req chat.Request, onDelta func(chat.Delta)) (reply chat.Reply, err error) {
	attempts, waiting := 0, false
	endWait := func() {
		if waiting {
			waiting = false
			l.served()
		}
	}
	defer endWait()
	l.ticket.OnWait = func() {
		if !waiting && l.queued != nil {
			waiting = true
			l.queued()
		}
		onDelta(chat.Delta{Notice: "Waiting for the model, which another conversation is using; `oa status` shows which."})
	}
	if err := l.awaitGPU(ctx, l.ticket.OnWait); err != nil {
		return reply, err
	}
	err = l.ticket.Do(ctx, func(ctx context.Context) error {
		endWait()
		return l.use(ctx, func(m chat.Model) error {
			if attempts++; attempts > 1 {
				onDelta(chat.Delta{Retry: "The model was taken or restarted in mid-reply; asking again."})
			}
			reply, err = l.meter(ctx, m, req, onDelta)
			return err
		})
	})
	return reply, err
}

// use runs a request on the model. If oa's own engine dies under it, it runs once more on a new one.
func (l *Lease) use(ctx context.Context, request func(chat.Model) error) error {
	if l.engine == nil {
		if l.model == nil {
			l.model = provider.New(l.route.endpoint, l.options)
		}
		return request(l.model)
	}
	err := l.useEngine(ctx, request)
	if errors.Is(err, provider.ErrUnreachable) {
		err = l.useEngine(ctx, request)
	}
	return err
}

func (l *Lease) useEngine(ctx context.Context, request func(chat.Model) error) error {
	running, release, err := l.engine.Acquire(ctx, *l.route.installed, l.options.Window)
	if err != nil {
		return err
	}
	defer release()
	if running != l.running {
		options := l.options
		options.Model, options.Window = running.Model, cmp.Or(options.Window, l.route.installed.Window)
		endpoint := provider.Endpoint{Backend: provider.Backend(running.Backend), URL: running.URL, Key: running.Key}
		l.running, l.model = running, provider.New(endpoint, options)
	}
	return request(l.model)
}

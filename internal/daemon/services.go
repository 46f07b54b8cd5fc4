package daemon

import (
	"context"
	"log"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/supervise"
)

type namedParts struct {
	name string
	feature.Parts
}

// named gives a started feature a supervisor, and makes its Serve one of its Services.
func named(name string, p feature.Parts) namedParts {
	if p.Supervisor == nil {
		p.Supervisor = &supervise.Supervisor{Name: name}
	}
	if p.Serve != nil {
		p.Services = append([]feature.Service{{Name: name, Serve: p.Serve}}, p.Services...)
	}
	return namedParts{name, p}
}

// startServices runs the features' services until stop, which waits for them.
// They must end before the turns do: one that saw its turns cut short would report them as over.
func (d *daemon) startServices(ctx context.Context) (stop func()) {
	const patience = 10 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	var all sync.WaitGroup
	for _, p := range d.parts {
		if len(p.Services) > 0 {
			all.Go(func() { _ = p.Supervisor.Run(ctx, p.Services...) })
		}
	}
	return sync.OnceFunc(func() {
		cancel()
		ended := make(chan struct{})
		go func() {
			all.Wait()
			close(ended)
		}()
		select {
		case <-ended:
		case <-time.After(patience):
			log.Printf("oa stops without waiting longer for: %s", strings.Join(d.runningParts(), ", "))
		}
	})
}

func (d *daemon) runningParts() (names []string) {
	for _, p := range d.parts {
		for _, part := range p.Supervisor.Health() {
			names = append(names, p.name+"/"+part.Name)
		}
	}
	return names
}

func (d *daemon) alwaysOn() bool {
	return slices.ContainsFunc(d.parts, func(p namedParts) bool { return p.AlwaysOn != nil && p.AlwaysOn() })
}

func (d *daemon) busy() bool {
	return slices.ContainsFunc(d.parts, func(p namedParts) bool { return p.Busy != nil && p.Busy() })
}

// waiting names what needs a daemon although nobody is there.
func (d *daemon) waiting() (names []string) {
	for _, p := range d.parts {
		if p.Waiting != nil {
			names = append(names, p.Waiting()...)
		}
	}
	return names
}

// onChange has follow called on each Host.Changed, from any goroutine and perhaps under a feature's lock. It must only ring a bell.
func (d *daemon) onChange(follow func()) {
	d.followersMu.Lock()
	defer d.followersMu.Unlock()
	d.followers = append(d.followers, follow)
}

func (d *daemon) changed() {
	d.life.changed()
	d.dashboards.ring()
	d.followersMu.Lock()
	defer d.followersMu.Unlock()
	for _, follow := range d.followers {
		follow()
	}
}

// A wakeUp rouses one goroutine, once for any number of rings.
type wakeUp chan struct{}

func newWakeUp() wakeUp { return make(wakeUp, 1) }

func (w wakeUp) ring() {
	select {
	case w <- struct{}{}:
	default:
	}
}

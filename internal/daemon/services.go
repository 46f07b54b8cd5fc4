package daemon

import (
	"context"
	"log"
	"slices"

	"github.com/thejerf/suture/v4"
)

// A service is a feature's Parts.Serve in the supervisor tree.
type service struct {
	name  string
	serve func(context.Context) error
}

func (s service) Serve(ctx context.Context) error { return s.serve(ctx) }

func (s service) String() string { return s.name }

// startServices runs the features' services until stop, which waits for them.
// They have a tree of their own because they must end before the turns do: one that saw its turns cut short would report them as over.
func (d *daemon) startServices(ctx context.Context) (stop func()) {
	supervisor := suture.New("features", suture.Spec{EventHook: func(e suture.Event) { log.Print(e) }})
	for _, p := range d.parts {
		if p.Serve != nil {
			supervisor.Add(service{p.name, p.Serve})
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := supervisor.Serve(ctx); ctx.Err() == nil {
			logError(err)
		}
	}()
	return func() {
		cancel()
		<-ended
	}
}

func (d *daemon) alwaysOn() bool {
	return slices.ContainsFunc(d.parts, func(p namedParts) bool { return p.AlwaysOn != nil && p.AlwaysOn() })
}

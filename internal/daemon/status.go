package daemon

import (
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
)

func (d *daemon) status(ctx context.Context, _ api.Empty) (api.Status, error) {
	status := api.Status{Running: true, Pid: os.Getpid(), Build: d.build, Started: d.started, Draining: d.life.isDraining()}
	d.life.whileIdle(d.toolbox.TakeUpSandbox)
	status.Tasks, status.Waiting = len(d.agent.Running()), d.waiting()
	stored := feature.Status{Name: "store", Healthy: true, State: "open", Detail: StorePath(d.home)}
	interrupted, err := d.history.Interrupted()
	if err != nil {
		stored = feature.Status{Name: "store", State: "failed", Detail: err.Error()}
	}
	if commandSite(ctx) == nil {
		status.Interrupted = interrupted
	}
	status.Services = []feature.Status{d.loopStatus(), stored}
	for _, p := range d.parts {
		d.addStatus(&status, p)
	}
	return status, nil
}

func (d *daemon) loopStatus() feature.Status {
	loop := feature.Status{Name: "agent", Healthy: true, State: "idle"}
	var running, details []string
	for _, id := range d.agent.Running() {
		if d.agent.Paused(id) {
			loop.State, details = "paused", append(details, "`oa --session "+id+" /resume` goes on with a paused task")
		} else {
			running = append(running, id)
		}
	}
	if len(running) > 0 {
		loop.State, details = "working", append([]string{strconv.Itoa(len(running)) + " running: " + strings.Join(running, ", ")}, details...)
	}
	loop.Detail = strings.Join(details, "; ")
	return loop
}

// addStatus adds a feature's line, which is only as healthy as its parts.
func (d *daemon) addStatus(status *api.Status, p namedParts) {
	service, parts := feature.Status{Healthy: true, State: "running"}, p.Supervisor.Health()
	if p.Status != nil {
		service = p.Status()
	} else if len(parts) == 0 {
		return
	}
	for _, part := range parts {
		if part.LastError != "" {
			part.LastError = d.redact(part.LastError)
		}
		if service.Add(part.Failures); !part.Healthy && service.Healthy {
			service.Healthy, service.State, service.Detail = false, string(part.State), part.LastError
		}
		status.Parts = append(status.Parts, api.Part{Service: p.name, Health: part})
	}
	if service.Name = p.name; !service.Healthy || service.LastError != "" {
		service.Detail, service.LastError = d.redact(service.Detail), d.redact(service.LastError)
	}
	status.Services = append(status.Services, service)
}

package daemon

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
)

// overview is /status: the conversation first, then the daemon's services.
func (d *daemon) overview(ctx context.Context, o order, _ string) (response, error) {
	c := o.caller
	vitals := d.vitalsOf(c)
	rows := [][]string{{"Project", c.Project.Root}}
	if c.Session != "" {
		session, err := d.history.Find(c.Session)
		if err != nil {
			return response{}, err
		}
		rows = append(rows, []string{"Conversation", fmt.Sprintf("%s, %s: %s", session.ID, d.stateOf(session), session.Heading())})
	}
	rows = append(rows, []string{"Model", cmp.Or(vitals.Model, "not chosen yet")}, []string{"Approvals", vitals.Approval})
	if fill := vitals.Fill; fill.Tokens > 0 {
		window := "a window of unknown size"
		if fill.Window > 0 {
			window = humanize.Comma(int64(fill.Window))
		}
		rows = append(rows, []string{"Context", humanize.Comma(int64(fill.Tokens)) + " tokens of " + window})
	}
	for _, command := range d.toolbox.RunningTasks(c.Session) {
		rows = append(rows, []string{"Background", history.Title(command)})
	}
	status, err := d.status(ctx, api.Empty{})
	rows = append(rows, []string{"Daemon", fmt.Sprintf("%s, process %d", status.Build.Version, status.Pid)})
	for _, service := range status.Services {
		state := service.State
		if service.Detail != "" {
			state += ": " + service.Detail
		}
		if !service.Healthy {
			state = "NOT OK, " + state
		}
		rows = append(rows, []string{"  " + service.Name, state})
	}
	return response{text: table(rows)}, err
}

// statusOf tells a paused turn from a running one, which the store cannot.
func (d *daemon) statusOf(session history.Session) history.Status {
	if isRunning(session) && d.agent.Paused(session.ID) {
		return history.Paused
	}
	return session.Status
}

func (d *daemon) stateOf(session history.Session) string {
	if d.statusOf(session) == history.Paused {
		return "paused (/resume goes on)"
	}
	if session.Planning && !isRunning(session) {
		return "plan waiting"
	}
	return string(session.Status)
}

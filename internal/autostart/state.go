package autostart

import (
	"context"
	"os/exec"
)

// A State is what the manager says of an entry now.
type State struct {
	Installed bool   `json:"installed"`
	Manager   Kind   `json:"manager,omitempty"`
	Name      string `json:"name,omitempty"`
	File      string `json:"file,omitempty"`
	Program   string `json:"program,omitempty"`
	// Boot is set when it starts with no login, and stays after a logout.
	Boot bool `json:"boot"`
	// Faults keep it from starting, or from doing all that it should.
	Faults []Fault `json:"faults,omitempty"`
}

// A Fault has its repair.
type Fault struct {
	Detail string `json:"detail"`
	Repair string `json:"repair"`
}

const reinstall = "run `oa service install`"

func (s *State) fault(detail, repair string) { s.Faults = append(s.Faults, Fault{detail, repair}) }

// State asks the manager, if an entry was installed.
func (s Service) State(ctx context.Context) State {
	r, ok := s.Installed()
	if !ok {
		return State{}
	}
	state, err := s.manager(r.Manager).inspect(ctx, r)
	state.Installed, state.Manager, state.Name, state.File, state.Program = true, r.Manager, r.Name, r.File, r.Program
	if err != nil {
		state.fault("the service cannot be checked: "+err.Error(), "try again from a login of your own, not through su or sudo")
	}
	if _, err := exec.LookPath(r.Program); err != nil {
		state.fault("the service runs "+r.Program+", which is gone or cannot be run", reinstall)
	}
	return state
}

// String says what starts the daemon, and when.
func (s State) String() string {
	if !s.Installed {
		return "not installed"
	}
	when := "at login"
	if s.Boot {
		when = "at boot"
	}
	what := map[Kind]string{Systemd: "the systemd user unit " + s.Name, Launchd: "the launchd agent " + label(s.Name), TaskScheduler: "the scheduled task " + s.Name, Cron: "your crontab"}
	return what[s.Manager] + " starts oa " + when + ", and after a crash"
}

// Package feature is the shape in which a capability joins oa: its settings,
// tables, tools, slash commands, checks and installs. The daemon lists the
// features, and none of them imports another.
package feature

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/supervise"
)

// A Feature describes a capability. Making one has no side effects, since clients make them too.
type Feature struct {
	// Name is the part as `oa setup` and `oa status` call it.
	Name     string
	Settings []config.Setting
	Tables   []store.Tables
	// Commands run in the daemon, after Start. A client only lists them.
	Commands []Command
	// Check and Setup run in the client, where sudo can ask.
	Check func(ctx context.Context, c *Caller) []doctor.Finding
	Setup func(ctx context.Context, c *Caller, console Console) error
	// OnDemand keeps its set-up out of a bare `oa setup`.
	OnDemand bool
	// Expect is shown the files that a message names with @, when a person is there to ask. It may return a NeedsSetup.
	Expect func(c *Caller, files []string) error
	// Start runs in the daemon.
	Start func(host Host) (Parts, error)
}

// A Console is the user's end of an install.
type Console struct {
	Out      io.Writer
	Terminal bool
	// Unanswered is set when Confirm will refuse whatever is asked: there is no terminal and no --yes.
	Unanswered bool
	// Job, when set, is that of a NeedsSetup. Only what it needs is to be installed.
	Job string
	// Confirm returns an error unless the user agrees.
	Confirm func(question string) error
}

// ErrDeclined is Confirm's error when the user says no.
var ErrDeclined = errors.New("nothing was installed")

// A Host is what the daemon lends to a feature.
type Host struct {
	Home   config.Home
	Socket string
	// Settings are the owner's at the start. Parts.Reconfigure brings the later ones.
	Settings *config.Values
	DB       *store.DB
	Children *proc.Manager
	// Changed tells the daemon that the answer of Parts.Busy, AlwaysOn, Unattended or Waiting may have changed.
	Changed func()
	// Stirred tells the daemon that the feature woke by itself, so that it rests again.
	Stirred func()
	// CallerOf returns on whose behalf a tool is running, or nil.
	CallerOf func(ctx context.Context) *Caller
	// Ask returns the answer of the caller's model.
	Ask func(ctx context.Context, c *Caller, q Question) (string, error)
	// Act runs a tool through the gate as the owner's own act, for a slash command. args is a JSON object.
	Act func(ctx context.Context, c *Caller, name, args string) (tool.Result, error)
}

// Parts are a started feature. Any of them may be nil.
type Parts struct {
	Tools  []tool.Tool
	Status func() Status
	// Busy keeps the daemon from exiting.
	Busy func() bool
	// AlwaysOn keeps an idle daemon from lingering out. It may still rest, and make way for a newer one.
	AlwaysOn func() bool
	// Serve runs under the supervisor, which starts it again when it returns early. It begins once the agent
	// and the socket are there, and has returned before the turns are ended.
	Serve func(ctx context.Context) error
	// Services run as Serve does. Each fails and is restarted alone, and has its own line in `oa status`.
	Services []Service
	// Supervisor, when set, is the one to run them, so that the parts which the feature later gives it show in `oa status` too.
	Supervisor *supervise.Supervisor
	// Unattended is true while work with nobody present needs the machine awake. It must be quick.
	Unattended func() bool
	// Waiting names what stops or is put off while no daemon runs, such as "3 jobs" or "the Telegram bot". It must be quick.
	Waiting func() []string
	// Reconfigure is given the owner's settings whenever they or the saved keys have changed. Calls never overlap, and must not block for long.
	Reconfigure func(*config.Values)
	// Prune deletes what the owner's retention no longer keeps, in short transactions, and leaves running work alone.
	// It is called soon after the start, after a retention has changed, and twice a day. It returns what it deleted, such as "12 runs", or "".
	Prune func(ctx context.Context, r retain.Round) (string, error)
	// Rest frees what an idle daemon should not hold.
	Rest  func()
	Close func()
}

// A Service is a part of a feature that runs until ctx ends. One that returns sooner or panics is started again, after a pause that grows.
type Service = supervise.Part

// A Status is one line of `oa status`.
type Status struct {
	Name    string `json:"name"`
	Healthy bool   `json:"healthy"`
	State   string `json:"state"`
	Detail  string `json:"detail,omitempty"`
	// The daemon adds those of the feature's parts.
	supervise.Failures
}

// A NeedsSetup error means that a feature's Setup has to run in the client first.
type NeedsSetup struct {
	// Optional is set when the work can go on without.
	Optional bool
	Feature  string
	// Job may name the one use of the feature that is wanted.
	Job   string
	Cause error
}

// Error names the repair, unless the cause has: that one is more exact.
func (e *NeedsSetup) Error() string {
	if cause := e.Cause.Error(); strings.Contains(cause, "; run `oa ") {
		return cause
	}
	return e.Cause.Error() + "; run `oa setup " + e.Feature + "`"
}

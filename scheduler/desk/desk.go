// Package desk is the daemon as the scheduler meets it. The daemon implements it, and enforces every right:
// the scheduler only keeps who asked for what.
package desk

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// A Via is a way to reach the owner.
type Via string

// The ways.
const (
	Terminal Via = "terminal"
	Telegram Via = "telegram"
	Voice    Via = "voice"
	Desktop  Via = "desktop"
)

// A Maker is whoever asked for a job or a reminder, as they were then. It is stored as JSON, and holds no secret.
type Maker struct {
	// Origin is the row of the rights table of the person at the start of the chain.
	Origin  string `json:"origin"`
	Project string `json:"project"`
	// Via is where they asked. Chat is the Telegram chat, if that is where, and Session the conversation, if there was one.
	Via     Via    `json:"via"`
	Chat    string `json:"chat,omitempty"`
	Session string `json:"session,omitempty"`
	// Job is the job whose run asked, or 0 for a person.
	Job int64 `json:"job,omitempty"`
	// Rights says in words what their work may do.
	Rights string `json:"rights,omitempty"`
	// Untrusted names the first text of a stranger's that they had read. Their words may then be that stranger's.
	Untrusted string `json:"untrusted,omitempty"`
	// Kept is the daemon's own record of their folder, settings, mode, grants and what they had read.
	Kept json.RawMessage `json:"kept,omitempty"`
	// HoldsSecret tells whether a text has one of their secrets in it. Only a Maker fresh from MakerOf has it, since those are not stored.
	HoldsSecret func(text string) bool `json:"-"`
}

// A Budget bounds one run. A zero field leaves the bound of the settings.
type Budget struct {
	Time   time.Duration `json:"time,omitempty"`
	Tokens int           `json:"tokens,omitempty"`
	// Money is in US dollars.
	Money float64 `json:"money,omitempty"`
}

// Work is one run of a job.
type Work struct {
	Maker Maker
	Job   int64
	// Label is what terminals and `oa sessions` call the job.
	Label string
	// Key names the run for good. It is stored with the task in one commit, so that Fate can tell after a crash whether it began.
	Key string
	// Task is a task whatever it begins with. Input is data for it and no order, such as a command's output.
	Task, Input string
	Budget      Budget
	// Parked, when set, hears when the run begins and ceases to wait for the owner's approval. It must not block.
	Parked func(parked bool)
}

// A State says how a run stands. All but the first are those of the history.
type State string

// The states.
const (
	// Unsent means that no task with the key was stored.
	Unsent      State = ""
	Running     State = "running"
	Complete    State = "complete"
	Failed      State = "failed"
	Stopped     State = "stopped"
	Limit       State = "limit"
	Interrupted State = "interrupted"
)

// A Result is how a run's conversation ended. Secrets have been taken out.
type Result struct {
	State   State
	Session string
	// Answer is the last reply, in Markdown. Error says why it did not complete.
	Answer, Error string
	// Changed names the changing calls that had begun. With none, an Interrupted run can safely be made again under a new key.
	Changed []string
	// Quiet is set when the model found nothing worth telling. Answer is then "".
	Quiet bool
	// Unready is set when it failed because the model's server could not be reached, or was not ready.
	Unready bool
	// Untrusted names the first text of a stranger's that the run or its maker read.
	Untrusted string
	Tokens    int
	Money     float64
}

// Printed is what a job's command gave. Secrets have been taken out, and Output is bounded.
type Printed struct {
	Output string
	// Digest stands for the whole output, also what was cut from Output.
	Digest string
	// Failure is "" if the command ended with status 0, and else says how it ended.
	Failure string
}

// A Notice is something that the owner is to be told.
type Notice struct {
	// Key names it for good. A way that keeps a record shows a key once, however often it is given.
	Key string `json:"key"`
	// To says whom it answers. The zero Maker is the owner, wherever they are.
	To    Maker  `json:"to"`
	Title string `json:"title"`
	// Text is Markdown.
	Text string `json:"text,omitempty"`
	// Priority is low, normal, high or critical. "" is normal.
	Priority string `json:"priority,omitempty"`
	// Punctual is set when the owner asked for it at this very time, as for a reminder: quiet hours do not hold it back.
	Punctual bool `json:"punctual,omitempty"`
	// Actions are what may be done about it, such as to snooze.
	Actions []feature.Choice `json:"actions,omitempty"`
	// At is when it arose.
	At time.Time `json:"at"`
}

// ErrClosing means that nothing was begun, and that the next daemon can do it.
var ErrClosing = errors.New("oa is shutting down")

// A Desk runs work that has no client, and reaches the owner.
type Desk interface {
	// MakerOf returns the one for whom a tool or a slash command is running, and keeps the keys, proxies and toolchain that their work will need.
	// allow holds further rules of permissions.toml for that work. It fails if they may not grant those.
	MakerOf(ctx context.Context, allow []string) (Maker, error)
	// MayManage says why the one for whom a tool or a slash command is running may not change, pause, delete or trigger a job, if they may not:
	// its maker's rights are wider than theirs. command is the job's, or "". Whoever changes a job's task or command has to become its maker.
	MayManage(ctx context.Context, m Maker, command string) error
	// Within returns m with no right that limit lacks.
	Within(m, limit Maker) (Maker, error)
	// Settings returns the settings that hold for a maker now. The zero Maker has the owner's.
	Settings(m Maker) (*config.Values, error)

	// Run does the work in a new conversation, as background work with no more than its maker's rights, and returns when that has ended.
	// An error means that nothing was stored. When ctx ends the turn is stopped, unless the cause is ErrClosing: then it is left as Interrupted.
	Run(ctx context.Context, w Work) (Result, error)
	Fate(key string) (Result, error)
	// MayRun says why Command would refuse a command, if it would. With "" it says why no work of that maker's could begin.
	MayRun(m Maker, command string) error
	// Command runs shell text through the gate and the sandbox with the maker's rights, and no model. An error means that it did not run.
	Command(ctx context.Context, w Work, command string) (Printed, error)

	// Deliver shows a notice where it was asked for, and by other ways as its priority and the owner's absence call for.
	// seen is set if it reached the owner or a stored outbox. If not, it may be given again, and then repeats no passing sign such as a desktop notification.
	Deliver(ctx context.Context, n Notice) (seen bool, err error)
	// Reachable calls back whenever a new way to the owner has opened, such as a terminal, until stop has returned. The call must not block.
	Reachable(opened func()) (stop func())
	// Owed gives the function that is asked for the unseen notices when the owner runs a command with no terminal UI,
	// and the one that hears of each that has been shown outside Deliver.
	Owed(list func() []Notice, shown func(key string) error)

	// KeepWarm has the maker's model loaded and its prefix cached until ctx ends. It returns when that is first so.
	KeepWarm(ctx context.Context, m Maker) error
}

// A NoModelError is returned by Run when no model could be chosen, as when none is installed. Nothing has begun, and the work is not at fault.
type NoModelError struct{ Cause error }

func (e *NoModelError) Error() string { return e.Cause.Error() }
func (e *NoModelError) Unwrap() error { return e.Cause }

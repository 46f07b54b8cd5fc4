// Package desk is the daemon as unattended work meets it. The daemon implements it, and enforces every right.
package desk

import (
	"context"
	"io"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	jobs "github.com/oa/oa/scheduler/desk"
)

// These mean what they mean for a job.
type (
	// A Maker is whoever asked for the work.
	Maker = jobs.Maker
	// A Budget bounds one turn.
	Budget = jobs.Budget
	// A Result is how a turn ended.
	Result = jobs.Result
	// A Notice is something that the owner is to be told.
	Notice = jobs.Notice
)

// ErrClosing means that the daemon is stopping, and that the next one goes on with the work.
var ErrClosing = jobs.ErrClosing

// An Origin is a row of the rights table. No origin has a right that the maker lacks.
type Origin string

// The origins.
const (
	// Dream and DMN read the project and use memory. They write only below Place.Writable, and run no command.
	Dream Origin = "dream"
	DMN   Origin = "dmn"
	// Lucid writes and runs commands in Place.Writable alone, and is refused where there is no sandbox.
	Lucid Origin = "lucid"
	// Starter has the maker's own rights, in the checkout. It is for what they started in the foreground.
	Starter Origin = "starter"
)

// A Place says where work happens, and with which rights.
type Place struct {
	Maker  Maker
	Origin Origin
	// Dir is the working folder. "" is the maker's.
	Dir string
	// Writable is the one folder that may change: the proposals or a worktree. With "", none may.
	Writable string
	// Linked are the folders outside Dir that links in it lead to. They can be read, and never written.
	Linked []string
	// Web opens the web tools and, for commands, the network.
	Web bool
}

// A Turn is a task for a sub-agent with a fresh context.
type Turn struct {
	Place
	// Key names it for good, so that Fate can tell after a crash whether it began.
	Key string
	// Label is what terminals and `oa sessions` call it.
	Label string
	// Task is an order whatever it begins with. Input is data for it, such as a command's output.
	Task, Input string
	Budget      Budget
	// Rounds bounds the model's replies. With 0 the settings do.
	Rounds int
	// Source is what its changes to the memory are recorded under, for Undo. With "" it is Key.
	Source string
	// Progress, when set, hears a line for each tool call. It must not block.
	Progress func(line string)
}

// An Answer is the reply to a question with no tools.
type Answer struct {
	Text   string
	Tokens int
	Money  float64
}

// A Model is what work has to know to fit its prompts.
type Model struct {
	// Window is the context window in tokens.
	Window int
	// Guided is set for a model that is too weak to call tools.
	Guided bool
}

// A Command is shell text that runs with no model, through the gate and in the sandbox.
type Command struct {
	Place
	Text  string
	Stdin []byte
	// Env holds further variables, as NAME=value.
	Env     []string
	Timeout time.Duration
	// GPU lets it reach the GPU, if there is one. oa's own model is unloaded meanwhile if it holds that memory.
	GPU bool
	// Measured keeps its full share of the processor, as a Starter's command does. Any other gives way to the owner's programs.
	Measured bool
	// Stdout, when set, is given all of that stream as it comes, with secrets taken out.
	Stdout io.Writer
}

// TimedOut is the exit status of a command that ran out of time.
const TimedOut = 124

// An Exit is how a command ended. Secrets have been taken out.
type Exit struct {
	Status int
	// Output is both streams, with the middle cut if they are long.
	Output string
	Took   time.Duration
}

// A Fact is a memory of the project.
type Fact struct {
	Topic, Text string
	Changed     time.Time
	// Source names the unattended work that wrote it last. It is "" for the owner and their own conversations.
	Source string
}

// A Talk is a conversation of the owner's in the project. Unattended work and strangers' chats are none.
type Talk struct {
	Session, Title string
	// Summary says in a few lines what was asked and how it ended.
	Summary string
	Failed  bool
	Last    time.Time
}

// A Worker runs turns and commands. All of it is background work, which gives way to a person.
type Worker interface {
	// Run returns when the turn has ended. An error means that nothing was stored. When ctx ends the turn is stopped,
	// unless the cause is ErrClosing: then it is left as Interrupted.
	Run(ctx context.Context, t Turn) (Result, error)
	Fate(key string) (Result, error)
	// Ask puts a question in a conversation of its own. One that a person's message cuts off is put again afterwards.
	Ask(ctx context.Context, m Maker, q feature.Question) (Answer, error)
	Model(ctx context.Context, m Maker) (Model, error)
	// Exec returns an error only if the command did not run, or ctx ended it.
	Exec(ctx context.Context, c Command) (Exit, error)
	// MayRun says why no work could begin at p, if none could.
	MayRun(p Place) error
}

// A Memory is the project's memory and history.
type Memory interface {
	Facts(m Maker) ([]Fact, error)
	// Merge replaces some facts by one, and Remember adds one and replaces none. Each records source, and Undo takes back all that a source did.
	Merge(m Maker, topics []string, into Fact, source string) error
	Remember(m Maker, f Fact, source string) error
	// Undo returns the topics that it restored or removed. It leaves alone what has been changed since.
	Undo(m Maker, source string) ([]string, error)
	// Talks returns those that went on after a time, oldest first.
	Talks(m Maker, after time.Time) ([]Talk, error)
}

// An Owner is the person, and their machine.
type Owner interface {
	// MakerOf returns the one for whom a tool or a slash command is running. It fails for those who may not start unattended work.
	MakerOf(ctx context.Context) (Maker, error)
	// Settings returns the settings that hold for a maker now. The zero Maker has the owner's.
	Settings(m Maker) (*config.Values, error)
	// Tell stores a notice until it has reached the owner. A key is told once.
	Tell(n Notice) error
	// LastActive is when the owner last sent a message or a command, or a task of theirs ended.
	LastActive() time.Time
	// OnActive calls back, with the project, whenever that time moves, until stop has returned. The call must not block, nor call the desk.
	OnActive(moved func(project string)) (stop func())
	OnBattery() bool
}

// A Desk is all of them.
type Desk interface {
	Worker
	Memory
	Owner
}

package talk

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/wire"
)

// A Desk is the assistant that is talked to. Its callers name their conversation.
type Desk interface {
	// Admit returns why the caller cannot give tasks, such as a project that is not trusted.
	Admit(c *feature.Caller) error
	// Submit is the one way in, with the rights of a voice. A task runs on after it.
	Submit(ctx context.Context, c *feature.Caller, m Message) (Outcome, error)
	Answer(c *feature.Caller, approval string, verdict intent.Verdict) error
	// CutOff ends an answer, and reports whether the history now holds only what was heard of it.
	CutOff(ctx context.Context, session, heard string) (bool, error)
	// Withdraw ends a task that has called no tool, and reports whether there was one.
	Withdraw(ctx context.Context, session string) (bool, error)
	// Warm loads the model and the start of the conversation's next request.
	Warm(ctx context.Context, c *feature.Caller) error
	Commands() []intent.Command
	// Projects lists the trusted ones. Enter returns the caller as they would be in one, at its running conversation if it has one.
	Projects() []string
	Enter(c *feature.Caller, project string) (*feature.Caller, error)
}

// A Message is a task, or with Command set a slash command.
type Message struct {
	Text    string
	Command bool
	// Anew puts it in place of the conversation's last message.
	Anew bool
	// CanAsk says that an approval can be put to the speaker.
	CanAsk bool
}

// An Outcome is what a Message led to.
type Outcome struct {
	// Session is the conversation to go on in.
	Session string
	// Steered is set when it joined a running task.
	Steered       bool
	Text          string
	Redraw, Leave bool
}

// Senses are the microphone, the speaker and the settings of both.
type Senses interface {
	Settings(c *feature.Caller) Settings
	// Listen lasts until ctx ends, it is told to finish, or it fails.
	Listen(ctx context.Context, c *feature.Caller, gated bool, recent []string, on func(wire.Listened)) error
	Attune(ctx context.Context, tuning wire.Tuning) error
	// Expect reads the project's names and the vocabulary again.
	Expect(ctx context.Context, c *feature.Caller, recent []string) error
	// Learn keeps a correction. heard is "" for a word that was spelled.
	Learn(c *feature.Caller, heard, meant string) error
	SoundAlike(a, b string) bool
	Say(ctx context.Context, c *feature.Caller, text io.Reader, begun func(wire.Clause)) (wire.Said, error)
	// Ready loads the voice.
	Ready(ctx context.Context, c *feature.Caller) error
	Cue(ctx context.Context, c *feature.Caller, chime wire.Chime) error
}

// Settings are those that the conversation itself goes by.
type Settings struct {
	Speak, Cues     bool
	WakePhrase      string
	Pause, FollowUp time.Duration
	// Hearing differs whenever the microphone has to be opened anew.
	Hearing string
}

// A Step is a kind of Event.
type Step int

// The steps of a task.
const (
	// Working comes first, and again after a pause.
	Working Step = iota
	Told
	Wrote
	// Retried voids the text since the last result.
	Retried
	Noted
	Called
	Returned
	Asked
	Settled
	Ended
)

// An Event is a step of a task.
type Event struct {
	Step Step
	// Text is the piece written, the notice, the result, why an approval is needed, or why the task failed.
	Text string
	// ID is an approval's. Name and Args are a call's, and Folder is where it would run.
	ID, Name, Folder string
	Args             json.RawMessage
	Failed           bool
}

package agent

import (
	"context"
	"time"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/models/chat"
)

// A Model is one turn's hold on a model.
type Model interface {
	chat.Model
	// Identity names the endpoint and the model as the user chose them.
	Identity() string
	// Yield lets other conversations use the model while this one waits.
	Yield()
}

// A Gate judges calls for one origin.
type Gate interface {
	Offers(spec tool.Spec) bool
	Check(spec tool.Spec, access tool.Access) policy.Decision
	// Grant keeps the rules of an "always" answer.
	Grant(rules []policy.Rule) error
}

// A Journal keeps what a changing call replaces, for undo. If it cannot, it fails with undo.ErrNotRun.
type Journal interface {
	Track(ctx context.Context, env *tool.Env, step, label string, access tool.Access, run func()) (changed []string, err error)
}

// A Workspace tells a guided model's turn what is in the project.
type Workspace interface {
	// Text returns a file's text with LF line ends, and counts as reading it.
	Text(env *tool.Env, path string) (string, error)
	// Locate returns the absolute paths of the files that a name can mean.
	Locate(ctx context.Context, env *tool.Env, name string) []string
	// Files returns the absolute paths of the project's smaller files, up to some thousands.
	Files(ctx context.Context, env *tool.Env) []string
	// TestCommand returns the command that runs the project's tests, or "".
	TestCommand(env *tool.Env) string
}

// A Site is where calls run, and with whose rights.
type Site struct {
	Env  *tool.Env
	Gate Gate
	// Exposure is shared with Gate, which judges by it.
	Exposure *exposure.State
	// Redact takes the owner's secrets out of a text.
	Redact func(string) string
	// Secrets are the values that Redact knows. Streamed text that may be the start of one is held back.
	Secrets []string
	// Screen, when set, takes what tells of this machine out of a result before the model reads it. call is nil if it could not be read.
	Screen func(call *tool.Call, result *tool.Result)
}

func (s Site) screen(call *tool.Call, result *tool.Result) {
	if s.Screen != nil {
		s.Screen(call, result)
	}
}

// A Setup is all that one turn works with.
type Setup struct {
	Site
	Model        Model
	Settings     *config.Values
	Instructions string
	// CanAsk is set when a person is there to answer an approval.
	CanAsk bool
	// Starter is set for a sub-agent, whose questions are put in that turn.
	Starter *Starter
	// Afar, when set, returns how long a question waits for the owner's phone, or 0 while none reaches it.
	Afar func() time.Duration
	// Budget is set for a job's run, and Patience is then how long its questions wait.
	Budget   *Budget
	Patience time.Duration
	// Group is set for a sealed chat with several people in it.
	Group      bool
	Companions []Companion
	// Notices are shown to the user as the turn starts.
	Notices []string
	// Parting, when set, is called as the turn ends, and may return a last notice.
	Parting func() string
	// Close is called when the turn has ended.
	Close func()
}

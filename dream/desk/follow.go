package desk

import (
	"context"

	jobs "github.com/oa/oa/scheduler/desk"
)

// A State says how a turn or some long work stands.
type State = jobs.State

// The states.
const (
	Unsent      = jobs.Unsent
	Running     = jobs.Running
	Complete    = jobs.Complete
	Failed      = jobs.Failed
	Stopped     = jobs.Stopped
	Limit       = jobs.Limit
	Interrupted = jobs.Interrupted
)

// An Ending is how long work ended.
type Ending struct {
	// State gives the exit status: Complete 0, Limit 3, Stopped 130, and any other 1.
	State State
	// Report is Markdown for stdout. Error says in a line why it did not complete.
	Report, Error string
}

// Followed is long work that goes on whether or not anybody follows it.
type Followed struct {
	// Maker is that of its turns, whose approvals then reach the follower.
	Maker Maker
	// Notice is the key of the notice that tells of its end, if one will. A client that has printed the report is not shown that too.
	Notice string
	// Wait passes on progress, from the work's beginning, until the work or ctx ends. Only the latter is an error.
	Wait func(ctx context.Context, progress func(line string)) (Ending, error)
	// Stop ends the work, after which Wait returns.
	Stop func()
}

type followKey struct{}

// Follow asks that the one who typed a slash command follow w. The command's Run calls it once it has started w, and returns
// at once with a text that says so. Where nobody can follow, as in a tool or after --detach, it does nothing.
func Follow(ctx context.Context, w Followed) {
	if into, ok := ctx.Value(followKey{}).(**Followed); ok {
		*into = &w
	}
}

// WithFollower returns the context for a slash command's Run, and a function that afterwards returns what it gave to Follow, or nil.
func WithFollower(ctx context.Context) (context.Context, func() *Followed) {
	var w *Followed
	return context.WithValue(ctx, followKey{}, &w), func() *Followed { return w }
}

type detachKey struct{}

// Detach returns the context for a slash command that was given --detach.
func Detach(ctx context.Context) context.Context { return context.WithValue(ctx, detachKey{}, true) }

// Detached reports whether the slash command that is running was given --detach.
func Detached(ctx context.Context) bool { return ctx.Value(detachKey{}) != nil }

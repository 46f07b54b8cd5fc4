// Package ralph works on a task until a command says that it is done.
//
// Each iteration is a trial: a turn with a fresh context, then the command. Only the command's exit status ends the loop.
// What an iteration learned reaches the next as a note, and what it changed stays, whether or not it passed.
package ralph

import (
	"errors"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
)

// Kind is the name of its shifts.
const Kind = "ralph"

var (
	maxIterations = config.Int("ralph.maxIterations", 10, 1, "How many iterations a Ralph loop makes without --max-iterations.")
	checkTime     = config.Duration("ralph.checkTime", 10*time.Minute, "How long a Ralph loop's completion command may take.").Check(func(d time.Duration) error {
		if d <= 0 {
			return errors.New("must be longer than 0")
		}
		return nil
	})
)

// Settings lists the package's settings.
func Settings() []config.Setting { return []config.Setting{maxIterations, checkTime} }

// Loops runs the Ralph loops of all projects.
type Loops struct {
	shifts *shift.Engine
	desk   desk.Desk
	home   config.Home
	tests  func(m desk.Maker, dir string) string
}

// New registers the kind with the engine. tests returns the command that runs the tests of the project in dir, or "".
func New(shifts *shift.Engine, d desk.Desk, home config.Home, tests func(m desk.Maker, dir string) string) *Loops {
	l := &Loops{shifts, d, home, tests}
	shifts.Register(shift.Kind{Name: Kind, Title: "Ralph loop", Work: l.work})
	return l
}

// A spec is what a loop was asked to do.
type spec struct {
	Task      string `json:"task"`
	Condition string `json:"condition"`
	// Reading counts the times that a loop with no command yet was resumed. Each reads the condition anew, since a program may have been installed.
	Reading int `json:"reading,omitempty"`
	// Most is the last iteration, and Batch how many more a resumed loop gets if it had reached that.
	Most  int `json:"most"`
	Batch int `json:"batch"`
	// Worktree is set for a loop that leaves the checkout alone.
	Worktree bool `json:"worktree,omitempty"`
	Web      bool `json:"web,omitempty"`
	// Tests is the command that most likely runs the project's tests, or "".
	Tests     string        `json:"tests,omitempty"`
	CheckTime time.Duration `json:"checkTime"`
}

// Progress is a loop's shift.Shift.Data.
type Progress struct {
	// Command is the one that ends the loop.
	Command string `json:"command"`
	// Iterations counts those that have been verified.
	Iterations int `json:"iterations"`
	// Summary says in a sentence how it stands.
	Summary string `json:"summary"`
	// Flags name the changes to the tests and the verifier.
	Flags []string `json:"flags,omitempty"`
	// Notes are its warnings.
	Notes []string `json:"notes,omitempty"`
	// Branch holds the work of a loop that was done in a worktree.
	Branch string `json:"branch,omitempty"`
}

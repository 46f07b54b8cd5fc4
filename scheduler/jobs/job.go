package jobs

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/when"
)

// A Spec is a job as it is asked for.
type Spec struct {
	// Name is optional. It can stand for the job's number.
	Name string `json:"name,omitempty"`
	// Task is for the model. With a Command it is given only when that command's output changes or it fails.
	Task     string        `json:"task,omitempty"`
	Command  string        `json:"command,omitempty"`
	Schedule when.Schedule `json:"schedule"`
	// SkipMissed gives up a run that cannot begin near its time. Without it the job catches up once.
	SkipMissed bool `json:"skipMissed,omitempty"`
	// KeepOn is for a command whose failure is what it watches for: that does not pause the job.
	KeepOn bool `json:"keepOn,omitempty"`
	// Budget bounds each run. A zero field follows the settings.
	Budget desk.Budget `json:"budget,omitzero"`
	// Priority is that of the job's notices.
	Priority string     `json:"priority,omitempty"`
	Maker    desk.Maker `json:"maker"`
}

// A State says whether a job has runs to come.
type State string

// The states of a job.
const (
	Active State = "active"
	Paused State = "paused"
	// Done means that its schedule has no more times.
	Done State = "done"
	// Unreadable means that its row cannot be understood. It is kept as it is, and can only be deleted.
	Unreadable State = "unreadable"
)

// A Job is a stored Spec and how it stands.
type Job struct {
	Spec
	ID    int64
	State State
	// Problem says why the job paused itself or cannot be read.
	Problem string
	Created time.Time
	// Next is the next due time. It is zero unless the job is Active.
	Next time.Time
	// Parent is the job whose run made it, or 0.
	Parent int64
	// Failures counts the runs in a row that failed.
	Failures int
	// Last is the newest run that was queued or started, or nil. Get, Find and List fill it.
	Last *Run
}

const labelLength = 60

// Label is the job's name, or the start of what it does.
func (s Spec) Label() string {
	for _, text := range []string{s.Name, s.Task, s.Command} {
		if words := []rune(strings.Join(strings.Fields(text), " ")); len(words) > labelLength {
			return string(words[:labelLength-1]) + "…"
		} else if len(words) > 0 {
			return string(words)
		}
	}
	return ""
}

// An Outcome is what became of a due time.
type Outcome string

// The outcomes. The first two are passing.
const (
	// Waiting is for its turn, or for another try.
	Waiting Outcome = "waiting"
	Running Outcome = "running"

	Ran    Outcome = "ran"
	Failed Outcome = "failed"
	// Stopped is by the owner.
	Stopped Outcome = "stopped"
	// Interrupted is by a crash or a shutdown, when it may have changed something.
	Interrupted Outcome = "interrupted"

	// Merged times are covered by one catch-up run.
	Merged Outcome = "merged"
	// Missed times were given up, as the job's SkipMissed says.
	Missed Outcome = "missed"
	// Skipped times came while the last run was still going.
	Skipped Outcome = "skipped"
	// WhilePaused times came while the job was paused.
	WhilePaused Outcome = "paused"
)

// Open tells whether the run has yet to end.
func (o Outcome) Open() bool { return o == Waiting || o == Running }

// A Run is one line of a job's history: a run, or a range of due times that had none of their own.
type Run struct {
	ID      int64   `json:"id"`
	Job     int64   `json:"job"`
	Outcome Outcome `json:"outcome"`
	// The line stands for Count due times, from Due to Until. A run has one, or none if it was asked for by hand.
	Due   time.Time `json:"due"`
	Until time.Time `json:"until"`
	Count int       `json:"count"`
	Report
}

// A Report is the rest of a line of history.
type Report struct {
	// About is set if the range was too long to count, and Count is an estimate.
	About bool `json:"about,omitempty"`
	// CatchesUp is how many earlier due times were merged into this run.
	CatchesUp int `json:"catchesUp,omitempty"`
	// Late is set if it began more than a minute after Due.
	Late    bool      `json:"late,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	// Tries counts the times that it was given to the model.
	Tries int `json:"tries,omitempty"`
	// Session is the conversation, if the model was woken.
	Session string `json:"session,omitempty"`
	// Answer is the result in Markdown. Error says why it failed or was interrupted.
	Answer string `json:"answer,omitempty"`
	Error  string `json:"error,omitempty"`
	// Untrusted names the stranger's text that the conversation had read, if any. Whoever is given Answer has read it too.
	Untrusted string `json:"untrusted,omitempty"`
	// Quiet is set if there was nothing to tell: the model said no_reply, or the command's output was as before.
	Quiet  bool    `json:"quiet,omitempty"`
	Tokens int     `json:"tokens,omitempty"`
	Money  float64 `json:"money,omitempty"`
}

// ByHand tells whether somebody asked for the run, outside the schedule.
func (r Run) ByHand() bool { return r.Count == 0 }

// An Occasion is a due time to come.
type Occasion struct {
	At  time.Time
	Job Job
}

// ErrNoJob is wrapped by the error for a number or name that no job has.
var ErrNoJob = errors.New("there is no job")

// A DuplicateError refuses a job that exists already.
type DuplicateError struct{ Job Job }

func (e *DuplicateError) Error() string {
	if e.Job.State == Paused {
		return fmt.Sprintf("job %d already does this at the same times, and is paused; resume it", e.Job.ID)
	}
	return fmt.Sprintf("job %d already does this at the same times; there is no need for another", e.Job.ID)
}

// Package shift runs long work that nobody watches: within a budget, across restarts, and to a stated end.
//
// A kind of work is a plain function. Whatever it does to the world, or learns from it, is a named step, whose result is
// synced before the function sees it. After a restart the function is called again from the top: the steps that are in the
// journal return at once with what they returned before, and the work goes on at the first that is not. So between steps the
// function must depend on nothing but its Spec and their results: no clock, no file, no random number, no order of a map.
//
//	func work(r *shift.Run) (shift.End, error) {
//		r.OnEnd(func(ctx context.Context, end shift.End) error { return r.Report(…) })
//		for i := 1; i <= 3; i++ {
//			round := r.In("round %d", i)
//			files, err := shift.Step(round, "survey", survey)
//			…
//			result, err := round.Turn("work", desk.Turn{…})
//			…
//		}
//		return shift.Ended(shift.Done, "three rounds were made"), nil
//	}
package shift

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/oa/oa/dream/desk"
)

// A Kind is a sort of long work. One shift of a kind runs at a time in a project.
type Kind struct {
	// Name is stored. Title is what a person calls one, such as "Ralph loop".
	Name, Title string
	// Work does all of it. An error ends the shift as Failed, unless it comes of a halt: see Halted.
	Work func(r *Run) (End, error)
	// Silent leaves it to the kind to tell the owner of an end, under Shift.NoticeKey. A failure is told all the same.
	Silent bool
}

// A State says how a shift stands.
type State string

// The states. A shift in any but Running and Done can be resumed.
const (
	Running State = "running"
	Paused  State = "paused"
	Done    State = "done"
	Failed  State = "failed"
	// Limit means that a budget or a count ran out first.
	Limit   State = "limit"
	Stopped State = "stopped"
)

// An End is how a shift ended, and why.
type End struct {
	State State `json:"state"`
	// Reason completes "It ended because …".
	Reason string `json:"reason,omitempty"`
}

// Ended makes an End.
func Ended(state State, format string, args ...any) End {
	return End{state, fmt.Sprintf(format, args...)}
}

// A Budget bounds a whole shift. A zero field takes the settings' value.
type Budget struct {
	// Time counts while the shift runs, and not while oa is down or the machine sleeps.
	Time   time.Duration `json:"time,omitempty"`
	Tokens int           `json:"tokens,omitempty"`
	// Money is in US dollars.
	Money float64 `json:"money,omitempty"`
	// Until is a time of day at which it ends. With no Time, it is the only bound on time.
	Until time.Time `json:"until,omitzero"`
}

// Spent is what has been used.
type Spent = desk.Budget

// An Order asks for a shift.
type Order struct {
	Kind  string     `json:"kind"`
	Maker desk.Maker `json:"maker"`
	// Subject says in a line what it is about.
	Subject string `json:"subject,omitempty"`
	Budget  Budget `json:"budget"`
	// Automatic is set when nobody asked for this very shift. It then shares the daily budget, and is refused with ErrHeld
	// when that is spent, or when its kind keeps failing and the owner has not been back since.
	Automatic bool `json:"automatic,omitempty"`
	// Attended is set for work in the checkout that a person waits for. Its commands do not yield,
	// and after a long break it waits to be resumed, since they may be working there by then.
	Attended bool `json:"attended,omitempty"`
}

// A Shift is the record of one piece of work.
type Shift struct {
	ID int64 `json:"id"`
	Order
	End
	// Title is its kind's.
	Title string `json:"title"`
	// Spec is what the kind was given at the start, and Data what it last published.
	Spec json.RawMessage `json:"spec,omitempty"`
	Data json.RawMessage `json:"data,omitempty"`
	// Doing says in a few words where it stands. Report is Markdown.
	Doing   string    `json:"doing,omitempty"`
	Report  string    `json:"-"`
	Spent   Spent     `json:"spent"`
	Started time.Time `json:"started"`
	// Updated is when it was last stored, which for one that is over is when it ended.
	Updated time.Time `json:"updated"`
	// Restarts counts the crashes and shutdowns that it went on after, and Resumes the times that it was resumed by hand.
	Restarts int `json:"restarts,omitempty"`
	Resumes  int `json:"resumes,omitempty"`
	// ResumedAt is the Seq of the last line before it was last resumed.
	ResumedAt int64 `json:"resumedAt,omitempty"`
}

// A Line is one line of progress. Its text may be a model's.
type Line struct {
	Seq  int64     `json:"seq"`
	At   time.Time `json:"at"`
	Text string    `json:"text"`
	// Minor is set for a tool call or a wait, of which only the latest are kept.
	Minor bool `json:"minor,omitempty"`
}

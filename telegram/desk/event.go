package desk

import (
	"encoding/json"
	"time"
)

// A Step is a kind of Event.
type Step int

// The steps of a turn.
const (
	Began Step = iota + 1
	// Told has a person's message.
	Told
	// Wrote has the next piece of a reply, and Retried voids the pieces since the last Returned.
	Wrote
	Retried
	// Noted has a notice for the owner, which no lesser rank may see.
	Noted
	Called
	Returned
	// Asked waits for Desk.Answer with its ID, until the Settled that has the same.
	Asked
	Settled
	// Spent has the Tokens of one request.
	Spent
	// Felt has the mood's new Valence (-1 to 1) and Arousal (0 to 1), and its name as Text. Only the owner's turns have it.
	Felt
	// Ended has the State, the last reply as Text, and an Error for the owner. Desk.Fate knows the ending by then.
	Ended
)

// An Event is one step of a turn, with the secrets taken out.
type Event struct {
	Task
	// Job is set for a scheduled job's run, at which nobody sits.
	Job  bool
	Step Step
	Time time.Time
	// Text is also a call's output on Returned, and the reason on Asked.
	Text string

	// ID, Name and Args are those of a call or an approval.
	ID, Name string
	Args     json.RawMessage
	Failed   bool
	// Folder is where an Asked call would run, Rules what Always would allow, and Diff what it would change.
	// With no Rules, only Once and No are on offer.
	Folder string
	Rules  []string
	Diff   string
	// Answer is how a question was Settled, wherever that was. It is "" if nobody answered in time, or the task ended first.
	Answer Answer

	Tokens           int
	Valence, Arousal float64
	State            State
	Error            string
}

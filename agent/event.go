package agent

import (
	"encoding/json"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/mailbox"
	"github.com/oa/oa/models/chat"
)

// An EventType names what happened.
type EventType string

// The events of a turn. Scripts rely on these names.
const (
	EventUser       EventType = "user"
	EventText       EventType = "text"
	EventReasoning  EventType = "reasoning"
	EventToolCall   EventType = "tool_call"
	EventToolResult EventType = "tool_result"
	// EventApproval waits for Agent.Answer with its ID.
	EventApproval EventType = "approval"
	// EventRetry voids the text since the last tool result, and says why.
	EventRetry  EventType = "retry"
	EventNotice EventType = "notice"
	EventUsage  EventType = "usage"
	EventDone   EventType = "done"
)

// The events that only a watch brings.
const (
	// EventAttached ends the past. Its Status is that of the conversation's last turn, and its Text says how to take that up.
	EventAttached EventType = "attached"
	// EventState has the Status running when a turn starts or goes on, and paused when it waits for /resume.
	EventState EventType = "state"
	// EventSettled closes the approval with its ID. Its Answer is "" if nobody gave one.
	EventSettled EventType = "settled"
	// EventOutput has the last lines that the running call with its ID has printed, in place of those before.
	EventOutput EventType = "output"
	// EventClosing is the last event of a daemon that was told to exit.
	EventClosing EventType = "closing"
)

// An Event is one line of `oa --json`.
type Event struct {
	// Seq counts from 1 for each follower.
	Seq     int       `json:"seq"`
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Type    EventType `json:"type"`

	// Text is a pointer so that a done event has the field even when there is no answer.
	Text *string `json:"text,omitempty"`

	ID     string          `json:"id,omitempty"`
	Name   string          `json:"name,omitempty"`
	Args   json.RawMessage `json:"args,omitempty"`
	OK     *bool           `json:"ok,omitempty"`
	Output *string         `json:"output,omitempty"`
	Diff   string          `json:"diff,omitempty"`
	// Declined marks the result of a call that did not run because the user withheld their approval.
	Declined bool `json:"declined,omitempty"`

	// Folder and Rules belong to an approval: where the call would run, and what "always" would allow.
	// Its Output and Diff say what a file tool would do.
	Folder string   `json:"folder,omitempty"`
	Rules  []string `json:"rules,omitempty"`
	Answer Answer   `json:"answer,omitempty"`

	Usage *chat.Usage `json:"usage,omitempty"`
	// Estimated is set when Usage is not the server's count.
	Estimated bool `json:"estimated,omitempty"`

	Status history.Status `json:"status,omitempty"`
	// Error says why a turn did not complete, and what to do about it.
	Error string `json:"error,omitempty"`
}

// Said returns the event's text, or "".
func (e Event) Said() string {
	if e.Text == nil {
		return ""
	}
	return *e.Text
}

// A Feed queues a turn's events for one follower.
type Feed struct {
	Session string
	// Steered is set when the message joined a turn that was running already.
	Steered bool

	*mailbox.Box[Event]
	turn *turn
	seq  int
}

// push needs the turn's lock.
func (f *Feed) push(e Event) {
	f.seq++
	e.Seq = f.seq
	f.Put(e)
}

// Close stops following. The turn goes on.
func (f *Feed) Close() { f.turn.unfollow(f) }

// Interrupt ends the turn as a shutdown does.
func (f *Feed) Interrupt() { f.turn.cancel(errShutDown) }

// Failure says why the turn did not complete, once the feed has given the done event. It may hold a secret.
func (f *Feed) Failure() error { return f.turn.failure }

// StopTurn stops the turn that the feed follows, and no later one.
func (f *Feed) StopTurn() { f.turn.cancel(errStopped) }

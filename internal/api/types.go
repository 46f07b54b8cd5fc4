// Package api is the protocol between the daemon and its clients: JSON over HTTP
// on an owner-only Unix socket, with a turn's events as one JSON object a line.
// Every request carries the owner's token, or that of the conversation whose command sends it.
package api

import (
	"encoding/json"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/version"
	"github.com/oa/oa/models/chat"
)

// The routes. All take POST.
const (
	RouteStatus     = "/v1/status"
	RouteShutdown   = "/v1/shutdown"
	RouteSubmit     = "/v1/submit"
	RouteSay        = "/v1/say"
	RouteArguments  = "/v1/arguments"
	RouteWatch      = "/v1/watch"
	RouteVitals     = "/v1/vitals"
	RouteEvents     = "/v1/events"
	RouteAnswer     = "/v1/answer"
	RouteDraft      = "/v1/draft"
	RouteTool       = "/v1/tool"
	RouteSessions   = "/v1/sessions"
	RouteTranscript = "/v1/transcript"
)

// MaxRequestBytes bounds a request, and so a task with its images.
const MaxRequestBytes = 32 << 20

// A Place is what a client tells of itself, since the daemon's own environment is clean.
type Place struct {
	Dir     string   `json:"dir"`
	Environ []string `json:"environ"`
	// Flags maps a setting's key to the text of its flag.
	Flags  map[string]string `json:"flags,omitempty"`
	APIKey string            `json:"apiKey,omitempty"`
	Allow  []string          `json:"allow,omitempty"`
}

// A Submit is a task or a slash command. Its answer is a stream of agent.Event.
type Submit struct {
	Place
	Text   string       `json:"text"`
	Images []chat.Image `json:"images,omitempty"`
	// Literal marks a Text that nobody typed, which is a task even if it reads like a command.
	Literal bool `json:"literal,omitempty"`
	// Pasted lists the @ words of Text that the user did not type. They attach nothing.
	Pasted []string `json:"pasted,omitempty"`
	// Session names the conversation, and Continue picks the project's latest. With neither, a task starts one.
	Session  string `json:"session,omitempty"`
	Continue bool   `json:"continue,omitempty"`
	// CanAsk says that the client will put approvals to a person.
	CanAsk bool `json:"canAsk,omitempty"`
	// Client is a name that a terminal picks for itself, to know its own turns in a watch.
	Client string `json:"client,omitempty"`
	// Terminal is as in Watch.
	Terminal string `json:"terminal,omitempty"`
	// Spoken marks a message that the terminal sends on a spoken word, and so with the rights of a voice.
	Spoken bool `json:"spoken,omitempty"`
	// Web marks a message from the dashboard.
	Web bool `json:"web,omitempty"`
	// Regardless sends the message without an optional set-up.
	Regardless bool `json:"regardless,omitempty"`
}

// An Answer settles an approval event.
type Answer struct {
	Session string       `json:"session"`
	ID      string       `json:"id"`
	Answer  agent.Answer `json:"answer"`
}

// A ToolCall runs one tool with no model.
type ToolCall struct {
	Place
	Name string `json:"name"`
	Args string `json:"args"`
	// Origin narrows the owner's rights to those of an origin.
	Origin string `json:"origin,omitempty"`
}

// A ToolResult is what `oa tool --json` prints, and the notices for stderr.
type ToolResult struct {
	OK      bool            `json:"ok"`
	Output  string          `json:"output"`
	Data    json.RawMessage `json:"data"`
	Notices []string        `json:"notices,omitempty"`
}

// A SessionQuery lists conversations, or names one.
type SessionQuery struct {
	Place
	All bool   `json:"all,omitempty"`
	ID  string `json:"id,omitempty"`
}

// A Transcript is a conversation with all that it holds.
type Transcript struct {
	history.Session
	Entries []history.Entry `json:"entries"`
}

// A Log is what a conversation has shown. With SessionQuery.All that is every event
// of every branch, as it was sent; else the branch in use, with streamed pieces joined.
type Log struct {
	history.Session
	Events []agent.Event `json:"events"`
}

// A Shutdown stops the daemon at once, or with Drain as soon as it has nothing to do.
type Shutdown struct {
	Drain bool `json:"drain,omitempty"`
	// Successor is the program of a newer oa that will not wait for the drain. It is started if something is always on.
	Successor string `json:"successor,omitempty"`
}

// Empty is the body of a request or an answer that has nothing to say.
type Empty struct{}

// Status is what `oa status --json` prints.
type Status struct {
	Running  bool             `json:"running"`
	Pid      int              `json:"pid,omitempty"`
	Build    version.Build    `json:"build,omitzero"`
	Started  time.Time        `json:"started,omitzero"`
	Draining bool             `json:"draining,omitempty"`
	Services []feature.Status `json:"services"`
	Parts    []Part           `json:"parts,omitempty"`
	// Tasks counts those that are running or paused.
	Tasks int `json:"tasks,omitempty"`
	// Waiting names what needs a daemon although nobody is there, and Stopped is set when none runs but one has.
	Waiting []string `json:"waiting,omitempty"`
	Stopped Stop     `json:"stopped,omitzero"`
	// Interrupted lists the conversations that a crash cut short.
	Interrupted []history.Session `json:"interrupted,omitempty"`
}

// A Code tells a client what it can do about an Error.
type Code string

// The codes.
const (
	Failed    Code = "failed"
	Usage     Code = "usage"
	Forbidden Code = "forbidden"
	// NeedsTrust and NeedsSetup mean that nothing was stored, and the request can be sent again afterwards.
	NeedsTrust Code = "needs_trust"
	NeedsSetup Code = "needs_setup"
	// Closing means the same of a daemon that is on its way out.
	Closing Code = "closing"
)

// An Error is the body of every answer that is not a 200.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Subject is the project to trust or the part to set up. A space and a job of that part may follow.
	Subject string `json:"subject,omitempty"`
	// Optional marks a set-up that the message can do without.
	Optional bool `json:"optional,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// ErrOwnerOnly refuses a conversation's command what only the owner may do.
var ErrOwnerOnly = &Error{Code: Forbidden, Message: "only the owner can do that; a command that oa runs may use `oa tool` and `oa status`, with its task's rights"}

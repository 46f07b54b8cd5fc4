package guide

import (
	"encoding/json"

	"github.com/oa/oa/agent/tool"
)

// A Question asks the model for one thing.
type Question struct {
	// Note is added to the conversation first. Activity tells the user what is going on.
	Note, Activity string
	// Instead, when set, is what the model is shown as its last reply from now on.
	// Shown a reply that was no use, a weak model gives it again.
	Instead string
	// Schema, when set, forces the reply's form, if the server can.
	Schema      json.RawMessage
	Temperature float64
	MaxTokens   int
	// Enough, when set, ends the reply early once it holds what is needed.
	Enough func(text string) bool
}

// A Conversation is the turn that a guide works in.
type Conversation interface {
	// Ask returns the model's reply, or "" when the output limit cut it off.
	Ask(q Question) (string, error)
	// Answer has the model answer the user in its own words.
	Answer(note string) (string, error)
	// Call runs a tool as the act of the last reply. If said is set, the history shows that in place of the reply.
	Call(name string, args json.RawMessage, said string) (tool.Result, error)
	// Noted reports whether a note with this text came with the user's message.
	Noted(text string) bool
	Project
}

// A Project is what a guide may look at without a call. Paths are as the model would write them.
type Project interface {
	// Text returns a file's text, if the gate lets it be read.
	Text(path string) (string, error)
	// Locate returns the existing files that a name can mean.
	Locate(name string) []string
	// Files lists the project's files, up to some thousands.
	Files() []string
	// Recent returns the file that the conversation changed last, or "".
	Recent() string
	TestCommand() string
	// Absolute returns a path as another program would need it.
	Absolute(path string) string
	// Tools returns the tools on offer that fit a query.
	Tools(query string) []*tool.Tool
	// Refusal says why the gate would refuse to change a file, or is nil.
	Refusal(path string) error
}

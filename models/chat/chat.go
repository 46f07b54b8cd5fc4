// Package chat holds the words that the agent and the model providers share:
// messages, requests, replies and the errors a caller can act on.
package chat

import (
	"context"
	"encoding/json"
	"sync/atomic"
)

// A Role says who a message is from.
type Role string

// The roles of a conversation.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	ToolRole  Role = "tool"
)

// A Message is one step of a conversation. It must not change once it has been
// sent, because its encoded form is kept.
type Message struct {
	Role   Role
	Text   string
	Images []Image
	// Calls are the tools that an assistant message asks for.
	Calls []Call
	// CallID and CallName name the call that a tool message answers.
	CallID, CallName string

	wire atomic.Pointer[encoding]
}

type encoding struct {
	format string
	bytes  []byte
}

// Encoded returns the message in a provider's wire format, calling encode only
// the first time. A long history then costs one copy a request, and its bytes
// cannot drift between requests.
func (m *Message) Encoded(format string, encode func(*Message) []byte) []byte {
	if kept := m.wire.Load(); kept != nil && kept.format == format {
		return kept.bytes
	}
	fresh := &encoding{format, encode(m)}
	m.wire.Store(fresh)
	return fresh.bytes
}

// An Image is a picture that travels with a message.
type Image struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

// A Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Args is the JSON text as the model wrote it, so in a Reply it may be broken.
	Args string `json:"args"`
}

// A Tool declares a function to the model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// A Request asks for the next assistant message.
type Request struct {
	Messages []*Message
	Tools    []Tool
	// Schema, when set, forces the reply to be JSON of this shape. Its key order is kept.
	Schema json.RawMessage
	// MaxTokens bounds the reply; 0 leaves it to the server.
	MaxTokens int
	// Temperature is nil for the model's own default.
	Temperature *float64
	// Think lets a thinking model reason before it answers.
	Think bool
}

// A Delta is one piece of a reply in flight. One field is set.
type Delta struct {
	Text      string
	Reasoning string
	// Progress is a sign of life with nothing to show, such as a fragment of a call.
	Progress bool
	// Retry says why the attempt failed and when the next starts. Every piece
	// sent before it is void.
	Retry string
	// Notice is a word from oa to the user, such as that the request is queued. The model has seen nothing yet.
	Notice string
}

// A Reply is a whole answer. A stream that broke off is an error, never a Reply.
type Reply struct {
	Text      string
	Reasoning string
	Calls     []Call
	// Cut is set when the token limit ended the reply. Its calls must not run.
	Cut   bool
	Usage Usage
}

// Usage is the server's own count; a field is 0 where the server gives none.
type Usage struct {
	// Prompt counts the whole prompt, cached or not.
	Prompt int `json:"prompt"`
	Output int `json:"output"`
	// Cached is the part of Prompt that a hosted provider read from its cache.
	Cached int `json:"cached,omitempty"`
	// Cost is what the server says that it charged, in US dollars.
	Cost *float64 `json:"cost,omitempty"`
	// PromptMillis is the time that the engine spent reading the prompt.
	PromptMillis float64 `json:"prompt_ms,omitempty"`
}

// Info describes a model as its server runs it.
type Info struct {
	Name string `json:"name"`
	// Parameters is the model's size, or 0 when unknown.
	Parameters int64 `json:"parameters,omitempty"`
	// Window is the context size really in use, or 0 when unknown.
	Window int `json:"window,omitempty"`
	// Tools is false only when the server or the template is known to take none.
	Tools    bool `json:"tools"`
	Vision   bool `json:"vision,omitempty"`
	Thinking bool `json:"thinking,omitempty"`
	// Slots is how many requests run at once, or 0 when no limit is known.
	Slots int `json:"slots,omitempty"`
	// Remote is set for a model that a local Ollama passes on to its cloud.
	Remote bool `json:"remote,omitempty"`
}

// A Model answers requests.
type Model interface {
	Info(ctx context.Context) (Info, error)
	// Stream calls onDelta, on the caller's goroutine, for each piece of the reply.
	Stream(ctx context.Context, req Request, onDelta func(Delta)) (Reply, error)
}

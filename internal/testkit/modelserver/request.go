package modelserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// A Request is a chat request as it arrived, in one shape for both APIs.
type Request struct {
	// Index counts the server's chat requests from 0.
	Index int
	// Ollama is set for /api/chat.
	Ollama bool
	Header http.Header
	Body   []byte
	// Arrived is when the headers came, Received when the body was whole, and
	// Answered when the response was ready to send. A client's own time for a
	// round is its Arrived less the last request's Answered.
	Arrived, Received, Answered time.Time

	Model    string
	Messages []Message
	// Tools are the declared tools' names, and RawTools the list as it was sent.
	Tools    []string
	RawTools json.RawMessage
	// Schema is the JSON schema that the reply is forced into, if any.
	Schema      json.RawMessage
	MaxTokens   int
	Temperature *float64
	// NumCtx and Think are Ollama's.
	NumCtx int
	Think  *bool
}

// A Message is one message of a request.
type Message struct {
	Role, Text string
	// Images are bare base64 from Ollama's route and data URLs from the other.
	Images []string
	Calls  []ToolCall
	CallID string
	// Raw is the message as it was sent.
	Raw json.RawMessage
}

// A ToolCall is a call in an assistant message. Args is JSON text.
type ToolCall struct{ ID, Name, Args string }

// Last returns the newest message, or the zero Message when there is none.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Extends reports how r fails to have the tools of earlier and to begin with
// its messages, byte for byte. It returns nil when a server could reuse its cache.
func (r Request) Extends(earlier Request) error {
	if !bytes.Equal(r.RawTools, earlier.RawTools) {
		return fmt.Errorf("request %d changes the tools:\nwas %s\nnow %s", r.Index, earlier.RawTools, r.RawTools)
	}
	if len(r.Messages) < len(earlier.Messages) {
		return fmt.Errorf("request %d has %d messages, after %d", r.Index, len(r.Messages), len(earlier.Messages))
	}
	for i, was := range earlier.Messages {
		if now := r.Messages[i]; !bytes.Equal(now.Raw, was.Raw) {
			return fmt.Errorf("request %d changes message %d:\nwas %s\nnow %s", r.Index, i, was.Raw, now.Raw)
		}
	}
	return nil
}

// checkHistory wants each call answered once, straight after the message that makes it.
func checkHistory(messages []Message) error {
	if len(messages) == 0 {
		return errors.New("messages must not be empty")
	}
	var open []ToolCall
	for i, m := range messages {
		if m.Role == "tool" {
			answered := slices.IndexFunc(open, func(call ToolCall) bool { return call.ID == m.CallID })
			if answered < 0 {
				return fmt.Errorf("messages[%d] is a tool result for %q, which no preceding call awaits", i, m.CallID)
			}
			open = slices.Delete(open, answered, answered+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		open = append(open, m.Calls...)
	}
	if len(open) > 0 {
		return fmt.Errorf("the call %q of %s has no result", open[0].ID, open[0].Name)
	}
	return nil
}

package modelserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
)

// A parser reads only what a body adds to the last one, so that the server's
// time does not grow with the history and hide the client's.
type parser struct {
	// prefix is the last body up to the end of its last message; head is the
	// length of the part before its first.
	prefix   []byte
	head     int
	messages []Message
}

type wireRequest struct {
	Model           string
	Messages, Tools json.RawMessage
	Format          json.RawMessage
	ResponseFormat  struct {
		Schema     json.RawMessage
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	} `json:"response_format"`
	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
	Temperature         *float64
	Think               *bool
	Options             struct {
		NumCtx      int `json:"num_ctx"`
		NumPredict  int `json:"num_predict"`
		Temperature *float64
	}
}

// parse returns a Request even with an error, so that a bad one is recorded.
func (p *parser) parse(body []byte) (*Request, error) {
	var known []Message
	unread := body
	if len(p.messages) > 0 && bytes.HasPrefix(body, p.prefix) {
		known = p.messages
		unread = slices.Concat(body[:p.head], bytes.TrimPrefix(body[len(p.prefix):], []byte(",")))
	}
	*p = parser{}
	var wire wireRequest
	if err := json.Unmarshal(unread, &wire); err != nil {
		return &Request{}, err
	}
	req, err := wire.request()
	if err != nil {
		return req, err
	}
	var added []Message
	if err := json.Unmarshal(wire.Messages, &added); err != nil {
		return req, err
	}
	messages := slices.Grow(known, len(added))
	messages = append(messages, added...)
	req.Messages = slices.Clip(messages)

	const key = `"messages":`
	if at := bytes.Index(unread, slices.Concat([]byte(key), wire.Messages)); at >= 0 {
		start := at + len(key)
		end := start + len(wire.Messages) - len("]") + len(body) - len(unread)
		*p = parser{prefix: body[:end], head: start + len("["), messages: messages}
	}
	return req, nil
}

func (wire wireRequest) request() (*Request, error) {
	req := &Request{
		Model:       wire.Model,
		RawTools:    wire.Tools,
		MaxTokens:   cmp.Or(wire.MaxTokens, wire.MaxCompletionTokens, wire.Options.NumPredict),
		Temperature: cmp.Or(wire.Temperature, wire.Options.Temperature),
		NumCtx:      wire.Options.NumCtx,
		Think:       wire.Think,
	}
	for _, schema := range []json.RawMessage{wire.Format, wire.ResponseFormat.Schema, wire.ResponseFormat.JSONSchema.Schema} {
		if schema != nil {
			req.Schema = schema
		}
	}
	if wire.Tools == nil {
		return req, nil
	}
	var tools []struct{ Function struct{ Name string } }
	err := json.Unmarshal(wire.Tools, &tools)
	for _, tool := range tools {
		req.Tools = append(req.Tools, tool.Function.Name)
	}
	return req, err
}

// UnmarshalJSON reads a message of either API.
func (m *Message) UnmarshalJSON(raw []byte) error {
	var wire struct {
		Role      string
		Content   json.RawMessage
		Images    []string
		CallID    string `json:"tool_call_id"`
		ToolCalls []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
	if err := json.Unmarshal(raw, &wire); err != nil {
		return err
	}
	*m = Message{Role: wire.Role, Images: wire.Images, CallID: wire.CallID, Raw: bytes.Clone(raw)}
	for _, call := range wire.ToolCalls {
		var args string
		if json.Unmarshal(call.Function.Arguments, &args) != nil {
			args = string(call.Function.Arguments)
		}
		m.Calls = append(m.Calls, ToolCall{call.ID, call.Function.Name, args})
	}
	if wire.Content == nil || json.Unmarshal(wire.Content, &m.Text) == nil {
		return nil
	}
	var parts []struct {
		Text     string
		ImageURL struct{ URL string } `json:"image_url"`
	}
	err := json.Unmarshal(wire.Content, &parts)
	for _, part := range parts {
		m.Text += part.Text
		if part.ImageURL.URL != "" {
			m.Images = append(m.Images, part.ImageURL.URL)
		}
	}
	return err
}

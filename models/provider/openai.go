package provider

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/oa/oa/models/chat"
)

type openAIFields struct {
	Stream              bool            `json:"stream"`
	StreamOptions       json.RawMessage `json:"stream_options,omitempty"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	Temperature         *float64        `json:"temperature,omitempty"`
	TemplateKwargs      json.RawMessage `json:"chat_template_kwargs,omitempty"`
}

func (d *description) takesTemplateKwargs() bool { return d.backend == LlamaCpp || d.backend == VLLM }

func (x *exchange) openAIBody() body {
	fields := openAIFields{Stream: true}
	if !x.lessons.noStreamOptions {
		fields.StreamOptions = json.RawMessage(`{"include_usage":true}`)
	}
	switch {
	case x.req.MaxTokens <= 0:
	case !x.lessons.noMaxTokens:
		fields.MaxTokens = x.req.MaxTokens
	case !x.lessons.noMaxCompletionTokens:
		fields.MaxCompletionTokens = x.req.MaxTokens
	}
	if !x.lessons.noTemperature {
		fields.Temperature = x.req.Temperature
	}
	if x.takesTemplateKwargs() && !x.lessons.noTemplateKwargs {
		fields.TemplateKwargs = fmt.Appendf(nil, `{"enable_thinking":%t}`, x.req.Think)
	}
	var responseFormat []byte
	switch {
	case len(x.req.Schema) == 0:
	case x.backend == LlamaCpp:
		responseFormat = fmt.Appendf(nil, `{"type":"json_object","schema":%s}`, x.req.Schema)
	default:
		responseFormat = fmt.Appendf(nil, `{"type":"json_schema","json_schema":{"name":"reply","schema":%s}}`, x.req.Schema)
	}
	format := messageFormat{"openai", "openai as user", encodeOpenAI}
	return assemble(x.Name, x.req, format, closeFields(fields, "response_format", responseFormat))
}

type openAICall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

func encodeOpenAI(m *chat.Message, role chat.Role) []byte {
	if role == chat.User && len(m.Images) > 0 {
		return appendImageMessage(nil, "", m.Images, m.Text)
	}
	wire := struct {
		Role    chat.Role    `json:"role"`
		Content string       `json:"content"`
		Calls   []openAICall `json:"tool_calls,omitempty"`
		CallID  string       `json:"tool_call_id,omitempty"`
	}{Role: role, Content: m.Text, CallID: m.CallID}
	for _, call := range m.Calls {
		encoded := openAICall{ID: call.ID, Type: "function"}
		encoded.Function.Name, encoded.Function.Arguments = call.Name, string(historyArgs(call.Args))
		wire.Calls = append(wire.Calls, encoded)
	}
	encoded := appendJSON([]byte(","), wire)
	if len(m.Images) == 0 {
		return encoded
	}
	// Only a user's message may carry images in this API.
	return appendImageMessage(append(encoded, '\n'), "Image from "+cmp.Or(m.CallName, string(role))+":", m.Images, "")
}

// appendImageMessage puts a question after its pictures, as models are trained: a small one ignores a question that comes before.
func appendImageMessage(dst []byte, label string, images []chat.Image, question string) []byte {
	type location struct {
		URL string `json:"url"`
	}
	type part struct {
		Type  string   `json:"type"`
		Text  string   `json:"text,omitempty"`
		Image location `json:"image_url,omitzero"`
	}
	var parts []part
	if label != "" {
		parts = append(parts, part{Type: "text", Text: label})
	}
	for _, image := range images {
		mime := cmp.Or(image.MIME, http.DetectContentType(image.Data))
		parts = append(parts, part{Type: "image_url", Image: location{"data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(image.Data)}})
	}
	if question != "" {
		parts = append(parts, part{Type: "text", Text: question})
	}
	return append(appendJSON(append(dst, `,{"role":"user","content":`...), parts), '}')
}

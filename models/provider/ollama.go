package provider

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/oa/oa/models/chat"
)

type ollamaFields struct {
	Stream bool `json:"stream"`
	// Truncate and Shift are always false: by default Ollama drops the oldest
	// part of a prompt, before or during the reply, and does not say so.
	Truncate  bool `json:"truncate"`
	Shift     bool `json:"shift"`
	KeepAlive int  `json:"keep_alive"`
	// Think left out means on for a thinking model, and true is refused by any other.
	Think   *bool `json:"think,omitempty"`
	Options struct {
		// A change of NumCtx or NumThread reloads the model.
		NumCtx      int      `json:"num_ctx"`
		NumThread   int      `json:"num_thread,omitempty"`
		NumPredict  int      `json:"num_predict,omitempty"`
		Temperature *float64 `json:"temperature,omitempty"`
	} `json:"options"`
}

func (x *exchange) ollamaBody() body {
	format := messageFormat{"ollama", "ollama as user", encodeOllama}
	return assemble(x.Name, x.req, format, closeFields(x.ollamaFields(), "format", x.req.Schema))
}

func (x *exchange) ollamaFields() ollamaFields {
	fields := ollamaFields{Stream: true, KeepAlive: -1}
	if x.options.KeepAlive > 0 {
		fields.KeepAlive = int(max(x.options.KeepAlive/time.Second, 1))
	}
	if x.Thinking && !x.lessons.noThink {
		fields.Think = &x.req.Think
	}
	fields.Options.NumCtx = cmp.Or(x.Window, defaultWindow)
	fields.Options.NumThread = x.options.Threads
	fields.Options.NumPredict = max(x.req.MaxTokens, 0)
	fields.Options.Temperature = x.req.Temperature
	return fields
}

type ollamaCall struct {
	ID       string `json:"id,omitempty"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

func encodeOllama(m *chat.Message, role chat.Role) []byte {
	wire := struct {
		Role     chat.Role    `json:"role"`
		Content  string       `json:"content"`
		Images   [][]byte     `json:"images,omitempty"`
		Calls    []ollamaCall `json:"tool_calls,omitempty"`
		ToolName string       `json:"tool_name,omitempty"`
		CallID   string       `json:"tool_call_id,omitempty"`
	}{Role: role, Content: m.Text, ToolName: m.CallName, CallID: m.CallID}
	for _, image := range m.Images {
		wire.Images = append(wire.Images, image.Data)
	}
	for _, call := range m.Calls {
		encoded := ollamaCall{ID: call.ID}
		encoded.Function.Name, encoded.Function.Arguments = call.Name, historyArgs(call.Args)
		wire.Calls = append(wire.Calls, encoded)
	}
	return appendJSON([]byte(","), wire)
}

func decodeOllama(event []byte, d *draft) error {
	var line struct {
		Error   json.RawMessage
		Message struct {
			Content, Thinking string
			Calls             []wireCall `json:"tool_calls"`
		}
		Done        bool
		Reason      string `json:"done_reason"`
		Prompt      count  `json:"prompt_eval_count"`
		Output      count  `json:"eval_count"`
		PromptNanos count  `json:"prompt_eval_duration"`
	}
	if json.Unmarshal(event, &line) != nil {
		return &tornError{errMalformed}
	}
	if present(line.Error) {
		return parseRefusal(event)
	}
	d.addReasoning(line.Message.Thinking)
	d.addContent(line.Message.Content)
	if err := d.addCalls(line.Message.Calls, true); err != nil {
		return err
	}
	if line.Done {
		d.done = true
		d.finish(cmp.Or(line.Reason, "stop"))
		d.usage = chat.Usage{Prompt: int(line.Prompt), Output: int(line.Output), PromptMillis: float64(line.PromptNanos) / 1e6}
	}
	return nil
}

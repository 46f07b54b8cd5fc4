package provider

import (
	"cmp"
	"encoding/json"
)

const doneEvent = "[DONE]"

// An openAIChunk is a piece of a stream, or the whole answer of a server that does not stream.
type openAIChunk struct {
	Error   json.RawMessage
	Object  loose
	Choices []struct {
		Delta, Message *openAIDelta
		Reason         loose `json:"finish_reason"`
		Error          json.RawMessage
	}
	Usage openAIUsage
	Groq  struct {
		Usage openAIUsage
		Error json.RawMessage
	} `json:"x_groq"`
	// Timings are llama-server's.
	Timings struct {
		Cached       count   `json:"cache_n"`
		Read         count   `json:"prompt_n"`
		Written      count   `json:"predicted_n"`
		PromptMillis float64 `json:"prompt_ms"`
	}
}

type openAIDelta struct {
	Content          content
	Refusal          loose
	Reasoning        loose
	ReasoningContent loose                           `json:"reasoning_content"`
	ReasoningDetails []struct{ Text, Summary loose } `json:"reasoning_details"`
	Calls            []wireCall                      `json:"tool_calls"`
	LegacyCall       *wireFunction                   `json:"function_call"`
}

// A content is a string, or a list of parts of which some are reasoning.
type content struct{ text, reasoning string }

func (c *content) UnmarshalJSON(raw []byte) error {
	if raw[0] != '[' {
		return json.Unmarshal(raw, &c.text)
	}
	var parts []struct {
		Text     string
		Thinking content
	}
	err := json.Unmarshal(raw, &parts)
	for _, part := range parts {
		c.text += part.Text
		c.reasoning += part.Thinking.text
	}
	return err
}

func decodeOpenAI(event []byte, d *draft) error {
	if string(event) == doneEvent {
		d.done = true
		return nil
	}
	var chunk openAIChunk
	err := json.Unmarshal(event, &chunk)
	switch {
	case present(chunk.Error), chunk.Object == "error":
		return parseRefusal(event)
	case present(chunk.Groq.Error):
		return parseRefusal(chunk.Groq.Error)
	case err != nil:
		return &tornError{errMalformed}
	}
	d.usage.Prompt = cmp.Or(int(cmp.Or(chunk.Usage.Prompt, chunk.Groq.Usage.Prompt, chunk.Timings.Cached+chunk.Timings.Read)), d.usage.Prompt)
	d.usage.Output = cmp.Or(int(cmp.Or(chunk.Usage.Output, chunk.Groq.Usage.Output, chunk.Timings.Written)), d.usage.Output)
	d.usage.Cached = cmp.Or(chunk.Usage.cached(), chunk.Groq.Usage.cached(), d.usage.Cached)
	d.usage.Cost = cmp.Or(chunk.Usage.cost(), d.usage.Cost)
	d.usage.PromptMillis = cmp.Or(chunk.Timings.PromptMillis, d.usage.PromptMillis)
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	switch {
	case present(choice.Error):
		return parseRefusal(choice.Error)
	case choice.Delta != nil:
		err = choice.Delta.addTo(d, false)
	case choice.Message != nil:
		// A whole message that follows deltas only repeats them.
		if d.pieces == 0 {
			err = choice.Message.addTo(d, true)
		}
		d.done = true
	}
	d.finish(string(choice.Reason))
	return err
}

func (delta *openAIDelta) addTo(d *draft, whole bool) error {
	// Servers send the same reasoning under several names at once.
	reasoning := string(cmp.Or(delta.ReasoningContent, delta.Reasoning))
	if reasoning == "" {
		for _, detail := range delta.ReasoningDetails {
			reasoning += string(cmp.Or(detail.Text, detail.Summary))
		}
	}
	d.addReasoning(reasoning + delta.Content.reasoning)
	d.addContent(delta.Content.text + string(delta.Refusal))
	if len(delta.Calls) == 0 && delta.LegacyCall != nil {
		return d.addCalls([]wireCall{{Function: *delta.LegacyCall}}, whole)
	}
	return d.addCalls(delta.Calls, whole)
}

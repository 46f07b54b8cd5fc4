package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"unicode/utf8"
)

// A response is a step made ready for the wire.
type response struct {
	status      int
	contentType string
	header      http.Header
	chunks      []string
	flush       bool
	ending      ending
}

func (out response) send(w http.ResponseWriter, r *http.Request) {
	maps.Copy(w.Header(), out.header)
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", out.contentType)
	}
	w.WriteHeader(out.status)
	for _, chunk := range out.chunks {
		if _, err := io.WriteString(w, chunk); err != nil {
			return
		}
		if out.flush || out.ending != finish {
			_ = http.NewResponseController(w).Flush()
		}
	}
	switch out.ending {
	case hang:
		<-r.Context().Done()
	case drop:
		panic(http.ErrAbortHandler)
	}
}

func refusal(ollama bool, status int, message string) response {
	body := `{"error":{"message":` + quote(message) + `,"type":"invalid_request_error"}}`
	if ollama {
		body = `{"error":` + quote(message) + `}`
	}
	return response{status: status, contentType: "application/json", chunks: []string{body}}
}

func (s Step) render(req *Request, config Config) response {
	var out response
	switch {
	case s.fixed != nil:
		out = *s.fixed
	case s.failure != nil:
		out = refusal(req.Ollama, s.failure.status, s.failure.message)
	case req.Ollama:
		out = response{status: http.StatusOK, chunks: s.ollamaLines(req, config)}
	default:
		out = response{status: http.StatusOK, chunks: s.openAIEvents(req, config)}
	}
	if req.Ollama {
		out.contentType = cmp.Or(out.contentType, "application/x-ndjson")
	}
	out.contentType = cmp.Or(out.contentType, "text/event-stream")
	out.header, out.ending = s.header, s.ending
	return out
}

func (s Step) counts(req *Request, config Config) (prompt, output int) {
	if s.usage != nil {
		return s.usage[0], s.usage[1]
	}
	if config.Usage != nil {
		return config.Usage(req)
	}
	written := len(s.text) + len(s.reasoning)
	for _, call := range s.calls {
		written += len(call.Name) + len(call.Args)
	}
	return len(req.Body)/4 + 1, written/4 + 1
}

func (s Step) ollamaLines(req *Request, config Config) []string {
	var lines []string
	add := func(fields string) {
		lines = append(lines, `{"message":{"role":"assistant",`+fields+`},"done":false}`+"\n")
	}
	for _, piece := range halves(s.reasoning) {
		add(`"content":"","thinking":` + quote(piece))
	}
	for _, piece := range halves(s.text) {
		add(`"content":` + quote(piece))
	}
	for i, call := range s.calls {
		args, err := json.Marshal(json.RawMessage(call.Args))
		if err != nil {
			args = []byte(quote(call.Args))
		}
		add(fmt.Sprintf(`"content":"","tool_calls":[{"id":"call_%d_%d","function":{"index":%[2]d,"name":%s,"arguments":%s}}]`,
			req.Index, i, quote(call.Name), args))
	}
	if s.ending != finish {
		return lines
	}
	reason := "stop"
	if s.cut {
		reason = "length"
	}
	prompt, output := s.counts(req, config)
	return append(lines, fmt.Sprintf(`{"message":{"role":"assistant","content":""},"done":true,"done_reason":%q,"prompt_eval_count":%d,"eval_count":%d}`+"\n",
		reason, prompt, output))
}

func (s Step) openAIEvents(req *Request, config Config) []string {
	var events []string
	add := func(delta, reason string) {
		events = append(events, event(`{"id":"chatcmpl-1","object":"chat.completion.chunk","choices":[{"index":0,"delta":{`+delta+`},"finish_reason":`+reason+`}]}`))
	}
	add(`"role":"assistant"`, "null")
	for _, piece := range halves(s.reasoning) {
		add(`"reasoning_content":`+quote(piece), "null")
	}
	for _, piece := range halves(s.text) {
		add(`"content":`+quote(piece), "null")
	}
	reason := `"stop"`
	for i, call := range s.calls {
		reason = `"tool_calls"`
		add(fmt.Sprintf(`"tool_calls":[{"index":%d,"id":"call_%d_%[1]d","type":"function","function":{"name":%[3]s,"arguments":""}}]`,
			i, req.Index, quote(call.Name)), "null")
		for _, piece := range halves(call.Args) {
			add(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, quote(piece)), "null")
		}
	}
	if s.ending != finish {
		return events
	}
	if s.cut {
		reason = `"length"`
	}
	add("", reason)
	prompt, output := s.counts(req, config)
	return append(events,
		event(fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}}`, prompt, output, prompt+output)),
		event("[DONE]"))
}

// halves splits text in two, so that a client has to join pieces.
func halves(text string) []string {
	if text == "" {
		return nil
	}
	middle := len(text) / 2
	for middle > 0 && !utf8.RuneStart(text[middle]) {
		middle--
	}
	if middle == 0 {
		return []string{text}
	}
	return []string{text[:middle], text[middle:]}
}

func event(payload string) string { return "data: " + payload + "\n\n" }

func quote(text string) string {
	var out strings.Builder
	_ = json.NewEncoder(&out).Encode(text)
	return strings.TrimSuffix(out.String(), "\n")
}

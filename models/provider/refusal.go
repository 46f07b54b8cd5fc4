package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A refusal is an error in a server's own words, which may hold the key. It is
// explained before it leaves the package.
type refusal struct {
	// status is 0 for an error inside a stream that names none.
	status  int
	header  http.Header
	message string
	// labels are the error's code, type and parameter.
	labels         string
	generated      string
	window, prompt int
}

func (r *refusal) Error() string { return fmt.Sprintf("the server answered with status %d", r.status) }

// words is all that the server said, in lower case.
func (r *refusal) words() string {
	const enough = 4096
	return strings.ToLower(r.labels + " " + r.message[:min(len(r.message), enough)])
}

// parseRefusal reads any of the shapes in which servers report an error.
func parseRefusal(raw []byte) *refusal {
	raw = bytes.TrimSpace(raw)
	var list []json.RawMessage
	if json.Unmarshal(raw, &list) == nil && len(list) > 0 {
		raw = list[0]
	}
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return &refusal{message: text}
	}
	var wire struct {
		Error                              json.RawMessage
		Message, Detail, Code, Type, Param loose
		Generated                          loose `json:"failed_generation"`
		Window                             count `json:"n_ctx"`
		Prompt                             count `json:"n_prompt_tokens"`
		Status                             count `json:"status_code"`
		Metadata                           struct{ Raw loose }
	}
	if !json.Valid(raw) {
		if bytes.HasPrefix(raw, []byte("<")) {
			return &refusal{message: "a web page"}
		}
		return &refusal{message: string(raw)}
	}
	_ = json.Unmarshal(raw, &wire) // A field of another type stays empty, and the raw text stands in.
	if present(wire.Error) {
		inner := parseRefusal(wire.Error)
		if outer := string(wire.Message); !strings.Contains(inner.message, outer) {
			inner.message += ": " + outer
		}
		return inner
	}
	r := &refusal{
		status:    int(wire.Status),
		message:   string(cmp.Or(wire.Message, wire.Detail, loose(raw))),
		labels:    string(wire.Code + " " + wire.Type + " " + wire.Param),
		generated: string(wire.Generated),
		window:    int(wire.Window),
		prompt:    int(wire.Prompt),
	}
	if wire.Metadata.Raw != "" {
		r.message += ": " + string(wire.Metadata.Raw)
	}
	if code, _ := strconv.Atoi(string(wire.Code)); code >= 400 && code < 600 {
		r.status = code
	}
	return r
}

// present reports whether a field holds anything.
func present(raw json.RawMessage) bool {
	switch string(raw) {
	case "", "null", "false", `""`, "{}":
		return false
	}
	return true
}

// A loose is a field that should be a string. Any other value stays as its JSON text.
type loose string

func (l *loose) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' || raw[0] == 'n' {
		return json.Unmarshal(raw, (*string)(l))
	}
	*l = loose(raw)
	return nil
}

// A count is a field that should be a whole number. What is no number at all is 0.
type count int64

func (c *count) UnmarshalJSON(raw []byte) error {
	if n, err := strconv.ParseFloat(strings.Trim(string(raw), `"`), 64); err == nil && n >= 0 && n < 1<<53 {
		*c = count(n)
	}
	return nil
}

package modelserver

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"
)

// A Script answers a chat request. Requests that overlap call it side by side.
// It is not called for a request that the server refuses by itself.
type Script func(*Request) Step

// Steps answers with each step in turn, and with a 400 once they run out.
func Steps(steps ...Step) Script {
	var taken atomic.Int64
	return func(*Request) Step {
		if next := int(taken.Add(1)) - 1; next < len(steps) {
			return steps[next]
		}
		return Fail(http.StatusBadRequest, "the scripted model has no step left")
	}
}

// A Step is one answer. Its methods return a changed copy.
type Step struct {
	text, reasoning string
	calls           []ToolCall
	cut             bool
	usage           *[2]int

	// A step is a reply unless fixed or failure is set.
	fixed   *response
	failure *failure
	header  http.Header
	ending  ending
	delay   time.Duration
	gate    <-chan struct{}
}

type failure struct {
	status  int
	message string
}

// An ending is what happens once a response's bytes are sent.
type ending int

const (
	finish ending = iota
	hang
	drop
)

// Say answers with text.
func Say(text string) Step { return Step{text: text} }

// Call answers with one tool call. Arguments that are not valid JSON travel as
// a string on Ollama's route.
func Call(name, args string) Step { return Step{calls: []ToolCall{{Name: name, Args: args}}} }

// Calls joins the text and the calls of several steps into one reply.
func Calls(steps ...Step) Step {
	var joined Step
	for _, step := range steps {
		joined.text += step.text
		joined.reasoning += step.reasoning
		joined.calls = append(joined.calls, step.calls...)
	}
	return joined
}

// Cut makes a reply end at the token limit.
func Cut(step Step) Step {
	step.cut = true
	return step
}

// Status answers with this status and exactly this body.
func Status(code int, body string) Step {
	return Step{fixed: &response{status: code, contentType: "application/json", chunks: []string{body}}}
}

// Fail answers with an error in the shape of the route that was asked.
func Fail(code int, message string) Step { return Step{failure: &failure{code, message}} }

// Raw answers 200 with exactly these bytes, flushing after each chunk.
func Raw(chunks ...string) Step {
	return Step{fixed: &response{status: http.StatusOK, chunks: chunks, flush: true}}
}

// Events is Raw with each payload framed as a server-sent event.
func Events(payloads ...string) Step {
	chunks := make([]string, len(payloads))
	for i, payload := range payloads {
		chunks[i] = event(payload)
	}
	return Raw(chunks...)
}

// Hang sends nothing until the client leaves or the server closes.
func Hang() Step { return Raw().ThenHang() }

// ThenHang keeps the response open after its bytes; a reply is left unfinished.
func (s Step) ThenHang() Step {
	s.ending = hang
	return s
}

// ThenDrop breaks the connection after the response's bytes; a reply is left unfinished.
func (s Step) ThenDrop() Step {
	s.ending = drop
	return s
}

// WithReasoning puts reasoning before the reply.
func (s Step) WithReasoning(text string) Step {
	s.reasoning = text
	return s
}

// WithUsage sets the token counts that the reply reports.
func (s Step) WithUsage(prompt, output int) Step {
	s.usage = &[2]int{prompt, output}
	return s
}

// WithHeader adds a response header, such as Retry-After.
func (s Step) WithHeader(name, value string) Step {
	if s.header = s.header.Clone(); s.header == nil {
		s.header = http.Header{}
	}
	s.header.Add(name, value)
	return s
}

// After delays the response.
func (s Step) After(delay time.Duration) Step {
	s.delay = delay
	return s
}

// When holds the response until gate yields a value or is closed.
func (s Step) When(gate <-chan struct{}) Step {
	s.gate = gate
	return s
}

func (s Step) wait(ctx context.Context) {
	if s.gate != nil {
		select {
		case <-s.gate:
		case <-ctx.Done():
		}
	}
	if s.delay > 0 {
		select {
		case <-time.After(s.delay):
		case <-ctx.Done():
		}
	}
}

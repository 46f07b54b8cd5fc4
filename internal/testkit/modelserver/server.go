// Package modelserver is a scripted model server on loopback, for tests and
// benchmarks. It speaks Ollama's API and the OpenAI-compatible stream, records
// every chat request, and refuses the histories that real servers refuse.
//
//	server := modelserver.Run(t, modelserver.Config{},
//		modelserver.Call("file_read", `{"path":"a.txt"}`),
//		modelserver.Say("Done."))
package modelserver

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// An API selects the routes that a server answers.
type API string

// The APIs. Each but Bare describes the model when asked.
const (
	// Both answers Ollama's routes and the OpenAI ones, as Ollama itself does.
	Both API = ""
	// OpenAI answers /v1/chat/completions and /v1/models, as vLLM does.
	OpenAI API = "openai"
	// LlamaCpp adds llama-server's /props to those.
	LlamaCpp API = "llamacpp"
	// Bare answers POST /v1/chat/completions and nothing else.
	Bare API = "bare"
)

// A Config describes a server and its one model. The zero value is usable.
type Config struct {
	API API
	// Model is the model's name; the default is "scripted". Only Ollama's routes check it.
	Model string
	// Window is the context size that the server names; the default is 32,768.
	Window int
	// Parameters is the model's size, or 0 to name none.
	Parameters int64
	// Slots is llama-server's slot count; the default is 1.
	Slots int
	// NoTools makes a request that declares tools a 400.
	NoTools          bool
	Vision, Thinking bool
	// Key, when set, is the bearer token that every route wants.
	Key string
	// Usage gives the counts for a step that has none. The default is a token for four bytes.
	Usage func(*Request) (prompt, output int)
	// Script answers the chat requests.
	Script Script
	// DropBodies leaves Request.Body out of the record, which a long benchmark would fill memory with.
	DropBodies bool
}

// A Server is a running model server.
type Server struct {
	// URL is the root, such as http://127.0.0.1:4000.
	URL string
	// Model is the model's name.
	Model string

	config      Config
	http        *http.Server
	connections atomic.Int64

	mu       sync.Mutex
	parser   parser
	requests []*Request
}

// Start serves on a free loopback port until Close.
func Start(config Config) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the scripted model server: %w", err)
	}
	config.Model = cmp.Or(config.Model, "scripted")
	config.Window = cmp.Or(config.Window, 32768)
	config.Slots = cmp.Or(config.Slots, 1)
	if config.Script == nil {
		config.Script = Steps()
	}
	s := &Server{URL: "http://" + listener.Addr().String(), Model: config.Model, config: config}
	s.http = &http.Server{Handler: s.routes(), ConnState: func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}}
	go s.http.Serve(listener) //nolint:errcheck // It only ever reports Close.
	return s, nil
}

// A TB is the part of testing.TB that Run needs.
type TB interface {
	Helper()
	Fatal(args ...any)
	Cleanup(func())
}

// Run starts a server that ends with the test. Steps, when given, are its script.
func Run(t TB, config Config, steps ...Step) *Server {
	t.Helper()
	if len(steps) > 0 {
		config.Script = Steps(steps...)
	}
	s, err := Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Close stops the server and breaks every open request.
func (s *Server) Close() { _ = s.http.Close() }

// Connections counts the connections accepted so far.
func (s *Server) Connections() int { return int(s.connections.Load()) }

// Requests returns the chat requests so far, refused ones included, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := make([]Request, len(s.requests))
	for i, r := range s.requests {
		requests[i] = *r
	}
	return requests
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	arrived := time.Now()
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(r.Body); err != nil {
		return
	}
	record, err := s.record(r, body.Bytes(), arrived)
	req := record
	if s.config.DropBodies {
		withBody := *record
		withBody.Body = body.Bytes()
		req = &withBody
	}
	var step Step
	if err != nil {
		step = Fail(http.StatusBadRequest, "invalid request: "+err.Error())
	} else {
		step = s.answer(req)
	}
	step.wait(r.Context())
	out := step.render(req, s.config)

	s.mu.Lock()
	record.Answered = time.Now()
	s.mu.Unlock()
	out.send(w, r)
}

func (s *Server) record(r *http.Request, body []byte, arrived time.Time) (*Request, error) {
	received := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	req, err := s.parser.parse(body)
	req.Index, req.Ollama, req.Header = len(s.requests), r.URL.Path == "/api/chat", r.Header
	req.Arrived, req.Received = arrived, received
	if !s.config.DropBodies {
		req.Body = body
	}
	s.requests = append(s.requests, req)
	return req, err
}

func (s *Server) answer(req *Request) Step {
	c := s.config
	switch {
	case req.Ollama && !s.serves(req.Model):
		return Fail(http.StatusNotFound, fmt.Sprintf("model '%s' not found", req.Model))
	case req.Ollama && len(req.Messages) == 0:
		// Ollama takes that as an order to load the model.
		return Say("")
	case c.NoTools && len(req.Tools) > 0:
		return Fail(http.StatusBadRequest, c.Model+" does not support tools")
	case req.Ollama && req.Think != nil && *req.Think && !c.Thinking:
		return Fail(http.StatusBadRequest, fmt.Sprintf("%q does not support thinking", c.Model))
	}
	if err := checkHistory(req.Messages); err != nil {
		return Fail(http.StatusBadRequest, err.Error())
	}
	return c.Script(req)
}

func (s *Server) serves(model string) bool {
	return slices.Contains([]string{model, model + ":latest"}, s.Model) || model == s.Model+":latest"
}

package provider

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/models/chat"
)

const secret = "sk-test-0123456789/abcdefghij"

func connect(url string, options Options) chat.Model {
	options.Model = cmp.Or(options.Model, "scripted")
	options.Backoff = cmp.Or(options.Backoff, time.Microsecond)
	return New(Endpoint{URL: url, Key: secret}, options)
}

func scripted(t *testing.T, api modelserver.API, steps ...modelserver.Step) (*modelserver.Server, chat.Model) {
	t.Helper()
	server := modelserver.Run(t, modelserver.Config{API: api}, steps...)
	return server, connect(server.URL, Options{})
}

// always answers every request with one step.
func always(t *testing.T, api modelserver.API, step modelserver.Step) *modelserver.Server {
	t.Helper()
	return modelserver.Run(t, modelserver.Config{API: api, Script: func(*modelserver.Request) modelserver.Step { return step }})
}

func bothAPIs(t *testing.T, test func(*testing.T, modelserver.API)) {
	t.Run("ollama", func(t *testing.T) { test(t, modelserver.Both) })
	t.Run("openai", func(t *testing.T) { test(t, modelserver.OpenAI) })
}

// pages maps paths to the bodies that a server answers with.
type pages map[string]string

func (p pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, ok := p[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	_, _ = io.WriteString(w, page)
}

func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// stopped returns the address of a server that has just been closed.
func stopped() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.URL
}

func hello() chat.Request {
	return chat.Request{
		Messages: []*chat.Message{{Role: chat.User, Text: "Hello"}},
		Tools:    []chat.Tool{{Name: "read"}, {Name: "list"}, {Name: "file_read"}},
	}
}

// A heard is what a caller has been shown, with the pieces before a retry dropped.
type heard struct {
	text, reasoning string
	retries         []string
}

func (h *heard) add(delta chat.Delta) {
	if delta.Retry != "" {
		*h = heard{retries: append(h.retries, delta.Retry)}
	}
	h.text += delta.Text
	h.reasoning += delta.Reasoning
}

func mustStream(t *testing.T, m chat.Model, req chat.Request) (chat.Reply, heard) {
	t.Helper()
	var h heard
	reply, err := m.Stream(t.Context(), req, h.add)
	if err != nil {
		t.Fatal(err)
	}
	return reply, h
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error lacks %q: %v", part, err)
		}
	}
	if strings.Contains(err.Error(), secret[:12]) {
		t.Errorf("error holds the key: %v", err)
	}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }
func says(text string) string    { return delta(`"content":` + quoted(text)) }
func ends(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

const okStream = "data: {\"choices\":[{\"delta\":{\"content\":\"ok\"},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n"

package provider

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/models/chat"
)

const schema = `{"type":"object", "properties":{"z":{"description":"<a&b>"},"a":{"minimum":1.0}}}`

func round(i int, result string, images ...chat.Image) []*chat.Message {
	a, b := fmt.Sprint("a", i), fmt.Sprint("b", i)
	return []*chat.Message{
		{Role: chat.Assistant, Calls: []chat.Call{{ID: a, Name: "read", Args: `{"z":1,"a":2}`}, {ID: b, Name: "list"}}},
		{Role: chat.ToolRole, CallID: a, CallName: "read", Text: result, Images: images},
		{Role: chat.ToolRole, CallID: b, CallName: "list"},
	}
}

func roles(r modelserver.Request) string {
	var words []string
	for _, m := range r.Messages {
		words = append(words, m.Role+strings.Repeat("+image", len(m.Images)))
	}
	return strings.Join(words, " ")
}

func wantBody(t *testing.T, r modelserver.Request, parts ...string) {
	t.Helper()
	for _, part := range parts {
		text, absent := strings.CutPrefix(part, "!")
		if strings.Contains(string(r.Body), text) == absent {
			t.Errorf("want %s in %s", part, r.Body)
		}
	}
}

func TestF10RequestsOnlyGrow(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api modelserver.API) {
		server := always(t, api, modelserver.Say("ok"))
		m := connect(server.URL, Options{})
		req := chat.Request{
			Messages: []*chat.Message{{Role: chat.System, Text: "Be brief."}, {Role: chat.User, Text: "a<b"}},
			Tools:    []chat.Tool{{Name: "read", Parameters: json.RawMessage(schema)}},
		}
		for i := range 20 {
			req.MaxTokens, req.Temperature = i, new(float64(i))
			mustStream(t, m, req)
			req.Messages = append(req.Messages, round(i, "line\n\xff", chat.Image{Data: []byte("GIF89a")})...)
		}
		// A restarted daemon has no kept bytes.
		for i, old := range req.Messages {
			req.Messages[i] = &chat.Message{Role: old.Role, Text: old.Text, Images: old.Images, Calls: old.Calls, CallID: old.CallID, CallName: old.CallName}
		}
		mustStream(t, connect(server.URL, Options{}), req)
		requests := server.Requests()
		for i, r := range requests[1:] {
			if err := r.Extends(requests[i]); err != nil || r.NumCtx != requests[0].NumCtx {
				t.Fatalf("%v; num_ctx %d", err, r.NumCtx)
			}
		}
		wantBody(t, requests[0], schema, `"a<b"`)
	})
}

func TestOllamaFields(t *testing.T) {
	for _, thinking := range []bool{false, true} {
		server := modelserver.Run(t, modelserver.Config{Thinking: thinking}, modelserver.Say("ok"), modelserver.Say("ok"))
		m := connect(server.URL+"/v1", Options{Threads: 2, KeepAlive: time.Hour})
		req := hello()
		mustStream(t, m, req)
		req.Think, req.Schema, req.MaxTokens, req.Temperature = true, json.RawMessage(schema), 7, new(0.0)
		mustStream(t, m, req)
		requests := server.Requests()
		for i, r := range requests {
			wantBody(t, r, `"truncate":false`, `"shift":false`, `"keep_alive":3600`, `"num_ctx":16384,"num_thread":2`)
			if (r.Think != nil) != thinking || thinking && *r.Think != (i == 1) {
				t.Errorf("thinking %t: %s", thinking, r.Body)
			}
		}
		wantBody(t, requests[1], `"format":`+schema, `"num_predict":7`, `"temperature":0`)
	}
}

func TestOpenAIFields(t *testing.T) {
	for api, want := range map[modelserver.API][]string{
		modelserver.Bare:     {`"json_schema":{"name":"reply","schema":` + schema, "!chat_template_kwargs"},
		modelserver.LlamaCpp: {`"type":"json_object","schema":` + schema, `"chat_template_kwargs":{"enable_thinking":false}`},
	} {
		server, m := scripted(t, api, modelserver.Say("{}"))
		mustStream(t, m, chat.Request{Messages: hello().Messages, Schema: json.RawMessage(schema), MaxTokens: 7})
		wantBody(t, server.Requests()[0], append(want, `"include_usage":true`, `"max_tokens":7`, `!"tools"`, "!temperature")...)
	}
}

func TestImagesAndRoles(t *testing.T) {
	image := chat.Image{MIME: "image/png", Data: []byte("png")}
	for api, want := range map[modelserver.API][2]string{
		modelserver.Both: {"system user assistant tool+image tool user user+image", `"images":["cG5n"],"tool_name":"read","tool_call_id":"a0"`},
		modelserver.Bare: {"system user assistant tool tool user+image user user+image", `"url":"data:image/png;base64,cG5n"`},
	} {
		server, m := scripted(t, api, modelserver.Say("ok"))
		messages := append([]*chat.Message{{Role: chat.System, Text: "first"}}, round(0, "see", image)...)
		messages = append(messages, &chat.Message{Role: chat.System, Text: "late"}, &chat.Message{Role: chat.User, Images: []chat.Image{image}})
		mustStream(t, m, chat.Request{Messages: messages})
		r := server.Requests()[0]
		if wantBody(t, r, want[1]); roles(r) != want[0] {
			t.Errorf("%q: %s", api, roles(r))
		}
	}
}

func TestBrokenHistoryCallStillEncodes(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api modelserver.API) {
		for _, args := range []string{"", `{"a":"cut`, "[1]", "null", "{\"a\":\"\xff\"}", "{\n}"} {
			server, m := scripted(t, api, modelserver.Say("ok"))
			req := hello()
			req.Messages = append(req.Messages, round(0, "")...)
			req.Messages[1].Calls[0].Args = args
			mustStream(t, m, req)
			if sent := server.Requests()[0].Messages[1].Calls[0].Args; sent[0] != '{' || !json.Valid([]byte(sent)) {
				t.Errorf("%q went as %s", args, sent)
			}
		}
	})
}

func TestBadInputIsRefusedBeforeSending(t *testing.T) {
	server, m := scripted(t, modelserver.Bare)
	req := hello()
	req.Tools[0].Parameters = json.RawMessage("{")
	_, err := m.Stream(t.Context(), req, nil)
	wantError(t, err, "tool read")
	_, err = m.Stream(t.Context(), chat.Request{}, nil)
	wantError(t, err, "no messages")
	_, err = New(Endpoint{URL: server.URL, Key: secret + "\nx"}, Options{}).Stream(t.Context(), hello(), nil)
	wantError(t, err, "line break")
	_, err = New(Endpoint{URL: server.URL, Backend: "olama"}, Options{}).Info(t.Context())
	wantError(t, err, "use ollama")
	if n := len(server.Requests()); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
}

func TestRejectedFieldsAreDroppedOnce(t *testing.T) {
	server := modelserver.Run(t, modelserver.Config{API: modelserver.LlamaCpp, Script: func(r *modelserver.Request) modelserver.Step {
		for field, complaint := range map[string]string{
			`"stream_options"`:       "Unknown field: stream_options",
			`"max_tokens"`:           "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
			`"temperature"`:          "'temperature' does not support 0 with this model",
			`"chat_template_kwargs"`: "property 'chat_template_kwargs' is unsupported",
		} {
			if strings.Contains(string(r.Body), field) {
				return modelserver.Fail(400, complaint)
			}
		}
		return modelserver.Say("ok")
	}})
	m := connect(server.URL, Options{})
	req := hello()
	req.MaxTokens, req.Temperature = 7, new(0.0)
	_, h := mustStream(t, m, req)
	mustStream(t, m, req)
	if requests := server.Requests(); len(requests) != 6 || requests[5].MaxTokens != 7 || len(h.retries) > 0 {
		t.Errorf("%d requests, retries %v", len(requests), h.retries)
	}
}

// BenchmarkRound includes the server's time, and the transfer of the history.
func BenchmarkRound(b *testing.B) {
	for _, rounds := range []int{1, 50, 500} {
		b.Run(fmt.Sprint(rounds), func(b *testing.B) {
			server := modelserver.Run(b, modelserver.Config{DropBodies: true, Script: func(*modelserver.Request) modelserver.Step {
				return modelserver.Call("read", `{"path":"a.txt"}`)
			}})
			m, req := connect(server.URL, Options{}), hello()
			for i := range rounds {
				req.Messages = append(req.Messages, round(i, strings.Repeat("x", 1024))...)
			}
			for b.Loop() {
				if _, err := m.Stream(b.Context(), req, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

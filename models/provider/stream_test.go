package provider

import (
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/models/chat"
)

func TestReplyIsStreamed(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api modelserver.API) {
		step := modelserver.Calls(modelserver.Say("héllo <b>"), modelserver.Call("read", `{"p":1}`)).WithReasoning("hm so").WithUsage(90, 9)
		server, m := scripted(t, api, step)
		reply, h := mustStream(t, m, hello())
		want := chat.Reply{
			Text: "héllo <b>", Reasoning: "hm so", Usage: chat.Usage{Prompt: 90, Output: 9},
			Calls: []chat.Call{{ID: "call_0_0", Name: "read", Args: `{"p":1}`}},
		}
		if !reflect.DeepEqual(reply, want) || h.text != want.Text || h.reasoning != want.Reasoning {
			t.Errorf("reply = %+v, heard %+v", reply, h)
		}
		if got := server.Requests()[0].Ollama; got != (api == modelserver.Both) {
			t.Errorf("used Ollama's API: %t", got)
		}
	})
}

func TestFramings(t *testing.T) {
	whole := "{\n \"choices\": [{\"message\": {\"content\": \"ok\"}, \"finish_reason\": \"stop\"}]\n}"
	for name, step := range map[string]modelserver.Step{
		"byte by byte":      modelserver.Raw(strings.Split(okStream, "")...),
		"CRLF, BOM":         modelserver.Raw("\uFEFF" + strings.ReplaceAll(okStream, "\n", "\r\n")),
		"no space or blank": modelserver.Raw("data:" + says("o") + "\ndata:" + says("k") + "\ndata:[DONE]"),
		"comments, pings":   modelserver.Raw(": PROCESSING\n\nevent: ping\ndata: ping\n\nid: 1\ndata:\n\n", okStream),
		"data over lines":   modelserver.Raw("data: {\"choices\":[{\"delta\":{\"content\":\"ok\"}\ndata: }]}\n\ndata: [DONE]\n\n"),
		"null fields":       modelserver.Events(`{"error":null,"usage":null,"choices":[{"delta":{"content":"ok","reasoning":null,"tool_calls":null,"function_call":null},"finish_reason":null}]}`, doneEvent),
		"reason, no DONE":   modelserver.Events(says("ok"), ends("stop")),
		"reason, then drop": modelserver.Events(says("ok"), ends("stop")).ThenDrop(),
		"open after DONE":   modelserver.Raw(okStream).ThenHang(),
		"one body":          modelserver.Status(200, whole),
		"one body, open":    modelserver.Status(200, whole).ThenHang(),
		"bare JSON lines":   modelserver.Raw(says("ok")+"\n", ends("stop")+"\n"),
		"summary at end":    modelserver.Events(says("ok"), strings.ReplaceAll(whole, "\n", "")),
	} {
		t.Run(name, func(t *testing.T) {
			_, m := scripted(t, modelserver.Bare, step)
			if reply, h := mustStream(t, m, hello()); reply.Text != "ok" || h.text != "ok" {
				t.Errorf("reply = %+v, heard %+v", reply, h)
			}
		})
	}
	_, m := scripted(t, modelserver.Both, modelserver.Raw(`{"message":{"content":"ok"},"done":true,"prompt_eval_duration":2500000}`).ThenHang())
	if reply, _ := mustStream(t, m, hello()); reply.Text != "ok" || reply.Usage.PromptMillis != 2.5 {
		t.Errorf("Ollama, open after done: %+v", reply)
	}
}

func TestUsageForms(t *testing.T) {
	for chunk, want := range map[string]chat.Usage{
		`{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2}}`:       {Prompt: 9, Output: 2},
		`{"x_groq":{"usage":{"prompt_tokens":9,"completion_tokens":2}}}`:         {Prompt: 9, Output: 2},
		`{"timings":{"cache_n":7,"prompt_n":2,"predicted_n":2,"prompt_ms":1.5}}`: {Prompt: 9, Output: 2, PromptMillis: 1.5},
	} {
		_, m := scripted(t, modelserver.Bare, modelserver.Events(says("ok"), ends("stop"), chunk, doneEvent))
		if reply, _ := mustStream(t, m, hello()); reply.Usage != want {
			t.Errorf("%s: %+v", chunk, reply.Usage)
		}
	}
}

func TestReasoningFields(t *testing.T) {
	for _, fields := range []string{
		`"reasoning":"hm"`, `"reasoning_content":"hm"`, `"reasoning_details":[{"text":"h"},{"summary":"m"}]`,
		`"reasoning":"hm","reasoning_content":"hm","reasoning_details":[{"text":"hm"}]`,
		`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}]`,
	} {
		_, m := scripted(t, modelserver.Bare, modelserver.Events(delta(fields), says("ok"), doneEvent))
		if reply, h := mustStream(t, m, hello()); reply.Reasoning != "hm" || reply.Text != "ok" || h.text != "ok" {
			t.Errorf("%s: %+v", fields, reply)
		}
	}
}

func TestThinkTagsAtAnySplit(t *testing.T) {
	for content, want := range map[string][2]string{
		"\n<think>a < b</think>\n\nok":          {"a < b", "ok"},
		"<think>never closed</th":               {"never closed</th", ""},
		"<think></think>use <think>x</think>":   {"", "use <think>x</think>"},
		" Models write <think>x</think> first.": {"", " Models write <think>x</think> first."},
		"  <thin":                               {"", "  <thin"},
		"opened for me\n</think>\n\nok":         {"opened for me", "ok"},
		"```\n</think>\n```":                    {"", "```\n</think>\n```"},
	} {
		for size := 1; size <= len(content); size++ {
			d := newDraft(hello(), func(chat.Delta) {})
			for piece := range slices.Chunk([]byte(content), size) {
				d.addContent(string(piece))
			}
			if reply, _ := d.reply(); [2]string{reply.Reasoning, reply.Text} != want {
				t.Fatalf("%q in pieces of %d: %+v", content, size, reply)
			}
		}
	}
}

func TestF03UnfinishedStreamIsNeverAReply(t *testing.T) {
	for name, tc := range map[string]struct {
		api  modelserver.API
		step modelserver.Step
	}{
		"clean end":       {modelserver.Bare, modelserver.Events(says("half"))},
		"nothing":         {modelserver.Bare, modelserver.Raw()},
		"DONE alone":      {modelserver.Bare, modelserver.Events(doneEvent)},
		"dropped":         {modelserver.Bare, modelserver.Call("read", "{}").ThenDrop()},
		"hole":            {modelserver.Bare, modelserver.Events(says("a"), `{"choices":[{"del`, says("c"), ends("stop"), doneEvent)},
		"early reason":    {modelserver.Bare, modelserver.Events(fragment("0|x|list|{}"), ends("tool_calls"), fragment("1|y|read|{"))},
		"reason is error": {modelserver.Bare, modelserver.Events(says("half"), ends("error"), doneEvent)},
		"error chunk":     {modelserver.Bare, modelserver.Events(says("half"), `{"error":{"code":502,"message":"gone"}}`, doneEvent)},
		"error string":    {modelserver.Bare, modelserver.Events(says("half"), `{"error":"gone"}`, doneEvent)},
		"error event":     {modelserver.Bare, modelserver.Raw("event: error\ndata: {\"message\":\"gone\"}\n\n", okStream)},
		"error field":     {modelserver.Bare, modelserver.Raw("error: {\"message\":\"gone\"}\n\n", okStream)},
		"error body":      {modelserver.Bare, modelserver.Status(200, `{"error":{"message":"gone"}}`)},
		"Groq error":      {modelserver.Bare, modelserver.Events(says("half"), `{"x_groq":{"error":"over_capacity"}}`, doneEvent)},
		"Ollama end":      {modelserver.Both, modelserver.Raw(`{"message":{"content":"half"},"done":false}` + "\n")},
		"Ollama error":    {modelserver.Both, modelserver.Raw(`{"message":{"content":"half"}}`+"\n", `{"error":"runner died"}`)},
		"Ollama busy":     {modelserver.Both, modelserver.Fail(503, "server busy")},
	} {
		t.Run(name, func(t *testing.T) {
			server := always(t, tc.api, tc.step)
			_, err := connect(server.URL, Options{}).Stream(t.Context(), hello(), nil)
			wantError(t, err, server.URL, "tried 5 times")

			_, m := scripted(t, tc.api, tc.step, modelserver.Say("whole"))
			if reply, h := mustStream(t, m, hello()); reply.Text != "whole" || len(reply.Calls) > 0 || h.text != "whole" || len(h.retries) != 1 {
				t.Errorf("after a retry: %+v, heard %+v", reply, h)
			}
		})
	}
}

func TestEndlessReplyIsRefused(t *testing.T) {
	block := strings.Repeat("x", 1<<20)
	for name, tc := range map[string]struct {
		piece string
		want  error
	}{
		"text":     {"data: " + says(block) + "\n\n", errTooLong},
		"one line": {block, errTooLong},
		"calls":    {"data: " + fragment(`0||read|{"p":1}`) + "\n\n", errTooManyCalls},
	} {
		url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			for r.Method == http.MethodPost {
				if _, err := io.WriteString(w, tc.piece); err != nil {
					return
				}
			}
		}))
		if _, err := connect(url, Options{}).Stream(t.Context(), hello(), nil); !errors.Is(err, tc.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for calls, want := range map[int]error{maxCalls: nil, maxCalls + 1: errTooManyCalls} {
		_, m := scripted(t, modelserver.Bare, modelserver.Call("read", strings.Repeat(`{"p":1}`, calls)))
		if _, err := m.Stream(t.Context(), hello(), nil); !errors.Is(err, want) {
			t.Errorf("%d calls back to back: %v", calls, err)
		}
	}
}

func TestCancelEndsTheRequest(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api modelserver.API) {
		server, m := scripted(t, api, modelserver.Say("half").ThenHang())
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if _, err := m.Stream(ctx, hello(), func(chat.Delta) { cancel() }); !errors.Is(err, context.Canceled) || len(server.Requests()) != 1 {
			t.Errorf("error = %v after %d requests", err, len(server.Requests()))
		}
	})
}

func TestConnectionsAreReused(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api modelserver.API) {
		server := always(t, api, modelserver.Say("ok"))
		m := connect(server.URL, Options{})
		for range 100 {
			ctx, cancel := context.WithCancel(t.Context())
			_, err := m.Stream(ctx, hello(), nil)
			if cancel(); err != nil {
				t.Fatal(err)
			}
		}
		if n := server.Connections(); n > 20 {
			t.Errorf("100 requests and their probes took %d connections", n)
		}
	})
}

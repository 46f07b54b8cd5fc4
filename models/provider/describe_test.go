package provider

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/models/chat"
)

func ollamaPages() pages {
	return pages{
		"/api/tags":  `{"models":[{"name":"m:latest","size":900}]}`,
		"/api/ps":    `{"models":[{"name":"m:latest","context_length":4096}]}`,
		"/v1/models": `{"data":[{"id":"m:latest","owned_by":"library"}]}`,
		"/api/show": `{"capabilities":["completion","vision","thinking"],"model_info":{"general.architecture":"q","general.parameter_count":5,` +
			`"q.context_length":131072,"q.block_count":2,"q.embedding_length":64,"q.attention.head_count":8,"q.attention.head_count_kv":4}}`,
	}
}

func TestF11InfoGivesTheWindowInUse(t *testing.T) {
	list := func(fields string) pages {
		return pages{"/v1/models": `{"data":[{"id":"other"},{"id":"m",` + fields + `}]}`}
	}
	ollama := func(window int) chat.Info {
		return chat.Info{Parameters: 5, Window: window, Vision: true, Thinking: true, Slots: 1}
	}
	for name, tc := range map[string]struct {
		pages   pages
		backend Backend
		window  int
		want    chat.Info
	}{
		"Ollama":             {ollamaPages(), "", 0, ollama(16384)},
		"Ollama, raised":     {ollamaPages(), "", 65536, ollama(65536)},
		"Ollama, capped":     {ollamaPages(), Ollama, 1 << 20, ollama(131072)},
		"Ollama through /v1": {ollamaPages(), OpenAI, 8192, chat.Info{Window: 4096, Tools: true, Slots: 1}},
		"Ollama, no card":    {pages{}, Ollama, 0, chat.Info{Window: 16384, Tools: true, Slots: 1}},
		"llama-server": {pages{
			"/api/tags":  `{"models":[{"name":"x"}]}`,
			"/v1/models": `{"data":[{"id":"x.gguf","meta":{"n_params":7,"n_ctx_train":131072}}]}`,
			"/props": `{"default_generation_settings":{"n_ctx":4096},"total_slots":4,"modalities":{"vision":true},` +
				`"chat_template":"{% if enable_thinking %}","chat_template_caps":{"supports_tools":false}}`,
		}, "", 0, chat.Info{Parameters: 7, Window: 4096, Vision: true, Thinking: true, Slots: 4}},
		"LM Studio": {pages{"/api/v0/models": `{"data":[{"id":"m","type":"vlm","state":"loaded","max_context_length":131072,"loaded_context_length":4096}]}`},
			"", 0, chat.Info{Window: 4096, Tools: true, Vision: true}},
		"OpenRouter": {list(`"context_length":4096,"supported_parameters":["reasoning"],"architecture":{"input_modalities":["image"]}`),
			"", 0, chat.Info{Window: 4096, Vision: true, Thinking: true}},
		"Groq":             {list(`"context_window":4096,"meta":[]`), "", 0, chat.Info{Window: 4096, Tools: true}},
		"bare array":       {pages{"/models": `[{"id":"m","context_length":4096}]`}, "", 0, chat.Info{Window: 4096, Tools: true}},
		"vLLM, lowered":    {list(`"max_model_len":4096`), VLLM, 2048, chat.Info{Window: 2048, Tools: true}},
		"vLLM, not raised": {list(`"max_model_len":4096`), "", 8192, chat.Info{Window: 4096, Tools: true}},
		"supplied":         {pages{}, "", 8192, chat.Info{Window: 8192, Tools: true}},
	} {
		tc.want.Name = "m"
		got, err := New(Endpoint{Backend: tc.backend, URL: serve(t, tc.pages)}, Options{Model: "m", Window: tc.window}).Info(t.Context())
		if err != nil || got != tc.want {
			t.Errorf("%s: %+v, %v; want %+v", name, got, err, tc.want)
		}
	}
}

func TestMinimalServerWorks(t *testing.T) {
	for _, path := range []string{"/v1/chat/completions", "/chat/completions"} {
		for _, junk := range []string{"404", "500", "drop", "", "null", "{}", "[1]", `{"error":"no"}`, "<html>", okStream} {
			var chats atomic.Int32
			url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.Method == http.MethodPost && r.URL.Path == path:
					chats.Add(1)
					_, _ = io.WriteString(w, okStream)
				case junk == "404" || r.Method == http.MethodPost:
					http.NotFound(w, r)
				case junk == "500":
					w.WriteHeader(http.StatusInternalServerError)
				case junk == "drop":
					panic(http.ErrAbortHandler)
				default:
					_, _ = io.WriteString(w, junk)
				}
			}))
			for _, suffix := range []string{"", "/v1/"} {
				chats.Store(0)
				m := connect(url+suffix, Options{Model: "m-4b"})
				if info, err := m.Info(t.Context()); err != nil || info != (chat.Info{Name: "m-4b", Parameters: 4e9, Tools: true}) || chats.Load() > 0 {
					t.Fatalf("%q: %+v, %v", junk, info, err)
				}
				if reply, h := mustStream(t, m, hello()); reply.Text != "ok" || len(h.retries) > 0 {
					t.Errorf("%q: %+v, %+v", junk, reply, h)
				}
			}
		}
	}
	if reply, _ := mustStream(t, connect(serve(t, pages{"/api/chat": `{"message":{"content":"ok"},"done":true}`}), Options{}), hello()); reply.Text != "ok" {
		t.Errorf("only /api/chat: %+v", reply)
	}
}

func TestF11FailureRenewsTheWindow(t *testing.T) {
	var window, probes atomic.Int32
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/models" {
			http.Error(w, "no", http.StatusBadRequest)
			return
		}
		probes.Add(1)
		if window.Load() == 0 {
			http.Error(w, "busy", http.StatusBadGateway)
			return
		}
		fmt.Fprintf(w, `{"data":[{"id":"m","max_model_len":%d}]}`, window.Load())
	}))
	m := connect(url, Options{})
	check := func(when string, want, wantProbes int) {
		t.Helper()
		if info, err := m.Info(t.Context()); err != nil || info.Window != want || int(probes.Load()) != wantProbes {
			t.Errorf("%s: %+v, %v after %d probes", when, info, err, probes.Load())
		}
	}
	fail := func() {
		_, err := m.Stream(t.Context(), hello(), nil)
		wantError(t, err, "HTTP 400")
	}
	window.Store(8192)
	check("at first", 8192, 1)
	window.Store(4096)
	check("from the cache", 8192, 1)
	fail()
	check("after a failure", 4096, 2)
	window.Store(0)
	fail()
	check("while the server is ill", 4096, 3)
}

func TestDefaultWindowIsAskedOnce(t *testing.T) {
	server := always(t, modelserver.Both, modelserver.Fail(400, "no"))
	asked := 0
	m := connect(server.URL, Options{DefaultWindow: func(ModelFacts) int { asked++; return 1000 * asked }})
	for range 2 {
		_, _ = m.Stream(t.Context(), hello(), nil)
	}
	if got := server.Requests()[1].NumCtx; got != 1000 {
		t.Errorf("num_ctx became %d", got)
	}

	var facts ModelFacts
	m = connect(serve(t, ollamaPages()), Options{Model: "m", DefaultWindow: func(f ModelFacts) int { facts = f; return 1 << 20 }})
	if info, _ := m.Info(t.Context()); facts != (ModelFacts{"m", 5, 131072, 900, 256}) || info.Window != 131072 {
		t.Errorf("facts = %+v, info = %+v", facts, info)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestInfoOutlastsHangingProbesAndExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		m := connect("http://model.test", Options{Client: &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			if time.Since(start) > ownLifetime && strings.HasSuffix(r.URL.Path, "/v1/models") {
				return respond(200, `{"data":[{"id":"m","max_model_len":4096}]}`), nil
			}
			<-r.Context().Done()
			return nil, r.Context().Err()
		})}})
		if info, err := m.Info(t.Context()); err != nil || !info.Tools || time.Since(start) > 10*time.Second {
			t.Errorf("%+v, %v after %s", info, err, time.Since(start))
		}
		time.Sleep(time.Minute)
		if info, err := m.Info(t.Context()); err != nil || info.Window != 4096 {
			t.Errorf("later: %+v, %v", info, err)
		}
	})
}

func TestParametersInName(t *testing.T) {
	for name, want := range map[string]int64{
		"qwen3.5:4b": 4e9, "org/SmolLM2-1.7B-Instruct": 1.7e9, "smollm2:135m": 135e6, "qwen3.6:35b-a3b": 35e9,
		"mixtral-8x7b-32768": 56e9, "gemma3n:e4b": 4e9, "Qwen2.5-7B-1M-4bit": 7e9, "llama-8b.Q4_K_M.gguf": 8e9, "134.52M": 134.52e6,
		"gpt-4o-mini": 0, "model-8bit": 0, "minimax-m2": 0, "glm-1m": 0, "infb": 0, "": 0,
	} {
		if got := ParametersInName(name); got != want {
			t.Errorf("%q = %d, want %d", name, got, want)
		}
	}
}

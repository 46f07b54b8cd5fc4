package provider

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/models/chat"
)

// refusedWith returns the error for a refusal, which must not be retried.
func refusedWith(t *testing.T, step modelserver.Step) error {
	t.Helper()
	server := always(t, modelserver.OpenAI, step)
	req := hello()
	req.Schema, req.MaxTokens = json.RawMessage(schema), 100
	_, err := connect(server.URL, Options{}).Stream(t.Context(), req, nil)
	if n := len(server.Requests()); n != 1 {
		t.Errorf("%d requests for %v", n, err)
	}
	return err
}

func TestF11OverflowIsRecognised(t *testing.T) {
	fail := func(message string) modelserver.Step { return modelserver.Fail(400, message) }
	for _, tc := range []struct {
		step           modelserver.Step
		window, prompt int
	}{
		{modelserver.Status(400, `{"error":"the input length exceeds the context length"}`), 0, 0},
		{modelserver.Status(400, `{"error":{"code":400,"message":"the request exceeds the available context size","type":"exceed_context_size_error","n_prompt_tokens":7000,"n_ctx":4096}}`), 4096, 7000},
		{fail("request (7000 tokens) exceeds the available context size (4096 tokens), try increasing it"), 4096, 7000},
		{modelserver.Status(400, `{"object":"error","message":"This model's maximum context length is 4096 tokens. However, you requested 7100 tokens (7000 in the messages, 100 in the completion).","code":400}`), 4096, 7000},
		{fail("'max_tokens' is too large: 100. This model's maximum context length is 4096 tokens and your request has 4050 input tokens"), 4096, 4050},
		{modelserver.Events(`{"error":"The number of tokens to keep from the initial prompt is greater than the context length (n_keep: 7000>= n_ctx: 4096)"}`), 4096, 7000},
		{fail("Trying to keep the first 7000 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens"), 4096, 7000},
		{fail("Please reduce the length of the messages or completion."), 0, 0},
		{modelserver.Fail(413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 7000"), 6000, 7000},
		{modelserver.Status(200, `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"prompt is too long: 7000 tokens > 4096 maximum"}}}`), 4096, 7000},
	} {
		err := refusedWith(t, tc.step)
		if overflow, ok := errors.AsType[*chat.OverflowError](err); !ok || overflow.Window != tc.window || overflow.Prompt != tc.prompt {
			t.Errorf("%v: %#v", err, overflow)
		}
	}
}

func TestF11UnexplainedEndOfAFullWindowIsOverflow(t *testing.T) {
	server := modelserver.Run(t, modelserver.Config{API: modelserver.OpenAI, Window: 4096}, modelserver.Events(delta(`"role":"assistant"`)))
	req := chat.Request{Messages: []*chat.Message{{Role: chat.User, Text: strings.Repeat("word", 7000)}}}
	_, err := connect(server.URL, Options{}).Stream(t.Context(), req, nil)
	if overflow, ok := errors.AsType[*chat.OverflowError](err); !ok || overflow.Window != 4096 {
		t.Errorf("error = %v", err)
	}
}

func TestRefusalsThatTheAgentActsOn(t *testing.T) {
	for _, tc := range []struct {
		status  int
		message string
		want    error
	}{
		{400, "library/smol:latest does not support tools", chat.ErrNoTools},
		{400, `"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`, chat.ErrNoTools},
		{500, "tools param requires --jinja flag", chat.ErrNoTools},
		{404, "No endpoints found that support tool use.", chat.ErrNoTools},
		{400, "`tool calling` is not supported with this model", chat.ErrNoTools},
		{500, "invalid JSON schema in format", chat.ErrNoSchema},
		{400, "This model does not support response format `json_schema`", chat.ErrNoSchema},
		{404, "The model `scripted` does not exist.", ErrNoModel},
		{400, "x/y is not a valid model ID", ErrNoModel},
		{403, "Forbidden", ErrKey},
		{400, "API key not valid. Please pass a valid API key.", ErrKey},
	} {
		if err := refusedWith(t, modelserver.Fail(tc.status, tc.message)); !errors.Is(err, tc.want) {
			t.Errorf("%s: %v", tc.message, err)
		}
	}
	for _, message := range []string{"unknown field in tools[0].function", "unexpected role in messages.2.tool_calls"} {
		if err := refusedWith(t, modelserver.Fail(400, message)); errors.Is(err, chat.ErrNoTools) {
			t.Errorf("%s is taken for a model without tools", message)
		}
	}
	for _, step := range []modelserver.Step{
		modelserver.Status(400, `{"error":{"message":"Failed to call a function.","code":"tool_use_failed","failed_generation":"read(a"}}`),
		modelserver.Events(`{"error":"error parsing tool call: raw='read(a', err=invalid character"}`),
		modelserver.Fail(500, "Failed to parse input at pos 12: read(a"),
	} {
		err := refusedWith(t, step)
		if bad, ok := errors.AsType[*chat.BadCallError](err); !ok || bad.Generated != "read(a" {
			t.Errorf("%v: %#v", err, bad)
		}
	}
}

func TestErrorsNameTheRepair(t *testing.T) {
	for want, step := range map[string]modelserver.Step{
		"add credit":           modelserver.Fail(402, "Insufficient credits"),
		"out of credit":        modelserver.Status(429, `{"error":{"message":"You exceeded your quota","code":"insufficient_quota"}}`),
		"--api-key":            modelserver.Fail(401, "Incorrect API key provided: "+secret),
		"bad [key]... sent":    modelserver.Fail(400, "bad "+secret[:16]+"... sent"),
		"[key] is too old":     modelserver.Status(400, `{"other":"`+strings.ReplaceAll(secret, "/", `\/`)+` is too old"}`),
		"vision model":         modelserver.Fail(500, "image input is not supported - hint: provide the mmproj"),
		"--context-tokens":     modelserver.Fail(500, "model requires more system memory (9 GiB) than is available"),
		"content filter":       modelserver.Events(says("half"), ends("content_filter"), doneEvent),
		"has no chat API":      modelserver.Status(200, "<!doctype html><title>Sign in</title>"),
		"wait of 24h0m0s":      modelserver.Fail(429, "slow down").WithHeader("Retry-After", "86400"),
		"HTTP 422: no [31m go": modelserver.Status(422, `{"detail":"no\u001b[31m\ngo"}`),
	} {
		wantError(t, refusedWith(t, step), want)
	}
}

func TestMissingModelListsWhatThereIs(t *testing.T) {
	server := modelserver.Run(t, modelserver.Config{Model: "qwen3.5:4b"})
	_, err := connect(server.URL, Options{Model: "qwen3.5:4"}).Info(t.Context())
	wantError(t, err, "which has qwen3.5:4b", "did you mean", "`ollama pull qwen3.5:4`", "/model NAME", "--model")
}

func TestWrongKey(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api modelserver.API) {
		server := modelserver.Run(t, modelserver.Config{API: api, Key: "another"})
		_, err := connect(server.URL, Options{}).Stream(t.Context(), hello(), nil)
		wantError(t, err, "refused the API key", "/endpoint URL --auth KEY")
		_, err = Models(t.Context(), nil, Endpoint{URL: server.URL})
		wantError(t, err, "wants an API key")
	})
}

func TestUnreachableServer(t *testing.T) {
	url := stopped()
	_, err := New(Endpoint{Backend: Ollama, URL: url}, Options{Model: "m", Backoff: 1}).Stream(t.Context(), hello(), nil)
	if wantError(t, err, url, "`ollama serve`", "--backend-url", "tried 3 times"); !errors.Is(err, ErrUnreachable) {
		t.Errorf("error = %v", err)
	}
}

func TestRedirectsStayAtTheOrigin(t *testing.T) {
	other := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another origin got %s", r.URL) }))
	url := serve(t, http.RedirectHandler(other+"/v1?token=x", http.StatusTemporaryRedirect))
	_, err := connect(url, Options{}).Stream(t.Context(), hello(), nil)
	wantError(t, err, "redirects to "+other+"/v1,")

	mux := http.NewServeMux()
	mux.Handle("/v1/chat/completions", http.RedirectHandler("/moved", http.StatusPermanentRedirect))
	mux.Handle("POST /moved", pages{"/moved": okStream})
	if reply, _ := mustStream(t, connect(serve(t, mux), Options{}), hello()); reply.Text != "ok" {
		t.Errorf("reply = %+v", reply)
	}
}

func TestRefusedToolsAreRemembered(t *testing.T) {
	m := connect(modelserver.Run(t, modelserver.Config{API: modelserver.Bare, NoTools: true}).URL, Options{})
	if _, err := m.Stream(t.Context(), hello(), nil); !errors.Is(err, chat.ErrNoTools) {
		t.Fatal(err)
	}
	if info, err := m.Info(t.Context()); err != nil || info.Tools {
		t.Errorf("info = %+v, %v", info, err)
	}
}

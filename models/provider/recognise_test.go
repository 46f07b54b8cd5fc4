package provider

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestCleanURL(t *testing.T) {
	for pasted, want := range map[string]string{
		"localhost:11434": "http://localhost:11434",
		"\t \"http://localhost:11434/api/chat\", \r\n": "http://localhost:11434",
		"<HTTP://Box:8080//v1/chat/completions/>":      "http://box:8080",
		"0.0.0.0:8000/v1/":                             "http://127.0.0.1:8000",
		":1234/v1/v1/models":                           "http://127.0.0.1:1234",
		"[::1]:8080":                                   "http://[::1]:8080",
		"192.168.1.5":                                  "http://192.168.1.5",
		"\u200bllm.example.com/team/v1?key=x#frag":     "https://llm.example.com/team/v1",
		"https://llm.example.com:443/api/v1/models":    "https://llm.example.com/api/v1",
		"openrouter.ai":                                "https://openrouter.ai/api/v1",
		"http://openrouter.ai/settings/keys":           "https://openrouter.ai/api/v1",
		"“https://api.groq.com/v1”":                    "https://api.groq.com/openai/v1",
		"https://api.groq.com.example.com":             "https://api.groq.com.example.com",
	} {
		got, err := CleanURL(pasted)
		if again, _ := CleanURL(got); err != nil || got != want || again != want {
			t.Errorf("%q = %q, then %q, %v; want %q", pasted, got, again, err, want)
		}
	}
	key := strings.ReplaceAll(secret, "/", "")
	for _, pasted := range []string{"", key, "ftp://a.test", "http://", "http://a.test:99999", "https://me:" + key + "@a.test", "a.test --auth " + key, "http://a.test/%zz?key=" + key} {
		_, err := CleanURL(pasted)
		wantError(t, err, "endpoint")
	}
}

func TestRecognise(t *testing.T) {
	for api, want := range map[modelserver.API]struct {
		backend Backend
		name    string
		chats   int
	}{
		modelserver.Both:     {Ollama, "Ollama", 0},
		modelserver.LlamaCpp: {LlamaCpp, "llama-server", 0},
		modelserver.OpenAI:   {OpenAI, "OpenAI-compatible server", 0},
		modelserver.Bare:     {OpenAI, "OpenAI-compatible server", 1},
	} {
		server := modelserver.Run(t, modelserver.Config{API: api, Key: "right"}, modelserver.Say("ok"))
		endpoint, name, err := Recognise(t.Context(), nil, server.URL+"/v1/chat/completions", " right\n")
		if err != nil || endpoint != (Endpoint{want.backend, server.URL, "right"}) || name != want.name || len(server.Requests()) != want.chats {
			t.Errorf("%q: %+v, %q, %v", api, endpoint, name, err)
		}
		_, _, err = Recognise(t.Context(), nil, server.URL, secret)
		wantError(t, err, "refused the API key")
	}
	_, _, err := Recognise(t.Context(), nil, serve(t, pages{}), "")
	wantError(t, err, "has no chat API")
	_, _, err = Recognise(t.Context(), nil, serve(t, pages{"/v1/chat/completions": "<html>"}), "")
	wantError(t, err, "has no chat API")
	_, _, err = Recognise(t.Context(), nil, stopped(), "")
	wantError(t, err, "cannot reach")
}

func TestRecogniseTestsTheKeyBehindAPublicList(t *testing.T) {
	client := &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		switch {
		case r.URL.String() == "https://openrouter.ai/api/v1/models":
			return respond(200, `{"data":[{"id":"a/b"}]}`), nil
		case r.URL.String() != "https://openrouter.ai/api/v1/chat/completions":
			t.Errorf("a hosted provider was probed at %s", r.URL)
		case r.Header.Get("Authorization") == "Bearer right":
			return respond(400, `{"error":{"message":"default is not a valid model ID"}}`), nil
		}
		return respond(401, ""), nil
	})}
	if _, name, err := Recognise(t.Context(), client, "openrouter.ai", "right"); err != nil || name != "OpenRouter" {
		t.Errorf("%q, %v", name, err)
	}
	if _, _, err := Recognise(t.Context(), client, "openrouter.ai", secret); !errors.Is(err, ErrKey) {
		t.Errorf("wrong key: %v", err)
	}
}

func TestDiscoverListsServersUntilOneIsEnough(t *testing.T) {
	web, empty := serve(t, pages{"/v1/models": "<html>"}), serve(t, pages{"/api/tags": `{"models":[]}`})
	first, second := modelserver.Run(t, modelserver.Config{API: modelserver.LlamaCpp}), modelserver.Run(t, modelserver.Config{})
	locked := modelserver.Run(t, modelserver.Config{Key: secret})
	addresses := []string{"none", web, empty, locked.URL, strings.TrimPrefix(first.URL, "http://"), second.URL}
	found := Discover(t.Context(), nil, addresses, func(f Found) bool { return len(f.Models) > 0 })
	if len(found) != 3 {
		t.Fatalf("want the empty server, the locked one and the first with a model, got %+v", found)
	}
	if found[0].Provider != "Ollama" || len(found[0].Models) > 0 || found[0].Locked {
		t.Errorf("with no models: %+v", found[0])
	}
	if !found[1].Locked || found[1].Endpoint.URL != locked.URL {
		t.Errorf("with a key: %+v", found[1])
	}
	if found[2].Endpoint != (Endpoint{Backend: LlamaCpp, URL: first.URL}) || len(found[2].Models) != 1 {
		t.Errorf("with a model: %+v", found[2])
	}
}

func TestPickFromARunningOllama(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/", pages{
		"/api/tags": `{"models":[{"name":"vectors:70b"},{"name":"plain:30b"},{"name":"far:120b-cloud"},{"name":"small:2b"},{"name":"loaded:4b"},{"name":"big:9b"}]}`,
		"/api/ps":   `{"models":[{"name":"loaded:4b"},{"name":"plain:30b"}]}`,
	})
	mux.HandleFunc("/api/show", func(w http.ResponseWriter, r *http.Request) {
		asked, _ := io.ReadAll(r.Body)
		capabilities := `"completion","tools"`
		if strings.Contains(string(asked), "vectors") {
			capabilities = `"embedding"`
		} else if strings.Contains(string(asked), "plain") {
			capabilities = `"completion"`
		}
		_, _ = io.WriteString(w, `{"capabilities":[`+capabilities+`]}`)
	})
	endpoint := Endpoint{URL: serve(t, mux)}
	models, err := Models(t.Context(), nil, endpoint)
	if err != nil {
		t.Fatal(err)
	}
	var order []string
	for best, ok := Pick(models); ok; best, ok = Pick(models) {
		order = append(order, best.Name)
		models = slices.DeleteFunc(models, func(m Listed) bool { return m == best })
	}
	if want := []string{"loaded:4b", "big:9b", "small:2b", "plain:30b"}; !slices.Equal(order, want) {
		t.Errorf("picked %v", order)
	}
	if info, err := New(endpoint, Options{}).Info(t.Context()); err != nil || info.Name != "loaded:4b" {
		t.Errorf("with no model named: %+v, %v", info, err)
	}
}

func TestPull(t *testing.T) {
	const begun = `{"status":"pulling manifest"}
{"status":"pulling a","digest":"a","total":100}
{"status":"pulling a","digest":"a","total":100,"completed":100}
{"status":"pulling b","digest":"b","total":10,"completed":10}
`
	var last Progress
	pull := func(lines string) error {
		return Pull(t.Context(), nil, Endpoint{URL: serve(t, pages{"/api/pull": lines})}, "m", func(p Progress) { last = p })
	}
	if err := pull(begun + `{"status":"success"}`); err != nil || last != (Progress{"success", 110, 110}) {
		t.Errorf("%+v, %v", last, err)
	}
	wantError(t, pull(begun), "broke off", "resume")
	wantError(t, pull(begun+`{"error":"no space left on device"}`), "no space left")
	wantError(t, pull(`{"error":"pull model manifest: file does not exist"}`), "check its name")
}

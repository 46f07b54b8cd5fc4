package modelserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

func (s *Server) routes() http.Handler {
	c := s.config
	mux := http.NewServeMux()
	constant := func(pattern, format string, args ...any) {
		body := fmt.Sprintf(format, args...)
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			Status(http.StatusOK, body).fixed.send(w, r)
		})
	}
	mux.HandleFunc("POST /v1/chat/completions", s.chat)
	switch c.API {
	case Both:
		mux.HandleFunc("POST /api/chat", s.chat)
		mux.HandleFunc("POST /api/show", s.show)
		constant("GET /api/version", `{"version":"0.24.0"}`)
		constant("GET /api/tags", `{"models":[{"name":%s,"size":1000000000}]}`, quote(c.Model))
		constant("GET /api/ps", `{"models":[]}`)
		fallthrough
	case OpenAI:
		constant("GET /v1/models", `{"object":"list","data":[{"id":%s,"max_model_len":%d,"meta":{"n_params":%d}}]}`,
			quote(c.Model), c.Window, c.Parameters)
	case LlamaCpp:
		constant("GET /v1/models", `{"object":"list","data":[{"id":%s,"owned_by":"llamacpp","meta":{"n_params":%d,"n_ctx_train":131072}}]}`,
			quote(c.Model), c.Parameters)
		constant("GET /health", `{"status":"ok"}`)
		constant("GET /props", `{"default_generation_settings":{"n_ctx":%d},"total_slots":%d,"modalities":{"vision":%t},`+
			`"chat_template_caps":{"supports_tools":%[4]t,"supports_tool_calls":%[4]t}}`, c.Window, c.Slots, c.Vision, !c.NoTools)
	}
	if c.Key == "" {
		return mux
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); sent != c.Key {
			// Real servers echo the key, and a client must not pass that on.
			refusal(strings.HasPrefix(r.URL.Path, "/api/"), http.StatusUnauthorized, "Incorrect API key provided: "+sent).send(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func (s *Server) show(w http.ResponseWriter, r *http.Request) {
	var asked struct{ Model string }
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || !s.serves(asked.Model) {
		refusal(true, http.StatusNotFound, fmt.Sprintf("model '%s' not found", asked.Model)).send(w, r)
		return
	}
	c := s.config
	capabilities := `"completion"`
	if !c.NoTools {
		capabilities += `,"tools"`
	}
	if c.Vision {
		capabilities += `,"vision"`
	}
	if c.Thinking {
		capabilities += `,"thinking"`
	}
	body := fmt.Sprintf(`{"capabilities":[%s],"model_info":{"general.architecture":"llama","general.parameter_count":%d,"llama.context_length":%d}}`,
		capabilities, c.Parameters, c.Window)
	Status(http.StatusOK, body).fixed.send(w, r)
}

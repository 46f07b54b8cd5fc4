package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// A survey is what a server says of itself when asked with GETs alone. Any
// answer may be missing or junk.
type survey struct {
	backend Backend
	// product is the server's name for people.
	product string
	models  []Listed
	// listed is set when the server gave a list of models, even an empty one.
	listed bool
	// listErr is why it gave none.
	listErr error
	// bases are where the OpenAI routes may be, the likelier first.
	bases []string
	props llamaProps
	// locked is set when the list is public but the rest wants another key.
	locked bool
	// slow is set when a probe ran out of time, so that something may be missing.
	slow bool
}

type llamaProps struct {
	Settings *struct {
		Window count `json:"n_ctx"`
	} `json:"default_generation_settings"`
	Slots      count `json:"total_slots"`
	Modalities struct{ Vision bool }
	Template   string `json:"chat_template"`
	Caps       struct {
		Tools *bool `json:"supports_tools"`
		Calls *bool `json:"supports_tool_calls"`
	} `json:"chat_template_caps"`
}

// An openAIList is /v1/models, or LM Studio's richer /api/v0/models.
type openAIList struct{ Data []openAIEntry }

func (l *openAIList) UnmarshalJSON(raw []byte) error {
	if raw[0] == '[' {
		return json.Unmarshal(raw, &l.Data)
	}
	type wrapped openAIList
	return json.Unmarshal(raw, (*wrapped)(l))
}

type openAIEntry struct {
	ID, Type, State string
	Owner           string `json:"owned_by"`
	MaxModelLen     count  `json:"max_model_len"`
	LoadedLength    count  `json:"loaded_context_length"`
	ContextLength   count  `json:"context_length"`
	ContextWindow   count  `json:"context_window"`
	TopProvider     struct {
		ContextLength count `json:"context_length"`
	} `json:"top_provider"`
	Meta struct {
		Parameters count `json:"n_params"`
		Size       count
	}
	Supported    []string `json:"supported_parameters"`
	Architecture struct {
		Inputs []string `json:"input_modalities"`
	}
}

func (e openAIEntry) listed() Listed {
	return Listed{
		Name:       e.ID,
		Bytes:      int64(e.Meta.Size),
		Parameters: cmp.Or(int64(e.Meta.Parameters), ParametersInName(e.ID)),
		Window:     int(cmp.Or(e.LoadedLength, e.MaxModelLen, e.TopProvider.ContextLength, e.ContextLength, e.ContextWindow)),
		Chat:       !strings.HasPrefix(e.Type, "embedding") && chatByName(e.ID),
		Tools:      len(e.Supported) == 0 || slices.Contains(e.Supported, "tools"),
		Vision:     e.Type == "vlm" || slices.Contains(e.Architecture.Inputs, "image"),
		Thinking:   slices.Contains(e.Supported, "reasoning"),
		Loaded:     e.State == "loaded",
	}
}

// answers holds the outcome of each probe of a survey.
type answers struct {
	tags                ollamaList
	list, studio        openAIList
	props               llamaProps
	tagsErr, listErr    error
	propsErr, studioErr error
	base                string
}

func (s *server) ask(ctx context.Context) *answers {
	a := &answers{}
	var probes sync.WaitGroup
	if s.Backend == "" || s.Backend == Ollama {
		probes.Go(func() { a.tags, a.tagsErr = probe[ollamaList](ctx, s, s.root+"/api/tags", nil, s.patience) })
	}
	if !s.hosted() && s.Backend != Ollama && s.Backend != VLLM {
		probes.Go(func() { a.props, a.propsErr = probe[llamaProps](ctx, s, s.root+"/props", nil, s.patience) })
	}
	if !s.hosted() && (s.Backend == "" || s.Backend == OpenAI) {
		probes.Go(func() { a.studio, a.studioErr = probe[openAIList](ctx, s, s.root+"/api/v0/models", nil, s.patience) })
	}
	if s.Backend != Ollama {
		for i, base := range openAIBases(s.URL) {
			list, err := probe[openAIList](ctx, s, base+"/models", nil, s.patience)
			if list.Data != nil {
				a.list, a.listErr, a.base = list, nil, base
				break
			}
			if i == 0 {
				a.listErr = err
			}
			if errors.Is(err, ErrUnreachable) || errors.Is(err, context.DeadlineExceeded) {
				break
			}
		}
	}
	probes.Wait()
	return a
}

func (s *server) survey(ctx context.Context) survey {
	a := s.ask(ctx)
	found := survey{bases: openAIBases(s.URL), props: a.props, listErr: cmp.Or(a.listErr, a.tagsErr)}
	if a.base != "" && a.base != found.bases[0] {
		slices.Reverse(found.bases)
	}
	found.slow = errors.Is(errors.Join(a.tagsErr, a.listErr, a.propsErr, a.studioErr), context.DeadlineExceeded)
	owner := ""
	if len(a.list.Data) > 0 {
		owner = a.list.Data[0].Owner
	}
	entries := a.list.Data
	switch {
	// llama-server also answers some of Ollama's routes, so it is ruled out first.
	case a.props.Settings != nil || owner == "llamacpp":
		found.backend, found.product = LlamaCpp, "llama-server"
		refused, ok := errors.AsType[*refusal](a.propsErr)
		found.locked = ok && refused.status == http.StatusUnauthorized
	case len(a.studio.Data) > 0 && a.studio.Data[0].State != "":
		found.backend, found.product, entries = OpenAI, lmStudio, a.studio.Data
	case s.Backend == Ollama || a.tags.Models != nil, owner == "library" && passes(a.tagsErr):
		found.backend, found.product = Ollama, "Ollama"
	case owner == "vllm":
		found.backend, found.product = VLLM, "vLLM"
	case owner == "library":
		found.backend, found.product = OpenAI, ollamaAsOpenAI
	default:
		found.backend, found.product = OpenAI, "OpenAI-compatible server"
	}
	found.backend, found.product = cmp.Or(s.Backend, found.backend), cmp.Or(s.service.name, found.product)
	if found.backend == Ollama {
		found.models, found.listed = a.tags.listed(), a.tags.Models != nil
		return found
	}
	found.listed = entries != nil
	for _, entry := range entries {
		if entry.ID != "" {
			found.models = append(found.models, entry.listed())
		}
	}
	return found
}

const (
	lmStudio       = "LM Studio"
	ollamaAsOpenAI = "Ollama's OpenAI-compatible API"
)

// find returns the listed model that a name stands for.
func (s survey) find(name string) (Listed, bool) {
	// OpenRouter takes suffixes, such as ":nitro", that its list does not show.
	stem, _, _ := strings.Cut(name, ":")
	for _, candidate := range []string{name, name + ":latest", stem} {
		for _, m := range s.models {
			if strings.EqualFold(m.Name, candidate) {
				return m, true
			}
		}
	}
	// A server of one model answers to any name.
	if len(s.models) == 1 && s.backend != Ollama {
		return s.models[0], true
	}
	return Listed{Name: name, Parameters: ParametersInName(name), Chat: true, Tools: true}, false
}

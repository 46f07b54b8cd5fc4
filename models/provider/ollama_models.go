package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// An ollamaList is /api/tags or /api/ps.
type ollamaList struct {
	Models []struct {
		Name, Model string
		Size        count
		Window      count  `json:"context_length"`
		RemoteHost  string `json:"remote_host"`
		Details     ollamaDetails
	}
}

type ollamaDetails struct {
	Size string `json:"parameter_size"`
}

func (l ollamaList) listed() []Listed {
	var models []Listed
	for _, m := range l.Models {
		name := cmp.Or(m.Name, m.Model)
		models = append(models, Listed{
			Name:       name,
			Bytes:      int64(m.Size),
			Parameters: cmp.Or(ParametersInName(m.Details.Size), ParametersInName(name)),
			Window:     int(m.Window),
			Chat:       chatByName(name),
			Tools:      true,
			Remote:     m.RemoteHost != "" || strings.HasSuffix(name, "-cloud") || strings.HasSuffix(name, ":cloud"),
		})
	}
	return models
}

// An ollamaCard is /api/show.
type ollamaCard struct {
	// Capabilities is missing from old servers.
	Capabilities []string
	Details      ollamaDetails
	Info         map[string]json.RawMessage `json:"model_info"`
}

func (s *server) show(ctx context.Context, name string) (ollamaCard, error) {
	// Ollama reads the model's file to answer, which takes a while on a busy disk.
	return probe[ollamaCard](ctx, s, s.root+"/api/show", body{append(appendJSON([]byte(`{"model":`), name), '}')}, 4*s.patience)
}

// number reads a key of the model's header; "*" stands for its architecture.
func (c ollamaCard) number(key string) int64 {
	var architecture string
	_ = json.Unmarshal(c.Info["general.architecture"], &architecture)
	var n count
	_ = n.UnmarshalJSON(c.Info[strings.Replace(key, "*", architecture, 1)])
	return int64(n)
}

// complete adds what the card says to a listed model.
func (c ollamaCard) complete(m Listed) Listed {
	m.Parameters = cmp.Or(c.number("general.parameter_count"), ParametersInName(c.Details.Size), m.Parameters)
	m.Window = int(c.number("*.context_length"))
	if len(c.Capabilities) > 0 {
		has := func(capability string) bool { return slices.Contains(c.Capabilities, capability) }
		m.Chat, m.Tools, m.Vision, m.Thinking = has("completion") || has("tools"), has("tools"), has("vision"), has("thinking")
	}
	return m
}

// cacheBytesPerToken assumes 16-bit keys and values, and full attention in every layer.
func (c ollamaCard) cacheBytesPerToken() int64 {
	heads := c.number("*.attention.head_count")
	if heads == 0 {
		return 0
	}
	key := cmp.Or(c.number("*.attention.key_length"), c.number("*.embedding_length")/heads)
	value := cmp.Or(c.number("*.attention.value_length"), key)
	return c.number("*.block_count") * cmp.Or(c.number("*.attention.head_count_kv"), heads) * (key + value) * 2
}

// running lists the models in Ollama's memory, each with the window it was loaded with.
func (s *server) running(ctx context.Context) survey {
	list, _ := probe[ollamaList](ctx, s, s.root+"/api/ps", nil, s.patience)
	return survey{backend: Ollama, models: list.listed()}
}

// detailed returns a survey's models with all that further questions can add.
func (s *server) detailed(ctx context.Context, found survey) []Listed {
	models := slices.Clone(found.models)
	if found.backend != Ollama || s.hosted() {
		return models
	}
	running := s.running(ctx)
	var shows errgroup.Group
	shows.SetLimit(4)
	for i, m := range models {
		shows.Go(func() error {
			card, _ := s.show(ctx, m.Name)
			_, m.Loaded = running.find(m.Name)
			models[i] = card.complete(m)
			return nil
		})
	}
	_ = shows.Wait()
	return models
}

package provider

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Listed is a model that a server has. A number is 0 where the server gives none.
type Listed struct {
	Name       string `json:"name"`
	Bytes      int64  `json:"bytes,omitempty"`
	Parameters int64  `json:"parameters,omitempty"`
	// Window is the context size that the server offers; from Ollama, the trained maximum.
	Window int `json:"window,omitempty"`
	// Chat is false for a model that only embeds, ranks, speaks or transcribes.
	Chat bool `json:"chat"`
	// Tools is false only when the model is known to take none.
	Tools    bool `json:"tools"`
	Vision   bool `json:"vision,omitempty"`
	Thinking bool `json:"thinking,omitempty"`
	Loaded   bool `json:"loaded,omitempty"`
	// Remote is set for a model that a local Ollama passes on to another host.
	Remote bool `json:"remote,omitempty"`
}

// Models lists an endpoint's models in the server's order. A nil client uses no proxy.
func Models(ctx context.Context, client *http.Client, endpoint Endpoint) ([]Listed, error) {
	s, err := newServer(client, endpoint)
	if err != nil {
		return nil, err
	}
	found := s.survey(ctx)
	refused, isRefusal := errors.AsType[*refusal](found.listErr)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case found.listed:
		return s.detailed(ctx, found), nil
	case errors.Is(found.listErr, ErrUnreachable):
		return nil, found.listErr
	case isRefusal && !refused.lacksRoute():
		return nil, s.explainStatus(refused)
	case found.slow:
		return nil, s.noAnswer()
	}
	return nil, fmt.Errorf("%s %w; name one with %s", s.URL, ErrNoList, modelFlags)
}

// ErrNoList is wrapped by Models for a server that answers, but with no list.
var ErrNoList = errors.New("does not list its models")

func (s *server) noAnswer() error {
	return fmt.Errorf("%w at %s: it did not answer in time; check the address, or name another with %s", ErrUnreachable, s.URL, urlFlags)
}

// Pick returns the best chat model: one that takes tools, then one that is
// loaded, then the largest. It never picks one that runs on another host.
func Pick(models []Listed) (Listed, bool) {
	usable := slices.DeleteFunc(slices.Clone(models), func(m Listed) bool { return !m.Chat || m.Remote })
	if len(usable) == 0 {
		return Listed{}, false
	}
	merit := func(m Listed) []int64 {
		var class int64
		if m.Tools {
			class += 2
		}
		if m.Loaded {
			class++
		}
		return []int64{class, m.Parameters, m.Bytes}
	}
	return slices.MaxFunc(usable, func(a, b Listed) int { return slices.Compare(merit(a), merit(b)) }), true
}

func nameWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func chatByName(name string) bool {
	return !slices.ContainsFunc(nameWords(name), func(word string) bool {
		return strings.Contains(word, "embed") || strings.Contains(word, "rerank") ||
			slices.Contains([]string{"bge", "gte", "e5", "minilm", "whisper", "tts", "moderation"}, word)
	})
}

// ParametersInName reads a model's size from a name such as "qwen3.5:4b",
// "SmolLM2-135M" or "mixtral-8x7b". It returns 0 where the name gives none.
// The largest figure counts, so active experts ("a3b") and a window ("1m") do not.
func ParametersInName(name string) int64 {
	const smallest = 10e6
	largest := 0.0
	for _, word := range nameWords(name) {
		// Gemma's "e4b" is the size that the model behaves as.
		word = strings.TrimPrefix(word, "e")
		at := strings.IndexAny(word, "mbt")
		if at < 1 || len(word) > at+1 && word[at+1] != '.' {
			continue
		}
		size := math.Pow(1000, float64(2+strings.IndexByte("mbt", word[at])))
		for factor := range strings.SplitSeq(word[:at], "x") {
			n, err := strconv.ParseFloat(factor, 64)
			if err != nil {
				n = 0
			}
			size *= n
		}
		if size >= smallest && size > largest && size < 1e14 {
			largest = size
		}
	}
	return int64(math.Round(largest))
}

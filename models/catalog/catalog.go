// Package catalog knows which language models are worth having, where they
// come from, and which of them suit a machine. The facts are in assets/catalog.json.
package catalog

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/assets"
)

// A Catalog lists models from the best to the weakest.
type Catalog struct {
	Models   []Model           `json:"models"`
	Families map[string]Family `json:"families"`
}

// A Model is one entry of the catalog.
type Model struct {
	Name string `json:"name"`
	Shape
	// ActiveParameters is what a mixture of experts uses for each token, in billions; 0 for a dense model.
	ActiveParameters float64 `json:"activeParameters"`
	// Family is a key of Catalog.Families.
	Family string `json:"family"`
	// MinOllama is the oldest Ollama that is expected to load the model.
	MinOllama string `json:"minOllama"`
	// Weak marks a model that often fails at real work.
	Weak bool `json:"weak"`
	// OnRequest marks a model that is installed only when it is named.
	OnRequest bool `json:"onRequest"`
	// Sources are tried in order.
	Sources []Source `json:"sources"`
}

// A Shape is what decides how much memory a model takes.
type Shape struct {
	// Parameters is in billions.
	Parameters float64 `json:"parameters"`
	// Weights is the size once installed, in bytes.
	Weights int64 `json:"weights"`
	// CachePerToken is the bytes of 16-bit keys and values for each token of context.
	CachePerToken int64 `json:"cachePerToken"`
	// MaxWindow is the context that the model was trained for, in tokens.
	MaxWindow int `json:"maxWindow"`
}

// A Source is a model's files in one Hugging Face repository. Naming them all
// lets a mirror that cannot list a repository serve them.
type Source struct {
	Repo  string   `json:"repo"`
	Files []string `json:"files"`
	// Projector is the file that lets the model see, if it has one. It is fetched only for vision.
	Projector string `json:"projector"`
	// Quantize is the type that safetensors weights are converted to.
	Quantize string `json:"quantize"`
	// Pins check a file from a mirror that gives no hash of its own.
	Pins map[string]Pin `json:"pins"`
}

// A Pin is a known version of a file.
type Pin struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// A Family is what Ollama must be told about related models. llama.cpp reads the same from the GGUF file.
type Family struct {
	// Architectures gives these settings to models outside the catalog too.
	Architectures []string `json:"architectures"`
	// Renderer and Parser name Ollama's built-in code for the prompt and for tool calls.
	Renderer string `json:"renderer"`
	Parser   string `json:"parser"`
	// Template is a Go template, as in a Modelfile.
	Template string `json:"template"`
	// System is used when a conversation has no system message.
	System   string   `json:"system"`
	Stop     []string `json:"stop"`
	Sampling Sampling `json:"sampling"`
	// Env is added to the engine's environment, as NAME=VALUE.
	Env []string `json:"env"`
}

// Sampling holds a model's defaults under Ollama's names; a zero leaves the engine's own.
type Sampling struct {
	Temperature   float64 `json:"temperature,omitempty"`
	TopK          int     `json:"top_k,omitempty"`
	TopP          float64 `json:"top_p,omitempty"`
	RepeatPenalty float64 `json:"repeat_penalty,omitempty"`
}

// Builtin returns the embedded catalog, which callers must not change.
func Builtin() Catalog { return builtin() }

var builtin = sync.OnceValue(func() (c Catalog) {
	decoder := json.NewDecoder(bytes.NewReader(assets.Catalog))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		panic("assets/catalog.json: " + err.Error())
	}
	return c
})

// Lookup finds a model by its name or by one of its repositories, ignoring case.
func (c Catalog) Lookup(name string) (Model, bool) {
	for _, m := range c.Models {
		fromRepo := func(s Source) bool { return strings.EqualFold(s.Repo, name) }
		if strings.EqualFold(m.Name, name) || slices.ContainsFunc(m.Sources, fromRepo) {
			return m, true
		}
	}
	return Model{}, false
}

// CanSee reports whether the model has a source with a projector.
func (m Model) CanSee() bool {
	return slices.ContainsFunc(m.Sources, func(s Source) bool { return s.Projector != "" })
}

// Names lists the models' names, best first.
func (c Catalog) Names() []string {
	names := make([]string, len(c.Models))
	for i, m := range c.Models {
		names[i] = m.Name
	}
	return names
}

// FamilyOf returns the key of the family that covers a GGUF architecture, or "".
func (c Catalog) FamilyOf(architecture string) string {
	for key, family := range c.Families {
		if slices.Contains(family.Architectures, architecture) {
			return key
		}
	}
	return ""
}

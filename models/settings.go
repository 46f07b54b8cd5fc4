package models

import (
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/models/price"
	"github.com/oa/oa/models/provider"
)

// A namedEndpoint is a server that /endpoint has saved. Its key is in the secrets.
type namedEndpoint struct {
	URL     string           `json:"url"`
	Backend provider.Backend `json:"backend,omitempty"`
	Model   string           `json:"model,omitempty"`
}

var (
	model   = config.String("model", "", "The model's name; empty lets oa choose.")
	backend = config.Enum("backend", provider.Backend(""), "The kind of server; empty asks the server.",
		provider.Ollama, provider.OpenAI, provider.VLLM, provider.LlamaCpp).Guarded()
	backendURL    = config.String("backendUrl", "", "The server's URL, or the name of a saved endpoint; empty uses this machine.").Guarded()
	endpoints     = config.JSON("endpoints", map[string]namedEndpoint(nil), "Saved servers by name, each with url, backend and model.").Guarded()
	contextTokens = config.Int("contextTokens", 0, 0, "The context window in tokens; 0 goes by the server, or by this machine's memory.")
	discover      = config.Strings("discover", append(provider.DefaultAddresses(), stationAddress), "The local addresses to look for a running server at, or none.").Guarded()
	engineKind    = config.Enum("engine", "auto", "The engine that oa installs and runs.", "auto", "ollama", "llamacpp").HomeOnly()
	archiveURL    = config.String("engineUrl", "", "Where Ollama's release archives are, for a machine with no package for it.").HomeOnly()
	keepAlive     = config.Duration("keepAlive", 30*time.Minute, "How long an unused model stays in memory.")
	silence       = config.Duration("streamTimeout", 90*time.Second, "How long a reply may be silent before it is tried again.")
)

func settings() []config.Setting {
	return []config.Setting{model, backend, backendURL, endpoints, contextTokens, discover, engineKind, archiveURL, keepAlive, silence, price.Setting}
}

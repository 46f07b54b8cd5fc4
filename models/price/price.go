// Package price says what a request cost. It never guesses: a model whose
// price is not certain has none.
package price

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/models/chat"
)

// OllamaCloud is the host of the models that a local Ollama passes on.
const OllamaCloud = "ollama.com"

// A Rate is in US dollars for a million tokens.
type Rate struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// Cached is the price of input that the provider had cached; nil means that of other input.
	Cached *float64 `json:"cached,omitempty"`
	// Above is the size of prompt past which the rate holds.
	Above int `json:"above,omitempty"`
}

func (r Rate) cost(u chat.Usage) float64 {
	cached := min(u.Cached, u.Prompt)
	return (float64(u.Prompt-cached)*r.Input + float64(cached)**cmp.Or(r.Cached, &r.Input) + float64(u.Output)*r.Output) / 1e6
}

// Of returns the cost of some requests that together used u, and a few words on where the price is from.
// These are "" when the cost is unknown. The host is "" for oa's own engine.
func Of(settings *config.Values, host, model string, u chat.Usage, requests int) (dollars float64, source string) {
	host, model = strings.ToLower(host), strings.ToLower(model)
	at := serverAt(host, model)
	if !at.local {
		at.provider = Builtin().at(at.name)
	}
	counted := u.Prompt > 0
	own, overridden := ruleFor(Setting.Get(settings), at, model)
	switch {
	case overridden && (counted || own.Input+own.Output == 0):
		return own.cost(u), "your price"
	case u.Cost != nil:
		return *u.Cost, "as the server reported"
	case overridden:
		return 0, ""
	case at.local:
		return 0, "local"
	}
	rates := at.provider.find(model)
	if len(rates) == 0 || !counted {
		return 0, ""
	}
	rate := rates[0]
	for _, longer := range rates[1:] {
		if u.Prompt/max(requests, 1) > longer.Above {
			rate = longer
		}
	}
	return rate.cost(u), "list price of " + Builtin().Date
}

// Local reports whether a model runs on the owner's own machines, where a request costs nothing.
func Local(host, model string) bool {
	return serverAt(strings.ToLower(host), strings.ToLower(model)).local
}

func serverAt(host, model string) server {
	at := server{host: host, name: (&url.URL{Host: host}).Hostname()}
	at.local = isLocal(at.name)
	if at.local && (strings.HasSuffix(model, "-cloud") || strings.HasSuffix(model, ":cloud")) {
		return server{host: OllamaCloud, name: OllamaCloud}
	}
	return at
}

// A server is where a request went. Its host may have a port, and its name has none.
type server struct {
	host, name string
	local      bool
	provider   Provider
}

// sharedRange is where private overlay networks, such as Tailscale, put their machines.
var sharedRange = netip.MustParsePrefix("100.64.0.0/10")

func isLocal(name string) bool {
	if netenv.Loopback(name) {
		return true
	}
	if addr, err := netip.ParseAddr(name); err == nil {
		addr = addr.Unmap()
		return addr.IsPrivate() || addr.IsLinkLocalUnicast() || sharedRange.Contains(addr)
	}
	return !strings.Contains(name, ".") ||
		slices.ContainsFunc([]string{".local", ".lan", ".internal", ".home.arpa"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

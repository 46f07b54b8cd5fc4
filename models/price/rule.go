package price

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
)

// A Rule is a price of the user's own. A * in Provider or Model stands for any text.
type Rule struct {
	// Provider is a provider's name, a host with or without its port, or "local".
	Provider string `json:"provider"`
	// Model is "" for all of them.
	Model  string   `json:"model,omitempty"`
	Input  *float64 `json:"input"`
	Output *float64 `json:"output"`
	Cached *float64 `json:"cached,omitempty"`
}

// Setting holds the user's rules, a project's before the owner's.
var Setting = config.JSON("prices", []Rule(nil), "Your own prices in dollars per million tokens, each with provider, model, input, output and cached.").
	Check(check).Merging(func(below, above []Rule) []Rule { return slices.Concat(above, below) }).Guarded()

// maxRate is far above any price, and keeps every sum finite.
const maxRate = 1e6

func check(rules []Rule) error {
	const example = `{"provider": "groq", "model": "llama-*", "input": 0.5, "output": 0.8}`
	for i, r := range rules {
		if r.Provider == "" || r.Input == nil || r.Output == nil {
			return fmt.Errorf("entry %d needs provider, input and output, as in %s", i+1, example)
		}
		if strings.Contains(r.Provider, "/") {
			return fmt.Errorf("entry %d wants a provider's name or a host, such as api.example.com, not a URL", i+1)
		}
		for _, rate := range []*float64{r.Input, r.Output, r.Cached} {
			if rate != nil && (*rate < 0 || *rate > maxRate) {
				return fmt.Errorf("entry %d has the price %g; give dollars per million tokens, from 0 up", i+1, *rate)
			}
		}
	}
	return nil
}

// ruleFor returns the rate of the first rule that fits.
func ruleFor(rules []Rule, at server, model string) (Rate, bool) {
	name := at.provider.Name
	if at.local {
		name = "local"
	}
	for _, r := range rules {
		// A rule for every provider is not meant for the user's own machines.
		if at.local && r.Provider == "*" || !matches(cmp.Or(r.Model, "*"), model) {
			continue
		}
		if matches(r.Provider, name) || matches(r.Provider, at.name) || matches(r.Provider, at.host) {
			return Rate{Input: *r.Input, Output: *r.Output, Cached: r.Cached}, true
		}
	}
	return Rate{}, false
}

// matches is no path.Match, since a * has to cross the slashes in a model's name.
func matches(pattern, text string) bool {
	parts := strings.Split(strings.ToLower(pattern), "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}

package search

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/suggest"
)

const duckDuckGoURL = "https://html.duckduckgo.com/html/"

var (
	keylessURL = urlSetting("search.url", duckDuckGoURL, "The search that needs no key: DuckDuckGo's page, or a SearXNG instance.")
	searxngURL = urlSetting("search.searxngUrl", "", "A SearXNG instance to ask beside `search.url`.")
	tavilyURL  = urlSetting("search.tavilyUrl", "https://api.tavily.com/search", "Tavily's search, used with TAVILY_API_KEY.")
	braveURL   = urlSetting("search.braveUrl", "https://api.search.brave.com/res/v1/web/search", "Brave's search, used with BRAVE_API_KEY.")
	jinaURL    = urlSetting("search.jinaUrl", "https://s.jina.ai/", "Jina's search, used with JINA_API_KEY.")
	order      = config.Strings("search.providers", nil, "The search providers that may be asked, in order. Empty means all that are set up.").Check(checkOrder).Guarded()
)

// Settings lists the package's settings.
func Settings() []config.Setting {
	return []config.Setting{keylessURL, searxngURL, tavilyURL, braveURL, jinaURL, order}
}

func urlSetting(name, fallback, doc string) config.Key[string] {
	return config.String(name, fallback, doc).Guarded().Check(func(text string) error {
		if address, err := url.Parse(text); text != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
			return errors.New("wants an address that begins with http:// or https://")
		}
		return nil
	})
}

// A kind is a service that oa can speak to.
type kind struct {
	name string
	url  config.Key[string]
	// variables may hold its key. It needs none if there are none.
	variables []string
	ask       func(call) ([]Result, error)
}

func kinds() []kind {
	return []kind{
		{"searxng", searxngURL, nil, askSearXNG},
		{"tavily", tavilyURL, []string{"TAVILY_API_KEY"}, askTavily},
		{"brave", braveURL, []string{"BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY"}, askBrave},
		{"jina", jinaURL, []string{"JINA_API_KEY"}, askJina},
		{"duckduckgo", keylessURL, nil, askKeyless},
	}
}

func providerNames() []string { return []string{"searxng", "tavily", "brave", "jina", "duckduckgo"} }

func checkOrder(names []string) error {
	for _, name := range names {
		if known := providerNames(); !slices.Contains(known, strings.ToLower(name)) {
			return fmt.Errorf("wants some of %s, not %q%s", strings.Join(known, ", "), name, suggest.Hint(name, known))
		}
	}
	return nil
}

// A provider is a kind as one caller has set it up.
type provider struct {
	kind
	address *url.URL
	key     string
	// broken says why it cannot be asked.
	broken error
}

// providers returns those that are set up, in the order in which they are asked.
func providers(c *feature.Caller) (found []provider) {
	all, names := kinds(), order.Get(c.Settings)
	wanted := len(names) > 0
	if !wanted {
		if names = providerNames(); keylessURL.Get(c.Settings) != duckDuckGoURL {
			// The owner chose it, where a key may lie in the environment for another program's sake.
			names = append([]string{"duckduckgo"}, names[:len(names)-1]...)
		}
	}
	for _, name := range names {
		p := provider{kind: all[slices.IndexFunc(all, func(k kind) bool { return strings.EqualFold(k.name, name) })]}
		text := p.url.Get(c.Settings)
		p.address, _ = url.Parse(text) // The setting has checked it.
		if text != "" && p.variables != nil {
			p.key, p.broken = p.findKey(c)
		}
		switch missing := text == "" || p.variables != nil && p.key == "" && p.broken == nil; {
		case missing && !wanted:
			continue
		case text == "":
			p.broken = fmt.Errorf("has no address; set %s", p.url.Name())
		case missing:
			p.broken = fmt.Errorf("has no key; export %s", p.variables[0])
		}
		if p.name == "duckduckgo" && text != "" && !isDuckDuckGo(p.address) {
			p.name = p.address.Host
		}
		found = append(found, p)
	}
	return found
}

// findKey takes the caller's key, or else the one that was saved or kept for this very address.
func (k kind) findKey(c *feature.Caller) (string, error) {
	if _, key := k.supplied(c); key != "" {
		return key, nil
	}
	store, address := secrets.NewStore(c.Home), k.url.Get(c.Settings)
	saved, unset := store.Key(address, c.Getenv)
	// A kept key whose variable has since been emptied is simply gone.
	kept, _ := store.Key(address, nil)
	if key := cmp.Or(saved, kept); key != "" {
		return key, nil
	}
	return "", unset
}

func (k kind) supplied(c *feature.Caller) (variable, key string) {
	for _, variable := range k.variables {
		if key := strings.TrimSpace(c.Getenv(variable)); key != "" {
			return variable, key
		}
	}
	return "", ""
}

// KeepKeys keeps the keys in the caller's environment for work that has no client. A variable set to nothing withdraws its key.
func KeepKeys(c *feature.Caller) (err error) {
	store := secrets.NewStore(c.Home)
	var entries []string
	for _, k := range kinds() {
		for _, variable := range k.variables {
			if slices.Contains(c.Environ, variable+"=") {
				entries = append(entries, variable+"=")
			}
		}
		if variable, key := k.supplied(c); key != "" && k.url.Get(c.Settings) != "" {
			err = errors.Join(err, store.RememberKey(k.url.Get(c.Settings), "$"+variable))
			entries = append(entries, variable+"="+key)
		}
	}
	if entries == nil {
		return nil
	}
	return errors.Join(err, store.Remember(entries))
}

// Providers names those that a search would ask, in order, and says what is wrong with any.
func Providers(c *feature.Caller) (names []string, problems error) {
	for _, p := range providers(c) {
		if p.broken != nil {
			problems = errors.Join(problems, fmt.Errorf("%s %w", p.name, p.broken))
		} else {
			names = append(names, p.name)
		}
	}
	return names, problems
}

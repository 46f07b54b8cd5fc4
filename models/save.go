package models

import (
	"encoding/json"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/models/provider"
)

// Save sets any key as the user typed it. A server's address is checked here and not by
// its key, because a name is good or bad only beside the saved endpoints.
func Save(c *feature.Caller, target config.Target, key, text string) error {
	for _, address := range addressesIn(c, key, text) {
		if _, err := provider.CleanURL(address); err != nil && address != "" {
			return feature.Usagef("%s: %v%s", key, err, suggest.Hint(address, EndpointNames(c)))
		}
	}
	return c.Schema.Set(target, key, anchor(c, key, text))
}

// addressesIn returns what must be a URL in a setting's text. JSON that does not parse is left to the key to refuse.
func addressesIn(c *feature.Caller, key, text string) (addresses []string) {
	var one namedEndpoint
	var all map[string]namedEndpoint
	switch path := strings.Split(key, "."); {
	case key == backendURL.Name() && !isSaved(c, text), key == archiveURL.Name():
		return []string{text}
	case path[0] != endpoints.Name():
	case len(path) == 3 && path[2] == "url":
		return []string{text}
	case len(path) == 2 && json.Unmarshal([]byte(text), &one) == nil:
		return []string{one.URL}
	case len(path) == 1 && json.Unmarshal([]byte(text), &all) == nil:
		for _, e := range all {
			addresses = append(addresses, e.URL)
		}
	}
	return addresses
}

func isSaved(c *feature.Caller, name string) bool {
	_, saved := endpoints.Get(c.Settings)[name]
	return saved
}

// Portable returns a setting's text as it may be stored: valid in every folder, and without a key that was pasted in a URL.
func Portable(c *feature.Caller, key, text string) string {
	if key != backendURL.Name() || isSaved(c, text) {
		return anchor(c, key, text)
	}
	address, _ := provider.CleanURL(text) // What is no URL may be a key, and gives "".
	return address
}

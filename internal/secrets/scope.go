package secrets

import (
	"errors"
	"net/url"
	"path"
	"strings"
)

// scopeOf reduces a URL to what a key is bound to: scheme, host, port and path.
// A last /v1 is dropped, since one server is named both with and without it.
func scopeOf(rawURL string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || u.Host == "" || u.Scheme == "" {
		return "", errors.New("a key needs the whole URL of its server, such as https://example.com/v1")
	}
	host := strings.ToLower(u.Host)
	switch u.Scheme {
	case "http":
		host = strings.TrimSuffix(host, ":80")
	case "https":
		host = strings.TrimSuffix(host, ":443")
	}
	folder := strings.TrimSuffix(path.Clean("/"+u.Path), "/")
	return u.Scheme + "://" + host + strings.TrimSuffix(folder, "/v1"), nil
}

// narrowest returns the key of the longest saved scope that scope is, or lies below.
func narrowest(keys map[string]string, scope string) (key string) {
	longest := 0
	for saved, candidate := range keys {
		saved, err := scopeOf(saved) // The owner may have written the file by hand.
		if err == nil && len(saved) > longest && strings.HasPrefix(scope+"/", saved+"/") {
			key, longest = candidate, len(saved)
		}
	}
	return key
}

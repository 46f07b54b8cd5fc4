// Package secrets keeps API keys, and keeps them out of everything else.
//
// A key is given out only for the URL that it was saved for. ToolEnviron takes
// secrets out of a tool's environment and a Redactor takes them out of text. No
// error of this package quotes a secret.
package secrets

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
)

// A Store is secrets.json. It holds nothing in memory, so any number of processes may use it at once.
type Store struct{ path string }

// NewStore returns the store in home.
func NewStore(home config.Home) Store { return Store{filepath.Join(home.Dir, "secrets.json")} }

type content struct {
	// Keys maps a URL to the key that the owner saved for it, or to $VARIABLE.
	Keys map[string]string `json:"keys,omitempty"`
	// Supplied maps a URL to the key that a client last brought for it.
	Supplied map[string]string `json:"supplied,omitempty"`
	// Variables is what work with no client has of the clients' environments.
	Variables map[string]string `json:"variables,omitempty"`
}

func (c content) clone() content {
	copied := content{map[string]string{}, map[string]string{}, map[string]string{}}
	maps.Copy(copied.Keys, c.Keys)
	maps.Copy(copied.Supplied, c.Supplied)
	maps.Copy(copied.Variables, c.Variables)
	return copied
}

func (s Store) readFile() (content, error) { return statefile.ReadJSON[content](s.path) }

// update takes the lock only when change has an effect, because every request comes through here.
func (s Store) update(change func(content)) error {
	current, err := s.read()
	if err != nil {
		return err
	}
	trial := current.clone()
	if change(trial); reflect.DeepEqual(trial, current.clone()) {
		return nil
	}
	return statefile.UpdateJSON(s.path, func(c *content) error {
		*c = c.clone()
		change(*c)
		return nil
	})
}

// SaveKey saves the key for a URL and the paths below it. The key may be $VARIABLE or ${VARIABLE}.
func (s Store) SaveKey(url, key string) error {
	scope, key, err := checkKey(url, key)
	if err != nil {
		return err
	}
	return s.update(func(c content) {
		c.Keys[scope] = key
		delete(c.Supplied, scope)
	})
}

// RememberKey keeps a key that a client brought with --api-key, for work with no client only.
func (s Store) RememberKey(url, key string) error {
	scope, key, err := checkKey(url, key)
	if err != nil {
		return err
	}
	return s.update(func(c content) { c.Supplied[scope] = key })
}

// DeleteKey forgets the key of a URL, and the kept value of its variable.
func (s Store) DeleteKey(url string) error {
	scope, err := scopeOf(url)
	if err != nil {
		return err
	}
	return s.update(func(c content) {
		delete(c.Keys, scope)
		delete(c.Supplied, scope)
		maps.DeleteFunc(c.Variables, func(name, _ string) bool { return !c.keeps(name) })
	})
}

func checkKey(url, key string) (scope, trimmed string, err error) {
	trimmed = strings.TrimSpace(key)
	if trimmed == "" || strings.ContainsFunc(trimmed, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return "", "", errors.New("the key is empty or holds a line break; paste it again")
	}
	scope, err = scopeOf(url)
	return scope, trimmed, err
}

// Key returns the key for a URL, or "" when it has none. getenv is the client's
// environment, and nil for work with no client, which uses what clients supplied.
func (s Store) Key(url string, getenv func(string) string) (string, error) {
	scope, err := scopeOf(url)
	if err != nil {
		return "", err
	}
	c, err := s.read()
	if err != nil {
		return "", err
	}
	key := narrowest(c.Keys, scope)
	if getenv == nil {
		getenv = func(name string) string { return c.Variables[name] }
		if key == "" {
			key = narrowest(c.Supplied, scope)
		}
	}
	if key, err = Resolve(key, getenv); err != nil {
		return "", fmt.Errorf("%s: %w", scope, err)
	}
	return key, nil
}

// Resolve returns key, or the value of the variable when key is $VARIABLE or ${VARIABLE}.
func Resolve(key string, getenv func(string) string) (string, error) {
	name, ok := reference(key)
	if !ok {
		return key, nil
	}
	value := strings.TrimSpace(getenv(name))
	if value == "" {
		return "", fmt.Errorf("the key is $%s, which is not set; export %[1]s and run oa again", name)
	}
	return value, nil
}

func reference(key string) (name string, ok bool) {
	name, ok = strings.CutPrefix(key, "$")
	if strings.HasPrefix(name, "{") && strings.HasSuffix(name, "}") {
		name = name[1 : len(name)-1]
	}
	odd := func(r rune) bool { return r != '_' && !isAlphanumeric(r) }
	return name, ok && name != "" && name[0] > '9' && !strings.ContainsFunc(name, odd)
}

// Remember keeps a client's proxies, CA paths and HF_* values, and the variables
// that saved keys name. A variable that the client lacks keeps its old value, and
// one that it has set to nothing is forgotten.
func (s Store) Remember(environ []string) error {
	return s.update(func(c content) {
		for _, entry := range environ {
			switch name, value, _ := strings.Cut(entry, "="); {
			case value == "":
				delete(c.Variables, name)
			case c.keeps(name):
				c.Variables[name] = value
			}
		}
	})
}

func (c content) keeps(name string) bool {
	switch upper := strings.ToUpper(name); upper {
	case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS":
		return true
	default:
		return strings.HasPrefix(upper, "HF_") || slices.Contains(c.references(), name)
	}
}

func (c content) keys() []string {
	return slices.AppendSeq(slices.Collect(maps.Values(c.Keys)), maps.Values(c.Supplied))
}

func (c content) references() (names []string) {
	for _, key := range c.keys() {
		if name, ok := reference(key); ok {
			names = append(names, name)
		}
	}
	return names
}

func (c content) environ() (environ []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Variables)) {
		environ = append(environ, name+"="+c.Variables[name])
	}
	return environ
}

// Environ returns what Remember has kept, secrets included, as NAME=value.
func (s Store) Environ() ([]string, error) {
	c, err := s.read()
	return c.environ(), err
}

// Known lists the secret values in the store and in a client's environment, for
// NewRedactor and ToolEnviron. With an error it still lists those of the environment.
func (s Store) Known(environ []string) ([]string, error) {
	c, err := s.read()
	environ = slices.Concat(environ, c.environ())
	known := valuesIn(environ)
	for _, key := range c.keys() {
		if _, ok := reference(key); !ok {
			known = append(known, key)
		}
	}
	references := c.references()
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); slices.Contains(references, name) {
			known = append(known, strings.TrimSpace(value))
		}
	}
	return known, err
}

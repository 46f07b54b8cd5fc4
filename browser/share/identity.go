package share

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
)

var (
	identities = config.JSON[map[string]Identity]("browser.identities", nil,
		"Who the shared window can be signed in as: for each name its url, and prepare and phone commands.").Check(checkIdentities).Guarded()
	commandTimeout = config.Duration("browser.commandTimeout", 2*time.Minute, "How long a prepare, phone or notifier command may take.").Guarded()
	notifier       = config.String("browser.notifier", "", "A command that takes a phone's link on stdin, in place of the QR code.").HomeOnly()
)

// An Identity is someone as whom a project's site can be used.
type Identity struct {
	Name string `json:"-"`
	// URL is where the window starts. It may name variables, so that each worktree can have its own port.
	URL string `json:"url,omitempty"`
	// Prepare writes a fresh sign-in to $OA_STATE_FILE, and Phone prints a one-time link.
	Prepare string `json:"prepare,omitempty"`
	Phone   string `json:"phone,omitempty"`
	// Cookie names the cookie without which the sign-in has expired.
	Cookie string `json:"cookie,omitempty"`
	// MaxAge is how long the site honours what Prepare made, where no cookie tells.
	MaxAge age `json:"maxAge,omitzero"`
}

type age time.Duration

func (a age) MarshalJSON() ([]byte, error) { return json.Marshal(time.Duration(a).String()) }

func (a *age) UnmarshalJSON(raw []byte) error {
	text := strings.Trim(string(raw), `"`)
	if strings.Trim(text, "0123456789") == "" {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return fmt.Errorf(`maxAge wants a duration such as "30m" or "12h", not %.40s`, raw)
	}
	*a = age(d)
	return nil
}

func checkIdentities(declared map[string]Identity) error {
	// A name becomes a file's, also where the system ignores case.
	valid := regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if !valid.MatchString(name) {
			return fmt.Errorf("%q cannot name an identity; use lower-case letters, digits, - and _", name)
		}
	}
	return nil
}

func declared(c *feature.Caller) (all []Identity) {
	byName := identities.Get(c.Settings)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		id := byName[name]
		id.Name = name
		all = append(all, id)
	}
	return all
}

// Names lists the identities that count in the caller's project.
func Names(c *feature.Caller) []string { return slices.Sorted(maps.Keys(identities.Get(c.Settings))) }

// findIdentity takes "" for the project's only identity, or for nobody in a project that has none.
func findIdentity(c *feature.Caller, name string) (Identity, error) {
	all, names := declared(c), Names(c)
	if i := slices.Index(names, strings.ToLower(name)); i >= 0 {
		return all[i], nil
	}
	switch {
	case name == "" && len(all) == 1:
		return all[0], nil
	case name == "" && len(all) > 1:
		return Identity{}, feature.Usagef("say who to be with --as: %s", strings.Join(names, ", "))
	case awaitsApproval(c):
		return Identity{}, feature.Usagef("the change to %s in .oa/settings.json does not count until you approve it; read the file, then run `oa trust`", identities.Name())
	case name == "":
		return Identity{}, nil
	case len(all) == 0:
		return Identity{}, feature.Usagef("there is no identity %q, since this project declares none; add one with `oa config set --local %s.NAME.url URL`", name, identities.Name())
	}
	return Identity{}, feature.Usagef("there is no identity %q among %s%s", name, strings.Join(names, ", "), suggest.Hint(name, names))
}

func awaitsApproval(c *feature.Caller) bool {
	item, err := c.Settings.Lookup(identities.Name())
	return err == nil && item.Waiting
}

// start returns the identity's URL with its variables filled in, or nil if it has none.
func (id Identity) start(getenv func(string) string) (*url.URL, error) {
	if id.URL == "" {
		return nil, nil
	}
	var unset error
	text := os.Expand(id.URL, func(variable string) string {
		name, fallback, hasFallback := strings.Cut(variable, ":-")
		if value := getenv(name); value != "" {
			return value
		}
		if !hasFallback {
			unset = feature.Usagef("the url of %s needs the variable %s; set it, or write ${%[2]s:-DEFAULT}", id.Name, name)
		}
		return fallback
	})
	if unset != nil {
		return nil, unset
	}
	address, err := resolve(nil, text)
	if err != nil {
		return nil, feature.Usagef("the url of %s: %v", id.Name, err)
	}
	return address, nil
}

// resolve reads an address as people type it: whole, without its scheme, or as a path of base.
func resolve(base *url.URL, text string) (*url.URL, error) {
	typed := strings.TrimSpace(text)
	if strings.HasPrefix(typed, "/") {
		if base == nil {
			return nil, errors.New(typed + " is a path, and there is no start URL for it to follow; give the whole address")
		}
		return base.Parse(typed)
	}
	scheme, _, found := strings.Cut(typed, "://")
	bare := !found || strings.ContainsAny(scheme, "/?#")
	if bare {
		typed = "https://" + typed
	}
	address, err := url.Parse(typed)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%q is no web address; give one such as http://localhost:3000/", text)
	}
	if bare && (isThisMachine(address.Hostname()) || address.Port() != "" && address.Port() != "443") {
		address.Scheme = "http"
	}
	return address, nil
}

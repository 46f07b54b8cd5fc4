package share

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/config/statefile"
)

// A state is a sign-in, in the form of Playwright's storage state.
type state struct {
	Cookies []cookie `json:"cookies"`
	Origins []origin `json:"origins"`
}

type cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in seconds since 1970, or -1 for a cookie that lasts as long as the browser.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
	// PartitionKey is the top-level site of a partitioned cookie.
	PartitionKey string `json:"partitionKey,omitempty"`
	CrossSite    *bool  `json:"_crHasCrossSiteAncestor,omitempty"`
	// URL may stand for Domain and Path in what a project writes.
	URL string `json:"url,omitempty"`
}

type origin struct {
	Origin       string `json:"origin"`
	LocalStorage []item `json:"localStorage"`
	// IndexedDB is not loaded into the window. It is kept for the file's other readers.
	IndexedDB json.RawMessage `json:"indexedDB,omitempty"`
}

type item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// parseState's errors quote no value.
func parseState(data []byte) (state, error) {
	var s state
	err := json.Unmarshal(statefile.Text(data), &s)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return state{}, fmt.Errorf("%s has the wrong type", cmp.Or(mismatch.Field, "the whole"))
	}
	if err != nil {
		return state{}, errors.New("it is not valid JSON")
	}
	if s.Cookies == nil && s.Origins == nil {
		return state{}, errors.New(`it has neither "cookies" nor "origins"`)
	}
	for i := range s.Cookies {
		if err := s.Cookies[i].complete(); err != nil {
			return state{}, err
		}
	}
	for i, o := range s.Origins {
		if s.Origins[i].Origin = originOf(o.Origin); s.Origins[i].Origin == "" {
			return state{}, fmt.Errorf("origin %d is not like https://example.com", i+1)
		}
	}
	return s, nil
}

func (c *cookie) complete() error {
	if address, err := url.Parse(c.URL); err == nil && c.Domain == "" {
		c.Domain, c.Secure = address.Hostname(), c.Secure || address.Scheme == "https"
	}
	if c.Domain == "" {
		return fmt.Errorf("the cookie %q has no domain", c.Name)
	}
	c.URL, c.Path = "", cmp.Or(c.Path, "/")
	// JavaScript's dates are in milliseconds, and as seconds would lie past the year 9999.
	const lastSecond = 253402300799
	if c.Expires > lastSecond {
		c.Expires /= 1000
	} else if c.Expires <= 0 {
		c.Expires = -1
	}
	policies := []string{"", "Strict", "Lax", "None"}
	i := slices.IndexFunc(policies, func(policy string) bool { return strings.EqualFold(policy, c.SameSite) })
	if i < 0 {
		return fmt.Errorf("the sameSite of the cookie %q is not Strict, Lax or None", c.Name)
	}
	c.SameSite = policies[i]
	return nil
}

// originOf returns the origin of a web address as Chrome writes it, or "".
func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

// encode gives equal states equal bytes.
func (s state) encode() []byte {
	sorted := state{Cookies: append([]cookie{}, s.Cookies...), Origins: []origin{}}
	slices.SortFunc(sorted.Cookies, func(a, b cookie) int { return cmp.Compare(a.key(), b.key()) })
	for _, o := range s.Origins {
		o.LocalStorage = append([]item{}, o.LocalStorage...)
		slices.SortFunc(o.LocalStorage, func(a, b item) int { return cmp.Compare(a.Name, b.Name) })
		if len(o.LocalStorage) > 0 || o.IndexedDB != nil {
			sorted.Origins = append(sorted.Origins, o)
		}
	}
	slices.SortFunc(sorted.Origins, func(a, b origin) int { return cmp.Compare(a.Origin, b.Origin) })
	var b bytes.Buffer
	out := json.NewEncoder(&b)
	out.SetIndent("", "  ")
	_ = out.Encode(sorted) // All of it was decoded from JSON.
	return b.Bytes()
}

func (c cookie) key() string {
	return strings.Join([]string{c.Domain, c.Path, c.Name, c.PartitionKey}, "\x00")
}

func (c cookie) expired(now time.Time) bool { return c.Expires > 0 && c.Expires <= float64(now.Unix()) }

func (c cookie) goesTo(host string) bool {
	return host == strings.TrimPrefix(c.Domain, ".") || strings.HasPrefix(c.Domain, ".") && strings.HasSuffix(host, c.Domain)
}

func (s state) empty() bool {
	return len(s.Cookies) == 0 && !slices.ContainsFunc(s.Origins, func(o origin) bool { return len(o.LocalStorage) > 0 })
}

// expired judges a sign-in by the cookie of that name. With no name it judges by the cookies that scripts
// cannot read, as a session's are, so that the end of a counter's short cookie signs nobody out.
func (s state) expired(name string, start *url.URL, now time.Time) bool {
	live := func(c cookie) bool { return !c.expired(now) }
	if name != "" {
		return !slices.ContainsFunc(s.Cookies, func(c cookie) bool { return c.Name == name && live(c) })
	}
	sites := slices.DeleteFunc(slices.Clone(s.Cookies), func(c cookie) bool { return start != nil && !c.goesTo(strings.ToLower(start.Hostname())) })
	if len(sites) == 0 {
		sites = s.Cookies
	}
	return len(sites) > 0 && !slices.ContainsFunc(sites, live) || slices.ContainsFunc(sites, func(c cookie) bool { return c.HTTPOnly && !live(c) })
}

// withLapsed adds to the browser's cookies those of before that have run out, with no value.
// The browser drops them, and without them an expired sign-in would look like a good one.
func withLapsed(cookies, before []cookie, now time.Time) []cookie {
	for _, old := range before {
		if old.HTTPOnly && old.expired(now) && !slices.ContainsFunc(cookies, func(c cookie) bool { return c.key() == old.key() }) {
			old.Value = ""
			cookies = append(cookies, old)
		}
	}
	return cookies
}

// values lists all that must not be shown.
func (s state) values() (values []string) {
	for _, c := range s.Cookies {
		values = append(values, c.Value)
	}
	for _, o := range s.Origins {
		for _, i := range o.LocalStorage {
			values = append(values, i.Value)
		}
	}
	return values
}

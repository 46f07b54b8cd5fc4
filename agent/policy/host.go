package policy

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

func parseHost(text string) (string, error) {
	if strings.ContainsAny(text, "/*@ ") {
		return "", errors.New("name one host, such as example.com or nas:8080; leave the brackets out to name every host")
	}
	return strings.ToLower(text), nil
}

// host asks before a URL is fetched, in every mode: a URL can carry what the model has read, or reach the owner's own network.
func (c *check) host(host string) {
	covers := func(rule Rule) bool { return rule.tool == c.spec.Name && (rule.bare() || rule.host == host) }
	restricts := func(rule Rule) bool {
		return rule.tool == c.spec.Name && rule.host != "" && hostName(rule.host) == hostName(host)
	}
	if i := slices.IndexFunc(c.Rules.Deny, restricts); i >= 0 {
		c.deny(c.Rules.Deny[i].denies(host))
		return
	}
	grant := c.spec.Name + "(" + host + ")"
	if i := slices.IndexFunc(c.Rules.Ask, restricts); i >= 0 && !c.Rules.settle(c.Rules.Ask[i], covers) {
		c.question(c.Rules.Ask[i].asks(), host, grant)
	} else if !c.Rules.allow(covers) {
		c.question("no rule allows a request to "+host, host, grant)
	}
}

// hostName drops the port and a last dot, so that neither gets round a deny or ask rule.
func hostName(host string) string {
	return strings.TrimSuffix((&url.URL{Host: host}).Hostname(), ".")
}

package policy

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/netenv"
)

// webRule stands for every tool that reaches a host.
const webRule = "web"

func parseHost(text string) (string, error) {
	if strings.ContainsAny(text, "/*@ ") {
		return "", errors.New("name one host, such as example.com or nas:8080; leave the brackets out to name every host")
	}
	return netenv.Spell(text), nil
}

// host judges what a call would send to a host. A URL can carry what the model has read, or reach the owner's own network.
func (c *check) host(host string) {
	// A host that is denied to one tool is denied to all, or a model would simply take the next.
	restricts := func(rule Rule) bool { return rule.host != "" && hostName(rule.host) == hostName(host) }
	if i := slices.IndexFunc(c.Rules.Deny, restricts); i >= 0 {
		c.deny(c.Rules.Deny[i].denies(host))
		return
	}
	grant, covers := webRule+"("+host+")", coversHost(c.spec.Name, host)
	switch i := slices.IndexFunc(c.Rules.Ask, restricts); {
	case i >= 0 && !c.Rules.settle(c.Rules.Ask[i], covers):
		c.question(c.Rules.Ask[i].asks(), host, grant)
	// Such an origin knows none of the owner's secrets, and has nobody to ask.
	case c.Right(tool.Web) == PublicAddresses, c.Exposure.Expects(c.access), c.Rules.allow(covers):
	default:
		c.askOnce("send a request of the model's own making to "+cmp.Or(c.access.URL, host), host, grant)
	}
}

// onward asks about the new hosts to which a URL's own may pass the request on.
func (c *check) onward() {
	if c.Right(tool.Web) == PublicAddresses {
		return
	}
	for _, host := range c.Exposure.Onward(c.access.URL) {
		if !c.Rules.allow(coversHost(c.spec.Name, host)) {
			c.askOnce("open "+c.access.URL+", which may lead on to "+host, host, webRule+"("+host+")")
		}
	}
}

func coversHost(name, host string) func(Rule) bool {
	return func(rule Rule) bool {
		return (rule.tool == webRule || rule.tool == name) && (rule.bare() || exposure.Host(rule.host) == exposure.Host(host))
	}
}

// Stranger is tool.Env.Stranger.
func (r *Rights) Stranger(host string) bool {
	return r.Exposure.Stranger(host) && !r.Rules.allow(func(rule Rule) bool { return rule.host != "" && coversHost(rule.tool, host)(rule) })
}

// hostName drops the port, so that another does not get round a deny or ask rule.
func hostName(host string) string {
	name := exposure.Host(host)
	if bare, _, err := net.SplitHostPort(name); err == nil {
		return bare
	}
	return name
}

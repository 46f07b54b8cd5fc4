package browser

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	"github.com/oa/oa/internal/netenv"
)

// A callback is the way home from a public sign-in provider. An application that sends a tab there says in the query where
// it is to come back, as OAuth's redirect_uri does. The tab may load that one address once, as a whole page, and follow the
// application's own redirects. The provider's pages get no other request through.
//
// Only Chrome can set the headers that tell a page's loading from a fetch or a frame. It sends them over plain http to
// loopback alone, and the proxy cannot see into https, so other applications have no callback. The trails' lock guards it.
type callback struct {
	// home is the hosts that the tab had seen before it left.
	home []string
	// next holds the addresses, without their queries, of which one may be loaded.
	next []string
	// reached is the host that was last let through.
	reached string
}

// callbackIn returns the callback that an address names on one of the hosts, or nil.
func callbackIn(address *url.URL, home []string) *callback {
	c := &callback{home: home}
	for _, values := range address.Query() {
		for _, value := range values {
			if to, err := url.Parse(value); err == nil {
				c.allow(to)
			}
		}
	}
	if c.next == nil {
		return nil
	}
	return c
}

func (c *callback) allow(to *url.URL) {
	if to.Scheme == "http" && netenv.Loopback(to.Hostname()) && slices.Contains(c.home, hostPort(to)) {
		c.next = append(c.next, withoutQuery(to))
	}
}

func withoutQuery(address *url.URL) string {
	return hostPort(address) + cmp.Or(address.EscapedPath(), "/")
}

func (c *callback) admit(r *http.Request) bool {
	if r.Header.Get("Sec-Fetch-Dest") == "document" && slices.Contains(c.next, withoutQuery(r.URL)) {
		c.next, c.reached = nil, hostPort(r.URL)
		return true
	}
	// The page's first requests can overtake the news of its arrival.
	return c.reached == hostPort(r.URL) && r.Header.Get("Sec-Fetch-Site") == "same-origin"
}

// arrivedAt returns the way of a tab that now shows an address. One that has come back is at home again.
func (w way) arrivedAt(shown string) way {
	if address, err := url.Parse(shown); err == nil && w.back != nil && w.back.reached == hostPort(address) {
		return way{rooted: true, hosts: w.back.home}
	}
	return w
}

// expected returns the callback that lets a request through, or nil.
func (t *trails) expected(r *http.Request) *callback {
	host := hostPort(r.URL)
	t.mu.Lock()
	defer t.mu.Unlock()
	if allowed, named := t.named[host]; named && !allowed {
		return nil
	}
	for _, tab := range t.tabs {
		if back := tab.now().back; back != nil && back.admit(r) {
			return back
		}
	}
	return nil
}

// relayBack carries a request that a callback has admitted, on a connection that no other can use.
func (p *proxy) relayBack(w http.ResponseWriter, r *http.Request, back *callback) {
	guard := p.guardFor(r.URL)
	defer guard.CloseIdleConnections()
	relay := *p.relay
	relay.Transport = guard
	relay.ModifyResponse = func(response *http.Response) error {
		if to, err := response.Location(); err == nil && r.Header.Get("Sec-Fetch-Dest") == "document" {
			p.trails.mu.Lock()
			defer p.trails.mu.Unlock()
			back.allow(to)
		}
		return nil
	}
	relay.ServeHTTP(w, r)
}

package netenv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"
)

const (
	maxRedirects = 10
	// headStart is how long one address is tried alone before the next joins in.
	headStart = 250 * time.Millisecond
)

// A Network is how a Guard finds and reaches addresses. The zero value is the system's.
type Network struct {
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial is given an IP address with a port, or a proxy's name.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Own returns the global addresses that are this machine's or its neighbours'.
	Own func() []netip.Prefix
}

// A Reach says whether a host, given in its usual spelling and with its port, may be at a private address.
// With a nil Reach none may, and a proxy is not trusted to look names up either.
type Reach func(hostPort string) bool

// Named is the Reach in which the host of one URL alone may be private, and that only if mayBePrivate is set.
func Named(address *url.URL, mayBePrivate bool) Reach {
	named, err := endpointOf(address)
	secure := named
	if named.port == "80" {
		secure.port = "443"
	}
	return func(hostPort string) bool {
		return mayBePrivate && err == nil && (hostPort == named.String() || hostPort == secure.String())
	}
}

// A PrivateError is a Guard's refusal.
type PrivateError struct {
	Host       string
	Redirected bool
}

func (e *PrivateError) Error() string {
	if e.Redirected {
		return fmt.Sprintf("it redirects to %s, a private address, which is not followed", e.Host)
	}
	return fmt.Sprintf("%s is a local or private address, which this request may not reach", e.Host)
}

// A Guard connects only where its Reach allows. It looks a name up once for each connection and dials the address
// that it judged. A name stays on the side, public or private, where it was first reached. Its connections are its own.
type Guard struct {
	network Network
	reach   Reach
	proxy   func(*http.Request) (*url.URL, error)
	roots   []rootSource
	// direct dials through the guard. relayed hands names to a proxy.
	direct, relayed *transport

	mu sync.Mutex
	// inside holds each name that has been reached, and whether that was at a private address.
	inside map[string]bool
}

// NewGuard returns a guard that uses the proxies and certificate authorities which getenv names.
func NewGuard(getenv func(string) string, network Network, reach Reach) *Guard {
	if network.Lookup == nil {
		network.Lookup = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if network.Dial == nil {
		network.Dial = systemDial
	}
	if network.Own == nil {
		network.Own = ownNetworks
	}
	g := &Guard{network: network, reach: reach, proxy: proxyFunc(getenv), roots: rootSources(getenv), inside: map[string]bool{}}
	g.direct = newTransport(func(*http.Request) (*url.URL, error) { return nil, nil }, g.DialContext, g.roots)
	g.relayed = newTransport(g.proxy, network.Dial, g.roots)
	return g
}

// Client returns a client that follows redirects, but none from a public host to a private one. It has no overall timeout.
func (g *Guard) Client() *http.Client {
	return &http.Client{Transport: g, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		if len(via) >= maxRedirects {
			return fmt.Errorf("the server redirected %d times", maxRedirects)
		}
		return nil
	}}
}

// Inside reports whether the URL's host has been reached at a private address.
func (g *Guard) Inside(address *url.URL) bool {
	to, _ := endpointOf(address)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.inside[to.host]
}

// A hop is what a dial has to know of the request that it serves.
type hop struct {
	scheme     string
	fromPublic bool
}

type hopKey struct{}

// RoundTrip sends one request. One whose Response is set counts as a redirect from that response's host.
func (g *Guard) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := g.roundTrip(r)
	if err != nil && r.Body != nil {
		_ = r.Body.Close()
	}
	if refusal, ok := errors.AsType[*PrivateError](err); ok {
		return nil, &PrivateError{Host: refusal.Host, Redirected: r.Response != nil}
	}
	return response, err
}

func (g *Guard) roundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != "http" && r.URL.Scheme != "https" {
		return nil, fmt.Errorf("the scheme %q is not followed", r.URL.Scheme)
	}
	to, err := endpointOf(r.URL)
	if err != nil {
		return nil, err
	}
	via := hop{scheme: r.URL.Scheme, fromPublic: r.Response != nil && (r.Response.Request == nil || !g.Inside(r.Response.Request.URL))}
	// A connection that is already open would be used without a dial.
	if g.Inside(r.URL) && !g.mayBePrivate(to, via) {
		return nil, &PrivateError{Host: r.URL.Host}
	}
	proxy, err := g.proxyFor(to, via)
	if err != nil {
		return nil, err
	}
	if proxy == nil || g.reach == nil {
		return g.direct.RoundTrip(r.WithContext(context.WithValue(r.Context(), hopKey{}, via)))
	}
	if err := g.checkName(r.Context(), to, via); err != nil {
		return nil, err
	}
	return g.relayed.RoundTrip(r)
}

// CloseIdleConnections frees what the guard holds.
func (g *Guard) CloseIdleConnections() {
	g.direct.CloseIdleConnections()
	g.relayed.CloseIdleConnections()
}

// DialContext opens a TCP connection to a host and port, through the owner's proxy if there is one.
func (g *Guard) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	to, err := endpointAt(address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	via, _ := ctx.Value(hopKey{}).(hop)
	proxy, err := g.proxyFor(to, via)
	if err != nil {
		return nil, err
	}
	if proxy != nil && g.reach != nil {
		if err := g.checkName(ctx, to, via); err != nil {
			return nil, err
		}
		return g.tunnel(ctx, proxy, to.String())
	}
	addresses, err := g.lookup(ctx, to.host)
	if err != nil {
		return nil, err
	}
	private, may := g.privateTest(), g.mayBePrivate(to, via)
	g.mu.Lock()
	inside, known := g.inside[to.host]
	g.mu.Unlock()
	addresses = slices.DeleteFunc(addresses, func(a netip.Addr) bool { return private(a) && !may || known && private(a) != inside })
	switch {
	case len(addresses) == 0 && inside && may:
		return nil, fmt.Errorf("%s was at a private address, and now stands for a public one", to.host)
	case len(addresses) == 0:
		return nil, &PrivateError{Host: address}
	}
	conn, reached, err := race(ctx, addresses, func(ctx context.Context, a netip.Addr) (net.Conn, error) {
		if proxy != nil {
			return g.tunnel(ctx, proxy, net.JoinHostPort(a.String(), to.port))
		}
		return g.network.Dial(ctx, "tcp", net.JoinHostPort(a.String(), to.port))
	})
	if err == nil && g.reach != nil && !g.settle(to.host, private(reached)) {
		_ = conn.Close()
		return nil, &PrivateError{Host: address}
	}
	return conn, err
}

func (g *Guard) mayBePrivate(to endpoint, via hop) bool {
	return g.reach != nil && !via.fromPublic && g.reach(to.String())
}

// settle records on which side a name was reached, and reports whether that is where it has always been.
func (g *Guard) settle(host string, private bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if before, known := g.inside[host]; known {
		return before == private
	}
	g.inside[host] = private
	return true
}

func (g *Guard) privateTest() func(netip.Addr) bool {
	own := g.network.Own()
	return func(a netip.Addr) bool {
		return Private(a) || slices.ContainsFunc(own, func(p netip.Prefix) bool { return p.Contains(carried(a.WithZone("").Unmap())) })
	}
}

func (g *Guard) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	if Loopback(host) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	found, err := g.network.Lookup(ctx, host)
	if len(found) == 0 {
		return nil, cmp.Or[error](err, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true})
	}
	addresses := make([]netip.Addr, len(found))
	for i, address := range found {
		addresses[i] = address.Unmap()
	}
	return addresses, nil
}

// checkName judges a name that a proxy will look up again. On some networks only the proxy can.
func (g *Guard) checkName(ctx context.Context, to endpoint, via hop) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	addresses, err := g.lookup(ctx, to.host)
	private := slices.ContainsFunc(addresses, g.privateTest()) || err != nil && inHouse(to.host)
	if private && !g.mayBePrivate(to, via) || !g.settle(to.host, private) {
		return &PrivateError{Host: to.String()}
	}
	return nil
}

func (g *Guard) proxyFor(to endpoint, via hop) (*url.URL, error) {
	scheme := "https"
	if to.port == "80" {
		scheme = "http"
	}
	return g.proxy(&http.Request{URL: &url.URL{Scheme: cmp.Or(via.scheme, scheme), Host: to.String()}})
}

// race returns the first connection to one of the addresses, so that a dead one, or a network without IPv6, costs a moment.
func race(ctx context.Context, addresses []netip.Addr, dial func(context.Context, netip.Addr) (net.Conn, error)) (net.Conn, netip.Addr, error) {
	type attempt struct {
		conn net.Conn
		to   netip.Addr
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended, decided := make(chan attempt), make(chan struct{})
	defer close(decided)
	var failure error
	for started, failed := 0, 0; failed < len(addresses); {
		var next <-chan time.Time
		if started < len(addresses) {
			go func(to netip.Addr) {
				conn, err := dial(ctx, to)
				select {
				case ended <- attempt{conn, to, err}:
				case <-decided:
					if err == nil {
						_ = conn.Close()
					}
				}
			}(addresses[started])
			started++
			next = time.After(headStart)
		}
		select {
		case <-next:
		case a := <-ended:
			if a.err == nil {
				return a.conn, a.to, nil
			}
			failure = cmp.Or(failure, a.err)
			failed++
		}
	}
	return nil, netip.Addr{}, failure
}

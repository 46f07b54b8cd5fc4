// Package netenv builds HTTP clients from a given environment, not the
// process's own: the daemon's is clean, and each client sends the proxies and
// certificate paths that its network needs. Loopback is never proxied.
// A Guard keeps addresses that strangers choose away from the owner's own network.
package netenv

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	dialTimeout      = 15 * time.Second
	handshakeTimeout = 15 * time.Second
	idleTimeout      = 60 * time.Second
)

// Relevant reports whether Client reads the variable of this name.
func Relevant(name string) bool {
	switch name {
	case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
		"http_proxy", "https_proxy", "all_proxy", "no_proxy":
		return true
	}
	return slices.Contains(rootVariables(), name)
}

// Client returns a client that uses the proxies and the extra certificate
// authorities which getenv names; getenv is not called after Client returns.
// The client has no overall timeout, since streams and downloads run for long:
// bound each request with its context.
func Client(getenv func(string) string) *http.Client {
	return &http.Client{Transport: newTransport(proxyFunc(getenv), systemDial, rootSources(getenv))}
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

func systemDial(ctx context.Context, network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: dialTimeout, KeepAlive: 30 * time.Second}).DialContext(ctx, network, address)
}

func newTransport(proxy func(*http.Request) (*url.URL, error), dial dialFunc, sources []rootSource) *transport {
	t := &transport{proxy: proxy, dial: dial}
	t.plain = t.pool(nil)
	t.loadSecure = sync.OnceFunc(func() {
		roots, problems := loadRoots(sources)
		t.rootProblems = problems
		t.secure.Store(t.pool(&tls.Config{RootCAs: roots}))
	})
	return t
}

// A transport keeps TLS in a pool of its own, because parsing the system's
// certificates costs tens of milliseconds and megabytes that a local model never needs.
type transport struct {
	proxy        func(*http.Request) (*url.URL, error)
	dial         dialFunc
	plain        *http.Transport
	loadSecure   func()
	secure       atomic.Pointer[http.Transport]
	rootProblems error
}

func (t *transport) pool(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:               t.proxy,
		DialContext:         t.dial,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: handshakeTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     idleTimeout,
	}
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	proxy, _ := t.proxy(req)
	if req.URL.Scheme != "https" && (proxy == nil || proxy.Scheme != "https") {
		return t.plain.RoundTrip(req)
	}
	t.loadSecure()
	resp, err := t.secure.Load().RoundTrip(req)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		if t.rootProblems != nil {
			return nil, fmt.Errorf("%w; %w", err, t.rootProblems)
		}
		return nil, fmt.Errorf("%w; if your network has its own certificate authority, set SSL_CERT_FILE to its PEM file", err)
	}
	return resp, err
}

// CloseIdleConnections is what http.Client.CloseIdleConnections calls.
func (t *transport) CloseIdleConnections() {
	t.plain.CloseIdleConnections()
	if secure := t.secure.Load(); secure != nil {
		secure.CloseIdleConnections()
	}
}

func proxyFunc(getenv func(string) string) func(*http.Request) (*url.URL, error) {
	either := func(name string) string {
		return strings.TrimSpace(cmp.Or(getenv(name), getenv(strings.ToLower(name))))
	}
	all := either("ALL_PROXY")
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(either("HTTP_PROXY"), all),
		HTTPSProxy: cmp.Or(either("HTTPS_PROXY"), all),
		NoProxy:    either("NO_PROXY"),
	}
	choose := config.ProxyFunc()
	return func(req *http.Request) (*url.URL, error) {
		if Loopback(req.URL.Hostname()) {
			return nil, nil
		}
		return choose(req.URL)
	}
}

// Loopback reports whether a host name, without its port, means this machine.
func Loopback(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return true
	}
	addr, err := netip.ParseAddr(host)
	return err == nil && (addr.Unmap().IsLoopback() || addr.IsUnspecified())
}

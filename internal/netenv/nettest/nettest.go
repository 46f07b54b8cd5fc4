// Package nettest is a network in memory, for tests of what may be reached. Nothing touches a socket or a name server.
package nettest

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/internal/netenv"
)

// A World has one handler listening at every address.
type World struct {
	conns  chan net.Conn
	closed chan struct{}

	mu      sync.Mutex
	answers map[string][]string
	dialled []string
}

// New starts a world that ends with the test.
func New(t *testing.T, handler http.Handler) *World {
	w := &World{conns: make(chan net.Conn), closed: make(chan struct{}), answers: map[string][]string{}}
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener{w}) }()
	t.Cleanup(func() { _ = server.Close() })
	return w
}

// Name sets what a host's look-ups give, in turn; the last answer stays. An answer is addresses with spaces between.
func (w *World) Name(host string, answers ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.answers[host] = answers
}

// Dialled lists the addresses that were connected to.
func (w *World) Dialled() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.dialled)
}

// Network is the world as a guard uses it.
func (w *World) Network() netenv.Network {
	return netenv.Network{Lookup: w.lookup, Dial: w.dial, Own: func() []netip.Prefix { return nil }}
}

func (w *World) lookup(_ context.Context, host string) (addresses []netip.Addr, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	answers := w.answers[host]
	if len(answers) == 0 {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	if len(answers) > 1 {
		w.answers[host] = answers[1:]
	}
	for text := range strings.FieldsSeq(answers[0]) {
		addresses = append(addresses, netip.MustParseAddr(text))
	}
	return addresses, nil
}

func (w *World) dial(_ context.Context, _, address string) (net.Conn, error) {
	w.mu.Lock()
	w.dialled = append(w.dialled, address)
	w.mu.Unlock()
	ours, theirs := net.Pipe()
	select {
	case w.conns <- theirs:
		return ours, nil
	case <-w.closed:
		return nil, net.ErrClosed
	}
}

type listener struct{ *World }

func (l listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l listener) Close() error {
	close(l.closed)
	return nil
}

func (listener) Addr() net.Addr { return new(net.TCPAddr) }

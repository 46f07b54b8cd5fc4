package netenv

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	socks "golang.org/x/net/proxy"
)

// maxProxyReply bounds the headers of a proxy's answer.
const maxProxyReply = 64 << 10

// tunnel has a proxy connect to an address.
func (g *Guard) tunnel(ctx context.Context, proxy *url.URL, address string) (net.Conn, error) {
	usual := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[proxy.Scheme]
	if usual == "" {
		return nil, fmt.Errorf("a %s proxy cannot be used; http, https and socks5 can", proxy.Scheme)
	}
	conn, err := g.network.Dial(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), usual)))
	if err != nil {
		return nil, fmt.Errorf("reach the proxy: %w", err)
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	through, err := g.greet(conn, proxy, address)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("the proxy %s: %w", proxy.Host, err)
	}
	return through, nil
}

func (g *Guard) greet(conn net.Conn, proxy *url.URL, address string) (net.Conn, error) {
	switch proxy.Scheme {
	case "socks5", "socks5h":
		dialer, err := socks.FromURL(proxy, opened{conn})
		if err != nil {
			return nil, err
		}
		return dialer.Dial("tcp", address)
	case "https":
		roots, _ := loadRoots(g.roots)
		conn = tls.Client(conn, &tls.Config{RootCAs: roots, ServerName: proxy.Hostname()})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	// The client speaks first in HTTP and TLS, so nothing follows the reply that the buffer could swallow.
	reply, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxProxyReply)), request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return nil, err
	}
	if reply.StatusCode/100 != 2 {
		return nil, fmt.Errorf("it answered %d %s when asked for %s", reply.StatusCode, http.StatusText(reply.StatusCode), address)
	}
	return conn, nil
}

// opened is a dialler whose one connection is already there.
type opened struct{ conn net.Conn }

func (o opened) Dial(_, _ string) (net.Conn, error) { return o.conn, nil }

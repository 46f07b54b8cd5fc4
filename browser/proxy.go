package browser

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/netenv"
)

const (
	proxyUser = "oa"
	// greetingHost is answered by the proxy itself.
	greetingHost = "greeting.localhost"
	maxFailures  = 64
)

// A proxy carries all of one context's traffic, since only the place that connects can judge an address:
// Chrome's own interception sees no WebSocket, and no second answer from DNS. It listens on loopback and wants a token.
type proxy struct {
	guard  *netenv.Guard
	trails *trails
	files  *files
	token  string

	server  *http.Server
	address string
	stop    context.CancelFunc
	relay   *httputil.ReverseProxy
	// guardFor returns a guard that lets an address's host be private. It is nil where none may.
	guardFor func(*url.URL) *netenv.Guard
	// challenged is set once a request has come without the token.
	challenged atomic.Bool

	mu       sync.Mutex
	failures []failure
}

// A failure is a connection that was not made. Chrome would only say that the proxy failed.
type failure struct {
	host string
	err  error
}

func startProxy(getenv func(string) string, network netenv.Network, publicOnly bool) (*proxy, error) {
	ctx, stop := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		stop()
		return nil, fmt.Errorf("listen for the browser's requests: %w", err)
	}
	p := &proxy{trails: newTrails(), files: new(files), token: rand.Text(), address: listener.Addr().String(), stop: stop}
	var reach netenv.Reach
	if !publicOnly {
		reach = p.trails.mayBePrivate
		p.guardFor = func(to *url.URL) *netenv.Guard { return netenv.NewGuard(getenv, network, netenv.Named(to, true)) }
	}
	p.guard = netenv.NewGuard(getenv, network, reach)
	p.trails.inside = p.guard.Inside
	silent := log.New(io.Discard, "", 0)
	p.relay = &httputil.ReverseProxy{
		// The relay would tidy a query that the site may want as it is.
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: p.guard, FlushInterval: -1, ErrorLog: silent,
		ErrorHandler: func(_ http.ResponseWriter, r *http.Request, err error) { p.fail(r, err) },
	}
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute, ErrorLog: silent, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = p.server.Serve(listener) }()
	return p, nil
}

func (p *proxy) close() {
	p.stop()
	_ = p.server.Close()
	p.guard.CloseIdleConnections()
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	want := "Basic " + base64.StdEncoding.EncodeToString([]byte(proxyUser+":"+p.token))
	switch {
	case subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(want)) != 1:
		p.challenged.Store(true)
		w.Header().Set("Proxy-Authenticate", `Basic realm="oa"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
	case r.URL.Host == greetingHost:
		w.WriteHeader(http.StatusNoContent)
	case r.URL.Host == fileHost:
		p.files.ServeHTTP(w, r)
	case p.sealed(r):
		p.fail(r, errSealed)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	default:
		// With none, the server would guess a type that the site did not give.
		w.Header()["Content-Type"] = nil
		if back := p.trails.expected(r); back != nil && p.guardFor != nil {
			p.relayBack(w, r, back)
		} else {
			p.relay.ServeHTTP(w, r)
		}
	}
}

var errSealed = errors.New("while commands have no network, neither has a browser that shows a local file; navigate away from it, or close its tab")

// sealed keeps a page that the model wrote from doing what its commands may not.
func (p *proxy) sealed(r *http.Request) bool {
	return p.trails.fileMayAsk(hostPort(r.URL)) && p.files.offline()
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	site, err := p.guard.DialContext(r.Context(), "tcp", r.URL.Host)
	if err != nil {
		p.fail(r, err)
	}
	defer site.Close()
	tab, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer tab.Close()
	defer context.AfterFunc(r.Context(), func() { _ = site.Close() })()
	if _, err := io.WriteString(tab, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		defer tab.Close()
		_, _ = io.Copy(tab, site)
	}()
	// Chrome keeps a tunnel for later pages, which may not be allowed what this one is.
	private := p.guard.Inside(r.URL)
	_, _ = io.Copy(checkedWriter{site, func() bool { return !p.sealed(r) && (!private || p.trails.mayBePrivate(r.URL.Host)) }}, buffered.Reader)
}

type checkedWriter struct {
	to      io.Writer
	allowed func() bool
}

func (w checkedWriter) Write(data []byte) (int, error) {
	if !w.allowed() {
		return 0, net.ErrClosed
	}
	return w.to.Write(data)
}

// fail drops the connection and does not return. An error page of the proxy's would pass for the site's.
func (p *proxy) fail(r *http.Request, err error) {
	if r.Context().Err() == nil {
		p.mu.Lock()
		p.failures = append(p.failures[max(len(p.failures)+1-maxFailures, 0):], failure{hostPort(r.URL), err})
		p.mu.Unlock()
	}
	panic(http.ErrAbortHandler)
}

func (p *proxy) takeFailures() []failure {
	p.mu.Lock()
	defer p.mu.Unlock()
	failures := p.failures
	p.failures = nil
	return failures
}

// newContext returns one that uses the proxy, with a blank tab.
func (p *proxy) newContext(ctx context.Context, b *chrome.Browser) (*chrome.Context, error) {
	c, err := b.NewContext(ctx, chrome.ContextOptions{Proxy: "http://" + p.address})
	if err != nil {
		return nil, err
	}
	tab, err := c.NewTab(ctx)
	if err == nil {
		err = p.introduce(ctx, tab)
	}
	if err != nil {
		dispose(c)
		return nil, err
	}
	return c, nil
}

// introduce answers one challenge, after which Chrome sends the token with all that the context asks for.
// The answer is empty, so the tab stays as it was.
func (p *proxy) introduce(ctx context.Context, tab *chrome.Session) error {
	defer chrome.On(tab, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		chrome.Send(tab, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
	})()
	defer chrome.On(tab, fetch.AuthRequired, func(e fetch.EventAuthRequired) {
		chrome.Send(tab, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{
			RequestID:             e.RequestID,
			AuthChallengeResponse: &fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: proxyUser, Password: p.token},
		})
	})()
	defer chrome.Send(tab, fetch.Disable, cdp.Empty{})
	chrome.Send(tab, fetch.Enable, fetch.EnableParams{HandleAuthRequests: new(true)})
	if _, err := cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: "http://" + greetingHost + "/"}); err != nil {
		return err
	}
	// An administrator's policy beats a context's own proxy, and would leave every address open.
	if !p.challenged.Load() {
		return errors.New("this browser ignores the proxy by which oa guards its requests, perhaps by an administrator's policy; name another with browser.path")
	}
	return nil
}

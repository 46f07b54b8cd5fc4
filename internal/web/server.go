// Package web is the morning page: a client of the daemon that shows it in a browser, on loopback alone.
//
// It runs in `oa web` and not in the daemon. So the port stays its own while the daemon restarts, and a token dies with
// the process that holds the port: whoever listens there later can be sent nothing of worth.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	webassets "github.com/oa/oa/assets/web"
	"github.com/oa/oa/dream/research/chart"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
)

// Options say for whom a page is served.
type Options struct {
	Home config.Home
	// Place is where `oa web` was run, and Project the root of that.
	Place   api.Place
	Project string
	// Port is 0 for a free one.
	Port int
	// WithDaemon runs a request, and starts the daemon if it must.
	WithDaemon func(context.Context, func(*api.Client) error) error
}

// A Server serves the page. It must be closed.
type Server struct {
	options  Options
	listener net.Listener
	port     string
	keys     keys
}

// Listen takes the port.
func Listen(options Options) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(options.Port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --port, or leave that out for a free one", err)
	}
	port := netip.MustParseAddrPort(listener.Addr().String()).Port()
	return &Server{options: options, listener: listener, port: strconv.Itoa(int(port))}, nil
}

// Close gives up the port and the link.
func (s *Server) Close() {
	s.keys.drop()
	_ = s.listener.Close()
}

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	file := func(path, kind, content string) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind+"; charset=utf-8")
			_, _ = io.WriteString(w, content)
		})
	}
	file("/{$}", "text/html", webassets.Page)
	file("/page.js", "text/javascript", webassets.Script)
	file("/page.css", "text/css", webassets.Base+chart.Style+webassets.Style)
	file("/icon.svg", "image/svg+xml", webassets.Icon)
	mux.HandleFunc("POST /enter", decoded(s.enter))
	mux.HandleFunc("POST /watch", s.admitted(decoded(s.watch)))
	mux.HandleFunc("POST /say", s.admitted(decoded(s.say)))
	mux.HandleFunc("POST /answer", s.admitted(decoded(s.answer)))
	return mux
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types parts"

// guard refuses a name that only resolves to this machine, and any request that another site makes.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "X-DNS-Prefetch-Control": "off",
		} {
			w.Header().Set(name, value)
		}
		switch origin := r.Header.Get("Origin"); {
		case r.Host != "127.0.0.1:"+s.port && r.Host != "localhost:"+s.port:
			http.Error(w, "This page answers only as 127.0.0.1:"+s.port+". A tunnel must have that port at both ends.", http.StatusForbidden)
		case origin != "http://"+r.Host && (origin != "" || r.Method == http.MethodPost):
			http.Error(w, "This page takes requests only from itself.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

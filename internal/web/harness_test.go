package web

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"testing"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A stage is a server in front of a daemon that sends what the test puts in updates.
type stage struct {
	*Server
	link    Link
	updates chan api.DashboardUpdate
	// watches has a value for each page that has attached, once the one before it has gone.
	watches chan struct{}
}

func newStage(t *testing.T) *stage {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// A test's own folder may be too long for a socket.
	dir, err := os.MkdirTemp("", "oa-web-")
	must(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	home, s := config.Home{Dir: dir}, &stage{updates: make(chan api.DashboardUpdate, 8), watches: make(chan struct{}, 8)}
	var serving sync.Mutex
	socket, err := net.Listen("unix", api.SocketPath(home))
	must(err)
	daemon := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != api.RouteDashboard {
			t.Errorf("the daemon was sent %s", r.URL.Path)
			return
		}
		// The server notices a client that has gone only once the request has been read.
		_, _ = io.Copy(io.Discard, r.Body)
		serving.Lock()
		defer serving.Unlock()
		s.watches <- struct{}{}
		for {
			select {
			case update := <-s.updates:
				_ = json.NewEncoder(w).Encode(update)
				_ = http.NewResponseController(w).Flush()
			case <-r.Context().Done():
				return
			}
		}
	})}
	go func() { _ = daemon.Serve(socket) }()
	t.Cleanup(func() { _ = daemon.Close() })

	s.Server, err = Listen(Options{Home: home, Project: "/home/me/shop", WithDaemon: func(_ context.Context, request func(*api.Client) error) error {
		return request(api.NewClient(api.SocketPath(home), ""))
	}})
	must(err)
	t.Cleanup(s.Close)
	go func() { _ = s.Serve(t.Context()) }()
	s.link, err = s.NewLink()
	must(err)
	return s
}

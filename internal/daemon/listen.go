package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config"
)

// ErrRunning means that another daemon serves this home.
var ErrRunning = errors.New("oa is running already; `oa status` shows it, and `oa shutdown` stops it")

// lockHome makes this the home's only daemon. It waits for one that is starting or exiting.
func lockHome(ctx context.Context, home config.Home) (unlock func(), err error) {
	const patience, pause = 20 * time.Second, 10 * time.Millisecond
	lock := flock.New(api.LockPath(home))
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(pause) {
		locked, err := lock.TryLock()
		if err != nil {
			return nil, homeError(home, err)
		}
		if locked {
			return func() { logError(lock.Unlock()) }, nil
		}
		if client, err := api.OwnerClient(home); err == nil {
			if _, err := client.Status(ctx); err == nil {
				return nil, ErrRunning
			}
		}
	}
	return nil, fmt.Errorf("another oa daemon holds %s and does not answer; end that process and try again", lock.Path())
}

// A server answers on the socket.
type server struct {
	listener net.Listener
	handler  http.Handler
	// stopWork ends the turns, so that their clients hear how they ended.
	stopWork func()
	cleanUp  func()
}

func (d *daemon) listen() (*server, error) {
	socket := api.SocketPath(d.home)
	dir := filepath.Dir(socket)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := api.CheckSocketDir(socket); err != nil {
		return nil, err
	}
	d.tokens = newTokens()
	if err := atomicfile.Write(api.TokenPath(d.home), []byte(d.tokens.owner), 0o600); err != nil {
		return nil, homeError(d.home, err)
	}
	// Holding the lock proves that a socket which is there belongs to a dead daemon.
	_ = os.Remove(socket)
	listener, err := net.Listen("unix", socket)
	if err == nil {
		err = os.Chmod(socket, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; set OA_HOME to a folder on a local disk", err)
	}
	return &server{listener: listener, handler: d.routes(), cleanUp: func() {
		if dir != d.home.Dir {
			_ = os.Remove(dir)
		}
	}}, nil
}

// serve answers until ctx ends.
func (s *server) serve(ctx context.Context) error {
	defer s.cleanUp()
	requests, cancelRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRequests()
	srv := &http.Server{Handler: s.handler, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return requests }}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(s.listener) }()
	select {
	case err := <-failed:
		s.stopWork()
		// The listener is closed, so a restart could not serve. The next client starts a new daemon.
		return err
	case <-ctx.Done():
	}
	s.stopWork()
	for _, wait := range []time.Duration{200 * time.Millisecond, 3 * time.Second} {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), wait)
		err := srv.Shutdown(grace)
		cancel()
		if err == nil {
			break
		}
		cancelRequests()
	}
	logError(srv.Close())
	return nil
}

package botapi

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func silence(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestASilentPollEndsSoonAfterItsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := scripted(t, silence).GetUpdates(t.Context(), 0, time.Hour)
		if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "silent") || time.Since(start) != LongestPoll+pollGrace {
			t.Errorf("after %s: %v", time.Since(start), err)
		}
	})
}

func TestASlowDownloadGoesOnAndAStalledOneEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := withFile(t, "a", func(r *http.Request) (*http.Response, error) {
			body, feed := io.Pipe()
			go func() {
				for range 10 {
					time.Sleep(patience - time.Second)
					_, _ = feed.Write([]byte("x"))
				}
				<-r.Context().Done()
				feed.CloseWithError(r.Context().Err())
			}()
			return &http.Response{StatusCode: http.StatusOK, Body: body, ContentLength: -1}, nil
		})
		if size, err := c.Download(t.Context(), "f", io.Discard, 100); size != 10 || !errors.Is(err, ErrUnavailable) {
			t.Errorf("Download = %d, %v", size, err)
		}
	})
}

// A forgetful listener's connections can be made to swallow all that the server writes, as when a router has forgotten them.
type forgetful struct {
	net.Listener
	mu    sync.Mutex
	conns []*forgettable
}

type forgettable struct {
	net.Conn
	forgotten atomic.Bool
}

func (c *forgettable) Write(p []byte) (int, error) {
	if c.forgotten.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func (l *forgetful) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = append(l.conns, &forgettable{Conn: conn})
	return l.conns[len(l.conns)-1], nil
}

// deadPoll returns a client whose one HTTP/2 connection has died under a long poll, and where that poll's error will come.
func deadPoll(t *testing.T) (*Client, <-chan error) {
	polling := make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 2 {
			t.Errorf("protocol %s", r.Proto)
		}
		if strings.HasSuffix(r.URL.Path, "/getUpdates") {
			close(polling)
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, `{"ok":true,"result":{"id":7}}`)
	}))
	listener := &forgetful{Listener: server.Listener}
	server.Listener, server.EnableHTTP2 = listener, true
	server.StartTLS()
	c := served(t, server)
	if _, err := c.GetMe(t.Context()); err != nil {
		t.Fatal(err)
	}
	polled := make(chan error, 1)
	go func() {
		_, err := c.GetUpdates(t.Context(), 0, LongestPoll)
		polled <- err
	}()
	<-polling
	listener.mu.Lock()
	defer listener.mu.Unlock()
	for _, conn := range listener.conns {
		conn.forgotten.Store(true)
	}
	return c, polled
}

func TestADeadHTTP2ConnectionIsLeftByEveryRequest(t *testing.T) {
	c, polled := deadPoll(t)
	if err := c.call(t.Context(), "getMe", 500*time.Millisecond, struct{}{}, nil); !errors.Is(err, ErrUnavailable) {
		t.Fatalf("on the dead connection: %v", err)
	}
	if err := <-polled; !errors.Is(err, ErrUnavailable) || strings.Contains(err.Error(), "silent") {
		t.Errorf("the poll had to find out for itself: %v", err)
	}
	if me, err := c.GetMe(t.Context()); me.ID != 7 {
		t.Errorf("afterwards: %v", err)
	}
}

func TestTheFirstRequestAfterASleepTakesANewConnection(t *testing.T) {
	c, polled := deadPoll(t)
	c.watcher.mu.Lock()
	c.watcher.slept = func(_, _ time.Time) time.Duration { return time.Hour }
	c.watcher.mu.Unlock()
	if me, err := c.GetMe(t.Context()); me.ID != 7 {
		t.Errorf("after the sleep: %v", err)
	}
	if err := <-polled; !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "slept") {
		t.Errorf("the poll: %v", err)
	}
}

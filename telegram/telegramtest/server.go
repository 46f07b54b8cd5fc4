package telegramtest

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// A Config describes a server and its one bot. The zero value is usable.
type Config struct {
	// Token begins with the bot's id and a colon.
	Token string
	// Privacy withholds the group messages that Telegram's privacy mode withholds, plain mentions among them.
	Privacy bool
	// InMemory opens no port, for testing/synctest. Only Client reaches such a server.
	InMemory bool
}

// A Server is a running Bot API server. Its methods may be called from any goroutine, and from a Fault's functions.
type Server struct {
	// URL is the root, such as http://127.0.0.1:4000.
	URL   string
	Token string
	Bot   User

	config Config
	spec   *Spec
	http   *http.Server
	client *http.Client
	stop   context.CancelFunc

	mu sync.Mutex
	// changed is closed and replaced by each change.
	changed   chan struct{}
	accepted  string
	requests  []Request
	queue     queue
	rooms     map[int64]*room
	files     map[string]File
	presses   map[string]*Answer
	menus     map[scope][]Command
	rules     []*rule
	intercept func(Request) Fault
}

// Start serves on a free loopback port until Close. When OA_CORPUS is set, each request must also fit its Spec.
func Start(config Config) (*Server, error) {
	token := cmp.Or(config.Token, "7000000001:"+strings.Repeat("TestOnly-", 3)+"NotAKey_")
	digits, _, _ := strings.Cut(token, ":")
	id, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return nil, fmt.Errorf("the token must begin with the bot's id: %w", err)
	}
	s := &Server{
		Token: token, Bot: User{ID: id, IsBot: true, FirstName: "Assistant", Username: "oa_test_bot"},
		config: config, changed: make(chan struct{}), accepted: token, queue: queue{next: 500},
		rooms: map[int64]*room{}, files: map[string]File{}, presses: map[string]*Answer{}, menus: map[scope][]Command{},
	}
	if s.spec, err = LoadSpec(); err != nil {
		return nil, err
	}
	transport := new(http.Transport)
	var listener net.Listener
	if config.InMemory {
		pipes := newPipes()
		listener, transport.DialContext = pipes, pipes.dial
	} else if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s.URL, s.client, s.stop = "http://"+listener.Addr().String(), &http.Client{Transport: transport}, stop
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// A TB is the part of testing.TB that Run needs.
type TB interface {
	Helper()
	Error(args ...any)
	Fatal(args ...any)
	Cleanup(func())
}

// Run starts a server that ends with the test, and then fails the test for each of its Violations.
func Run(t TB, config Config) *Server {
	t.Helper()
	s, err := Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Close()
		for _, violation := range s.Violations() {
			t.Error(violation)
		}
	})
	return s
}

// Client returns an HTTP client that reaches the server.
func (s *Server) Client() *http.Client { return s.client }

// Close stops the server and breaks every open request.
func (s *Server) Close() {
	s.stop()
	_ = s.http.Close()
	s.client.CloseIdleConnections()
}

// change takes the lock. The function that it returns gives it back, and wakes whoever waits.
func (s *Server) change() (done func()) {
	s.mu.Lock()
	return func() {
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
}

// Wait returns once met does, which it asks after each change to the server. It fails when ctx ends first.
func (s *Server) Wait(ctx context.Context, met func() bool) error {
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if met() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// WaitText returns the newest of the bot's posts in a chat that holds text, once there is one.
func (s *Server) WaitText(ctx context.Context, chat int64, text string) (post Post, err error) {
	err = s.Wait(ctx, func() (found bool) {
		post, found = s.Find(chat, text)
		return found
	})
	if err != nil {
		err = fmt.Errorf("wait for %q: %w; the chat shows:\n%s", text, err, s.Transcript(chat))
	}
	return post, err
}

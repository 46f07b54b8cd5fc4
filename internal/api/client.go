package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/config"
)

var (
	// ErrNotRunning means that no daemon took the request.
	ErrNotRunning = errors.New("oa is not running")
	// ErrLost means that the daemon went away after it had been sent the request.
	ErrLost = errors.New("the oa daemon stopped unexpectedly")
)

// A Client talks to one daemon.
type Client struct {
	token string
	http  *http.Client
}

// NewClient returns a client that presents token. It does not connect yet.
func NewClient(socket, token string) *Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNotRunning, err)
		}
		return conn, nil
	}
	// With no connection kept, a daemon that has exited is always ErrNotRunning and never ErrLost.
	return &Client{token, &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}}
}

// OwnerClient returns a client with the owner's token.
func OwnerClient(home config.Home) (*Client, error) {
	socket := SocketPath(home)
	token, err := os.ReadFile(TokenPath(home))
	if err == nil {
		err = CheckSocketDir(socket)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotRunning
	}
	return NewClient(socket, string(token)), err
}

// Status returns the daemon's state.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, RouteStatus, Empty{})
}

// Shutdown asks the daemon to exit, and does not wait for it.
func (c *Client) Shutdown(ctx context.Context, request Shutdown) error {
	_, err := call[Empty](ctx, c, RouteShutdown, request)
	return err
}

// Answer settles an approval.
func (c *Client) Answer(ctx context.Context, answer Answer) error {
	_, err := call[Empty](ctx, c, RouteAnswer, answer)
	return err
}

// Tool runs one tool.
func (c *Client) Tool(ctx context.Context, request ToolCall) (ToolResult, error) {
	return call[ToolResult](ctx, c, RouteTool, request)
}

// Sessions lists conversations, newest first.
func (c *Client) Sessions(ctx context.Context, query SessionQuery) ([]history.Session, error) {
	return call[[]history.Session](ctx, c, RouteSessions, query)
}

// Transcript returns one conversation.
func (c *Client) Transcript(ctx context.Context, query SessionQuery) (Transcript, error) {
	return call[Transcript](ctx, c, RouteTranscript, query)
}

// Log returns the events of one conversation: with no ID, the project's newest.
func (c *Client) Log(ctx context.Context, query SessionQuery) (Log, error) {
	return call[Log](ctx, c, RouteEvents, query)
}

// stopPatience is how long a cancelled Submit waits to hear how its task ended.
const stopPatience = 3 * time.Second

// Submit sends a task or a slash command, and passes on its events up to the done event, which it returns as well.
// Cancelling ctx stops the task, unless the message only steered it.
func (c *Client) Submit(ctx context.Context, request Submit, onEvent func(agent.Event)) (agent.Event, error) {
	reading, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	var conn *net.UnixConn
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { conn, _ = got.Conn.(*net.UnixConn) }}
	stopWaiting := context.AfterFunc(ctx, hangUp)
	response, err := post(httptrace.WithClientTrace(reading, trace), c, RouteSubmit, request)
	if stopWaiting(); err != nil {
		return agent.Event{}, err
	}
	defer response.Body.Close()
	// Closing one half stops the task, and leaves the other for its last events, which its log has too.
	defer context.AfterFunc(ctx, func() {
		_ = conn.CloseWrite()
		time.AfterFunc(stopPatience, hangUp)
	})()
	for events := json.NewDecoder(response.Body); ; {
		var event agent.Event
		if err := events.Decode(&event); err != nil {
			return event, lost(ctx)
		}
		if onEvent(event); event.Type == agent.EventDone {
			return event, nil
		}
	}
}

func call[Response, Request any](ctx context.Context, c *Client, route string, request Request) (Response, error) {
	var answer Response
	response, err := post(ctx, c, route, request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if json.NewDecoder(response.Body).Decode(&answer) != nil {
		return answer, lost(ctx)
	}
	return answer, nil
}

func post[Request any](ctx context.Context, c *Client, route string, request Request) (*http.Response, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	if len(body) > MaxRequestBytes {
		return nil, &Error{Code: Usage, Message: fmt.Sprintf("the request is over %d MiB; save the input to a file and name that in the task", MaxRequestBytes>>20)}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://oa"+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(req)
	switch {
	case errors.Is(err, ErrNotRunning) && ctx.Err() == nil:
		return nil, ErrNotRunning
	case err != nil:
		return nil, lost(ctx)
	case response.StatusCode == http.StatusOK:
		return response, nil
	}
	defer response.Body.Close()
	refusal := new(Error)
	if json.NewDecoder(response.Body).Decode(refusal) != nil {
		return nil, fmt.Errorf("the running daemon does not know this request (%s); restart it with `oa shutdown`", response.Status)
	}
	return nil, refusal
}

func lost(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return ErrLost
}

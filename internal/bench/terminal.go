package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/creack/pty"
)

const terminalColumns, terminalRows = 120, 40

// A terminal is oa on a pseudo-terminal whose output is read as fast as it comes.
type terminal struct {
	*os.File
	cmd *exec.Cmd

	mu sync.Mutex
	// output is what has come since the last action, and readAt when the last of it did.
	output []byte
	readAt time.Time
	more   chan struct{}
}

func openTerminal(ctx context.Context, o *oa, dir string, args ...string) (t *terminal, err error) {
	t = &terminal{cmd: o.command(ctx, args...), more: make(chan struct{}, 1)}
	t.cmd.Dir = dir
	if t.File, err = pty.StartWithSize(t.cmd, &pty.Winsize{Cols: terminalColumns, Rows: terminalRows}); err != nil {
		return nil, fmt.Errorf("open a pseudo-terminal: %w", err)
	}
	go t.drain()
	return t, nil
}

func (t *terminal) drain() {
	defer close(t.more)
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.output, t.readAt = append(t.output, buffer[:n]...), time.Now()
		t.mu.Unlock()
		select {
		case t.more <- struct{}{}:
		default:
		}
	}
}

func (t *terminal) close() {
	// It may have gone already.
	_ = t.cmd.Process.Kill()
	_ = t.cmd.Wait()
	_ = t.Close()
}

// await returns when text had been drawn.
func (t *terminal) await(text string) (time.Time, error) {
	timeout := time.After(30 * time.Second)
	for open := true; ; {
		t.mu.Lock()
		output, at := t.output, t.readAt
		t.mu.Unlock()
		if bytes.Contains(output, []byte(text)) {
			return at, nil
		}
		if !open {
			return at, fmt.Errorf("oa did not draw %q; its last output was %q", text, output[max(len(output)-600, 0):])
		}
		select {
		case _, open = <-t.more:
		case <-timeout:
			open = false
		}
	}
}

func (t *terminal) press(keys, drawn string) (time.Duration, error) {
	return t.time(drawn, func() error {
		_, err := t.WriteString(keys)
		return err
	})
}

func (t *terminal) resize(columns uint16, drawn string) (time.Duration, error) {
	return t.time(drawn, func() error { return pty.Setsize(t.File, &pty.Winsize{Cols: columns, Rows: terminalRows}) })
}

func (t *terminal) time(drawn string, act func() error) (time.Duration, error) {
	t.mu.Lock()
	t.output = nil
	t.mu.Unlock()
	started := time.Now()
	if err := act(); err != nil {
		return 0, err
	}
	at, err := t.await(drawn)
	return at.Sub(started), err
}

// paced stands before a scripted server, and lets its events through one at a time.
func paced(server string, gap time.Duration) (*httptest.Server, error) {
	target, err := url.Parse(server)
	if err != nil {
		return nil, err
	}
	return httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: target.Scheme, Host: target.Host}) },
		ModifyResponse: func(r *http.Response) error {
			r.Body = &pacedBody{Closer: r.Body, lines: bufio.NewReader(r.Body), gap: gap}
			return nil
		},
	}), nil
}

type pacedBody struct {
	io.Closer
	lines *bufio.Reader
	gap   time.Duration
	rest  []byte
}

func (b *pacedBody) Read(p []byte) (n int, err error) {
	if len(b.rest) == 0 {
		if b.rest, err = b.lines.ReadBytes('\n'); len(b.rest) == 0 {
			return 0, err
		}
		if bytes.HasPrefix(b.rest, []byte("data:")) {
			time.Sleep(b.gap)
		}
	}
	n = copy(p, b.rest)
	b.rest = b.rest[n:]
	return n, nil
}

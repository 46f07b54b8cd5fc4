package download

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// A question is given up on sooner than a transfer, which has more to lose.
const (
	questionAttempts = 3
	transferAttempts = 6
	longestPause     = time.Minute
	largestDocument  = 32 << 20
)

// A Client makes requests with bounded retries.
type Client struct {
	HTTP *http.Client
	// Token is sent as a bearer token to the address asked for, and never to another that it redirects to.
	Token string
	// Stall is how long a connection may be silent before it is dropped; a minute by default.
	Stall time.Duration
	// Backoff is the first pause before a retry, which then doubles; half a second by default.
	Backoff time.Duration
}

// A StatusError is a reply other than success.
type StatusError struct {
	Host   string
	Code   int
	Header http.Header
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.Host, e.Code, http.StatusText(e.Code))
}

// Head returns the headers for a URL. It stops at a redirect that describes its
// target in X-Linked-Etag and X-Linked-Size, since the storage behind one has tags of its own.
func (c Client) Head(ctx context.Context, address string) (http.Header, error) {
	header, _, err := c.ask(ctx, http.MethodHead, address, 0)
	if status, ok := errors.AsType[*StatusError](err); ok && (status.Code == http.StatusMethodNotAllowed || status.Code == http.StatusNotImplemented) {
		header, _, err = c.ask(ctx, http.MethodGet, address, 0)
	}
	return header, err
}

// Get returns a small document.
func (c Client) Get(ctx context.Context, address string) (http.Header, []byte, error) {
	return c.ask(ctx, http.MethodGet, address, largestDocument)
}

func (c Client) ask(ctx context.Context, method, address string, limit int64) (http.Header, []byte, error) {
	for failures := 1; ; failures++ {
		resp, err := c.send(ctx, method, address, 0)
		if err == nil {
			var body []byte
			body, err = io.ReadAll(io.LimitReader(resp.Body, limit))
			_ = resp.Body.Close()
			if err == nil {
				return resp.Header, body, nil
			}
		}
		if err := c.pause(ctx, err, failures, questionAttempts); err != nil {
			return nil, nil, err
		}
	}
}

// send makes one request, which fails whenever the server has been silent for too long.
func (c Client) send(ctx context.Context, method, address string, offset int64) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept-Encoding", "identity")
	req.Header.Set("User-Agent", "oa")
	if offset > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	client := *cmp.Or(c.HTTP, http.DefaultClient)
	client.Timeout, client.CheckRedirect = 0, redirect
	w := watch(ctx, cmp.Or(c.Stall, time.Minute))
	resp, err := client.Do(req.WithContext(w.ctx))
	if err != nil {
		// A redirect's URL is a signed credential, so errors name the host alone.
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		err = w.explain(err)
		w.stop()
		return nil, fmt.Errorf("cannot reach %s: %w", req.URL.Host, err)
	}
	w.body, resp.Body = resp.Body, w
	if resp.StatusCode >= 300 && (resp.StatusCode >= 400 || method != http.MethodHead) {
		_ = resp.Body.Close()
		return nil, &StatusError{Host: resp.Request.URL.Host, Code: resp.StatusCode, Header: resp.Header}
	}
	return resp, nil
}

func redirect(req *http.Request, via []*http.Request) error {
	if from := req.Response.Header; req.Method == http.MethodHead && from.Get("X-Linked-Etag") != "" && from.Get("X-Linked-Size") != "" {
		return http.ErrUseLastResponse
	}
	if len(via) >= 10 {
		return errors.New("too many redirects")
	}
	// net/http would keep the token for a subdomain, another port or plain HTTP.
	if first := via[0].URL; req.URL.Host != first.Host || req.URL.Scheme != first.Scheme {
		req.Header.Del("Authorization")
	}
	return nil
}

// pause waits before the next attempt, or returns the error to give up with.
func (c Client) pause(ctx context.Context, err error, failures, attempts int) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !passing(err) {
		return err
	}
	if failures >= attempts {
		return fmt.Errorf("%w (tried %d times)", err, failures)
	}
	wait := cmp.Or(c.Backoff, 500*time.Millisecond) << (failures - 1)
	if status, ok := errors.AsType[*StatusError](err); ok {
		seconds, _ := strconv.Atoi(status.Header.Get("Retry-After"))
		wait = max(wait, time.Duration(seconds)*time.Second)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(wait, longestPause)):
		return nil
	}
}

// passing reports whether trying again could help.
func passing(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code >= 500 && status.Code != http.StatusNotImplemented ||
			status.Code == http.StatusTooManyRequests || status.Code == http.StatusRequestTimeout
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, disk := errors.AsType[*fs.PathError](err)
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	return !disk && !certificate && !errors.Is(err, errTooLong)
}

// A watchdog cancels a request whose server has gone silent. It stands in for the reply's body.
type watchdog struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
	body   io.ReadCloser
}

func watch(ctx context.Context, limit time.Duration) *watchdog {
	w := &watchdog{limit: limit}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(limit, func() { w.cancel(fmt.Errorf("the connection was silent for %s", limit)) })
	return w
}

func (w *watchdog) Read(data []byte) (int, error) {
	w.timer.Reset(w.limit)
	n, err := w.body.Read(data)
	w.timer.Stop() // A slow disk is not a silent server.
	if err != nil && !errors.Is(err, io.EOF) {
		err = w.explain(err)
	}
	return n, err
}

func (w *watchdog) Close() error {
	defer w.stop()
	return w.body.Close()
}

func (w *watchdog) explain(err error) error { return cmp.Or(context.Cause(w.ctx), err) }

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

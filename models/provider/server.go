package provider

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/oa/oa/internal/netenv"
)

// A server is a checked endpoint and the means to reach it.
type server struct {
	Endpoint
	root string
	// service is set for a hosted provider, which is not probed for what it is.
	service service
	client  *http.Client
	// patience bounds one probe.
	patience time.Duration
}

func newServer(client *http.Client, endpoint Endpoint) (*server, error) {
	switch endpoint.Backend {
	case "", Ollama, OpenAI, VLLM, LlamaCpp:
	default:
		return nil, fmt.Errorf("unknown backend %q; use ollama, openai, vllm or llamacpp", endpoint.Backend)
	}
	var err error
	if endpoint.URL, err = CleanURL(endpoint.URL); err != nil {
		return nil, err
	}
	endpoint.Key = strings.TrimPrefix(strings.TrimSpace(endpoint.Key), "Bearer ")
	if strings.ContainsFunc(endpoint.Key, unicode.IsControl) {
		return nil, errors.New("the API key holds a line break or a control character; give it again with " + keyFlags)
	}
	parsed, err := url.Parse(endpoint.URL)
	if err != nil {
		return nil, errors.New("the endpoint's host name is not valid; check the URL")
	}
	if client == nil {
		client = netenv.Client(func(string) string { return "" })
	}
	guarded := *client
	guarded.CheckRedirect = stayAtOrigin
	s := &server{Endpoint: endpoint, root: rootOf(endpoint.URL), client: &guarded, patience: 8 * time.Second}
	if netenv.Loopback(parsed.Hostname()) {
		s.patience = 3 * time.Second
	}
	s.service, _ = serviceAt(parsed.Host)
	s.Backend = cmp.Or(s.Backend, s.service.backend)
	return s, nil
}

func (s *server) hosted() bool { return s.service.name != "" }

// stayAtOrigin keeps the key, and the prompt too, from going where the user did not send them.
func stayAtOrigin(next *http.Request, via []*http.Request) error {
	first := via[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

// A body is a request's JSON in pieces, most of which are a message's kept bytes.
type body [][]byte

func (b body) open() (io.ReadCloser, error) { return io.NopCloser(&bodyReader{rest: b}), nil }

type bodyReader struct {
	piece []byte
	rest  body
}

func (r *bodyReader) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(r.piece) == 0 {
			if len(r.rest) == 0 {
				return n, io.EOF
			}
			r.piece, r.rest = r.rest[0], r.rest[1:]
		}
		copied := copy(p[n:], r.piece)
		r.piece = r.piece[copied:]
		n += copied
	}
	return n, nil
}

// newRequest builds a POST of content, or a GET when there is none.
func (s *server) newRequest(ctx context.Context, address string, content body) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "oa")
	if s.Key != "" {
		req.Header.Set("Authorization", "Bearer "+s.Key)
	}
	if content == nil {
		return req, nil
	}
	req.Method, req.GetBody = http.MethodPost, content.open
	req.Body, _ = content.open()
	for _, piece := range content {
		req.ContentLength += int64(len(piece))
	}
	req.Header.Set("Content-Type", "application/json")
	// A compressed stream is buffered on the way.
	req.Header.Set("Accept-Encoding", "identity")
	// This is not sent. It lets net/http redial when the server has closed a kept connection.
	req.Header["Idempotency-Key"] = nil
	return req, nil
}

// send returns a response only with a 2xx status; any other is a *refusal.
func (s *server) send(req *http.Request) (*http.Response, error) {
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, s.transportError(err)
	}
	if resp.StatusCode/100 == 2 {
		return resp, nil
	}
	defer resp.Body.Close()
	defer time.AfterFunc(s.patience, func() { resp.Body.Close() }).Stop()
	text, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	refused := parseRefusal(text)
	refused.status, refused.header = resp.StatusCode, resp.Header
	return nil, refused
}

func (s *server) transportError(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	unreachable := func(repair string) error {
		return fmt.Errorf("%w at %s: %s%s", ErrUnreachable, s.URL, s.scrub(err.Error()), repair)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return unreachable("")
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return unreachable("; begin the URL with http://")
	}
	op, ok := errors.AsType[*net.OpError](err)
	if !ok || op.Op != "dial" && op.Op != "proxyconnect" {
		return s.brokenOff(err)
	}
	switch {
	case op.Op == "proxyconnect":
		err = unreachable("; check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY, or add the host to NO_PROXY")
	case s.hosted():
		err = unreachable("; check the network connection")
	case s.Backend == Ollama:
		err = unreachable("; start it with `ollama serve`, or name another with " + urlFlags)
	default:
		err = unreachable("; start the server, or name another with " + urlFlags)
	}
	if op.Timeout() {
		return &transient{error: err, patience: afterSilence}
	}
	return &transient{error: err, patience: afterRefusedConnection}
}

func (s *server) brokenOff(cause error) error {
	return &transient{patience: afterFault, error: fmt.Errorf(
		"the reply from %s broke off before its end (%s); check that the server is running and has enough memory", s.URL, s.scrub(cause.Error()))}
}

// probe reads one JSON document, for at most the given time.
func probe[T any](ctx context.Context, s *server, address string, content body, limit time.Duration) (T, error) {
	var document, nothing T
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	req, err := s.newRequest(ctx, address, content)
	if err != nil {
		return nothing, err
	}
	// Probes run side by side, and a server with one thread would stay with the first kept connection.
	req.Close = true
	resp, err := s.send(req)
	if err == nil {
		defer resp.Body.Close()
		err = json.NewDecoder(io.LimitReader(resp.Body, maxEvent)).Decode(&document)
	}
	// One field of an unexpected type does not spoil the others.
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); err == nil || ok && mismatch.Field != "" {
		return document, nil
	}
	if ctx.Err() != nil {
		return nothing, ctx.Err()
	}
	return nothing, err
}

// scrub makes a server's words fit to show: one short line with no key in it.
func (s *server) scrub(text string) string {
	const longest = 400
	words := strings.FieldsFunc(s.redact(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	if text = strings.Join(words, " "); len(text) > longest {
		text = text[:longest] + "…"
	}
	return strings.TrimSuffix(strings.ToValidUTF8(text, ""), ".")
}

func (s *server) redact(text string) string {
	const mask, shortest, telling = "[key]", 4, 12
	if len(s.Key) < shortest {
		return text
	}
	text = strings.NewReplacer(s.Key, mask, url.QueryEscape(s.Key), mask, strings.ReplaceAll(s.Key, "/", `\/`), mask).Replace(text)
	// Some servers echo only the key's start or its end.
	for n := len(s.Key) - 1; n >= telling; n-- {
		text = strings.ReplaceAll(strings.ReplaceAll(text, s.Key[:n], mask), s.Key[len(s.Key)-n:], mask)
	}
	return text
}

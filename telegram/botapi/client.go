package botapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// DefaultURL is Telegram's own server.
const DefaultURL = "https://api.telegram.org"

const (
	// patience is how long an ordinary request may go without a byte moving.
	patience = 20 * time.Second
	// answerLimit leaves room for a hundred updates of the greatest size.
	answerLimit = 32 << 20
	// unstatedWait stands in when a 429 does not say how long to wait.
	unstatedWait = 5 * time.Second
	longestWait  = 7 * 24 * time.Hour
)

// A Client speaks for one bot. It is safe for concurrent use, and never repeats a request by itself.
// Its errors are an *Error, the context's own error, or that of a reader or writer which the caller gave.
type Client struct {
	base, token string
	http        *http.Client
	watcher     *watcher
}

// New returns a client of the server at apiURL. web brings the proxies and certificate authorities: see netenv.Client.
// Nothing is sent yet.
func New(apiURL, token string, web *http.Client) (*Client, error) {
	if token == "" || strings.ContainsFunc(token, notInToken) {
		return nil, errBadToken
	}
	base, err := url.Parse(apiURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || strings.ContainsAny(apiURL, "?#") {
		return nil, errors.New("telegram.apiUrl must be an http or https address with no query, such as " + DefaultURL)
	}
	own := *web
	// A redirect would hand the path, or the Referer, and so the token to whoever it names.
	own.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{base: strings.TrimRight(apiURL, "/"), token: token, http: &own, watcher: newWatcher(own.CloseIdleConnections)}, nil
}

// Close frees the idle connections. The client can still be used.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// String keeps the token out of a log that prints the client.
func (c *Client) String() string { return "Bot API client" }

// call sends params as JSON, and decodes the answer into result unless that is nil.
func (c *Client) call(ctx context.Context, method string, patience time.Duration, params, result any) error {
	body, err := json.Marshal(params)
	if err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	w := c.watcher.watch(ctx, patience)
	defer w.end()
	request, err := http.NewRequestWithContext(w.ctx, http.MethodPost, c.methodURL(method), bytes.NewReader(body))
	if err != nil {
		return c.unanswered(w, method, err)
	}
	request.Header.Set("Content-Type", "application/json")
	return c.exchange(w, method, request, result)
}

func (c *Client) methodURL(method string) string { return c.base + "/bot" + c.token + "/" + method }

func (c *Client) exchange(w *watch, method string, request *http.Request, result any) error {
	response, err := c.http.Do(request)
	if err != nil {
		return c.unanswered(w, method, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(w.reader(response.Body), answerLimit))
	if err != nil {
		return c.unanswered(w, method, err)
	}
	var a answer
	if json.Unmarshal(body, &a) != nil {
		a = answer{}
	}
	if a.OK == nil || !*a.OK {
		return c.refusal(method, response, a)
	}
	if result != nil && json.Unmarshal(a.Result, result) != nil {
		return &Error{Method: method, Code: response.StatusCode, Description: "the result cannot be read; check telegram.apiUrl"}
	}
	return nil
}

// An answer is the Bot API's envelope. OK is nil when something else has answered.
type answer struct {
	OK          *bool           `json:"ok"`
	Result      json.RawMessage `json:"result"`
	Code        int             `json:"error_code"`
	Description string          `json:"description"`
	Parameters  struct {
		RetryAfter float64 `json:"retry_after"`
		MigrateTo  int64   `json:"migrate_to_chat_id"`
	} `json:"parameters"`
	// Message is how telegram-test-api, with status 500, turns down a method that it lacks.
	Message string `json:"message"`
}

func (c *Client) refusal(method string, response *http.Response, a answer) *Error {
	e := &Error{Method: method, Code: response.StatusCode, Description: cmp.Or(http.StatusText(response.StatusCode), "unknown status")}
	switch {
	case a.OK != nil:
		e.Code, e.Description = cmp.Or(a.Code, e.Code), cmp.Or(clip(c.scrub(a.Description)), e.Description)
		e.Kind = kindOf(e.Code, e.Description)
		if a.Parameters.MigrateTo != 0 {
			e.Kind, e.MigrateTo = ErrMigrated, a.Parameters.MigrateTo
		}
	case e.Code == http.StatusNotImplemented || strings.Contains(a.Message, "is not supported"):
		e.Kind, e.Description = ErrUnsupported, ErrUnsupported.Error()
	case e.Code == http.StatusTooManyRequests:
		e.Kind = ErrRateLimited
	case e.Code == http.StatusRequestEntityTooLarge:
		e.Kind = ErrFileTooBig
	case e.Code >= 500:
		e.Kind = ErrUnavailable
	default:
		// A proxy's 403 or a hotel's login page says nothing about the token or the chat.
		e.Kind, e.Description = ErrUnavailable, "the answer is not the Bot API's; check the network, the proxy and telegram.apiUrl"
	}
	if e.Kind == ErrRateLimited { //nolint:errorlint // Kind is never wrapped.
		e.RetryAfter = statedWait(a.Parameters.RetryAfter, e.Description, response.Header)
	}
	return e
}

func statedWait(seconds float64, description string, header http.Header) time.Duration {
	_, spelt, _ := strings.Cut(strings.ToLower(description), "retry after ")
	for _, text := range []string{spelt, header.Get("Retry-After")} {
		if n, err := strconv.Atoi(text); err == nil && seconds <= 0 {
			seconds = float64(n)
		}
	}
	if seconds <= 0 {
		return unstatedWait
	}
	return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
}

// unanswered keeps only the words of a transport's error.
func (c *Client) unanswered(w *watch, method string, err error) error {
	if err := w.caller.Err(); err != nil {
		return err
	}
	if cause := context.Cause(w.ctx); cause != nil {
		err = cause
	} else if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return &Error{Method: method, Kind: ErrUnavailable, Description: ErrUnavailable.Error() + ": " + clip(c.scrub(err.Error()))}
}

// clip makes one short line of a stranger's text.
func clip(text string) string {
	const most = 400
	text = strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && r < 0xa0 {
			return ' '
		}
		return r
	}, text)
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}
